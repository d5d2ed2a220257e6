"""Makes padded, sparse and ragged tensors from a feature's flat values and their counts.

`counts` has the shape of the serialized input: a vector for a batch, a scalar for one record.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from headrace import ops
from headrace.arrays.checks import provided
from headrace.graph.tensor import Tensor
from headrace.io.features import RaggedFeature, SparseFeature
from headrace.ops.parsing.partitions import CommonSteps, PartitionLengths, UniformRowCounts
from headrace.ops.ragged import RaggedToDense
from headrace.ragged.tensor import RaggedTensor
from headrace.sparse.functions import filler_for, merge
from headrace.sparse.tensor import SparseTensor


def padded(values: Tensor, counts: Tensor, padding: Any) -> Tensor:
    """The rows of each record, filled up to those of the longest."""
    filler = ops.Reshape.apply(filler_for(values.dtype, padding), ())
    if counts.shape.rank == 0:
        return values
    dense = RaggedToDense.apply(values, filler, -1, [_as_batch(counts)])
    if counts.shape.rank == 1:
        return dense
    return ops.Reshape.apply(dense, ops.Shape.apply(dense)[_axes_added(counts) :])


def sparse(values: Tensor, counts: Tensor, *step_lengths: Tensor) -> SparseTensor:
    """The values with an axis for the batch and one for the steps, where there are such."""
    if counts.shape.rank == 0:
        return SparseTensor.from_row_lengths(values, *step_lengths)
    batch = SparseTensor.from_row_lengths(values, _as_batch(counts), *step_lengths)
    if counts.shape.rank == 1:
        return batch
    added = _axes_added(counts)
    return SparseTensor(batch.indices[:, added:], values, batch.dense_shape[added:])


def index_keys(key: Any, feature: SparseFeature) -> list[str]:
    """The names of the features that hold the indices, one for each axis."""
    if not (feature.index_key and feature.value_key and feature.size):
        raise ValueError(f"feature {key!r} needs an index_key, a value_key and a size")
    return [feature.index_key] if isinstance(feature.index_key, str) else list(feature.index_key)


def indexed(key: Any, feature: SparseFeature, found: Mapping[Any, list[Tensor]]) -> SparseTensor:
    """The values at their indices, of which each record must have as many."""
    (values, counts), ids = found[feature.value_key], []
    for name in index_keys(key, feature):
        complaint = f"feature {key!r}: {name!r} and {feature.value_key!r} differ in length"
        numbers = provided(ops.Equal.apply(found[name][1], counts), complaint, found[name][0])
        ids.append(sparse(numbers, counts))
    sizes = feature.size if isinstance(feature.size, Sequence) else [feature.size]
    return merge(ids, sparse(values, counts), sizes, already_sorted=feature.already_sorted)


def ragged(key: Any, feature: RaggedFeature, found: Mapping[Any, list[Tensor]]) -> Any:
    """The values divided by the feature's partitions, then into steps, then into records."""
    result: Any
    result, *levels = found[feature.value_key or key]
    if levels[0].shape.rank is None:
        raise ValueError(f"to parse the ragged feature {key!r}, the input needs a known rank")
    splits_dtype = feature.row_splits_dtype
    for partition in reversed(feature.partitions):
        if isinstance(partition, RaggedFeature.UniformRowLength):
            levels[-1] = UniformRowCounts.apply(levels[-1], partition.length, key)
            result = _in_uniform_rows(result, partition.length)
            continue
        numbers, *sizes = found[partition.key]
        if len(levels) > 1:
            levels[0] = CommonSteps.apply(levels[0], sizes[0], key)
        form = type(partition).__name__
        lengths, levels[-1] = PartitionLengths.apply(numbers, sizes[-1], levels[-1], form, key)
        result = RaggedTensor(result, ops.Cast.apply(lengths, splits_dtype))
    for lengths in reversed(levels):
        if lengths.shape.rank == 1:
            result = RaggedTensor(result, ops.Cast.apply(lengths, splits_dtype))
    return result


def _in_uniform_rows(values: Any, length: int) -> Any:
    if isinstance(values, RaggedTensor):
        return RaggedTensor.from_uniform_row_length(values, length)
    return ops.Reshape.apply(values, [-1, length, *values.shape[1:]])


def _as_batch(counts: Tensor) -> Tensor:
    return counts if counts.shape.rank == 1 else ops.Reshape.apply(counts, [-1])


def _axes_added(counts: Tensor) -> Tensor:
    """For an input of unknown rank: 1 if it turns out to be one record, and else 0."""
    return 1 - ops.Rank.apply(counts)
