"""`tf.config.threading`."""

import operator

from headrace import limits
from headrace.values.names import offer

__all__ = [
    "get_inter_op_parallelism_threads",
    "get_intra_op_parallelism_threads",
    "set_inter_op_parallelism_threads",
    "set_intra_op_parallelism_threads",
]

_hints = {"intra_op": 0}


def set_inter_op_parallelism_threads(num_threads: int) -> None:
    """Set `limits.threads`, the threads of each iterator or Session. 0 is the default."""
    limits.threads = max(operator.index(num_threads), 0) or None


def get_inter_op_parallelism_threads() -> int:
    """`limits.threads`, or 0 where that is not set."""
    return limits.threads or 0


def set_intra_op_parallelism_threads(num_threads: int) -> None:
    """Only a hint: an op has no threads of its own."""
    _hints["intra_op"] = operator.index(num_threads)


def get_intra_op_parallelism_threads() -> int:
    """The hint that was last set, or 0."""
    return _hints["intra_op"]


offer(__name__)
