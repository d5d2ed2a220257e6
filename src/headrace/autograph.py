"""The hints in `tf.autograph`. headrace rewrites no source code, so it needs none of them."""

from types import SimpleNamespace
from typing import Any

from headrace.values.names import missing_names, unsupported

__all__ = ["experimental", "set_verbosity"]
__getattr__ = missing_names(__name__)


def set_verbosity(level: int, alsologtostdout: bool = False) -> None:
    """Does nothing, since there is no conversion to report on."""


def _do_not_convert(func: Any = None) -> Any:
    """The function itself."""
    return _do_not_convert if func is None else func


def _set_loop_options(
    parallel_iterations: Any = None,
    swap_memory: Any = None,
    maximum_iterations: Any = None,
    shape_invariants: Any = None,
) -> None:
    """Hints for a loop, in which shapes may change in any case."""
    if maximum_iterations is not None:
        raise unsupported("set_loop_options", "maximum_iterations", "Count the rounds in the loop.")


experimental = SimpleNamespace(do_not_convert=_do_not_convert, set_loop_options=_set_loop_options)
