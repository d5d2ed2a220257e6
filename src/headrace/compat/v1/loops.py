"""Control flow with TensorFlow 1's parameters."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from headrace import control
from headrace.typing import TensorLike

__all__ = ["while_loop"]


def while_loop(
    cond: Callable[..., Any],
    body: Callable[..., Any],
    loop_vars: Sequence[Any],
    shape_invariants: Any = None,
    parallel_iterations: int = 10,
    back_prop: bool = True,
    swap_memory: bool = False,
    name: str | None = None,
    maximum_iterations: TensorLike | None = None,
    return_same_structure: bool = False,
) -> Any:
    """As `tf.while_loop`, but a single variable comes back bare, unless `return_same_structure`."""
    results = control.while_loop(
        cond,
        body,
        loop_vars,
        shape_invariants,
        parallel_iterations,
        maximum_iterations=maximum_iterations,
        name=name,
    )
    return results[0] if len(loop_vars) == 1 and not return_same_structure else results
