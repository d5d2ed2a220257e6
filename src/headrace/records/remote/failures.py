"""Gives each failure of a store its `errors` class, and decides which are worth another attempt."""

from __future__ import annotations

import errno
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from headrace import errors
from headrace.records.os_errors import translated
from headrace.records.sources import BrokenStreamError

T = TypeVar("T")

RETRY_SECONDS = (0.05, 0.2, 1.0, 4.0)
"""The pause before each new attempt. Any progress starts the count again."""

# Some clients make attempts of their own, which ours would otherwise multiply.
_PATIENCE_SECONDS = 30

_BY_STATUS: dict[int, type[errors.OpError]] = {
    **dict.fromkeys((401, 403, 407), errors.PermissionDeniedError),
    **dict.fromkeys((404, 410), errors.NotFoundError),
    **dict.fromkeys((405, 501), errors.UnimplementedError),
    **dict.fromkeys((408, 425, 429), errors.UnavailableError),
    **dict.fromkeys((409, 412), errors.FailedPreconditionError),
    **dict.fromkeys((413, 507), errors.ResourceExhaustedError),
}
_NO_CREDENTIALS = ("NoCredentialsError", "PartialCredentialsError", "DefaultCredentialsError")
_LASTING = (
    FileNotFoundError,
    FileExistsError,
    PermissionError,
    IsADirectoryError,
    NotADirectoryError,
)
_LASTING_NUMBERS = (errno.ENOSPC, errno.EDQUOT, errno.EROFS, errno.ENOTEMPTY, errno.EMFILE)
_NOT_THE_STORES = (errors.OpError, BrokenStreamError, ImportError, MemoryError)


class StatusError(Exception):
    """A server has answered with an error."""

    def __init__(self, status: int, reason: str | None) -> None:
        super().__init__(f"HTTP {status} {reason or ''}".strip())
        self.status = status


def status_of(error: BaseException) -> int | None:
    """The HTTP status behind an error. Each client keeps it in a place of its own."""
    for each in (error, error.__cause__):
        response = getattr(each, "response", None)
        if isinstance(response, dict):
            status = response.get("ResponseMetadata", {}).get("HTTPStatusCode")
        else:
            status = getattr(response, "status_code", None)
        from_gcsfs = type(each).__module__.startswith("gcsfs")
        status = status or getattr(each, "code" if from_gcsfs else "status", None)
        if isinstance(status, int) and status >= 400:
            return status
    return 403 if str(error).startswith("Forbidden") else None  # All that gcsfs leaves of it.


def as_op_error(error: Exception, url: str) -> errors.OpError:
    """The matching `hr.errors` error, which names the file. A passing one is UnavailableError."""
    cause = error.__cause__
    over_http = isinstance(cause, TimeoutError) or type(cause).__module__.startswith("aiohttp")
    if isinstance(error, FileNotFoundError) and isinstance(cause, Exception) and over_http:
        error = cause  # fsspec reports any failure of an HTTP request as a missing file.
    if isinstance(error, _LASTING) or (
        isinstance(error, OSError) and error.errno in _LASTING_NUMBERS
    ):
        return translated(error, url)
    detail = getattr(error, "strerror", None) or str(error) or type(error).__name__
    return _class_of(error)(f"{url}: {' '.join(str(detail).split())}")


def _class_of(error: Exception) -> type[errors.OpError]:
    if isinstance(error, TimeoutError):
        return errors.UnavailableError
    if status := status_of(error):
        other = errors.UnavailableError if status >= 500 else errors.InvalidArgumentError
        return _BY_STATUS.get(status, other)
    if type(error).__name__ in _NO_CREDENTIALS:
        return errors.UnauthenticatedError
    if isinstance(error, NotImplementedError):
        return errors.UnimplementedError
    if isinstance(error, ValueError | TypeError) or type(error).__name__ == "ParamValidationError":
        return errors.InvalidArgumentError
    return errors.UnavailableError


@contextmanager
def reporting(url: str) -> Iterator[None]:
    """Raise a client's error as `as_op_error` gives it."""
    try:
        yield
    except _NOT_THE_STORES:
        raise
    except Exception as error:
        raise as_op_error(error, url) from error


class Attempts:
    """Counts the failures of one request."""

    def __init__(self, url: str) -> None:
        self._url = url
        self.progressed()

    def progressed(self) -> None:
        """Start the count again."""
        self._failures, self._since = 0, time.monotonic()

    def pause_after(self, error: Exception) -> float:
        """The seconds to wait before the next attempt. It raises if there is to be none."""
        if isinstance(error, _NOT_THE_STORES):
            raise error
        failure = as_op_error(error, self._url)
        if not isinstance(failure, errors.UnavailableError):
            raise failure from error
        self._failures += 1
        waited = time.monotonic() - self._since
        if self._failures > len(RETRY_SECONDS) or waited > _PATIENCE_SECONDS:
            message = f"{failure.message} (gave up after {waited:.0f} s)"
            raise errors.UnavailableError(message) from error
        return RETRY_SECONDS[self._failures - 1]


def retried(url: str, request: Callable[[], T]) -> T:
    """The result of a request that is safe to repeat."""
    attempts = Attempts(url)
    while True:
        try:
            return request()
        except Exception as error:
            time.sleep(attempts.pause_after(error))
