"""Sums and other summaries of the slices that share an id."""

from __future__ import annotations

from headrace import ops
from headrace.graph.conversion import to_tensor
from headrace.graph.tensor import Tensor
from headrace.typing import TensorLike


def segment_sum(data: TensorLike, segment_ids: TensorLike, name: str | None = None) -> Tensor:
    """The sum of the rows for each id up to the last. The ids must be sorted."""
    return ops.SegmentSum.apply(data, segment_ids, name=name)


def segment_prod(data: TensorLike, segment_ids: TensorLike, name: str | None = None) -> Tensor:
    """The product of the rows for each id up to the last. The ids must be sorted."""
    return ops.SegmentProd.apply(data, segment_ids, name=name)


def segment_mean(data: TensorLike, segment_ids: TensorLike, name: str | None = None) -> Tensor:
    """The mean of the rows for each id up to the last, or 0. The ids must be sorted."""
    return ops.SegmentMean.apply(data, segment_ids, name=name)


def segment_max(data: TensorLike, segment_ids: TensorLike, name: str | None = None) -> Tensor:
    """The greatest of the rows for each id up to the last, or 0. The ids must be sorted."""
    return ops.SegmentMax.apply(data, segment_ids, name=name)


def segment_min(data: TensorLike, segment_ids: TensorLike, name: str | None = None) -> Tensor:
    """The least of the rows for each id up to the last, or 0. The ids must be sorted."""
    return ops.SegmentMin.apply(data, segment_ids, name=name)


def unsorted_segment_sum(
    data: TensorLike, segment_ids: TensorLike, num_segments: TensorLike, name: str | None = None
) -> Tensor:
    """The sum of the slices for each id. A negative id drops its slice."""
    return ops.UnsortedSegmentSum.apply(data, segment_ids, num_segments, name=name)


def unsorted_segment_prod(
    data: TensorLike, segment_ids: TensorLike, num_segments: TensorLike, name: str | None = None
) -> Tensor:
    """The product of the slices for each id. A negative id drops its slice."""
    return ops.UnsortedSegmentProd.apply(data, segment_ids, num_segments, name=name)


def unsorted_segment_max(
    data: TensorLike, segment_ids: TensorLike, num_segments: TensorLike, name: str | None = None
) -> Tensor:
    """The greatest of the slices for each id, or the dtype's least finite value."""
    return ops.UnsortedSegmentMax.apply(data, segment_ids, num_segments, name=name)


def unsorted_segment_min(
    data: TensorLike, segment_ids: TensorLike, num_segments: TensorLike, name: str | None = None
) -> Tensor:
    """The least of the slices for each id, or the dtype's greatest finite value."""
    return ops.UnsortedSegmentMin.apply(data, segment_ids, num_segments, name=name)


def unsorted_segment_mean(
    data: TensorLike, segment_ids: TensorLike, num_segments: TensorLike, name: str | None = None
) -> Tensor:
    """The mean of the slices for each id, or 0."""
    sums = unsorted_segment_sum(data, segment_ids, num_segments, name)
    return sums / _sizes(sums, segment_ids, num_segments)


def unsorted_segment_sqrt_n(
    data: TensorLike, segment_ids: TensorLike, num_segments: TensorLike, name: str | None = None
) -> Tensor:
    """The sum of the slices for each id, over the square root of their number."""
    sums = unsorted_segment_sum(data, segment_ids, num_segments, name)
    return sums / ops.Sqrt.apply(_sizes(sums, segment_ids, num_segments))


def _sizes(sums: Tensor, segment_ids: TensorLike, num_segments: TensorLike) -> Tensor:
    """How many slices each segment has, but at least 1, in a shape that broadcasts to `sums`."""
    ones = ops.Fill.apply(ops.Shape.apply(segment_ids), to_tensor(1, sums.dtype))
    sizes = ops.Maximum.apply(unsorted_segment_sum(ones, segment_ids, num_segments), 1)
    inner = ops.Fill.apply([ops.Rank.apply(sums) - 1], 1)
    return ops.Reshape.apply(sizes, ops.ConcatV2.apply([ops.Shape.apply(sizes), inner], 0))
