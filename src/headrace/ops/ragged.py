"""Ops on a ragged tensor's parts: flat values, and row lengths from the outermost level inwards."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from headrace.graph import static
from headrace.graph.op import Spec
from headrace.graph.signature import Attr, In, Out
from headrace.graph.tensor import Tensor
from headrace.ops.chunkwise import Chunkwise, padded_rows, row_maxima, rows_of
from headrace.values import arrays, dtypes
from headrace.values.arrays import Value
from headrace.values.columns import (
    Column,
    Stacked,
    in_shapes,
    places_in_rows,
    row_ids,
    splits_of,
    varying,
)
from headrace.values.shapes import UNKNOWN, TensorShape


def _bounding_shapes(values: Column, levels: Sequence[Column]) -> np.ndarray:
    """A row for each element: the smallest dense shape that holds it."""
    flat, splits = rows_of(values, "values")
    rows = [rows_of(lengths, "row lengths", 1) for lengths in levels]
    sizes = [np.diff(rows[0][1] if rows else splits), *[row_maxima(*each) for each in rows]]
    sizes += [np.full(values.count, size) for size in flat.shape[1:]]
    return np.stack(sizes, axis=1)


def _static_shape(values: Tensor, levels: Sequence[Tensor]) -> TensorShape:
    outermost = levels[0] if levels else values
    return TensorShape([outermost.shape[0], *[None] * len(levels)]) + values.shape[1:]


class RaggedBoundingShape(Chunkwise):
    """The smallest dense shape that holds all the rows."""

    values = In()
    levels = In(dtypes.INDICES, many=True)
    out_type = Attr(dtypes.as_dtype, dtypes.int64, dtypes.INDICES)
    output = Out()

    def infer(self, values: Tensor, *levels: Tensor) -> Spec:
        return self.out_type, [_static_shape(values, levels).rank]

    def compute_chunk(self, values: Column, *levels: Column) -> Column:
        return Stacked(_bounding_shapes(values, levels).astype(self.out_type.numpy, copy=False))


class RaggedIndices(Chunkwise):
    """The index of every value, a row for each, as a sparse tensor holds them."""

    values = In()
    levels = In(dtypes.INDICES, many=True)
    output = Out()

    def infer(self, values: Tensor, *levels: Tensor) -> Spec:
        return dtypes.int64, [None, _static_shape(values, levels).rank]

    def compute_chunk(self, values: Column, *levels: Column) -> Column:
        flat, splits = rows_of(values, "values")
        rows = [rows_of(lengths, "row lengths", 1) for lengths in levels]
        all_lengths, count = [lengths for lengths, _ in rows], len(flat)
        for size in flat.shape[1:]:
            all_lengths.append(np.full(count, size))
            count, splits = count * size, splits * size
        indices = places_in_rows(rows[0][1] if rows else rows_of(values, "values")[1])[:, None]
        for lengths in all_lengths:
            outer = np.repeat(indices, lengths, axis=0)
            indices = np.column_stack([outer, places_in_rows(splits_of(lengths))])
        return varying(indices, splits)


class RaggedToDense(Chunkwise):
    """The rows, cut or filled up to `shape`. A size of -1, or a scalar -1, fits the longest."""

    values = In(group="T")
    default_value = In(group="T")
    shape = In(dtypes.INDICES)
    levels = In(dtypes.INDICES, many=True)
    output = Out()

    def infer(self, values: Tensor, default_value: Tensor, shape: Tensor, *levels: Tensor) -> Spec:
        own, asked = _static_shape(values, levels), static.known_ints(shape)
        if shape.shape.rank == 0:
            return values.dtype, own
        if asked is None or own.rank is None:
            return values.dtype, UNKNOWN if asked is None else static.shape_in(shape)
        pairs = zip(own.with_rank(len(asked)), asked, strict=True)
        return values.dtype, [size if wanted == -1 else wanted for size, wanted in pairs]

    def compute_chunk(
        self, values: Column, default_value: Column, shape: Column, *levels: Column
    ) -> Any:
        filler, asked = default_value.uniform(), shape.uniform()
        if filler is None or asked is None:
            return None
        bounds = _bounding_shapes(values, levels)
        if asked.ndim and asked.shape != bounds.shape[1:]:
            raise ValueError(f"shape {asked.tolist()} must have {bounds.shape[1]} sizes")
        shapes = np.where(asked < 0, bounds, asked)
        dense, _ = rows_of(values, "values")
        if (shapes[:, len(levels) + 1 :] != dense.shape[1:]).any():
            raise ValueError(f"the shape must end in {list(dense.shape[1:])}, as the values do")
        all_lengths = [bounds[:, 0], *[rows_of(level, "row lengths")[0] for level in levels]]
        if (shapes[:, 1:] != shapes[0, 1:]).any():
            return in_shapes(_scattered(dense, filler, all_lengths, shapes), shapes)
        for depth in range(len(levels), 0, -1):
            dense = padded_rows(dense, all_lengths[depth], int(shapes[0, depth]), filler)
        if np.array_equal(shapes[:, 0], bounds[:, 0]):
            return varying(dense, splits_of(bounds[:, 0]))
        return Stacked(padded_rows(dense, bounds[:, 0], int(shapes[0, 0]), filler))


def _scattered(flat: Value, filler: Value, levels: list[np.ndarray], shapes: np.ndarray) -> Value:
    """The dense forms of elements that differ in width, end to end in one vector."""
    owners = np.arange(len(shapes))
    places, fitting = np.zeros_like(owners), np.ones(len(owners), bool)
    for depth, lengths in enumerate(levels):
        rows, within = row_ids(lengths), places_in_rows(splits_of(lengths))
        owners = owners[rows]
        widths = shapes[owners, depth]
        places, fitting = places[rows] * widths + within, fitting[rows] & (within < widths)
    starts = splits_of(shapes[:, : len(levels)].prod(axis=1))

    def scatter(items: np.ndarray, fill: np.ndarray) -> np.ndarray:
        dense = np.full((starts[-1], *items.shape[1:]), fill)
        dense[(starts[owners] + places)[fitting]] = items[fitting]
        return dense.ravel()

    return arrays.rearranged(scatter, flat, filler)
