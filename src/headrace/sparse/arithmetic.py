"""Sums, extremes and products of sparse tensors. Only stored entries take part."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple

from headrace import arrays, math, ops
from headrace.arrays.checks import provided
from headrace.graph.conversion import to_tensor
from headrace.graph.tensor import Tensor
from headrace.ops.sparse_entries import DistinctIndices
from headrace.sparse.functions import rank_of, reorder, to_dense
from headrace.sparse.rearranging import retain, transpose
from headrace.sparse.tensor import SparseTensor, SparseTensorValue
from headrace.typing import TensorLike
from headrace.values import dtypes

_UNLIKE = "the tensors must have one shape"


def _matched(a: SparseTensor, b: SparseTensor, combine: Callable[..., Tensor]) -> SparseTensor:
    """`combine` at each index that either has, with zeros where the other has none."""
    a, b = SparseTensor.from_value(a), SparseTensor.from_value(b)
    alike = math.equal(a.dense_shape, b.dense_shape)
    indices, places = DistinctIndices.apply(
        provided(alike, _UNLIKE, arrays.concat([a.indices, b.indices], 0))
    )
    count, first = arrays.shape(indices)[0], arrays.size(a.values)
    left = math.unsorted_segment_sum(a.values, places[:first], count)
    right = math.unsorted_segment_sum(b.values, places[first:], count)
    return a._with_entries(indices, combine(left, right))


def add(a: TensorLike, b: TensorLike, threshold: TensorLike = 0) -> Any:
    """a + b: sparse if both are, without the sums of two entries that are below `threshold`."""
    sparse = [each for each in (a, b) if isinstance(each, SparseTensor | SparseTensorValue)]
    if not sparse:
        raise TypeError("sparse.add needs a SparseTensor: for two dense tensors, use add")
    if len(sparse) == 1:
        entries, dense = SparseTensor.from_value(sparse[0]), b if sparse[0] is a else a
        shape = arrays.shape(dense, dtypes.int64)
        alike = math.equal(entries.dense_shape, shape)
        return arrays.tensor_scatter_nd_add(
            provided(alike, _UNLIKE, dense), entries.indices, entries.values
        )
    pair = [SparseTensor.from_value(each) for each in sparse]
    sums = _matched(pair[0], pair[1], math.add)
    if isinstance(threshold, int | float) and threshold <= 0:
        return sums
    marks = [each.with_values(arrays.ones_like(each.values, dtypes.int32)) for each in pair]
    in_both = _matched(marks[0], marks[1], math.add).values > 1
    return retain(sums, ~(in_both & (math.abs(sums.values) < threshold)))


def maximum(sp_a: SparseTensor, sp_b: SparseTensor, name: str | None = None) -> SparseTensor:
    """The greater of the two at each index that either has."""
    return _matched(sp_a, sp_b, math.maximum)


def minimum(sp_a: SparseTensor, sp_b: SparseTensor, name: str | None = None) -> SparseTensor:
    """The lesser of the two at each index that either has."""
    return _matched(sp_a, sp_b, math.minimum)


def _reduced(
    reduction: Callable[..., Tensor], sp_input: Any, axis: Any, keepdims: Any, stays_sparse: bool
) -> Any:
    sparse = SparseTensor.from_value(sp_input)
    rank = rank_of(sparse)
    named = range(rank) if axis is None else np.ravel(arrays.get_static_value(to_tensor(axis)))
    reduced = np.isin(range(rank), normalize_axis_tuple(list(named), rank))
    indices, places = DistinctIndices.apply(arrays.where(reduced, 0, sparse.indices))
    values = reduction(sparse.values, places, arrays.shape(indices)[0])
    shape, kept = arrays.where(reduced, 1, sparse.dense_shape), np.flatnonzero(~reduced)
    if not keepdims:
        indices, shape = arrays.gather(indices, kept, axis=1), arrays.gather(shape, kept)
    result = SparseTensor(indices, values, shape)
    return result if stays_sparse else to_dense(result)


def reduce_sum(
    sp_input: SparseTensor,
    axis: TensorLike | None = None,
    keepdims: bool | None = None,
    output_is_sparse: bool = False,
    name: str | None = None,
) -> Any:
    """The sum along some axes, or all of them."""
    return _reduced(math.unsorted_segment_sum, sp_input, axis, keepdims, output_is_sparse)


def reduce_max(
    sp_input: SparseTensor,
    axis: TensorLike | None = None,
    keepdims: bool | None = None,
    output_is_sparse: bool = False,
    name: str | None = None,
) -> Any:
    """The greatest entry along some axes, or all of them, and 0 where there is none."""
    return _reduced(math.unsorted_segment_max, sp_input, axis, keepdims, output_is_sparse)


def softmax(sp_input: SparseTensor, name: str | None = None) -> SparseTensor:
    """The softmax of the entries along the last axis."""
    sparse = reorder(sp_input)
    rows = DistinctIndices.apply(sparse.indices[:, :-1]).places
    powers = math.exp(sparse.values - arrays.gather(math.segment_max(sparse.values, rows), rows))
    sums = arrays.gather(math.segment_sum(powers, rows), rows)
    return sparse.with_values(math.truediv(powers, sums, name))


def sparse_dense_matmul(
    sp_a: TensorLike,
    b: TensorLike,
    adjoint_a: bool = False,
    adjoint_b: bool = False,
    name: str | None = None,
) -> Tensor:
    """The dense product of two matrices, of which one is sparse."""
    if isinstance(b, SparseTensor | SparseTensorValue):
        swapped = arrays.transpose(sp_a), adjoint_b, adjoint_a
        return arrays.transpose(
            sparse_dense_matmul(transpose(SparseTensor.from_value(b)), *swapped)
        )
    sparse = SparseTensor.from_value(sp_a)
    right = arrays.transpose(b, conjugate=True) if adjoint_b else to_tensor(b)
    outer, inner = (1, 0) if adjoint_a else (0, 1)
    depth = arrays.shape(right, dtypes.int64)[0]
    right = provided(math.equal(sparse.dense_shape[inner], depth), "the matrices do not fit", right)
    factors = math.conj(sparse.values) if adjoint_a else sparse.values
    terms = factors[:, None] * arrays.gather(right, sparse.indices[:, inner])
    rows = sparse.indices[:, outer]
    return math.unsorted_segment_sum(terms, rows, sparse.dense_shape[outer], name)


def _of_picked_rows(
    reduction: Callable[..., Tensor], data: Any, indices: Any, ids: Any, count: Any
) -> Tensor:
    if count is None:
        count = math.maximum(math.reduce_max(ids), -1) + 1
    return reduction(ops.GatherV2.apply(data, indices, 0), ids, count)


def segment_sum(
    data: TensorLike,
    indices: TensorLike,
    segment_ids: TensorLike,
    num_segments: TensorLike | None = None,
    name: str | None = None,
    sparse_gradient: bool = False,
) -> Tensor:
    """The sum for each segment of the rows of a dense tensor that `indices` picks."""
    return _of_picked_rows(math.unsorted_segment_sum, data, indices, segment_ids, num_segments)


def segment_mean(
    data: TensorLike,
    indices: TensorLike,
    segment_ids: TensorLike,
    num_segments: TensorLike | None = None,
    name: str | None = None,
    sparse_gradient: bool = False,
) -> Tensor:
    """The mean for each segment of the rows of a dense tensor that `indices` picks."""
    return _of_picked_rows(math.unsorted_segment_mean, data, indices, segment_ids, num_segments)


def segment_sqrt_n(
    data: TensorLike,
    indices: TensorLike,
    segment_ids: TensorLike,
    num_segments: TensorLike | None = None,
    name: str | None = None,
    sparse_gradient: bool = False,
) -> Tensor:
    """`segment_sum`, over the square root of each segment's size."""
    return _of_picked_rows(math.unsorted_segment_sqrt_n, data, indices, segment_ids, num_segments)
