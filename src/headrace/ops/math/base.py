"""What the elementwise ops have in common. Most add only their dtypes and a NumPy function."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np

from headrace.graph.batching import Elementwise
from headrace.graph.op import Spec
from headrace.graph.signature import In, Out
from headrace.graph.tensor import Tensor
from headrace.values.arrays import Value
from headrace.values.dtypes import COMPLEX, FLOATS, NUMBERS, DType
from headrace.values.shapes import broadcast_shapes

INEXACT = (*FLOATS, *COMPLEX)

_MOST_CHANNELS = 8
_WORTH_TILING = 4096


class Pointwise(Elementwise, abstract=True):
    """Applies `function` to its inputs, of which a subclass declares the names."""

    function: ClassVar[Callable[..., Any]]
    result_dtype: ClassVar[DType | None] = None
    """The output's dtype, where it is not that of the inputs."""

    def infer(self, first: Tensor, *others: Tensor) -> Spec:
        shape = first.shape
        for other in others:
            shape = broadcast_shapes(shape, other.shape)
        return self.result_dtype or first.dtype, shape

    def compute(self, *operands: Value) -> Value:
        return type(self).function(*operands)


class Unary(Pointwise, abstract=True):
    """A function of each element."""

    x = In(NUMBERS, group="T")
    y = Out()


class Binary(Pointwise, abstract=True):
    """A function of the elements of two tensors of one dtype, which broadcast."""

    x = y = In(NUMBERS, group="T")
    z = Out()

    def compute(self, x: Value, y: Value) -> Value:
        if x.size < _WORTH_TILING or not _is_per_channel(x, y):
            return type(self).function(x, y)
        # NumPy starts its loop anew for each pixel, which costs several times the arithmetic.
        rows = x.reshape((*x.shape[:-2], -1))
        return super().compute(rows, np.tile(y.ravel(), x.shape[-2])).reshape(x.shape)


def _is_per_channel(x: np.ndarray, y: np.ndarray) -> bool:
    """Whether `x` is like an image, and `y` has one number for each of its channels."""
    if x.ndim < max(y.ndim, 3) or not x.flags.c_contiguous:
        return False
    return 1 < y.size <= _MOST_CHANNELS and y.size == y.shape[-1] == x.shape[-1]
