"""`tf.compat.v1.debugging`. Its assertions also take `data`, shown in place of `message`."""

from __future__ import annotations

from collections.abc import Iterable

from headrace import debugging
from headrace.debugging.assertions import Message
from headrace.graph.conversion import convert_to_tensor
from headrace.graph.node import Operation
from headrace.graph.tensor import Tensor
from headrace.math import is_finite, is_inf, is_nan, is_non_decreasing, is_strictly_increasing
from headrace.typing import TensorLike
from headrace.values.names import offer_over

__all__ = [
    "assert_equal",
    "assert_greater",
    "assert_greater_equal",
    "assert_less",
    "assert_less_equal",
    "assert_near",
    "assert_negative",
    "assert_non_negative",
    "assert_non_positive",
    "assert_none_equal",
    "assert_positive",
    "assert_rank",
    "assert_rank_at_least",
    "assert_rank_in",
    "assert_scalar",
    "is_finite",
    "is_inf",
    "is_nan",
    "is_non_decreasing",
    "is_strictly_increasing",
]


def _shown(data: Iterable[TensorLike] | None, message: Message) -> Message:
    return message if data is None else list(data)


def assert_equal(
    x: TensorLike,
    y: TensorLike,
    data: Iterable[TensorLike] | None = None,
    summarize: int | None = None,
    message: Message = None,
    name: str | None = None,
) -> Operation | None:
    """Raise InvalidArgumentError unless x == y for every element."""
    return debugging.assert_equal(x, y, _shown(data, message), summarize, name)


def assert_none_equal(
    x: TensorLike,
    y: TensorLike,
    data: Iterable[TensorLike] | None = None,
    summarize: int | None = None,
    message: Message = None,
    name: str | None = None,
) -> Operation | None:
    """Raise InvalidArgumentError unless x != y for every element."""
    return debugging.assert_none_equal(x, y, summarize, _shown(data, message), name)


def assert_less(
    x: TensorLike,
    y: TensorLike,
    data: Iterable[TensorLike] | None = None,
    summarize: int | None = None,
    message: Message = None,
    name: str | None = None,
) -> Operation | None:
    """Raise InvalidArgumentError unless x < y for every element."""
    return debugging.assert_less(x, y, _shown(data, message), summarize, name)


def assert_less_equal(
    x: TensorLike,
    y: TensorLike,
    data: Iterable[TensorLike] | None = None,
    summarize: int | None = None,
    message: Message = None,
    name: str | None = None,
) -> Operation | None:
    """Raise InvalidArgumentError unless x <= y for every element."""
    return debugging.assert_less_equal(x, y, _shown(data, message), summarize, name)


def assert_greater(
    x: TensorLike,
    y: TensorLike,
    data: Iterable[TensorLike] | None = None,
    summarize: int | None = None,
    message: Message = None,
    name: str | None = None,
) -> Operation | None:
    """Raise InvalidArgumentError unless x > y for every element."""
    return debugging.assert_greater(x, y, _shown(data, message), summarize, name)


def assert_greater_equal(
    x: TensorLike,
    y: TensorLike,
    data: Iterable[TensorLike] | None = None,
    summarize: int | None = None,
    message: Message = None,
    name: str | None = None,
) -> Operation | None:
    """Raise InvalidArgumentError unless x >= y for every element."""
    return debugging.assert_greater_equal(x, y, _shown(data, message), summarize, name)


def assert_negative(
    x: TensorLike,
    data: Iterable[TensorLike] | None = None,
    summarize: int | None = None,
    message: Message = None,
    name: str | None = None,
) -> Operation | None:
    """Raise InvalidArgumentError unless x < 0 for every element."""
    return debugging.assert_negative(x, _shown(data, message), summarize, name)


def assert_non_positive(
    x: TensorLike,
    data: Iterable[TensorLike] | None = None,
    summarize: int | None = None,
    message: Message = None,
    name: str | None = None,
) -> Operation | None:
    """Raise InvalidArgumentError unless x <= 0 for every element."""
    return debugging.assert_non_positive(x, _shown(data, message), summarize, name)


def assert_positive(
    x: TensorLike,
    data: Iterable[TensorLike] | None = None,
    summarize: int | None = None,
    message: Message = None,
    name: str | None = None,
) -> Operation | None:
    """Raise InvalidArgumentError unless x > 0 for every element."""
    return debugging.assert_positive(x, _shown(data, message), summarize, name)


def assert_non_negative(
    x: TensorLike,
    data: Iterable[TensorLike] | None = None,
    summarize: int | None = None,
    message: Message = None,
    name: str | None = None,
) -> Operation | None:
    """Raise InvalidArgumentError unless x >= 0 for every element."""
    return debugging.assert_non_negative(x, _shown(data, message), summarize, name)


def assert_rank(
    x: TensorLike,
    rank: TensorLike,
    data: Iterable[TensorLike] | None = None,
    summarize: int | None = None,
    message: Message = None,
    name: str | None = None,
) -> Operation | None:
    """Raise unless `x` has rank `rank`: ValueError if the shape is static."""
    return debugging.assert_rank(x, rank, _shown(data, message), name)


def assert_rank_at_least(
    x: TensorLike,
    rank: TensorLike,
    data: Iterable[TensorLike] | None = None,
    summarize: int | None = None,
    message: Message = None,
    name: str | None = None,
) -> Operation | None:
    """Raise unless `x` has at least rank `rank`: ValueError if the shape is static."""
    return debugging.assert_rank_at_least(x, rank, _shown(data, message), name)


def assert_near(
    x: TensorLike,
    y: TensorLike,
    rtol: TensorLike | None = None,
    atol: TensorLike | None = None,
    data: Iterable[TensorLike] | None = None,
    summarize: int | None = None,
    message: Message = None,
    name: str | None = None,
) -> Operation | None:
    """Raise InvalidArgumentError unless |x - y| < atol + rtol * |y| for every element."""
    return debugging.assert_near(x, y, rtol, atol, _shown(data, message), summarize, name)


def assert_rank_in(
    x: TensorLike,
    ranks: Iterable[TensorLike],
    data: Iterable[TensorLike] | None = None,
    summarize: int | None = None,
    message: Message = None,
    name: str | None = None,
) -> Operation | None:
    """Raise unless `x` has one of these ranks: ValueError if the shape is static."""
    return debugging.assert_rank_in(x, list(ranks), _shown(data, message), name)


def assert_scalar(tensor: TensorLike, name: str | None = None, message: Message = None) -> Tensor:
    """The tensor. Raises ValueError unless it is known to be a scalar."""
    debugging.assert_scalar(tensor, message)
    return convert_to_tensor(tensor, name=name)


__getattr__ = offer_over("headrace.debugging", __name__)
