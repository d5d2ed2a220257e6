"""Assertions on tensors."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np

from headrace import errors, ops
from headrace.graph.conversion import to_matching, to_tensor
from headrace.graph.node import Operation
from headrace.graph.op import Op
from headrace.graph.tensor import Tensor
from headrace.math.reductions import reduce
from headrace.typing import TensorLike
from headrace.values import nest

Message: TypeAlias = TensorLike | None
"""What a failed assertion shows first: text, a tensor, or a list of those."""


def Assert(
    condition: TensorLike,
    data: Sequence[Any],
    summarize: int | None = None,
    name: str | None = None,
) -> Operation | None:
    """Raise InvalidArgumentError, which shows `data`, if `condition` is false."""
    return ops.Assert.apply(condition, list(data), summarize=summarize, name=name)


def _assert_all(
    holds: Tensor, data: Sequence[Any], message: Message, summarize: int | None, name: str | None
) -> Operation | None:
    """Assert each element of `holds`. What is false for certain raises while the graph is built."""
    holds, data = reduce(ops.All, holds), [*nest.flatten([] if message is None else message), *data]
    if not holds.is_eager and holds.known is not None and not holds.known:
        said = " ".join(item for item in data if isinstance(item, str))
        raise errors.InvalidArgumentError(f"assertion failed: {said}")
    return Assert(holds, data, summarize, name)


def _compare(
    op: type[Op],
    sign: str,
    x: Any,
    y: Any,
    message: Message,
    summarize: int | None,
    name: str | None,
) -> Operation | None:
    left, right = to_matching([x, y])
    data = [f"Condition x {sign} y did not hold.", "x:", left, "y:", right]
    return _assert_all(op.apply(left, right), data, message, summarize, name)


def _compare_with_zero(
    op: type[Op], sign: str, x: Any, message: Message, summarize: int | None, name: str | None
) -> Operation | None:
    data = [f"Condition x {sign} 0 did not hold.", "x:", x]
    return _assert_all(op.apply(x, 0), data, message, summarize, name)


def _check_rank(
    op: type[Op], wording: str, x: Any, rank: Any, message: Message, name: str | None
) -> Operation | None:
    x, rank = to_tensor(x), to_tensor(rank)
    holds = op.apply(ops.Rank.apply(x) if x.shape.rank is None else x.shape.rank, rank)
    if holds.known is not None and not holds.known:
        problem = f"the tensor must have {wording} {rank.known}, but has shape {x.shape}"
        raise ValueError(problem if message is None else f"{message!s}: {problem}")
    data = [f"The tensor must have {wording}", rank, "but has shape", ops.Shape.apply(x)]
    return _assert_all(holds, data, message, None, name)


def assert_equal(
    x: TensorLike,
    y: TensorLike,
    message: Message = None,
    summarize: int | None = None,
    name: str | None = None,
) -> Operation | None:
    """Raise InvalidArgumentError unless x == y for every element."""
    return _compare(ops.Equal, "==", x, y, message, summarize, name)


def assert_none_equal(
    x: TensorLike,
    y: TensorLike,
    summarize: int | None = None,
    message: Message = None,
    name: str | None = None,
) -> Operation | None:
    """Raise InvalidArgumentError unless x != y for every element."""
    return _compare(ops.NotEqual, "!=", x, y, message, summarize, name)


def assert_less(
    x: TensorLike,
    y: TensorLike,
    message: Message = None,
    summarize: int | None = None,
    name: str | None = None,
) -> Operation | None:
    """Raise InvalidArgumentError unless x < y for every element."""
    return _compare(ops.Less, "<", x, y, message, summarize, name)


def assert_less_equal(
    x: TensorLike,
    y: TensorLike,
    message: Message = None,
    summarize: int | None = None,
    name: str | None = None,
) -> Operation | None:
    """Raise InvalidArgumentError unless x <= y for every element."""
    return _compare(ops.LessEqual, "<=", x, y, message, summarize, name)


def assert_greater(
    x: TensorLike,
    y: TensorLike,
    message: Message = None,
    summarize: int | None = None,
    name: str | None = None,
) -> Operation | None:
    """Raise InvalidArgumentError unless x > y for every element."""
    return _compare(ops.Greater, ">", x, y, message, summarize, name)


def assert_greater_equal(
    x: TensorLike,
    y: TensorLike,
    message: Message = None,
    summarize: int | None = None,
    name: str | None = None,
) -> Operation | None:
    """Raise InvalidArgumentError unless x >= y for every element."""
    return _compare(ops.GreaterEqual, ">=", x, y, message, summarize, name)


def assert_near(
    x: TensorLike,
    y: TensorLike,
    rtol: TensorLike | None = None,
    atol: TensorLike | None = None,
    message: Message = None,
    summarize: int | None = None,
    name: str | None = None,
) -> Operation | None:
    """Raise InvalidArgumentError unless |x - y| < atol + rtol * |y|, by default 10 epsilons."""
    left, right = to_matching([x, y])
    usual = 10 * float(np.finfo(left.dtype.numpy).eps)
    allowed = abs(right) * (usual if rtol is None else rtol) + (usual if atol is None else atol)
    data = ["x and y are not near each other.", "x:", left, "y:", right]
    return _assert_all(abs(left - right) < allowed, data, message, summarize, name)


def assert_negative(
    x: TensorLike, message: Message = None, summarize: int | None = None, name: str | None = None
) -> Operation | None:
    """Raise InvalidArgumentError unless x < 0 for every element."""
    return _compare_with_zero(ops.Less, "<", x, message, summarize, name)


def assert_non_positive(
    x: TensorLike, message: Message = None, summarize: int | None = None, name: str | None = None
) -> Operation | None:
    """Raise InvalidArgumentError unless x <= 0 for every element."""
    return _compare_with_zero(ops.LessEqual, "<=", x, message, summarize, name)


def assert_positive(
    x: TensorLike, message: Message = None, summarize: int | None = None, name: str | None = None
) -> Operation | None:
    """Raise InvalidArgumentError unless x > 0 for every element."""
    return _compare_with_zero(ops.Greater, ">", x, message, summarize, name)


def assert_non_negative(
    x: TensorLike, message: Message = None, summarize: int | None = None, name: str | None = None
) -> Operation | None:
    """Raise InvalidArgumentError unless x >= 0 for every element."""
    return _compare_with_zero(ops.GreaterEqual, ">=", x, message, summarize, name)


def assert_rank(
    x: TensorLike, rank: TensorLike, message: Message = None, name: str | None = None
) -> Operation | None:
    """Raise unless `x` has rank `rank`: ValueError if the shape is static."""
    return _check_rank(ops.Equal, "rank", x, rank, message, name)


def assert_rank_at_least(
    x: TensorLike, rank: TensorLike, message: Message = None, name: str | None = None
) -> Operation | None:
    """Raise unless `x` has at least rank `rank`: ValueError if the shape is static."""
    return _check_rank(ops.GreaterEqual, "at least rank", x, rank, message, name)


def check_numerics(tensor: TensorLike, message: str, name: str | None = None) -> Tensor:
    """The same tensor. Raises InvalidArgumentError if it holds NaN or infinity."""
    return ops.CheckNumerics.apply(tensor, message, name=name)


def assert_all_finite(x: TensorLike, message: str, name: str | None = None) -> Tensor:
    """`check_numerics` under another name."""
    return check_numerics(x, message, name)


def is_numeric_tensor(tensor: object) -> bool:
    """Whether this is a dense tensor of integers, floats or complex numbers."""
    return isinstance(tensor, Tensor) and (
        tensor.dtype.is_integer or tensor.dtype.is_floating or tensor.dtype.is_complex
    )
