"""Ops that pick, add or match the entries of sparse tensors."""

from __future__ import annotations

import numpy as np

from headrace.graph import static
from headrace.graph.op import Spec
from headrace.graph.signature import In, Out
from headrace.graph.tensor import Tensor
from headrace.ops.chunkwise import Chunkwise, row_sums, rows_of, scalars_of
from headrace.values import arrays, dtypes
from headrace.values.arrays import Value
from headrace.values.columns import Column, Stacked, places_in_rows, row_ids, splits_of, varying
from headrace.values.shapes import VECTOR

__all__ = ["SparseFillEmptyRows", "SparseSlice"]


def entries_of(indices: Column, values: Column) -> tuple[np.ndarray, Value, np.ndarray]:
    """The indices and values of all elements, and the splits that the two share."""
    flat, splits = rows_of(indices, "indices", 2)
    items, item_splits = rows_of(values, "values", 1)
    if not np.array_equal(item_splits, splits):
        raise ValueError("there must be one value for each index")
    return flat, items, splits


def _for_each_axis(column: Column, name: str, rank: int) -> np.ndarray:
    numbers = column.stacked()
    if numbers is None or numbers.shape[1:] != (rank,):
        raise ValueError(f"{name} must have a number for each of the {rank} axes")
    return numbers


class SparseSlice(Chunkwise):
    """The entries in the box of `size` at `start`, which is cut to fit the shape."""

    indices = In(dtypes.int64)
    values = In(group="T")
    shape = In(dtypes.int64)
    start = In(dtypes.int64)
    size = In(dtypes.int64)
    output_indices = Out()
    output_values = Out()
    output_shape = Out()

    def infer(self, indices: Tensor, values: Tensor, shape: Tensor, *box: Tensor) -> list[Spec]:
        rank = shape.shape.with_rank(1)[0]
        return [(dtypes.int64, [None, rank]), (values.dtype, VECTOR), (dtypes.int64, [rank])]

    def compute_chunk(
        self, indices: Column, values: Column, shape: Column, start: Column, size: Column
    ) -> list[Column]:
        flat, items, splits = entries_of(indices, values)
        named = {"the shape": shape, "start": start, "size": size}
        shapes, starts, sizes = (
            _for_each_axis(column, name, flat.shape[1]) for name, column in named.items()
        )
        if (starts < 0).any() or (sizes < 0).any():
            raise ValueError("start and size cannot be negative")
        counts, inside = np.diff(splits), np.ones(len(flat), bool)
        moved = flat - np.repeat(starts, counts, axis=0) if starts.any() else flat
        for axis in range(flat.shape[1]):
            inside &= (moved[:, axis] >= 0) & (moved[:, axis] < np.repeat(sizes[:, axis], counts))
        if not inside.all():
            splits = splits_of(row_sums(inside, splits))
            moved, items = moved.compress(inside, axis=0), items[inside]
        new_shapes = np.clip(shapes - starts, 0, sizes)
        return [varying(moved, splits), varying(items, splits), Stacked(new_shapes)]


class SparseFillEmptyRows(Chunkwise):
    """The entries by row, with `default_value` first in each row that had none."""

    indices = In(dtypes.int64)
    values = In(group="T")
    dense_shape = In(dtypes.int64)
    default_value = In(group="T")
    output_indices = Out()
    output_values = Out()
    empty_row_indicator = Out()
    reverse_index_map = Out()

    def infer(self, indices: Tensor, values: Tensor, shape: Tensor, default: Tensor) -> list[Spec]:
        default.shape.assert_has_rank(0)
        return [
            (dtypes.int64, [None, shape.shape.with_rank(1)[0]]),
            (values.dtype, VECTOR),
            (dtypes.bool, [static.shape_in(shape)[0]]),
            (dtypes.int64, [indices.shape[0]]),
        ]

    def compute_chunk(
        self, indices: Column, values: Column, shape: Column, default: Column
    ) -> list[Column]:
        flat, items, splits = entries_of(indices, values)
        heights = _for_each_axis(shape, "dense_shape", flat.shape[1])[:, 0]
        owners, row_splits = row_ids(np.diff(splits)), splits_of(heights)
        if (outside := (flat[:, 0] < 0) | (flat[:, 0] >= heights[owners])).any():
            raise ValueError(f"index {flat[outside.argmax()].tolist()} lies outside the shape")
        rows = row_splits[owners] + flat[:, 0]
        empty = np.bincount(rows, minlength=row_splits[-1]) == 0
        added = np.zeros((empty.sum(), flat.shape[1]), np.int64)
        added[:, 0] = places_in_rows(row_splits)[empty]
        fillers = scalars_of(default, "default_value")[row_ids(heights)[empty]]
        order = np.argsort(np.concatenate([rows, np.flatnonzero(empty)]), kind="stable")
        new_splits = splits + splits_of(row_sums(empty, row_splits))
        return [
            varying(np.concatenate([flat, added])[order], new_splits),
            varying(arrays.concatenate([items, fillers])[order], new_splits),
            varying(empty, row_splits),
            varying(np.argsort(order)[: len(flat)] - new_splits[owners], splits),
        ]


class DistinctIndices(Chunkwise):
    """The distinct rows of `indices` in row-major order, and the place of each row among them."""

    indices = In(dtypes.int64)
    distinct = Out()
    places = Out()

    def infer(self, indices: Tensor) -> list[Spec]:
        count, rank = indices.shape.with_rank(2)
        return [(dtypes.int64, [None, rank]), (dtypes.int64, [count])]

    def compute_chunk(self, indices: Column) -> list[Column]:
        flat, splits = rows_of(indices, "indices", 2)
        owners = row_ids(np.diff(splits))
        order = np.lexsort([*flat.T[::-1], owners])
        ordered, first = flat[order], np.ones(len(flat), bool)
        first[1:] = (ordered[1:] != ordered[:-1]).any(axis=1) | (owners[1:] != owners[:-1])
        distinct_splits, places = splits_of(row_sums(first, splits)), np.empty_like(order)
        places[order] = first.cumsum() - 1 - distinct_splits[owners]
        return [varying(ordered[first], distinct_splits), varying(places, splits)]
