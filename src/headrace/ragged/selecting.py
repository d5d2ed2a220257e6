"""Parts of a ragged tensor, by a mask or by indices along any axis."""

from __future__ import annotations

from typing import Any

from headrace import arrays, math, ops
from headrace.arrays.checks import provided
from headrace.graph.tensor import Tensor
from headrace.ragged.broadcasting import common_lengths
from headrace.ragged.indexing import gathered
from headrace.ragged.rows import count_rows
from headrace.ragged.tensor import RaggedTensor, as_ragged_or_dense
from headrace.typing import TensorLike
from headrace.values import dtypes


def as_rows(tensor: Any) -> RaggedTensor:
    """A dense or ragged tensor as a ragged one."""
    return tensor if isinstance(tensor, RaggedTensor) else RaggedTensor.from_tensor(tensor)


def _alike(first: Any, second: Any) -> tuple[RaggedTensor, RaggedTensor]:
    """Both as ragged tensors, of which the second has the splits dtype of the first."""
    rows = as_rows(first)
    return rows, as_rows(second).with_row_splits_dtype(rows.lengths.dtype)


def boolean_mask(data: TensorLike, mask: TensorLike, name: str | None = None) -> Any:
    """The slices where `mask` is true. All the mask's axes stay, and its last becomes ragged."""
    tensor, kept = as_ragged_or_dense(data), as_ragged_or_dense(mask, dtypes.bool)
    if not kept.shape.rank:
        raise ValueError(f"the mask needs a known rank of at least 1, not the shape {kept.shape}")
    if kept.shape.rank == 1:
        if isinstance(tensor, Tensor):
            return arrays.boolean_mask(tensor, kept, name=name)
        return gathered(tensor, arrays.boolean_mask(arrays.range(tensor.nrows()), kept, name=name))
    rows, marks = _alike(tensor, kept)
    lengths = common_lengths([rows, marks])
    if kept.shape.rank == 2:
        lengths = math.reduce_sum(
            RaggedTensor(arrays.cast(marks.values, lengths.dtype), lengths), 1
        )
    return RaggedTensor(boolean_mask(rows.values, marks.values, name), lengths)


def gather(params: Any, indices: Any, axis: int, batch_dims: int) -> Any:
    """`gather` where either tensor may be ragged, and neither axis is negative."""
    if isinstance(params, Tensor) and isinstance(indices, Tensor):
        return ops.GatherV2.apply(params, indices, axis, batch_dims=batch_dims)
    if axis == 0:
        return _whole_rows(params, indices)
    if batch_dims > 1:
        rows, picks = _alike(params, indices)
        values = gather(rows.values, picks.values, axis - 1, batch_dims - 1)
        return RaggedTensor(values, common_lengths([rows, picks]), rows.width)
    rows = as_rows(params)
    if axis > 1:
        for_values = gathered(indices, rows.value_rowids()) if batch_dims else indices
        return rows.with_values(gather(rows.values, for_values, axis - 1, batch_dims))
    if not batch_dims:
        indices = gathered(indices[None], arrays.zeros_like(rows.lengths))
    return _whole_rows(rows.values, _among_values(indices, rows.row_starts(), rows.lengths))


def _whole_rows(params: Any, indices: Any) -> Any:
    if isinstance(indices, RaggedTensor):
        return indices.with_values(_whole_rows(params, indices.values))
    if isinstance(params, Tensor) or indices.shape.rank == 1:
        return gathered(params, indices)
    if indices.shape.rank == 0:
        return gathered(params, indices[None]).values
    return _whole_rows(params, RaggedTensor.from_tensor(indices))


def _among_values(indices: Any, starts: Tensor, lengths: Tensor) -> Any:
    """Indices within rows, of which `indices[i]` are for row i, as indices among all values."""
    enough = math.equal(count_rows(indices, dtypes.int64), count_rows(starts, dtypes.int64))
    starts = provided(enough, "params and indices must have the same number of rows", starts)
    if isinstance(indices, RaggedTensor):
        owners = indices.value_rowids()
        bounds = gathered(starts, owners), gathered(lengths, owners)
        return indices.with_values(_among_values(indices.values, *bounds))
    upright = (slice(None), *[None] * (len(indices.shape) - 1))
    places = arrays.cast(indices, starts.dtype)
    inside = (places >= 0) & (places < lengths[upright])
    return provided(inside, "an index lies outside its row", places + starts[upright])
