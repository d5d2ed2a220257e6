"""Tensors that mark places: one-hot rows, identity matrices and masks."""

from __future__ import annotations

import numpy as np

from headrace import ops
from headrace.arrays import ranges
from headrace.arrays.casting import cast
from headrace.arrays.joining import concat
from headrace.arrays.rearranging import broadcast_to
from headrace.arrays.shapes import expand_dims, reshape, shape
from headrace.graph.conversion import to_preferred, to_tensor
from headrace.graph.tensor import Tensor
from headrace.typing import DTypeLike, TensorLike
from headrace.values import dtypes


def one_hot(
    indices: TensorLike,
    depth: TensorLike,
    on_value: TensorLike | None = None,
    off_value: TensorLike | None = None,
    axis: int | None = None,
    dtype: DTypeLike | None = None,
    name: str | None = None,
) -> Tensor:
    """A new axis of size `depth`, with `on_value` at each index. One outside it sets nothing."""
    dtype = dtypes.optional_dtype(dtype)
    marks = [None if mark is None else to_preferred(mark, dtype) for mark in (on_value, off_value)]
    found = {mark.dtype for mark in marks if mark is not None} | ({dtype} if dtype else set())
    if len(found) > 1:
        names = " and ".join(sorted(each.name for each in found))
        raise TypeError(f"on_value, off_value and dtype must agree, but they are {names}")
    dtype = found.pop() if found else dtypes.float32
    on, off = (
        to_tensor(np.array(default), dtype) if mark is None else mark
        for mark, default in zip(marks, (1, 0), strict=True)
    )
    return ops.OneHot.apply(indices, depth, on, off, axis=axis, name=name)


def eye(
    num_rows: TensorLike,
    num_columns: TensorLike | None = None,
    batch_shape: TensorLike | None = None,
    dtype: DTypeLike = dtypes.float32,
    name: str | None = None,
) -> Tensor:
    """An identity matrix, or one at each place in `batch_shape`."""
    columns = cast(num_rows if num_columns is None else num_columns, dtypes.int32)
    matrix = one_hot(ranges.range(num_rows), columns, dtype=dtype, name=name or "eye")
    if batch_shape is None:
        return matrix
    return broadcast_to(matrix, concat([to_tensor(batch_shape, dtypes.int32), shape(matrix)], 0))


def sequence_mask(
    lengths: TensorLike,
    maxlen: TensorLike | None = None,
    dtype: DTypeLike = dtypes.bool,
    name: str | None = None,
) -> Tensor:
    """A new last axis of size `maxlen` that is true for the first `lengths` places."""
    lengths = to_tensor(lengths)
    if maxlen is None:
        maxlen = ops.Maximum.apply(ops.Max.apply(reshape(lengths, [-1]), 0), 0)
    maxlen = to_tensor(maxlen)
    maxlen.shape.with_rank(0)
    places = ops.Range.apply(0, maxlen, 1)
    return cast(places < cast(expand_dims(lengths, -1), maxlen.dtype), dtype, name)
