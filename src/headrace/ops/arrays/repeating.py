"""Ops that give elements more than once."""

from __future__ import annotations

from typing import Any

import numpy as np

from headrace.graph import static
from headrace.graph.batching import element_rank
from headrace.graph.mixed_sizes import HasLazyRule
from headrace.graph.op import Op, Spec
from headrace.graph.signature import Attr, In, Out, integer
from headrace.graph.tensor import Tensor
from headrace.ops.arrays.common import (
    all_fixed,
    axis_in,
    common_rows,
    each_position,
    index_input,
    joined_runs,
    replaced,
    runs_of,
)
from headrace.values import arrays, lazy
from headrace.values.arrays import Value
from headrace.values.columns import Column, Shared, Stacked, Varying, in_shapes, splits_of, varying
from headrace.values.lazy import Lazy
from headrace.values.shapes import UNKNOWN, TensorShape, broadcast_shapes, of_rank


class BroadcastTo(HasLazyRule):
    """The input, repeated along new leading axes and those of size 1."""

    input = In()
    shape = index_input()
    output = Out()

    def infer(self, input: Tensor, shape: Tensor) -> Spec:
        shape.shape.with_rank(1)
        target = TensorShape(static.known_ints(shape))
        if input.shape and target:
            target = target.merge_with(broadcast_shapes(target, input.shape))
        return input.dtype, target

    def compute(self, input: Value, shape: Value) -> Value:
        return arrays.broadcast_to(input, shape.tolist())

    def batch(self, input: Column, shape: Column) -> Column | None:
        return broadcast_each(input, each_position(shape))

    def batch_lazily(self, input: Column, shape: Column) -> Column | None:
        return _broadcast_lazily(lazy.as_lazy(input), shape.stacked())


class Fill(HasLazyRule):
    """A tensor of the shape `dims` that has one value everywhere."""

    dims = index_input()
    value = In()
    output = Out()

    def infer(self, dims: Tensor, value: Tensor) -> Spec:
        dims.shape.with_rank_at_most(1)
        if value.shape.sizes != (1,):
            value.shape.with_rank(0)
        return value.dtype, TensorShape(static.known_ints(dims))

    def compute(self, dims: Value, value: Value) -> Value:
        return arrays.broadcast_to(value.reshape(()), dims.ravel().tolist())

    def batch(self, dims: Column, value: Column) -> Column | None:
        if element_rank(dims) == 0:
            dims = dims.changed(lambda sizes: sizes[..., None])
        return broadcast_each(value, each_position(dims)) if element_rank(value) == 0 else None

    def batch_lazily(self, dims: Column, value: Column) -> Column | None:
        source = lazy.as_lazy(value)
        return None if source is None or source.rank else _broadcast_lazily(source, dims.stacked())


def _broadcast_lazily(source: Lazy | None, shapes: np.ndarray | None) -> Column | None:
    if source is None or shapes is None or shapes.ndim != 2:
        return None
    return Lazy(source.views().broadcast_to(shapes.astype(np.int64)))


def broadcast_each(column: Column, sizes: list[Any] | None) -> Column | None:
    """Each element broadcast to `sizes`, of which the first may differ between elements."""
    rank = element_rank(column)
    if sizes is None or rank is None or rank > len(sizes) or not all_fixed(sizes[1:]):
        return None
    if type(column) is Varying:
        if rank < len(sizes) or np.any(column.lengths != sizes[0]):
            return None
        return column.changed(lambda flat: arrays.broadcast_to(flat, (len(flat), *sizes[1:])))
    whole: Value = column.stacked()
    whole = whole.reshape((column.count, *[1] * (len(sizes) - rank), *whole.shape[1:]))
    if all_fixed(sizes):
        return Stacked(arrays.broadcast_to(whole, (column.count, *sizes)))
    if whole.shape[1] != 1 or (sizes[0] < 0).any():
        return None
    splits = splits_of(sizes[0])
    rows = whole[0] if type(column) is Shared else _repeated(whole[:, 0], sizes[0], 0)
    return varying(arrays.broadcast_to(rows, (splits[-1], *sizes[1:])), splits)


class Tile(HasLazyRule):
    """The whole input, `multiples[i]` times along each axis i."""

    input = In()
    multiples = index_input()
    output = Out()
    touches_items = True

    def infer(self, input: Tensor, multiples: Tensor) -> Spec:
        shape = input.shape.merge_with(of_rank(multiples.shape.with_rank(1)[0]))
        if shape.rank is None:
            return input.dtype, UNKNOWN
        counts = static.known_ints(multiples) or [None] * shape.rank
        pairs = zip(shape, counts, strict=True)
        sizes = [None if size is None or count is None else size * count for size, count in pairs]
        return input.dtype, TensorShape(sizes)

    def compute(self, input: Value, multiples: Value) -> Value:
        return _tiled(input, multiples.tolist())

    def batch(self, input: Column, multiples: Column) -> Column | None:
        counts = each_position(multiples)
        if counts is None or not all_fixed(counts[1:]):
            return None
        if type(input) is Stacked and all_fixed(counts):
            return Stacked(_tiled(input.array, [1, *counts]))
        if not counts or (runs := runs_of(input)) is None:
            return None
        flat, starts, lengths = runs
        starts, totals = np.repeat(starts, counts[0]), lengths * counts[0]
        flat = _tiled(flat, [1, *counts[1:]])
        return joined_runs(flat, starts, np.repeat(lengths, counts[0]), totals)

    def batch_lazily(self, input: Column, multiples: Column) -> Column | None:
        source, counts = lazy.as_lazy(input), multiples.stacked()
        if source is None or counts is None or counts.shape != source.shapes.shape:
            return None
        # With a new axis before each of its own, to tile a tensor is to broadcast it.
        order = [each for axis in range(source.rank) for each in (None, axis)]
        pairs = np.stack([counts, source.shapes], axis=2).reshape(source.count, -1)
        copies = Lazy(source.views().with_axes(order).broadcast_to(pairs))
        return in_shapes(copies.flat(), source.shapes * counts)


def _tiled(value: Value, counts: list[int]) -> Value:
    if len(counts) != value.ndim or min(counts, default=0) < 0:
        raise ValueError(f"cannot tile the shape {value.shape} by {counts}")
    return arrays.rearranged(lambda array: np.tile(array, counts), value)


class Repeat(Op):
    """Each slice along an axis several times over: one count for all, or one for each."""

    input = In()
    repeats = index_input()
    axis = Attr(integer, 0)
    output = Out()

    def infer(self, input: Tensor, repeats: Tensor) -> Spec:
        repeats.shape.with_rank_at_most(1)
        if input.shape.rank is None:
            return input.dtype, UNKNOWN
        at = axis_in(self.axis, input.shape.rank)
        size, counts, total = input.shape[at], repeats.known, None
        if counts is not None and counts.size != 1:
            total = int(counts.sum())
        elif counts is not None and size is not None:
            total = size * counts.item()
        return input.dtype, TensorShape(replaced(input.shape, at, total))

    def compute(self, input: Value, repeats: Value) -> Value:
        return _repeated(input, repeats, axis_in(self.axis, input.ndim))

    def batch(self, input: Column, repeats: Column) -> Column | None:
        if (rank := element_rank(input)) is None:
            return None
        at, same = axis_in(self.axis, rank), repeats.uniform()
        if same is not None and type(input) is Stacked:
            return Stacked(_repeated(input.array, same, at + 1))
        if same is not None and type(input) is Varying and at > 0:
            return input.changed(lambda flat: _repeated(flat, same, at))
        return _repeated_rows(input, repeats) if at == 0 else None


def _repeated(value: Value, counts: np.ndarray, axis: int) -> Value:
    return arrays.rearranged(lambda array: np.repeat(array, counts, axis), value)


def _repeated_rows(input: Any, repeats: Column) -> Column | None:
    whole = repeats.stacked()
    if whole is not None and whole.shape[1:] in ((), (1,)) and not (whole < 0).any():
        flat, splits = input.rows()
        counts = np.repeat(whole, np.diff(splits))
    elif (rows := common_rows([input, repeats])) is not None:
        (flat, counts), splits = rows
    else:
        return None
    return varying(_repeated(flat, counts, 0), splits_of(counts)[splits])
