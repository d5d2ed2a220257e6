"""Ops that divide parsed values into rows, as another feature of the same record describes.

A group is one record, or one step of a feature list. Each group is checked against its own values,
so that a bad partition cannot move values from one record to the next.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from headrace import limits
from headrace.graph.batching import Elementwise, PerItem, element_rank
from headrace.graph.op import Spec
from headrace.graph.signature import Attr, In, Out, integer, text
from headrace.graph.tensor import Tensor
from headrace.ops.chunkwise import Chunkwise, row_maxima, row_sums, rows_of, scalars_of
from headrace.values import columns, dtypes
from headrace.values.columns import Column, Stacked
from headrace.values.shapes import VECTOR

_FORMS = ("RowSplits", "RowLengths", "RowStarts", "RowLimits", "ValueRowIds")


class PartitionLengths(Chunkwise):
    """The length of each row, and the number of rows in each group.

    Group i has `sizes[i]` numbers of `partition`, in the given form, for `counts[i]` values.
    """

    partition = In(dtypes.int64)
    sizes = In(dtypes.int64)
    counts = In(dtypes.int64)
    form = Attr(text, choices=_FORMS)
    feature = Attr(text)
    row_lengths = Out()
    row_counts = Out()

    def infer(self, partition: Tensor, sizes: Tensor, counts: Tensor) -> list[Spec]:
        return [(dtypes.int64, VECTOR), (dtypes.int64, counts.shape)]

    def compute_chunk(self, partition: Column, sizes: Column, counts: Column) -> list[Column]:
        (all_sizes, size_bounds), (all_counts, bounds) = _groups(sizes), _groups(counts)
        self._require(np.array_equal(size_bounds, bounds))
        lengths, rows = self._divide(rows_of(partition, "partition")[0], all_sizes, all_counts)
        row_counts = columns.varying(rows, bounds) if element_rank(counts) else Stacked(rows)
        return [columns.varying(lengths, columns.splits_of(rows)[bounds]), row_counts]

    def _divide(
        self, numbers: np.ndarray, sizes: np.ndarray, counts: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        splits, used = columns.splits_of(sizes), sizes > 0
        firsts, lasts = splits[:-1][used], splits[1:][used] - 1
        rises = np.diff(numbers, prepend=0)
        rises[firsts] = numbers[firsts]
        self._require((numbers >= 0).all())
        if self.form == "ValueRowIds":
            self._require(np.array_equal(sizes, counts) and (rises >= 0).all())
            self._require((numbers < limits.max_record_bytes // numbers.itemsize).all())
            rows = row_maxima(numbers + 1, splits)
            offsets = columns.splits_of(rows)
            return np.bincount(numbers + offsets[:-1].repeat(sizes), minlength=offsets[-1]), rows
        self._require((numbers <= counts.repeat(sizes)).all())
        lengths, rows = numbers, sizes
        if self.form == "RowLimits":
            lengths = rises
        elif self.form == "RowSplits":
            lengths, rows = np.delete(rises, firsts), sizes - used
        elif self.form == "RowStarts":
            lengths = np.roll(rises, -1)
            lengths[lasts] = counts[used] - numbers[lasts]
        totals = row_sums(lengths, columns.splits_of(rows))
        self._require((lengths >= 0).all() and np.array_equal(totals, counts))
        return lengths, rows

    def _require(self, holds: Any) -> None:
        if not holds:
            raise ValueError(f"the {self.form} of feature {self.feature!r} do not fit its values")


class UniformRowCounts(PerItem):
    """How many rows of `length` the values of each group make."""

    counts = In(dtypes.int64)
    length = Attr(integer)
    feature = Attr(text)
    row_counts = Out()

    def infer(self, counts: Tensor) -> Spec:
        if self.length < 1:
            raise ValueError(f"feature {self.feature!r} cannot have rows of {self.length}")
        return dtypes.int64, counts.shape

    def compute(self, counts: np.ndarray) -> np.ndarray:
        rows, left_over = np.divmod(counts, self.length)
        if left_over.any():
            raise ValueError(f"feature {self.feature!r} does not divide into rows of {self.length}")
        return rows


class CommonSteps(Elementwise):
    """The number of steps in each record, on which values and their partition must agree."""

    value_steps = In(dtypes.int64)
    partition_steps = In(dtypes.int64)
    feature = Attr(text)
    steps = Out()

    def infer(self, value_steps: Tensor, partition_steps: Tensor) -> Spec:
        return dtypes.int64, value_steps.shape

    def compute(self, value_steps: np.ndarray, partition_steps: np.ndarray) -> np.ndarray:
        if (value_steps != partition_steps).any():
            raise ValueError(f"feature {self.feature!r} and its partition differ in their steps")
        return np.maximum(value_steps, partition_steps)


def _groups(column: Column) -> tuple[np.ndarray, np.ndarray]:
    """A column of scalars or vectors as flat numbers, and how they divide between elements."""
    if element_rank(column):
        return rows_of(column, "counts", 1)
    return scalars_of(column, "counts"), np.arange(column.count + 1)
