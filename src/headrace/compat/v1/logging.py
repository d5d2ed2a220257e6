"""`tf.compat.v1.logging`: the standard logger named "headrace"."""

from logging import DEBUG, ERROR, FATAL, INFO, WARN, getLogger

from headrace.values.names import offer

__all__ = [
    "DEBUG",
    "ERROR",
    "FATAL",
    "INFO",
    "WARN",
    "debug",
    "error",
    "info",
    "set_verbosity",
    "warn",
    "warning",
]

_logger = getLogger("headrace")

debug = _logger.debug
error = _logger.error
info = _logger.info
set_verbosity = _logger.setLevel
warn = warning = _logger.warning


offer(__name__)
