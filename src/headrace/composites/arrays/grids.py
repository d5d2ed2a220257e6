"""Tensors that mark or count places: one-hot rows, masks and coordinate grids."""

from __future__ import annotations

from typing import Any

import numpy as np

from headrace import ops
from headrace.composites.arrays import fills
from headrace.composites.arrays.casts import cast
from headrace.composites.arrays.joins import concat
from headrace.composites.arrays.picks import where
from headrace.composites.arrays.placements import broadcast_to
from headrace.composites.arrays.shapes import expand_dims, reshape, shape, size
from headrace.graph.conversion import convert_to_tensor, to_preferred, to_tensor
from headrace.graph.tensor import Tensor
from headrace.ops.arrays.common import axis_in, replaced
from headrace.values import dtypes


def one_hot(
    indices: Any,
    depth: Any,
    on_value: Any = None,
    off_value: Any = None,
    axis: int | None = None,
    dtype: Any = None,
    name: str | None = None,
) -> Tensor:
    """A new axis of size `depth`, with `on_value` at each index. One outside it sets nothing."""
    dtype = dtype and dtypes.as_dtype(dtype)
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
    num_rows: Any,
    num_columns: Any = None,
    batch_shape: Any = None,
    dtype: Any = dtypes.float32,
    name: str | None = None,
) -> Tensor:
    """An identity matrix, or one at each place in `batch_shape`."""
    columns = cast(num_rows if num_columns is None else num_columns, dtypes.int32)
    matrix = one_hot(fills.range(num_rows), columns, dtype=dtype, name=name or "eye")
    if batch_shape is None:
        return matrix
    return broadcast_to(matrix, concat([to_tensor(batch_shape, dtypes.int32), shape(matrix)], 0))


def sequence_mask(
    lengths: Any, maxlen: Any = None, dtype: Any = dtypes.bool, name: str | None = None
) -> Tensor:
    """A new last axis of size `maxlen` that is true for the first `lengths` places."""
    lengths = to_tensor(lengths)
    if maxlen is None:
        maxlen = ops.Maximum.apply(ops.Max.apply(reshape(lengths, [-1]), 0), 0)
    maxlen = to_tensor(maxlen)
    maxlen.shape.with_rank(0)
    places = ops.Range.apply(0, maxlen, 1)
    return cast(places < cast(expand_dims(lengths, -1), maxlen.dtype), dtype, name)


def meshgrid(*args: Any, indexing: str = "xy", name: str | None = None) -> list[Tensor]:
    """Each vector along its own axis of one grid. With "xy", the first two axes are swapped."""
    if indexing not in ("xy", "ij"):
        raise ValueError(f"indexing must be 'xy' or 'ij', not {indexing!r}")
    axes = list(range(len(args)))
    if indexing == "xy":
        axes[:2] = axes[1::-1]
    vectors = [to_tensor(arg) for arg in args]
    grid = [size(vectors[axis]) for axis in axes]
    return [
        broadcast_to(reshape(vector, replaced([1] * len(axes), axis, -1)), grid, name)
        for vector, axis in zip(vectors, axes, strict=True)
    ]


def linspace(start: Any, stop: Any, num: Any, name: str | None = None, axis: int = 0) -> Tensor:
    """`num` evenly spaced values from `start` to `stop`, both included, along a new axis."""
    start = to_tensor(start)
    stop, num = convert_to_tensor(stop, start.dtype), to_tensor(num)
    span = stop - start
    rank = len(span.shape) + 1
    places = reshape(fills.range(num), replaced([1] * rank, axis_in(axis, rank), -1))
    start, stop, span = (
        expand_dims(broadcast_to(each, shape(span)), axis) for each in (start, stop, span)
    )
    step = span / cast(ops.Maximum.apply(num - 1, 1), span.dtype)
    start, stop = cast(start, step.dtype), cast(stop, step.dtype)
    values = where(ops.Equal.apply(places, num - 1), stop, start + step * cast(places, step.dtype))
    return where(ops.Equal.apply(places, 0), start, values, name)
