"""A signal as overlapping frames, and back."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from headrace.graph import static
from headrace.graph.batching import OverAxes, uniform_values
from headrace.graph.op import Spec
from headrace.graph.signature import Attr, In, Out
from headrace.graph.tensor import Tensor
from headrace.ops.arrays.common import ALL, axis_in, index_input, known_axis, replaced
from headrace.values import arrays, dtypes
from headrace.values.arrays import Value
from headrace.values.columns import (
    Column,
    Varying,
    counted_up,
    from_runs,
    places_in_rows,
    splits_of,
    varying,
)
from headrace.values.shapes import UNKNOWN, of_rank


def _positive(number: Value, name: str) -> int:
    if number.ndim or number < 1:
        raise ValueError(f"{name} must be a positive scalar, not {number.tolist()}")
    return int(number)


def _windows(array: np.ndarray, length: int, axis: int) -> np.ndarray:
    """A view with a frame for each place where one fits. A new axis after `axis` runs within it."""
    if array.shape[axis] < length:
        return np.empty(replaced(array.shape, axis, 0, length), array.dtype)
    return np.moveaxis(sliding_window_view(array, length, axis), -1, axis + 1)


class Frame(OverAxes):
    """Frames of `frame_length`, one for each `frame_step`, in place of an axis.

    With `pad_end`, every frame that starts within the signal is kept, and filled up.
    """

    signal = In(group="T")
    frame_length = index_input()
    frame_step = index_input()
    pad_value = In(group="T")
    axis = index_input()
    pad_end = Attr(bool, False)
    frames = Out()

    def _count(self, size: Any, length: int, step: int) -> Any:
        return -(-size // step) if self.pad_end else np.maximum((size - length) // step + 1, 0)

    def infer(
        self, signal: Tensor, length: Tensor, step: Tensor, filler: Tensor, axis: Tensor
    ) -> Spec:
        rank = signal.shape.with_rank_at_least(1).rank
        for scalar in (length, step, filler, axis):
            scalar.shape.assert_has_rank(0)
        if (along := known_axis(axis, rank)) is None:
            return signal.dtype, of_rank(rank and rank + 1)
        size, each, apart = signal.shape[along], static.known_int(length), static.known_int(step)
        count = self._count(size, each, apart) if size is not None and each and apart else None
        return signal.dtype, replaced(signal.shape, along, count, each)

    def keeps_rows(self, rank: int, *settings: Value) -> bool:
        return axis_in(settings[-1], rank) != 0

    def compute_each(
        self, stacked: Value, frame_length: Value, frame_step: Value, filler: Value, axis: Value
    ) -> Value:
        length, step = _positive(frame_length, "frame_length"), _positive(frame_step, "frame_step")
        along = axis_in(axis, stacked.ndim - 1) + 1
        count = self._count(stacked.shape[along], length, step)
        if count and (lacking := (count - 1) * step + length - stacked.shape[along]) > 0:
            padding = arrays.broadcast_to(filler, replaced(stacked.shape, along, lacking))
            stacked = arrays.concatenate([stacked, padding], along)
        starts = (*[ALL] * along, slice(None, None, step))
        return arrays.rearranged(lambda array: _windows(array, length, along)[starts], stacked)

    def batch(self, column: Column, *settings: Column) -> Any:
        values = uniform_values(settings)
        if type(column) is not Varying or not values or self.keeps_rows(column.flat.ndim, *values):
            return super().batch(column, *settings)
        length, step = _positive(values[0], "frame_length"), _positive(values[1], "frame_step")
        flat, starts = column.flat, column.splits[:-1]
        if self.pad_end:
            padding = arrays.broadcast_to(values[2], (length, *flat.shape[1:]))
            rows = [part for row in column.values() for part in (row, padding)]
            flat, starts = arrays.concatenate(rows), starts + np.arange(column.count) * length
        counts = self._count(column.lengths, length, step)
        splits = splits_of(counts)
        places = np.repeat(starts, counts) + places_in_rows(splits) * step
        return varying(
            arrays.rearranged(lambda array: _windows(array, length, 0)[places], flat), splits
        )


class OverlapAndAdd(OverAxes):
    """The sum of the frames in the last two axes, of which each starts `frame_step` later."""

    signal = In(dtypes.NUMBERS, group="T")
    frame_step = index_input()
    output = Out()

    def infer(self, signal: Tensor, frame_step: Tensor) -> Spec:
        frame_step.shape.assert_has_rank(0)
        if signal.shape.with_rank_at_least(2).sizes is None:
            return signal.dtype, UNKNOWN
        *outer, count, length = signal.shape
        step = static.known_int(frame_step)
        if count is None or length is None or step is None:
            return signal.dtype, [*outer, None]
        return signal.dtype, [*outer, max((count - 1) * step + length, 0)]

    def keeps_rows(self, rank: int, frame_step: Value) -> bool:
        return rank > 2

    def compute_each(self, stacked: np.ndarray, frame_step: Value) -> np.ndarray:
        if stacked.ndim < 3:
            raise ValueError("the signal must have an axis of frames, and one within them")
        *outer, count, length = stacked.shape
        step = _positive(frame_step, "frame_step")
        pieces = -(-length // step)
        sums = np.zeros((*outer, count + pieces, step), stacked.dtype)
        for at in range(pieces):
            piece = stacked[..., at * step : (at + 1) * step]
            sums[..., at : at + count, : piece.shape[-1]] += piece
        whole = sums.reshape((*outer, (count + pieces) * step))
        return whole[..., : max((count - 1) * step + length, 0)]

    def batch(self, column: Column, *settings: Column) -> Any:
        values = uniform_values(settings)
        if type(column) is not Varying or not values or column.flat.ndim != 2:
            return super().batch(column, *settings)
        step, counts, length = (
            _positive(values[0], "frame_step"),
            column.lengths,
            column.flat.shape[1],
        )
        # Frames of silence keep the signals apart, so that all are added up as one.
        starts = splits_of(counts + -(-length // step))
        frames = np.zeros((starts[-1], length), column.flat.dtype)
        frames[counted_up(starts[:-1], counts)] = column.flat
        sizes = np.maximum((counts - 1) * step + length, 0)
        return from_runs(self.compute(frames, *values), starts[:-1] * step, sizes)
