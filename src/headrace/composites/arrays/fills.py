"""Tensors that are made from a few numbers."""

from __future__ import annotations

from typing import Any

import numpy as np

from headrace import ops
from headrace.composites.arrays.casts import cast
from headrace.graph.conversion import convert_to_tensor, to_tensor
from headrace.graph.tensor import CompositeTensor, Tensor
from headrace.values import arrays, dtypes

_RANGE_TYPES = (dtypes.int32, dtypes.int64, *dtypes.FLOATS)


def fill(dims: Any, value: Any, name: str | None = None) -> Tensor:
    """A tensor of the shape `dims` that has one value everywhere."""
    return ops.Fill.apply(dims, value, name=name)


def zeros(shape: Any, dtype: Any = dtypes.float32, name: str | None = None) -> Tensor:
    """Zeros, or empty strings."""
    return fill(shape, arrays.zeros((), dtypes.as_dtype(dtype)), name or "zeros")


def ones(shape: Any, dtype: Any = dtypes.float32, name: str | None = None) -> Tensor:
    """A tensor of ones."""
    return fill(shape, to_tensor(np.ones(()), dtypes.as_dtype(dtype)), name or "ones")


def zeros_like(input: Any, dtype: Any = None, name: str | None = None) -> Tensor:
    """Zeros, or empty strings, in the shape of `input`."""
    return _filled_like(zeros, input, dtype, name or "zeros_like")


def ones_like(input: Any, dtype: Any = None, name: str | None = None) -> Tensor:
    """Ones in the shape of `input`."""
    return _filled_like(ones, input, dtype, name or "ones_like")


def _filled_like(make: Any, input: Any, dtype: Any, name: str) -> Tensor:
    if isinstance(input, CompositeTensor):
        composite: Any = input
        return composite.with_values(_filled_like(make, composite.values, dtype, name))
    input = to_tensor(input)
    return make(ops.Shape.apply(input), dtype or input.dtype, name)


def range(
    start: Any, limit: Any = None, delta: Any = 1, dtype: Any = None, name: str | None = "range"
) -> Tensor:
    """The numbers from `start` up to `limit`, which is left out. One number alone is the limit."""
    given = (0, start, delta) if limit is None else (start, limit, delta)
    bounds = [
        each if isinstance(each, Tensor) else convert_to_tensor(each, dtype) for each in given
    ]
    if dtype is None:
        if others := [bound.dtype.name for bound in bounds if bound.dtype not in _RANGE_TYPES]:
            raise TypeError(f"range takes int32, int64 or floats, and not {others[0]}")
        dtype = max((bound.dtype for bound in bounds), key=_RANGE_TYPES.index)
    return ops.Range.apply(*[cast(bound, dtype) for bound in bounds], name=name)
