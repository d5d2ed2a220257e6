"""Tensors that have one value everywhere."""

from __future__ import annotations

from typing import Any

import numpy as np

from headrace import ops
from headrace.graph.conversion import to_tensor
from headrace.graph.tensor import CompositeTensor, Tensor
from headrace.typing import DTypeLike, TensorLike
from headrace.values import arrays, dtypes


def fill(dims: TensorLike, value: TensorLike, name: str | None = None) -> Tensor:
    """A tensor of the shape `dims` that has one value everywhere."""
    return ops.Fill.apply(dims, value, name=name)


def zeros(shape: TensorLike, dtype: DTypeLike = dtypes.float32, name: str | None = None) -> Tensor:
    """Zeros, or empty strings."""
    return fill(shape, arrays.zeros((), dtypes.as_dtype(dtype)), name or "zeros")


def ones(shape: TensorLike, dtype: DTypeLike = dtypes.float32, name: str | None = None) -> Tensor:
    """A tensor of ones."""
    return fill(shape, to_tensor(np.ones(()), dtypes.as_dtype(dtype)), name or "ones")


def zeros_like(
    input: TensorLike, dtype: DTypeLike | None = None, name: str | None = None
) -> Tensor:
    """Zeros, or empty strings, in the shape of `input`. For a list, a list of such."""
    if isinstance(input, Tensor) and input.dtype is dtypes.variant and dtype in (None, input.dtype):
        return ops.TensorListZerosLike.apply(input, name=name)
    return _filled_like(zeros, input, dtype, name or "zeros_like")


def ones_like(input: TensorLike, dtype: DTypeLike | None = None, name: str | None = None) -> Tensor:
    """Ones in the shape of `input`."""
    return _filled_like(ones, input, dtype, name or "ones_like")


def _filled_like(make: Any, input: Any, dtype: Any, name: str) -> Tensor:
    if isinstance(input, CompositeTensor):
        composite: Any = input
        return composite.with_values(_filled_like(make, composite.values, dtype, name))
    input = to_tensor(input)
    return make(ops.Shape.apply(input, out_type=dtypes.int64), dtype or input.dtype, name)
