"""Joins strings."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from headrace.graph.batching import OverAxes
from headrace.graph.op import Spec
from headrace.graph.signature import Attr, In, Out, text
from headrace.graph.tensor import Tensor
from headrace.ops.chunkwise import Chunkwise, all_items, item_shapes, row_sums
from headrace.values import arrays, dtypes, literals
from headrace.values.columns import Column, Stacked, Varying, in_shapes, row_ids, splits_of
from headrace.values.shapes import SCALAR, UNKNOWN
from headrace.values.strings import Strings


def joined_rows(strings: Strings, counts: np.ndarray, separator: str) -> Strings:
    """One string for each run of `counts` strings in a vector."""
    splits = splits_of(counts)
    if not separator:
        return Strings.end_to_end(strings.joined(), row_sums(strings.lengths, splits))
    mark = literals.to_value(separator)
    pairs = arrays.stack([strings, arrays.broadcast_to(mark, strings.shape)], axis=1)
    pairs.lengths[splits[1:][counts > 0] - 1, 1] = 0
    return Strings.end_to_end(pairs.joined(), row_sums(pairs.lengths.ravel(), 2 * splits))


class StringJoin(Chunkwise):
    """Joins the matching strings of tensors that have one shape, or are scalars."""

    inputs = In(dtypes.string, many=True)
    separator = Attr(text, "")
    output = Out()

    def infer(self, *inputs: Tensor) -> Spec:
        shaped = [each.shape for each in inputs if each.shape.rank != 0]
        shape = UNKNOWN if shaped else SCALAR
        for other in shaped:
            shape = shape.merge_with(other)
        return dtypes.string, shape

    def compute(self, *values: Strings) -> Any:
        return super().compute(*values) if values else Strings.scalar(b"")

    def compute_chunk(self, *inputs: Column) -> Column:
        each_shapes = [item_shapes(column) for column in inputs]
        shapes = max(each_shapes, key=lambda each: each.shape[1])
        owners, parts = row_ids(shapes.prod(axis=1)), []
        for column, own in zip(inputs, each_shapes, strict=True):
            if own.size and not np.array_equal(own, shapes):
                raise ValueError("the inputs must have one shape, or be scalars")
            parts.append(all_items(column).reshape(-1) if own.size else all_items(column)[owners])
        in_turn = arrays.stack(parts, axis=1).reshape(-1)
        counts = np.full(len(owners), len(parts))
        return in_shapes(joined_rows(in_turn, counts, self.separator), shapes)


class ReduceJoin(OverAxes):
    """Joins along axes, of which the first that is named varies fastest."""

    inputs = In(dtypes.string)
    reduction_indices = In(dtypes.int32)
    keep_dims = Attr(bool, False)
    separator = Attr(text, "")
    output = Out()

    def infer(self, inputs: Tensor, axes: Tensor) -> Spec:
        if axes.known is None or inputs.shape.rank is None:
            return dtypes.string, UNKNOWN
        return dtypes.string, self._shape_after(list(inputs.shape), axes.known)

    def _shape_after(self, sizes: list[Any], axes: np.ndarray) -> list[Any]:
        joined = _from_front(axes, len(sizes))
        if self.keep_dims:
            return [1 if axis in joined else size for axis, size in enumerate(sizes)]
        return [size for axis, size in enumerate(sizes) if axis not in joined]

    def keeps_rows(self, rank: int, axes: np.ndarray) -> bool:
        return 0 not in _from_front(axes, rank)

    def compute_each(self, stacked: Strings, axes: np.ndarray) -> Strings:
        count, *sizes = stacked.shape
        inner = [axis + 1 for axis in reversed(_from_front(axes, len(sizes)))]
        outer = [axis for axis in range(stacked.ndim) if axis not in inner]
        shape = (count, *self._shape_after(sizes, axes))
        counts = np.full(math.prod(shape), math.prod(stacked.shape[axis] for axis in inner))
        in_turn = stacked.moved(lambda array: array.transpose(outer + inner).ravel())
        return joined_rows(in_turn, counts, self.separator).reshape(shape)

    def batch(self, column: Column, *settings: Column) -> Any:
        named = settings[0].uniform()
        vectors = type(column) is Varying and column.flat.ndim == 1
        if not vectors or named is None or self.keeps_rows(1, named):
            return super().batch(column, *settings)
        joined = joined_rows(all_items(column), item_shapes(column)[:, 0], self.separator)
        return Stacked(joined[:, None] if self.keep_dims else joined)


def _from_front(axes: np.ndarray, rank: int) -> list[int]:
    return list(np.lib.array_utils.normalize_axis_tuple(axes.ravel().tolist(), rank))
