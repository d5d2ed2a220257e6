"""Functions of the bits of integers, element by element."""

from __future__ import annotations

from headrace import ops
from headrace.graph.tensor import Tensor
from headrace.typing import TensorLike


def bitwise_and(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    """The bits that are set in both."""
    return ops.BitwiseAnd.apply(x, y, name=name)


def bitwise_or(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    """The bits that are set in at least one."""
    return ops.BitwiseOr.apply(x, y, name=name)


def bitwise_xor(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    """The bits that are set in just one."""
    return ops.BitwiseXor.apply(x, y, name=name)


def left_shift(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    """The bits of x, moved y places up."""
    return ops.LeftShift.apply(x, y, name=name)


def right_shift(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    """The bits of x, moved y places down. A signed integer keeps its sign."""
    return ops.RightShift.apply(x, y, name=name)


def invert(x: TensorLike, name: str | None = None) -> Tensor:
    """Each bit, flipped."""
    return ops.Invert.apply(x, name=name)
