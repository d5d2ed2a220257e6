"""Ops that divide parsed values into rows, as another feature of the same record describes.

A group is one record, or one step of a feature list. Each group is checked against its own values,
so that a bad partition cannot move values from one record to the next.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from headrace.graph.batching import Elementwise, PerItem
from headrace.graph.op import Op, Spec
from headrace.graph.signature import Attr, In, Out, integer, text
from headrace.graph.tensor import Tensor
from headrace.values import columns, dtypes
from headrace.values.columns import Column, Stacked
from headrace.values.shapes import VECTOR

_FORMS = ("RowSplits", "RowLengths", "RowStarts", "RowLimits", "ValueRowIds")


class PartitionLengths(Op):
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

    def compute(self, partition: np.ndarray, sizes: np.ndarray, counts: np.ndarray) -> list[Any]:
        self._require(sizes.shape == counts.shape)
        lengths, rows = self._divide(partition, sizes.ravel(), counts.ravel())
        return [lengths, rows.reshape(counts.shape)]

    def batch(self, partition: Column, sizes: Column, counts: Column) -> list[Column] | None:
        numbers, size_groups, count_groups = partition.rows(), _groups(sizes), _groups(counts)
        if numbers is None or size_groups is None or count_groups is None:
            return None
        bounds = count_groups[1]
        self._require(np.array_equal(size_groups[1], bounds))
        lengths, rows = self._divide(numbers[0], size_groups[0], count_groups[0])
        row_counts = Stacked(rows) if counts.at(0).ndim == 0 else columns.varying(rows, bounds)
        return [columns.varying(lengths, columns.splits_of(rows)[bounds]), row_counts]

    def _divide(
        self, numbers: np.ndarray, sizes: np.ndarray, counts: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        splits, used = columns.splits_of(sizes), sizes > 0
        firsts, lasts = splits[:-1][used], splits[1:][used] - 1
        self._require((numbers >= 0).all())
        if self.form == "ValueRowIds":
            self._require(
                np.array_equal(sizes, counts) and _rises(numbers, firsts).min(initial=0) >= 0
            )
            rows = np.zeros_like(sizes)
            rows[used] = numbers[lasts] + 1
            self._require(rows.min(initial=0) >= 0 and rows.sum(dtype=float) < 2**31)
            offsets = columns.splits_of(rows)
            ids = numbers + offsets[:-1].repeat(sizes)
            return np.bincount(ids, minlength=offsets[-1]), rows
        self._require((numbers <= counts.repeat(sizes)).all())
        lengths, rows = numbers, sizes
        if self.form == "RowLimits":
            lengths = _rises(numbers, firsts)
        elif self.form == "RowSplits":
            self._require(not numbers[firsts].any())
            lengths, rows = np.delete(_rises(numbers, firsts), firsts), sizes - used
        elif self.form == "RowStarts":
            limits = np.roll(numbers, -1)
            limits[lasts] = counts[used]
            lengths = limits - numbers
        totals = np.diff(columns.splits_of(lengths)[columns.splits_of(rows)])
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


def _rises(numbers: np.ndarray, firsts: np.ndarray) -> np.ndarray:
    """How far each number is above the one before it in its group, or else above zero."""
    rises = np.diff(numbers, prepend=0)
    rises[firsts] = numbers[firsts]
    return rises


def _groups(column: Column) -> tuple[np.ndarray, np.ndarray] | None:
    """A column of scalars or vectors as flat numbers, and how they divide between elements."""
    whole = column.stacked()
    if whole is not None and whole.ndim == 1:
        return whole, np.arange(column.count + 1)
    return column.rows()
