"""Parts of a sparse tensor, several joined into one, and changes of shape."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from typing import Any

import numpy as np

from headrace import arrays, math, ops
from headrace.arrays.checks import provided
from headrace.graph.conversion import convert_to_tensor, to_tensor
from headrace.graph.tensor import Tensor
from headrace.ops.arrays.common import axis_in, replaced
from headrace.sparse.functions import rank_of, reorder
from headrace.sparse.tensor import SparseTensor
from headrace.typing import DTypeLike, TensorLike
from headrace.values import dtypes


def slice(
    sp_input: SparseTensor, start: TensorLike, size: TensorLike, name: str | None = None
) -> SparseTensor:
    """The entries in the box of `size` at `start`. The box is cut to fit the shape."""
    sparse = SparseTensor.from_value(sp_input)
    box = (convert_to_tensor(each, dtypes.int64) for each in (start, size))
    parts = sparse.indices, sparse.values, sparse.dense_shape
    return SparseTensor(*ops.SparseSlice.apply(*parts, *box, name=name))


def split(
    sp_input: SparseTensor, num_split: int, axis: int, name: str | None = None
) -> list[SparseTensor]:
    """Pieces along an axis. Where its size does not divide, the first ones are 1 larger."""
    sparse = SparseTensor.from_value(sp_input)
    along = np.arange(rank_of(sparse)) == axis_in(axis, rank_of(sparse))
    size = sparse.dense_shape[axis]
    size = provided(num_split <= size, "there are too many pieces", size)
    ends = [
        at * (size // num_split) + math.minimum(size % num_split, at) for at in range(num_split + 1)
    ]
    return [
        slice(
            sparse,
            arrays.where(along, ends[at], 0),
            arrays.where(along, ends[at + 1] - ends[at], sparse.dense_shape),
            name,
        )
        for at in range(num_split)
    ]


def concat(
    axis: int,
    sp_inputs: Sequence[SparseTensor],
    expand_nonconcat_dims: bool = False,
    name: str | None = None,
) -> SparseTensor:
    """The tensors joined along an axis. Their other sizes must agree, unless they may expand."""
    parts = [SparseTensor.from_value(part) for part in sp_inputs]
    if len(parts) == 1:
        return parts[0]
    along = np.arange(rank_of(parts[0])) == axis_in(axis, rank_of(parts[0]))
    shape, indices = parts[0].dense_shape, [parts[0].indices]
    for part in parts[1:]:
        if not expand_nonconcat_dims:
            ours, theirs = (arrays.where(along, 0, each) for each in (shape, part.dense_shape))
            shape = provided(math.equal(ours, theirs), "only one axis may differ in size", shape)
        indices.append(part.indices + arrays.where(along, shape, 0))
        shape = arrays.where(along, shape + part.dense_shape, math.maximum(shape, part.dense_shape))
    values = arrays.concat([part.values for part in parts], 0)
    joined = SparseTensor(arrays.concat(indices, 0), values, shape)
    joined.set_shape(_joined_shape(parts, axis_in(axis, len(along)), expand_nonconcat_dims))
    return joined if along[0] else reorder(joined, name)


def _joined_shape(parts: list[SparseTensor], axis: int, expands: bool) -> list[int | None]:
    shapes: list[Any] = [part.shape.with_rank(rank_of(parts[0])) for part in parts]
    each_axis = list(zip(*shapes, strict=True))
    sizes = [None if None in each else max(each) for each in each_axis] if expands else shapes[0]
    return replaced(sizes, axis, None if None in each_axis[axis] else sum(each_axis[axis]))


def retain(sp_input: SparseTensor, to_retain: TensorLike) -> SparseTensor:
    """The entries for which a vector of booleans is true."""
    sparse, kept = SparseTensor.from_value(sp_input), to_tensor(to_retain)
    kept.shape.assert_has_rank(1)
    entries = (arrays.boolean_mask(each, kept) for each in (sparse.indices, sparse.values))
    return sparse._with_entries(*entries)


def fill_empty_rows(
    sp_input: SparseTensor, default_value: TensorLike, name: str | None = None
) -> tuple[SparseTensor, Tensor]:
    """The tensor with `default_value` first in each empty row, and which rows those were."""
    sparse = SparseTensor.from_value(sp_input)
    parts = sparse.indices, sparse.values, sparse.dense_shape
    filled = ops.SparseFillEmptyRows.apply(*parts, default_value, name=name)
    return sparse._with_entries(*filled[:2]), filled.empty_row_indicator


def reset_shape(sp_input: SparseTensor, new_shape: TensorLike | None = None) -> SparseTensor:
    """The same entries in a shape that is no smaller, or else in the least that holds them."""
    sparse = SparseTensor.from_value(sp_input)
    if new_shape is None:
        tight = math.maximum(math.reduce_max(sparse.indices, 0), -1) + 1
        return SparseTensor(sparse.indices, sparse.values, tight)
    new_shape = to_tensor(new_shape)
    new_shape.shape.assert_is_compatible_with(sparse.dense_shape.shape)
    old, new = sparse.dense_shape, arrays.cast(new_shape, dtypes.int64)
    if old.known is not None and new.known is not None and (old.known > new.known).any():
        raise ValueError(f"new_shape {new.known.tolist()} is smaller than {old.known.tolist()}")
    new = provided(old <= new, "new_shape cannot be smaller than the shape", new)
    return SparseTensor(sparse.indices, sparse.values, new)


def expand_dims(
    sp_input: SparseTensor, axis: int | None = None, name: str | None = None
) -> SparseTensor:
    """The tensor with a new axis of size 1, which is the last unless given."""
    sparse = SparseTensor.from_value(sp_input)
    at = axis_in(-1 if axis is None else operator.index(axis), rank_of(sparse) + 1)
    before, after = arrays.pad(sparse.indices[:, :at], [[0, 0], [0, 1]]), sparse.indices[:, at:]
    shape = arrays.concat([sparse.dense_shape[:at], [1], sparse.dense_shape[at:]], 0)
    return SparseTensor(arrays.concat([before, after], 1, name), sparse.values, shape)


def transpose(
    sp_input: SparseTensor, perm: TensorLike | None = None, name: str | None = None
) -> SparseTensor:
    """The tensor with its axes in the order `perm`, or else reversed."""
    sparse = SparseTensor.from_value(sp_input)
    perm = to_tensor(list(range(rank_of(sparse)))[::-1] if perm is None else perm)
    shape = arrays.gather(sparse.dense_shape, perm)
    moved = SparseTensor(arrays.gather(sparse.indices, perm, axis=1), sparse.values, shape)
    if perm.known is not None:
        moved.set_shape([sparse.shape[axis] for axis in perm.known])
    return reorder(moved, name)


def eye(
    num_rows: TensorLike,
    num_columns: TensorLike | None = None,
    dtype: DTypeLike = dtypes.float32,
    name: str | None = None,
) -> SparseTensor:
    """A matrix with ones on its diagonal."""
    rows = arrays.cast(num_rows, dtypes.int64)
    columns = rows if num_columns is None else arrays.cast(num_columns, dtypes.int64)
    places = arrays.range(math.minimum(rows, columns))
    ones = arrays.ones_like(places, dtype, name)
    return SparseTensor(arrays.stack([places, places], 1), ones, [rows, columns])
