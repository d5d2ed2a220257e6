"""Ops that make one tensor of several."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce
from typing import Any

import numpy as np

from headrace.graph.batching import element_rank
from headrace.graph.mixed_sizes import HasLazyRule
from headrace.graph.op import Spec
from headrace.graph.signature import Attr, In, Out, integer
from headrace.graph.tensor import Tensor
from headrace.ops.arrays.boxes import with_axes
from headrace.ops.arrays.common import (
    axis_in,
    common_rows,
    index_input,
    joined_runs,
    known_axis,
    moved_parts,
    replaced,
    runs_of,
)
from headrace.values import arrays, lazy
from headrace.values.arrays import Value
from headrace.values.columns import Column, Stacked, Varying, splits_of
from headrace.values.lazy import Lazy
from headrace.values.shapes import UNKNOWN, TensorShape, of_rank

_SHORT_ROW = 16


class Pack(HasLazyRule):
    """Stacks tensors of one shape along a new axis."""

    values = In(group="T", many=True)
    axis = Attr(integer, 0)
    output = Out()
    touches_items = True

    def is_heavy(self, columns: Sequence[Any]) -> bool:
        return False  # NumPy already copies each part in one pass.

    def infer(self, *values: Tensor) -> Spec:
        if not values:
            raise ValueError("there is nothing to stack")
        shape = reduce(TensorShape.merge_with, [value.shape for value in values])
        if shape.rank is None:
            return values[0].dtype, UNKNOWN
        at = axis_in(self.axis, shape.rank + 1)
        return values[0].dtype, [*shape[:at], len(values), *shape[at:]]

    def known_parts(self, *values: Tensor) -> Any:
        return moved_parts(self, values)

    def compute(self, *values: Value) -> Value:
        return arrays.stack(values, self.axis)

    def batch(self, *values: Column) -> Column | None:
        if (rank := element_rank(values[0])) is None:
            return None
        return _joined(arrays.stack, values, axis_in(self.axis, rank + 1))

    def batch_lazily(self, *values: Column) -> Column | None:
        parts = lazy.all_lazy(values)
        if parts is None or len({part.rank for part in parts}) > 1:
            return None
        at = axis_in(self.axis, parts[0].rank + 1)
        order = [*range(at), None, *range(at, parts[0].rank)]
        return _side_by_side([with_axes(part, order) for part in parts], at)


class ConcatV2(HasLazyRule):
    """Joins tensors along an axis that they have."""

    values = In(group="T", many=True)
    axis = index_input()
    output = Out()
    touches_items = True

    def is_heavy(self, columns: Sequence[Any]) -> bool:
        # NumPy starts its loop anew for each row, which costs most where rows are short.
        return super().is_heavy(columns) and any(
            column.at(0).shape[-1:] < (_SHORT_ROW,) for column in columns[:-1]
        )

    def infer(self, *inputs: Tensor) -> Spec:
        *values, axis = inputs
        if not values:
            raise ValueError("there is nothing to join")
        rank = next((value.shape.rank for value in values if value.shape), None)
        if rank == 0:
            raise ValueError("scalars have no axis to be joined along: use stack")
        if rank is None or (at := known_axis(axis, rank)) is None:
            return values[0].dtype, of_rank(rank)
        shapes = [value.shape.with_rank(rank) for value in values]
        others = reduce(TensorShape.merge_with, [TensorShape(replaced(s, at)) for s in shapes])
        sizes: list[Any] = [shape[at] for shape in shapes]
        return values[0].dtype, [*others[:at], None if None in sizes else sum(sizes), *others[at:]]

    def known_parts(self, *inputs: Tensor) -> Any:
        return moved_parts(self, inputs[:-1], inputs[-1:])

    def compute(self, *inputs: Value) -> Value:
        *values, axis = inputs
        return arrays.concatenate(values, axis_in(axis, values[0].ndim))

    def batch(self, *inputs: Column) -> Column | None:
        *values, axis = inputs
        rank, given = element_rank(values[0]), axis.uniform()
        if rank is None or given is None:
            return None
        at = axis_in(given, rank)
        if at == 0 and any(type(value) is Varying for value in values):
            return _end_to_end(values)
        return _joined(arrays.concatenate, values, at)

    def batch_lazily(self, *inputs: Column) -> Column | None:
        parts, axis = lazy.all_lazy(inputs[:-1]), inputs[-1].uniform()
        if parts is None or axis is None or len({part.rank for part in parts}) > 1:
            return None
        return _side_by_side(parts, axis_in(axis, parts[0].rank))


def _side_by_side(parts: list[Lazy], axis: int) -> Column | None:
    """Each part is worked out straight into its place in the result."""
    if len(parts) == 1:
        return parts[0]
    each = np.array([part.shapes for part in parts])
    shapes, starts = each[0].copy(), np.zeros(each.shape, np.int64)
    ends = each[:, :, axis].cumsum(axis=0)
    starts[1:, :, axis] = ends[:-1]
    each[:, :, axis] = shapes[:, axis] = ends[-1]
    if (each != shapes).any():
        return None
    result, out = lazy.empty(shapes, parts[0].dtype)
    for part, start in zip(parts, starts, strict=True):
        part.write_to(out.boxes(start, part.shapes))
    return result


def _joined(join: Any, columns: Sequence[Column], axis: int) -> Column | None:
    wholes = [column.stacked() for column in columns]
    if all(whole is not None for whole in wholes):
        return Stacked(join(wholes, axis + 1))
    if axis == 0 or (rows := common_rows(columns)) is None:
        return None
    flats, splits = rows
    return Varying(join(flats, axis), splits)


def _end_to_end(columns: Sequence[Column]) -> Column | None:
    """Each element's rows from each column in turn."""
    parts = [runs for column in columns if (runs := runs_of(column)) is not None]
    if len(parts) < len(columns):
        return None
    flats, part_starts, part_lengths = zip(*parts, strict=True)
    starts = np.stack(part_starts, 1) + splits_of([len(flat) for flat in flats])[:-1]
    lengths = np.stack(part_lengths, 1)
    return joined_runs(arrays.concatenate(flats), starts.ravel(), lengths.ravel(), lengths.sum(1))
