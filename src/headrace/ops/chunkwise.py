"""A family of ops that are written for a whole chunk, and the row arithmetic that they share."""

from __future__ import annotations

from typing import Any

import numpy as np

from headrace.graph.op import Op, as_list
from headrace.values import arrays, columns
from headrace.values.arrays import Value
from headrace.values.columns import Column, Listed, Stacked, Varying


class Chunkwise(Op, abstract=True):
    """Its kernel is its rule, on a chunk of one element. The rule never gets a Listed column."""

    def compute_chunk(self, *inputs: Any) -> Any:
        """The outputs' columns. It may give None, but not for a chunk of one element."""
        raise NotImplementedError

    def compute(self, *values: Value) -> Any:
        results = self.compute_chunk(*[Stacked(value[None]) for value in values])
        return [column.at(0) for column in as_list(results)]

    def batch(self, *inputs: Column) -> Any:
        if any(type(column) is Listed for column in inputs):
            return None
        return self.compute_chunk(*inputs)


def rows_of(column: Column, name: str, rank: int | None = None) -> tuple[Value, np.ndarray]:
    """`column.rows()`, for an input that must have this rank, or at least one axis."""
    rows = column.rows()
    if rows is None or rank not in (None, rows[0].ndim):
        raise ValueError(f"{name} must have rank {rank or 'at least 1'}")
    return rows


def scalars_of(column: Column, name: str) -> Value:
    """Each element's value, for an input that must be a scalar."""
    whole = column.stacked()
    if whole is None or whole.ndim != 1:
        raise ValueError(f"{name} must be a scalar")
    return whole


def row_sums(integers: np.ndarray, splits: np.ndarray) -> np.ndarray:
    """The sum of each row, as int64."""
    return np.diff(columns.splits_of(integers)[splits])


def row_maxima(sizes: np.ndarray, splits: np.ndarray) -> np.ndarray:
    """The largest of each row's sizes, as int64, and 0 for an empty row."""
    maxima = np.zeros(len(splits) - 1, np.int64)
    filled = splits[1:] > splits[:-1]
    maxima[filled] = np.maximum.reduceat(sizes, splits[:-1][filled])
    return maxima


def padded_rows(flat: Value, lengths: np.ndarray, width: int, filler: Value) -> Value:
    """The rows, each cut or filled up to `width`. `filler` broadcasts to one flat value."""
    lengths = lengths.astype(np.int64, copy=False)
    shape = (len(lengths), width, *flat.shape[1:])

    def pad(items: np.ndarray, fill: np.ndarray) -> np.ndarray:
        pattern = np.broadcast_to(fill, shape[2:]).ravel().view(np.uint8)
        if pattern.size == 0:
            return np.empty(shape, items.dtype)
        spans = columns.as_spans(items, columns.splits_of(lengths)[:-1], lengths)
        return spans.padded(width * pattern.size, pattern).view(items.dtype).reshape(shape)

    return arrays.rearranged(pad, flat, filler)


def item_shapes(column: Any) -> np.ndarray:
    """A row for each element, with its shape. The column is not Listed."""
    if type(column) is not Varying:
        return np.tile(np.array(column.stacked().shape[1:], np.int64), (column.count, 1))
    shapes = np.tile(column.flat.shape, (column.count, 1))
    shapes[:, 0] = column.lengths
    return shapes


def all_items(column: Any) -> Value:
    """All elements' items in one array, of which `like` makes a column again. It is not Listed."""
    return column.flat if type(column) is Varying else column.stacked()


def like(column: Column, items: Value) -> Column:
    """A column in the form of the given one, from an array shaped like its `all_items`."""
    return Varying(items, column.splits) if type(column) is Varying else Stacked(items)
