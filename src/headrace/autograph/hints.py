"""Hints on converting Python's control flow."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import Any

from headrace.graph.graph import current_graph
from headrace.rewriting.blocks import Block
from headrace.typing import TensorLike


def set_verbosity(level: int, alsologtostdout: bool = False) -> None:
    """Does nothing, since there is no conversion to report on."""


def do_not_convert(func: Callable[..., Any] | None = None) -> Callable[..., Any]:
    """The function, to be traced as it is written. If it branches on a tensor, it runs eagerly."""
    if func is None:
        return do_not_convert

    @functools.wraps(func)
    def as_written(*args: Any, **keywords: Any) -> Any:
        return func(*args, **keywords)

    return as_written


def set_loop_options(
    parallel_iterations: int | None = None,
    swap_memory: bool | None = None,
    maximum_iterations: TensorLike | None = None,
    shape_invariants: Sequence[tuple[Any, Any]] | None = None,
) -> None:
    """Limit the rounds of the loop on a tensor whose body this is in.

    All but `maximum_iterations` are only hints: shapes may change from round to round in any case.
    """
    graph = current_graph()
    if isinstance(graph, Block):
        graph.most_rounds = maximum_iterations
