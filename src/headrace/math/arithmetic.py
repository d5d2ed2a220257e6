"""Arithmetic, element by element. The operands broadcast."""

from __future__ import annotations

import functools
import operator
from collections.abc import Iterable
from functools import reduce
from typing import Any

from headrace import ops
from headrace.arrays import zeros_like
from headrace.graph.conversion import to_matching
from headrace.graph.specs import as_leaf
from headrace.graph.tensor import CompositeTensor, Tensor
from headrace.typing import TensorLike
from headrace.values import dtypes


def add(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    """x + y. Strings are joined."""
    return ops.AddV2.apply(x, y, name=name)


def subtract(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    """x - y."""
    return ops.Sub.apply(x, y, name=name)


def multiply(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    """x * y."""
    return ops.Mul.apply(x, y, name=name)


def multiply_no_nan(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    """x * y, but 0 where y is 0, even if x is infinite or NaN."""
    return ops.MulNoNan.apply(x, y, name=name)


def truediv(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    """x / y. Integers of up to 16 bits are divided as float32, and wider ones as float64."""
    if isinstance(x, CompositeTensor) or isinstance(y, CompositeTensor):
        return operator.truediv(x, y)
    return ops.RealDiv.as_operator(x, y, name=name)


def divide(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    """x / y, as in `truediv`."""
    return truediv(x, y, name)


def divide_no_nan(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    """x / y, but 0 where y is 0. Integers are divided as in `truediv`."""
    if isinstance(x, CompositeTensor) or isinstance(y, CompositeTensor):
        return ops.DivNoNan.apply(x, y, name=name)
    return ops.DivNoNan.as_operator(x, y, name=name)


def realdiv(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    """x / y, without a change of dtype."""
    return ops.RealDiv.apply(x, y, name=name)


def floordiv(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    """x // y, which is rounded down."""
    return ops.FloorDiv.apply(x, y, name=name)


def floormod(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    """x % y, which has the sign of y."""
    return ops.FloorMod.apply(x, y, name=name)


def mod(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    """x % y, as in `floormod`."""
    return ops.FloorMod.apply(x, y, name=name)


def pow(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    """x ** y."""
    return ops.Pow.apply(x, y, name=name)


def squared_difference(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    """(x - y) ** 2."""
    return ops.SquaredDifference.apply(x, y, name=name)


def maximum(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    """The greater of x and y."""
    return ops.Maximum.apply(x, y, name=name)


def minimum(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    """The lesser of x and y."""
    return ops.Minimum.apply(x, y, name=name)


def negative(x: TensorLike, name: str | None = None) -> Tensor:
    """-x."""
    return ops.Neg.apply(x, name=name)


def abs(x: TensorLike, name: str | None = None) -> Tensor:
    """The distance from 0, which for a complex number is real."""
    return ops.Abs.apply(x, name=name)


def sign(x: TensorLike, name: str | None = None) -> Tensor:
    """-1, 0 or 1, for an element below, at or above 0."""
    return ops.Sign.apply(x, name=name)


def reciprocal(x: TensorLike, name: str | None = None) -> Tensor:
    """1 / x."""
    return ops.Reciprocal.apply(x, name=name)


def square(x: TensorLike, name: str | None = None) -> Tensor:
    """x * x."""
    return ops.Square.apply(x, name=name)


def add_n(inputs: Iterable[Any], name: str | None = None) -> Tensor:
    """The sum of tensors of one shape, or of lists of one length."""
    if not (inputs := list(inputs)):
        raise ValueError("add_n needs at least one tensor")
    if isinstance(inputs[0], Tensor) and inputs[0].dtype is dtypes.variant:
        return reduce(ops.TensorListAdd.apply, inputs)
    return ops.AddN.apply(inputs, name=name)


def clip_by_value(
    t: TensorLike, clip_value_min: TensorLike, clip_value_max: TensorLike, name: str | None = None
) -> Tensor:
    """`t`, with each element held between the bounds. The bounds must not enlarge its shape."""
    t = as_leaf(t)
    clipped = ops.Maximum.apply(ops.Minimum.apply(t, clip_value_max), clip_value_min, name=name)
    t.shape.assert_is_compatible_with(clipped.shape)
    return clipped


def xdivy(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    """x / y, but 0 where x is 0."""
    x, y = to_matching([x, y])
    return ops.SelectV2.apply(ops.Equal.apply(x, 0), 0, x / y, name=name)


def reciprocal_no_nan(x: TensorLike, name: str | None = None) -> Tensor:
    """1 / x, but 0 where x is 0."""
    return ops.DivNoNan.apply(1, as_leaf(x), name=name)


def truncatediv(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    """x / y, rounded towards zero."""
    x, y = to_matching([x, y])
    return ops.Mul.apply(abs(x) // abs(y), sign(x) * sign(y), name=name)


def truncatemod(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    """The remainder of `truncatediv`, which has the sign of x."""
    x, y = to_matching([x, y])
    return ops.Mul.apply(abs(x) % abs(y), sign(x), name=name)


def nextafter(x1: TensorLike, x2: TensorLike, name: str | None = None) -> Tensor:
    """The float next to x1, on the side of x2."""
    return ops.NextAfter.apply(x1, x2, name=name)


def scalar_mul(scalar: TensorLike, x: TensorLike, name: str | None = None) -> Tensor:
    """scalar * x, where the first is a scalar."""
    as_leaf(scalar).shape.assert_has_rank(0)
    return multiply(scalar, as_leaf(x), name)


def polyval(coeffs: list[TensorLike], x: TensorLike, name: str | None = None) -> Tensor:
    """The polynomial at x. Its coefficients come from the highest power down."""
    point, *factors = to_matching([x, *coeffs])
    if not factors:
        return zeros_like(point, name=name)
    return functools.reduce(lambda total, factor: factor + total * point, factors)
