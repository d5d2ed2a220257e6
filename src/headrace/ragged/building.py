"""Ragged tensors of ranges, of stacked tensors and of partitions, and ids to and from splits."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from headrace import arrays, math, ops
from headrace.arrays.checks import provided
from headrace.graph.conversion import to_preferred, to_tensor
from headrace.graph.tensor import Tensor
from headrace.ops import partitions as conversions
from headrace.ops.arrays.common import axis_in
from headrace.ragged.indexing import gathered
from headrace.ragged.rearranging import merged
from headrace.ragged.rows import count_rows
from headrace.ragged.selecting import as_rows
from headrace.ragged.tensor import RaggedTensor, as_ragged_or_dense
from headrace.typing import DTypeLike, TensorLike
from headrace.values import dtypes

_RANGE_TYPES = (dtypes.int32, dtypes.int64, dtypes.float32, dtypes.float64)


def range(
    starts: TensorLike,
    limits: TensorLike | None = None,
    deltas: TensorLike = 1,
    dtype: DTypeLike | None = None,
    name: str | None = None,
    row_splits_dtype: DTypeLike = dtypes.int64,
) -> RaggedTensor:
    """A row for each range. The bounds are scalars or vectors, and one alone is the limits."""
    given = (0, starts, deltas) if limits is None else (starts, limits, deltas)
    bounds = [to_preferred(each, dtypes.optional_dtype(dtype)) for each in given]
    dtype = dtype or max((bound.dtype for bound in bounds), key=_RANGE_TYPES.index)
    first, limit, step = (arrays.reshape(arrays.cast(bound, dtype), [-1]) for bound in bounds)
    step = provided(math.not_equal(step, 0), "the step of a range cannot be 0", step)
    lengths = arrays.cast(math.maximum(-((first - limit) // step), 0), row_splits_dtype)
    for_rows = (arrays.broadcast_to(each, arrays.shape(lengths)) for each in (first, step))
    first, step = (arrays.repeat(each, lengths) for each in for_rows)
    row_starts = arrays.repeat(math.cumsum(lengths, exclusive=True), lengths)
    places = arrays.range(math.reduce_sum(lengths)) - row_starts
    return RaggedTensor(math.add(first, arrays.cast(places, dtype) * step, name), lengths)


def stack(values: Sequence[TensorLike], axis: int = 0, name: str | None = None) -> Any:
    """Tensors of one rank, whose sizes may differ, stacked along a new axis."""
    parts = list(map(as_ragged_or_dense, values if isinstance(values, list | tuple) else [values]))
    if not parts:
        raise ValueError("there must be at least one tensor to stack")
    rank = len(parts[0].shape)
    axis = axis_in(axis, rank + 1)
    if rank == 0:
        return arrays.stack(parts, name=name)
    rows = [_with_new_axis(part, axis) for part in parts]
    return ops.ConcatV2.apply(rows, axis, name=name) if len(rows) > 1 else rows[0]


def _with_new_axis(tensor: Any, axis: int) -> Any:
    if tensor.shape.rank > 1:
        return arrays.expand_dims(_fully_ragged(tensor), axis)
    sizes = arrays.shape(tensor, dtypes.int64)
    return RaggedTensor(tensor, arrays.ones(sizes, dtypes.int64) if axis else sizes)


def _fully_ragged(tensor: Any) -> Any:
    if tensor.shape.rank == 1:
        return tensor
    rows = as_rows(tensor)
    return RaggedTensor(_fully_ragged(rows.values), rows.lengths)


def stack_dynamic_partitions(
    data: TensorLike, partitions: TensorLike, num_partitions: TensorLike, name: str | None = None
) -> RaggedTensor:
    """A row for each number below `num_partitions`, of the slices at which `partitions` has it."""
    slices, numbers = as_ragged_or_dense(data), as_ragged_or_dense(partitions)
    if numbers.shape.rank == 0:
        slices, numbers = slices[None], numbers[None]
    slices, numbers = (merged(each, 0, len(numbers.shape) - 1) for each in (slices, numbers))
    one_each = math.equal(arrays.size(numbers), count_rows(slices, dtypes.int32))
    ids, order = ops.Sort.apply(provided(one_each, "each slice needs a partition", numbers), 0)
    values, ids = gathered(slices, order), arrays.cast(ids, dtypes.int64)
    return RaggedTensor.from_value_rowids(values, ids, num_partitions, name)


def row_splits_to_segment_ids(
    splits: TensorLike, name: str | None = None, out_type: DTypeLike | None = None
) -> Tensor:
    """For each value, the index of its row."""
    lengths = conversions.RowSplitsToLengths.apply(to_preferred(splits, dtypes.int64))
    return arrays.cast(conversions.RowLengthsToIds.apply(lengths), out_type or lengths.dtype, name)


def segment_ids_to_row_splits(
    segment_ids: TensorLike,
    num_segments: TensorLike | None = None,
    out_type: DTypeLike | None = None,
    name: str | None = None,
) -> Tensor:
    """Where the run of each id starts among sorted ids, and where the last one ends."""
    ids = to_preferred(segment_ids, dtypes.int64)
    lengths = conversions.RowIdsToLengths.apply(
        ids, to_tensor(-1 if num_segments is None else num_segments)
    )
    return arrays.cast(conversions.RowLengthsToSplits.apply(lengths), out_type or ids.dtype, name)
