"""Ops that combine the slices of a tensor that have the same segment id."""

from __future__ import annotations

import math
from typing import Any, ClassVar

import numpy as np

from headrace.graph import static
from headrace.graph.op import Spec
from headrace.graph.signature import Attr, In, Out, text
from headrace.graph.tensor import Tensor
from headrace.ops.chunkwise import Chunkwise, all_items, item_shapes, rows_of, scalars_of
from headrace.ops.strings.joining import joined_rows
from headrace.values import dtypes
from headrace.values.arrays import Value
from headrace.values.columns import Column, row_ids, splits_of, varying
from headrace.values.dtypes import INDICES, NUMBERS, REALS
from headrace.values.shapes import UNKNOWN, TensorShape

__all__ = [
    "SegmentMax",
    "SegmentMean",
    "SegmentMin",
    "SegmentProd",
    "SegmentSum",
    "UnsortedSegmentJoin",
    "UnsortedSegmentMax",
    "UnsortedSegmentMin",
    "UnsortedSegmentProd",
    "UnsortedSegmentSum",
]


def _combined(
    combine: np.ufunc, initial: Any, slices: np.ndarray, targets: np.ndarray, count: int
) -> np.ndarray:
    """`count` slices, into each of which those that name it have been combined, in their order."""
    width, dtype = math.prod(slices.shape[1:]), slices.dtype
    wide = dtype if dtype.kind in "iu" else np.promote_types(dtype, np.float32)
    out = np.full(count * width, initial, wide)
    # NumPy's `at` is fast only on vectors.
    places = targets if width == 1 else (targets[:, None] * width + np.arange(width)).ravel()
    combine.at(out, places, slices.ravel().astype(wide, copy=False))
    return out.astype(dtype, copy=False).reshape((count, *slices.shape[1:]))


def _worst(combine: np.ufunc, dtype: np.dtype) -> Any:
    """What combining starts from: for the extremes, the last finite value."""
    if combine.identity is not None:
        return combine.identity
    limits = dtypes.as_dtype(dtype)
    return limits.min if combine is np.maximum else limits.max


class _Unsorted(Chunkwise, abstract=True):
    """The shape of `segment_ids` is the start of the data's. A negative id drops its slice."""

    data = In(NUMBERS, group="T")
    segment_ids = In((dtypes.int16, *INDICES), prefer=dtypes.int32)
    num_segments = In(INDICES, prefer=dtypes.int32)
    output = Out()
    combine: ClassVar[np.ufunc]

    def reduce(self, slices: Value, targets: np.ndarray, count: int) -> Value:
        """A slice for each of `count` segments."""
        return _combined(self.combine, _worst(self.combine, slices.dtype), slices, targets, count)

    def infer(self, data: Tensor, segment_ids: Tensor, num_segments: Tensor) -> Spec:
        num_segments.shape.assert_has_rank(0)
        rank = segment_ids.shape.rank
        if rank is None or data.shape.rank is None:
            return data.dtype, UNKNOWN
        data.shape[:rank].assert_is_compatible_with(segment_ids.shape)
        return data.dtype, TensorShape([static.known_int(num_segments)]) + data.shape[rank:]

    def compute_chunk(self, data: Column, segment_ids: Column, num_segments: Column) -> Any:
        counts = scalars_of(num_segments, "num_segments").astype(np.int64)
        shapes, id_shapes = item_shapes(data), item_shapes(segment_ids)
        rank = id_shapes.shape[1]
        if not np.array_equal(shapes[:, :rank], id_shapes):
            raise ValueError("the shape of segment_ids must be the start of the data's")
        if (counts < 0).any():
            raise ValueError(f"num_segments cannot be {counts.min()}")
        if (shapes[:, rank:] != shapes[0, rank:]).any():
            return None
        ids, owners = all_items(segment_ids).ravel(), row_ids(id_shapes.prod(axis=1))
        if (outside := ids >= counts[owners]).any():
            at = outside.argmax()
            raise ValueError(f"segment id {ids[at]} is not in [0, {counts[owners[at]]})")
        splits = splits_of(counts)
        slices, targets = all_items(data).reshape((len(ids), *shapes[0, rank:])), splits[owners]
        targets += ids
        if not (kept := ids >= 0).all():
            slices, targets = self._without_dropped(slices, targets, kept)
        return varying(self.reduce(slices, targets, int(splits[-1])), splits)

    def _without_dropped(self, slices: Value, targets: np.ndarray, kept: np.ndarray) -> Any:
        return slices[kept], targets[kept]


class UnsortedSegmentSum(_Unsorted):
    """The sum of each segment, and 0 for an empty one."""

    combine = np.add


class UnsortedSegmentProd(_Unsorted):
    """The product of each segment, and 1 for an empty one."""

    combine = np.multiply


class UnsortedSegmentMax(_Unsorted):
    """The greatest of each segment, and the dtype's least finite value for an empty one."""

    data = In(REALS, group="T")
    combine = np.maximum


class UnsortedSegmentMin(_Unsorted):
    """The least of each segment, and the dtype's greatest finite value for an empty one."""

    data = In(REALS, group="T")
    combine = np.minimum


class UnsortedSegmentJoin(_Unsorted):
    """The strings of each segment, joined in their order."""

    data = In(dtypes.string)
    separator = Attr(text, "")

    def reduce(self, slices: Value, targets: np.ndarray, count: int) -> Value:
        width = math.prod(slices.shape[1:])
        places = (targets[:, None] * width + np.arange(width)).ravel()
        in_turn = slices.reshape(-1)[np.argsort(places, kind="stable")]
        joined = joined_rows(in_turn, np.bincount(places, minlength=count * width), self.separator)
        return joined.reshape((count, *slices.shape[1:]))

    def _without_dropped(self, slices: Value, targets: np.ndarray, kept: np.ndarray) -> Any:
        raise ValueError("segment_ids cannot be negative")


class _Sorted(Chunkwise, abstract=True):
    """`segment_ids` is a sorted vector with an id for each row. The last id is the last segment."""

    data = In(NUMBERS, group="T")
    segment_ids = In(INDICES, prefer=dtypes.int32)
    output = Out()
    combine: ClassVar[np.ufunc]

    def reduce(self, rows: np.ndarray, targets: np.ndarray, count: int) -> np.ndarray:
        """A row for each of `count` segments."""
        if self.combine.identity is not None:
            return _combined(self.combine, self.combine.identity, rows, targets, count)
        starts = np.flatnonzero(np.diff(targets, prepend=-1))
        out = np.zeros((count, *rows.shape[1:]), rows.dtype)
        out[targets[starts]] = self.combine.reduceat(rows, starts)
        return out

    def infer(self, data: Tensor, segment_ids: Tensor) -> Spec:
        data.shape.with_rank_at_least(1)[:1].assert_is_compatible_with(segment_ids.shape)
        return data.dtype, TensorShape([None]) + data.shape[1:]

    def compute_chunk(self, data: Column, segment_ids: Column) -> Column:
        rows, splits = rows_of(data, "data")
        ids, id_splits = rows_of(segment_ids, "segment_ids", 1)
        if not np.array_equal(splits, id_splits):
            raise ValueError("segment_ids must have an id for each row of the data")
        lengths = np.diff(splits)
        counts = np.zeros(len(lengths), np.int64)
        counts[lengths > 0] = ids[splits[1:][lengths > 0] - 1].astype(np.int64) + 1
        out_splits = splits_of(counts)
        targets = np.repeat(out_splits[:-1], lengths) + ids
        past_the_last = ids >= np.repeat(counts, lengths)
        if (ids < 0).any() or past_the_last.any() or (np.diff(targets) < 0).any():
            raise ValueError("segment_ids must be sorted, and not negative")
        return varying(self.reduce(rows, targets, int(out_splits[-1])), out_splits)


class SegmentSum(_Sorted):
    """The sum of each segment, and 0 for an empty one."""

    combine = np.add


class SegmentMean(SegmentSum):
    """The mean of each segment, and 0 for an empty one. Integers are rounded towards zero."""

    def reduce(self, rows: np.ndarray, targets: np.ndarray, count: int) -> np.ndarray:
        sums = super().reduce(rows, targets, count)
        sizes = np.maximum(np.bincount(targets, minlength=count), 1)
        sizes = sizes.reshape((count, *[1] * (rows.ndim - 1)))
        if rows.dtype.kind in "iu":
            return ((sums - np.fmod(sums, sizes)) // sizes).astype(rows.dtype)
        return sums / sizes.astype(rows.dtype)


class SegmentProd(_Sorted):
    """The product of each segment, and 1 for an empty one."""

    combine = np.multiply


class SegmentMax(_Sorted):
    """The greatest of each segment, and 0 for an empty one."""

    data = In(REALS, group="T")
    combine = np.maximum


class SegmentMin(_Sorted):
    """The least of each segment, and 0 for an empty one."""

    data = In(REALS, group="T")
    combine = np.minimum
