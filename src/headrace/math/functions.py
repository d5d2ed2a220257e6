"""Rounding, roots, logarithms and angles, element by element."""

from __future__ import annotations

from headrace import ops
from headrace.graph.conversion import to_matching
from headrace.graph.tensor import Tensor
from headrace.typing import TensorLike


def ceil(x: TensorLike, name: str | None = None) -> Tensor:
    """The least whole number that is not below x."""
    return ops.Ceil.apply(x, name=name)


def floor(x: TensorLike, name: str | None = None) -> Tensor:
    """The greatest whole number that is not above x."""
    return ops.Floor.apply(x, name=name)


def round(x: TensorLike, name: str | None = None) -> Tensor:
    """The nearest whole number, and the even one at a tie."""
    return ops.Round.apply(x, name=name)


def rint(x: TensorLike, name: str | None = None) -> Tensor:
    """The nearest whole number, as in `round`."""
    return ops.Round.apply(x, name=name)


def sqrt(x: TensorLike, name: str | None = None) -> Tensor:
    """The square root."""
    return ops.Sqrt.apply(x, name=name)


def rsqrt(x: TensorLike, name: str | None = None) -> Tensor:
    """1 / sqrt(x)."""
    return ops.Rsqrt.apply(x, name=name)


def exp(x: TensorLike, name: str | None = None) -> Tensor:
    """e ** x."""
    return ops.Exp.apply(x, name=name)


def expm1(x: TensorLike, name: str | None = None) -> Tensor:
    """exp(x) - 1, precise near 0."""
    return ops.Expm1.apply(x, name=name)


def log(x: TensorLike, name: str | None = None) -> Tensor:
    """The natural logarithm."""
    return ops.Log.apply(x, name=name)


def log1p(x: TensorLike, name: str | None = None) -> Tensor:
    """log(1 + x), precise near 0."""
    return ops.Log1p.apply(x, name=name)


def sigmoid(x: TensorLike, name: str | None = None) -> Tensor:
    """1 / (1 + exp(-x))."""
    return ops.Sigmoid.apply(x, name=name)


def tanh(x: TensorLike, name: str | None = None) -> Tensor:
    """The hyperbolic tangent."""
    return ops.Tanh.apply(x, name=name)


def sin(x: TensorLike, name: str | None = None) -> Tensor:
    """The sine of an angle in radians."""
    return ops.Sin.apply(x, name=name)


def cos(x: TensorLike, name: str | None = None) -> Tensor:
    """The cosine of an angle in radians."""
    return ops.Cos.apply(x, name=name)


def tan(x: TensorLike, name: str | None = None) -> Tensor:
    """The tangent of an angle in radians."""
    return ops.Tan.apply(x, name=name)


def asin(x: TensorLike, name: str | None = None) -> Tensor:
    """The angle between -pi / 2 and pi / 2 whose sine is x."""
    return ops.Asin.apply(x, name=name)


def acos(x: TensorLike, name: str | None = None) -> Tensor:
    """The angle between 0 and pi whose cosine is x."""
    return ops.Acos.apply(x, name=name)


def atan(x: TensorLike, name: str | None = None) -> Tensor:
    """The angle between -pi / 2 and pi / 2 whose tangent is x."""
    return ops.Atan.apply(x, name=name)


def atan2(y: TensorLike, x: TensorLike, name: str | None = None) -> Tensor:
    """The angle of the point (x, y), between -pi and pi."""
    return ops.Atan2.apply(y, x, name=name)


def sinh(x: TensorLike, name: str | None = None) -> Tensor:
    """The hyperbolic sine."""
    return ops.Sinh.apply(x, name=name)


def cosh(x: TensorLike, name: str | None = None) -> Tensor:
    """The hyperbolic cosine."""
    return ops.Cosh.apply(x, name=name)


def asinh(x: TensorLike, name: str | None = None) -> Tensor:
    """The inverse hyperbolic sine."""
    return ops.Asinh.apply(x, name=name)


def acosh(x: TensorLike, name: str | None = None) -> Tensor:
    """The inverse hyperbolic cosine."""
    return ops.Acosh.apply(x, name=name)


def atanh(x: TensorLike, name: str | None = None) -> Tensor:
    """The inverse hyperbolic tangent."""
    return ops.Atanh.apply(x, name=name)


def softplus(features: TensorLike, name: str | None = None) -> Tensor:
    """log(1 + exp(x)), without overflow."""
    return ops.Softplus.apply(features, name=name)


def softsign(features: TensorLike, name: str | None = None) -> Tensor:
    """x / (1 + abs(x))."""
    return ops.RealDiv.apply(features, ops.Abs.apply(features) + 1, name=name)


def log_sigmoid(x: TensorLike, name: str | None = None) -> Tensor:
    """log(sigmoid(x)), without underflow."""
    return ops.Neg.apply(softplus(ops.Neg.apply(x)), name=name)


def xlogy(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    """x * log(y), but 0 where x is 0."""
    x, y = to_matching([x, y])
    return ops.MulNoNan.apply(log(y), x, name=name)


def xlog1py(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    """x * log(1 + y), but 0 where x is 0."""
    x, y = to_matching([x, y])
    return ops.MulNoNan.apply(log1p(y), x, name=name)
