"""Complex numbers from their parts, and back."""

from __future__ import annotations

import numpy as np

from headrace.graph.op import Spec
from headrace.graph.signature import In, Out
from headrace.graph.tensor import Tensor
from headrace.ops.math.base import Pointwise
from headrace.values import dtypes
from headrace.values.arrays import Value
from headrace.values.dtypes import COMPLEX

__all__ = ["Complex", "Conj", "Imag", "Real"]


class Complex(Pointwise):
    """real + imag * 1j."""

    real = imag = In((dtypes.float32, dtypes.float64), group="T")
    out = Out()

    def infer(self, first: Tensor, *others: Tensor) -> Spec:
        return COMPLEX[first.dtype is dtypes.float64], super().infer(first, *others)[1]

    def compute(self, real: Value, imag: Value) -> Value:
        shape = np.broadcast_shapes(real.shape, imag.shape)
        out = np.empty(shape, np.promote_types(real.dtype, np.complex64))
        out.real, out.imag = real, imag
        return out


class Conj(Pointwise):
    """The number with its imaginary part negated."""

    input = In(COMPLEX, group="T")
    output = Out()
    function = np.conj


class _Part(Pointwise, abstract=True):
    input = In(COMPLEX, group="T")
    output = Out()

    def infer(self, first: Tensor, *others: Tensor) -> Spec:
        return first.dtype.real_dtype, first.shape


class Real(_Part):
    """The real part."""

    function = np.real


class Imag(_Part):
    """The imaginary part."""

    function = np.imag
