"""Conversions between the ways to say how values divide into rows: lengths, splits and row ids."""

from __future__ import annotations

from typing import Any

import numpy as np

from headrace.graph import static
from headrace.graph.op import Spec
from headrace.graph.signature import In, Out
from headrace.graph.tensor import Tensor
from headrace.ops.chunkwise import Chunkwise, row_maxima, row_sums, rows_of, scalars_of
from headrace.values import dtypes
from headrace.values.columns import Column, row_ids, splits_of, varying
from headrace.values.shapes import VECTOR


class CheckRowLengths(Chunkwise):
    """`lengths`, once it is sure that they divide up the first axis of `values`."""

    lengths = In(dtypes.INDICES)
    values = In()
    output = Out()

    def infer(self, lengths: Tensor, values: Tensor) -> Spec:
        return lengths.dtype, lengths.shape.with_rank(1)

    def compute_chunk(self, lengths: Column, values: Column) -> Column:
        flat, splits = rows_of(lengths, "row lengths", 1)
        if (flat < 0).any():
            raise ValueError(f"a row cannot have the length {flat.min()}")
        wanted, found = row_sums(flat, splits), np.diff(rows_of(values, "values")[1])
        if (odd := np.flatnonzero(wanted != found)).size:
            raise ValueError(
                f"the rows take {wanted[odd[0]]} values, but there are {found[odd[0]]}"
            )
        return lengths


class CheckSameRows(Chunkwise):
    """`lengths`, once it is sure that the other lengths are the same."""

    lengths = In(dtypes.INDICES)
    other = In(dtypes.INDICES)
    output = Out()

    def infer(self, lengths: Tensor, other: Tensor) -> Spec:
        return lengths.dtype, lengths.shape.merge_with(other.shape)

    def compute_chunk(self, lengths: Column, other: Column) -> Column:
        ours, theirs = rows_of(lengths, "row lengths"), rows_of(other, "row lengths")
        if not all(map(np.array_equal, ours, theirs)):
            raise ValueError("the ragged tensors must have rows of the same lengths")
        return lengths


class RowLengthsToSplits(Chunkwise):
    """Where each row starts, and where the last one ends."""

    lengths = In(dtypes.INDICES)
    output = Out()

    def infer(self, lengths: Tensor) -> Spec:
        count = lengths.shape[0]
        return lengths.dtype, [None if count is None else count + 1]

    def compute_chunk(self, lengths: Column) -> Column:
        flat, splits = rows_of(lengths, "row lengths", 1)
        totals = splits_of(flat)
        ends = totals[1:] - np.repeat(totals[splits[:-1]], np.diff(splits))
        joined = np.insert(ends, splits[:-1], 0).astype(flat.dtype, copy=False)
        return varying(joined, splits + np.arange(len(splits)))


class RowSplitsToLengths(Chunkwise):
    """The distances between splits, which must start at 0."""

    splits = In(dtypes.INDICES)
    output = Out()

    def infer(self, splits: Tensor) -> Spec:
        count = splits.shape[0]
        return splits.dtype, [count - 1 if count else None]

    def compute_chunk(self, splits: Column) -> Column:
        flat, bounds = rows_of(splits, "row splits", 1)
        if not np.diff(bounds).all() or flat[bounds[:-1]].any():
            raise ValueError("row splits must start with 0")
        lengths = np.delete(np.diff(flat), bounds[1:-1] - 1)
        return varying(lengths, bounds - np.arange(len(bounds)))


class RowLengthsToIds(Chunkwise):
    """For each value, the index of its row."""

    lengths = In(dtypes.INDICES)
    output = Out()

    def infer(self, lengths: Tensor) -> Spec:
        return lengths.dtype, VECTOR

    def compute_chunk(self, lengths: Column) -> Column:
        flat, splits = rows_of(lengths, "row lengths", 1)
        counts = row_sums(flat, splits)
        ids = row_ids(flat) - np.repeat(splits[:-1], counts)
        return varying(ids.astype(flat.dtype, copy=False), splits_of(counts))


class RowIdsToLengths(Chunkwise):
    """How often each row occurs among sorted ids. An `nrows` of -1 ends with the last id."""

    ids = In(dtypes.INDICES)
    nrows = In(dtypes.INDICES)
    output = Out()

    def infer(self, ids: Tensor, nrows: Tensor) -> Spec:
        count = static.known_int(nrows)
        return ids.dtype, [None if count is None or count < 0 else count]

    def compute_chunk(self, ids: Column, nrows: Column) -> Any:
        flat, splits = rows_of(ids, "row ids", 1)
        needed, given = row_maxima(flat + 1, splits), scalars_of(nrows, "nrows")
        counts = np.where(given == -1, needed, given)
        if (flat < 0).any() or (counts < needed).any():
            raise ValueError("row ids must be at least 0, and less than the number of rows")
        bounds = splits_of(counts)
        overall = flat + np.repeat(bounds[:-1], np.diff(splits))
        if (np.diff(overall) < 0).any():
            raise ValueError("row ids must be sorted")
        return varying(np.bincount(overall, minlength=bounds[-1]).astype(flat.dtype), bounds)
