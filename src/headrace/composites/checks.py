"""Assertions on tensors, and printing them."""

from __future__ import annotations

import sys
from collections.abc import Callable, Sequence
from typing import Any

from headrace import errors, ops
from headrace.composites.math import reduce
from headrace.graph.conversion import to_matching, to_tensor
from headrace.graph.op import Op
from headrace.graph.specs import flattened
from headrace.graph.tensor import CompositeTensor, Tensor
from headrace.values import nest


def Assert(
    condition: Any, data: Sequence[Any], summarize: int | None = None, name: str | None = None
) -> Any:
    """Raise InvalidArgumentError, which shows `data`, if `condition` is false."""
    return ops.Assert.apply(condition, list(data), summarize=summarize, name=name)


def _assert_all(
    holds: Tensor, data: Sequence[Any], message: Any, summarize: int | None, name: str | None
) -> Any:
    """Assert each element of `holds`. What is false for certain raises while the graph is built."""
    holds, data = reduce(ops.All, holds), [*nest.flatten([] if message is None else message), *data]
    if not holds.is_eager and holds.known is not None and not holds.known:
        said = " ".join(item for item in data if isinstance(item, str))
        raise errors.InvalidArgumentError(f"assertion failed: {said}")
    return Assert(holds, data, summarize, name)


def _comparison(op: type[Op], sign: str) -> Callable[..., Any]:
    """The function that asserts `x SIGN y`."""

    def check(
        x: Any, y: Any, message: Any = None, summarize: int | None = None, name: str | None = None
    ) -> Any:
        x, y = to_matching([x, y])
        data = [f"Condition x {sign} y did not hold.", "x:", x, "y:", y]
        return _assert_all(op.apply(x, y), data, message, summarize, name)

    check.__doc__ = f"Raise InvalidArgumentError unless x {sign} y for every element."
    return check


def _comparison_with_zero(op: type[Op], sign: str) -> Callable[..., Any]:
    """The function that asserts `x SIGN 0`."""

    def check(
        x: Any, message: Any = None, summarize: int | None = None, name: str | None = None
    ) -> Any:
        data = [f"Condition x {sign} 0 did not hold.", "x:", x]
        return _assert_all(op.apply(x, 0), data, message, summarize, name)

    check.__doc__ = f"Raise InvalidArgumentError unless x {sign} 0 for every element."
    return check


def _rank_check(op: type[Op], wording: str) -> Callable[..., Any]:
    def check(x: Any, rank: Any, message: Any = None, name: str | None = None) -> Any:
        x, rank = to_tensor(x), to_tensor(rank)
        holds = op.apply(ops.Rank.apply(x) if x.shape.rank is None else x.shape.rank, rank)
        if holds.known is not None and not holds.known:
            problem = f"the tensor must have {wording} {rank.known}, but has shape {x.shape}"
            raise ValueError(problem if message is None else f"{message}: {problem}")
        data = [f"The tensor must have {wording}", rank, "but has shape", ops.Shape.apply(x)]
        return _assert_all(holds, data, message, None, name)

    check.__doc__ = f"Raise unless `x` has {wording} `rank`: ValueError if the shape is static."
    return check


assert_equal = _comparison(ops.Equal, "==")
assert_less = _comparison(ops.Less, "<")
assert_less_equal = _comparison(ops.LessEqual, "<=")
assert_greater = _comparison(ops.Greater, ">")
assert_greater_equal = _comparison(ops.GreaterEqual, ">=")
assert_negative = _comparison_with_zero(ops.Less, "<")
assert_non_positive = _comparison_with_zero(ops.LessEqual, "<=")
assert_positive = _comparison_with_zero(ops.Greater, ">")
assert_non_negative = _comparison_with_zero(ops.GreaterEqual, ">=")
assert_rank = _rank_check(ops.Equal, "rank")
assert_rank_at_least = _rank_check(ops.GreaterEqual, "at least rank")


def check_numerics(tensor: Any, message: str, name: str | None = None) -> Tensor:
    """The same tensor. Raises InvalidArgumentError if it holds NaN or infinity."""
    return ops.CheckNumerics.apply(tensor, message, name=name)


def assert_all_finite(x: Any, message: str, name: str | None = None) -> Tensor:
    """`check_numerics` under another name."""
    return check_numerics(x, message, name)


class _Gap:
    """Stands for a tensor while the structure around it is made into text."""

    MARK = "\0tensor\0"

    def __init__(self, index: int) -> None:
        self.index = index

    def __repr__(self) -> str:
        return f"{self.MARK}{self.index}{self.MARK}"


def print(
    *inputs: Any,
    output_stream: Any = None,
    summarize: int | None = 3,
    sep: str = " ",
    end: str = "\n",
    name: str | None = None,
) -> Any:
    """Write the inputs, with the values of their tensors, each time this runs.

    `output_stream` is `sys.stderr` (the default), `sys.stdout` or "file://PATH".
    """
    tensors: list[Tensor] = []

    def with_gaps(leaf: Any) -> Any:
        if isinstance(leaf, CompositeTensor):
            return (type(leaf).__name__, *map(with_gaps, flattened(leaf)[1]))
        if isinstance(leaf, Tensor):
            tensors.append(leaf)
            return _Gap(len(tensors) - 1)
        return leaf

    from pprint import pformat

    items = [nest.map_structure(with_gaps, item) for item in inputs]
    line = sep.join(pformat(item) if nest.is_nested(item) else str(item) for item in items) + end
    pieces = line.split(_Gap.MARK)
    streams = {None: "stderr", sys.stderr: "stderr", sys.stdout: "stdout"}
    return ops.PrintValues.apply(
        [tensors[int(index)] for index in pieces[1::2]],
        pieces[::2],
        output_stream=streams.get(output_stream, output_stream),
        summarize=summarize,
        name=name,
    )


def assert_none_equal(
    x: Any, y: Any, summarize: int | None = None, message: Any = None, name: str | None = None
) -> Any:
    """Raise InvalidArgumentError unless x != y for every element."""
    return _comparison(ops.NotEqual, "!=")(x, y, message, summarize, name)
