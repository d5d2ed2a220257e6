"""Ops that keep the shape and change the order of the elements."""

from __future__ import annotations

from typing import Any

import numpy as np

from headrace.graph.batching import element_rank
from headrace.graph.mixed_sizes import HasLazyRule
from headrace.graph.op import Op, Spec
from headrace.graph.signature import In, Out
from headrace.graph.tensor import Tensor
from headrace.ops.arrays.boxes import along, boxes, by_one_key, on_strings
from headrace.ops.arrays.common import axis_in, index_input
from headrace.values import arrays, lazy
from headrace.values.arrays import Value
from headrace.values.columns import Column, Stacked, Varying, places_in_rows


class ReverseV2(HasLazyRule):
    """The tensor, reversed along each axis in the vector `axis`."""

    tensor = In()
    axis = index_input()
    output = Out()

    def infer(self, tensor: Tensor, axis: Tensor) -> Spec:
        axis.shape.with_rank(1)
        if axis.known is not None and tensor.shape.rank:
            _directions(axis.known, tensor.shape.rank)
        return tensor.dtype, tensor.shape

    def compute(self, tensor: Value, axis: Value) -> Value:
        return tensor[(*_directions(axis, tensor.ndim), ...)]

    def batch(self, tensor: Column, axis: Column) -> Any:
        rank, axes = element_rank(tensor), axis.uniform()
        if rank is None or axes is None:
            return None
        view = by_one_key(tensor, _directions(axes, rank))
        return view or on_strings(self.batch_lazily, tensor, axis)

    def batch_lazily(self, tensor: Column, axis: Column) -> Column | None:
        source, axes = lazy.as_lazy(tensor), axis.uniform()
        if source is None or axes is None:
            return None
        steps = np.empty(source.shapes.shape, np.int64)
        steps[:] = [direction.step for direction in _directions(axes, source.rank)]
        return boxes(source, np.maximum(source.shapes - 1, 0) * (steps < 0), source.shapes, steps)


def _directions(axes: np.ndarray, rank: int) -> list[slice]:
    flipped = {axis_in(axis, rank) for axis in axes.ravel()} if rank else set()
    if rank and len(flipped) < axes.size:
        raise ValueError(f"the axes {axes.tolist()} name one of them twice")
    return [slice(None, None, -1 if axis in flipped else 1) for axis in range(rank)]


class Roll(Op):
    """The elements moved up by `shift` along `axis`, and round from the end to the start."""

    input = In()
    shift = index_input()
    axis = index_input()
    output = Out()

    def infer(self, input: Tensor, shift: Tensor, axis: Tensor) -> Spec:
        shift.shape.merge_with(axis.shape).with_rank_at_most(1)
        return input.dtype, input.shape.with_rank_at_least(1)

    def compute(self, input: Value, shift: Value, axis: Value) -> Value:
        return _rolled(Stacked(input[None]), shift[None], axis).at(0)

    def batch(self, input: Column, shift: Column, axis: Column) -> Column | None:
        shifts, axes = shift.stacked(), axis.uniform()
        if shifts is None or axes is None:
            return None
        if type(input) is Varying:
            return _rolled(input, shifts, axes)
        whole = input.stacked()
        return None if whole is None else _rolled(Stacked(whole), shifts, axes)


def _rolled(column: Any, shifts: np.ndarray, axes: np.ndarray) -> Column:
    if shifts.shape[1:] != axes.shape:
        raise ValueError("there must be one shift for each axis")
    each_axis = shifts.reshape(column.count, axes.size).T.astype(np.int64)
    for shift, axis in zip(each_axis, axes.ravel(), strict=True):
        at = axis_in(axis, column.at(0).ndim)
        if type(column) is Stacked:
            column = Stacked(_turned(column.array, shift, at + 1))
        elif at > 0:
            turned = _turned(column.flat, np.repeat(shift, column.lengths), at)
            column = Varying(turned, column.splits)
        else:
            starts, sizes, shift = (
                np.repeat(each, column.lengths)
                for each in (column.splits[:-1], column.lengths, shift)
            )
            sources = starts + (places_in_rows(column.splits) - shift) % sizes
            column = Varying(column.flat[sources], column.splits)
    return column


def _turned(stacked: Value, shifts: np.ndarray, axis: int) -> Value:
    """Each `stacked[i]` rolled by its own shift: a window on two copies of it, end to end."""
    if stacked.size == 0:
        return stacked
    size = stacked.shape[axis]

    def turn(array: np.ndarray) -> Value:
        twice: Any = lazy.as_lazy(Stacked(np.concatenate([array, array], axis)))
        return along(twice, axis - 1, -shifts % size, size).stacked()

    return arrays.rearranged(turn, stacked)
