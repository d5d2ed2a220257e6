"""Running totals along an axis."""

from __future__ import annotations

from headrace import ops
from headrace.graph.tensor import Tensor
from headrace.typing import TensorLike


def cumsum(
    x: TensorLike,
    axis: TensorLike = 0,
    exclusive: bool = False,
    reverse: bool = False,
    name: str | None = None,
) -> Tensor:
    """The running sum. `exclusive` leaves each element out of its own."""
    return ops.Cumsum.apply(x, axis, exclusive=exclusive, reverse=reverse, name=name)


def cumprod(
    x: TensorLike,
    axis: TensorLike = 0,
    exclusive: bool = False,
    reverse: bool = False,
    name: str | None = None,
) -> Tensor:
    """The running product. `exclusive` leaves each element out of its own."""
    return ops.Cumprod.apply(x, axis, exclusive=exclusive, reverse=reverse, name=name)
