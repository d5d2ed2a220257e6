"""Hints on converting Python's control flow."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from headrace.typing import TensorLike
from headrace.values.names import unsupported


def set_verbosity(level: int, alsologtostdout: bool = False) -> None:
    """Does nothing, since there is no conversion to report on."""


def do_not_convert(func: Callable[..., Any] | None = None) -> Callable[..., Any]:
    """The function itself."""
    return do_not_convert if func is None else func


def set_loop_options(
    parallel_iterations: int | None = None,
    swap_memory: bool | None = None,
    maximum_iterations: TensorLike | None = None,
    shape_invariants: Sequence[tuple[Any, Any]] | None = None,
) -> None:
    """Hints for a loop, in which shapes may change in any case."""
    if maximum_iterations is not None:
        raise unsupported("set_loop_options", "maximum_iterations", "Count the rounds in the loop.")
