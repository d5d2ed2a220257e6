"""Comparisons and logic, element by element. The operands broadcast."""

from __future__ import annotations

from headrace import ops
from headrace.graph.tensor import Tensor
from headrace.typing import TensorLike


def equal(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    """Whether x == y."""
    return ops.Equal.apply(x, y, name=name)


def not_equal(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    """Whether x != y."""
    return ops.NotEqual.apply(x, y, name=name)


def less(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    """Whether x < y."""
    return ops.Less.apply(x, y, name=name)


def less_equal(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    """Whether x <= y."""
    return ops.LessEqual.apply(x, y, name=name)


def greater(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    """Whether x > y."""
    return ops.Greater.apply(x, y, name=name)


def greater_equal(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    """Whether x >= y."""
    return ops.GreaterEqual.apply(x, y, name=name)


def logical_and(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    """Whether both are true."""
    return ops.LogicalAnd.apply(x, y, name=name)


def logical_or(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    """Whether at least one is true."""
    return ops.LogicalOr.apply(x, y, name=name)


def logical_xor(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    """Whether just one is true."""
    return ops.LogicalXor.apply(x, y, name=name)


def logical_not(x: TensorLike, name: str | None = None) -> Tensor:
    """Whether x is false."""
    return ops.LogicalNot.apply(x, name=name)


def is_finite(x: TensorLike, name: str | None = None) -> Tensor:
    """Whether x is neither infinite nor NaN."""
    return ops.IsFinite.apply(x, name=name)


def is_inf(x: TensorLike, name: str | None = None) -> Tensor:
    """Whether x is infinite."""
    return ops.IsInf.apply(x, name=name)


def is_nan(x: TensorLike, name: str | None = None) -> Tensor:
    """Whether x is NaN."""
    return ops.IsNan.apply(x, name=name)
