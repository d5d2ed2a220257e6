"""Functions of each element of one tensor."""

from __future__ import annotations

import numpy as np

from headrace.graph.op import Spec
from headrace.graph.signature import In, Out
from headrace.graph.tensor import Tensor
from headrace.ops.math.base import INEXACT, Pointwise, Unary
from headrace.values import dtypes
from headrace.values.arrays import Value
from headrace.values.dtypes import FLOATS, REALS, SIGNED

__all__ = [
    "Abs",
    "Acos",
    "Asin",
    "Atan",
    "Ceil",
    "Cos",
    "Exp",
    "Expm1",
    "Floor",
    "IsFinite",
    "IsInf",
    "IsNan",
    "Log",
    "Log1p",
    "Neg",
    "Reciprocal",
    "Relu",
    "Round",
    "Rsqrt",
    "Sigmoid",
    "Sign",
    "Sin",
    "Sqrt",
    "Square",
    "Tan",
    "Tanh",
]


class _Signed(Unary, abstract=True):
    x = In((*SIGNED, *INEXACT), group="T")


class Neg(_Signed):
    """-x."""

    function = np.negative


class Sign(_Signed):
    """-1, 0 or 1, or NaN for NaN."""

    function = np.sign


class Abs(_Signed):
    """The magnitude, which for complex numbers is real."""

    function = np.abs

    def infer(self, first: Tensor, *others: Tensor) -> Spec:
        return first.dtype.real_dtype, first.shape


class Square(Unary):
    """x * x."""

    function = np.square


class Round(Unary):
    """The nearest whole number. Halves go to the even one."""

    x = In((*SIGNED, *FLOATS), group="T")

    def compute(self, x: Value) -> Value:
        return x if x.dtype.kind == "i" else np.rint(x)


class Relu(Pointwise):
    """The greater of each element and 0."""

    features = In(REALS, group="T")
    activations = Out()

    def compute(self, features: Value) -> Value:
        return np.maximum(features, features.dtype.type(0))


class _OfFloats(Unary, abstract=True):
    x = In(FLOATS, group="T")


class Floor(_OfFloats):
    """Rounds down."""

    function = np.floor


class Ceil(_OfFloats):
    """Rounds up."""

    function = np.ceil


class _FloatTest(_OfFloats, abstract=True):
    result_dtype = dtypes.bool


class IsNan(_FloatTest):
    """Whether x is NaN."""

    function = np.isnan


class IsInf(_FloatTest):
    """Whether x is infinite."""

    function = np.isinf


class IsFinite(_FloatTest):
    """Whether x is neither infinite nor NaN."""

    function = np.isfinite


class _Inexact(Unary, abstract=True):
    x = In(INEXACT, group="T")

    def compute(self, x: Value) -> Value:
        # NumPy's vector code rounds differently, and runs only on some strides.
        return super().compute(np.asarray(x, order="C"))


class Reciprocal(_Inexact):
    """1 / x."""

    function = np.reciprocal


class Sqrt(_Inexact):
    """The square root."""

    function = np.sqrt


class Exp(_Inexact):
    """e to the power of x."""

    function = np.exp


class Expm1(_Inexact):
    """exp(x) - 1, precise near 0."""

    function = np.expm1


class Log(_Inexact):
    """The natural logarithm."""

    function = np.log


class Log1p(_Inexact):
    """log(1 + x), precise near 0."""

    function = np.log1p


class Sin(_Inexact):
    """The sine."""

    function = np.sin


class Cos(_Inexact):
    """The cosine."""

    function = np.cos


class Tan(_Inexact):
    """The tangent."""

    function = np.tan


class Asin(_Inexact):
    """The inverse sine."""

    function = np.arcsin


class Acos(_Inexact):
    """The inverse cosine."""

    function = np.arccos


class Atan(_Inexact):
    """The inverse tangent."""

    function = np.arctan


class Tanh(_Inexact):
    """The hyperbolic tangent."""

    function = np.tanh


class Rsqrt(_Inexact):
    """1 / sqrt(x)."""

    def compute(self, x: Value) -> Value:
        return np.reciprocal(np.sqrt(x))


class Sigmoid(_Inexact):
    """1 / (1 + exp(-x))."""

    def compute(self, x: Value) -> Value:
        wide = np.asarray(x, np.promote_types(x.dtype, np.float64), order="C")
        return (1 / (1 + np.exp(-wide))).astype(x.dtype)
