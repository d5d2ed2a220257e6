"""Functions that input pipelines need now and then, straight from NumPy or SciPy."""

from __future__ import annotations

import numpy as np

from headrace.graph.op import Spec
from headrace.graph.signature import Attr, In, Out, text
from headrace.graph.tensor import Tensor
from headrace.ops.math.base import INEXACT, Binary, Pointwise, Unary
from headrace.values.arrays import Value
from headrace.values.dtypes import FLOATS
from headrace.values.names import import_extra

__all__ = ["Acosh", "Asinh", "Atanh", "Cosh", "NextAfter", "Sinh", "Softplus"]


class _Widened(Unary, abstract=True):
    """Works in double precision, so that the result is the same whatever code NumPy picks."""

    x = In(INEXACT, group="T")

    def compute(self, x: Value) -> Value:
        wide = np.asarray(x, np.promote_types(x.dtype, np.float64), order="C")
        return super().compute(wide).astype(x.dtype)


class Sinh(_Widened):
    """The hyperbolic sine."""

    function = np.sinh


class Cosh(_Widened):
    """The hyperbolic cosine."""

    function = np.cosh


class Asinh(_Widened):
    """The inverse hyperbolic sine."""

    function = np.arcsinh


class Acosh(_Widened):
    """The inverse hyperbolic cosine."""

    function = np.arccosh


class Atanh(_Widened):
    """The inverse hyperbolic tangent."""

    function = np.arctanh


class Softplus(_Widened):
    """log(1 + exp(x)), without overflow."""

    x = In(FLOATS, group="T")

    @staticmethod
    def function(x: np.ndarray) -> np.ndarray:
        return np.logaddexp(x, 0)


class NextAfter(Binary):
    """The float next to x, on the side of y."""

    x = y = In(FLOATS, group="T")
    function = np.nextafter


class SpecialFunction(Pointwise):
    """The function that has this name in `scipy.special`."""

    operands = In(FLOATS, group="T", many=True)
    function_name = Attr(text)
    output = Out()

    def infer(self, first: Tensor, *others: Tensor) -> Spec:
        import_extra("scipy.special", "special")
        return super().infer(first, *others)

    def compute(self, *operands: Value) -> Value:
        function = getattr(import_extra("scipy.special", "special"), self.function_name)
        wide = [operand.astype(np.float64) for operand in operands]
        return np.asarray(function(*wide)).astype(operands[0].dtype)
