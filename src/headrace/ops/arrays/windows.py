"""Cuts a box out of each element of a column, where its place and size may differ between them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import as_strided

from headrace.ops.arrays.common import ALL, same_rows
from headrace.values import arrays
from headrace.values.arrays import Value
from headrace.values.columns import (
    Column,
    Shared,
    Stacked,
    Varying,
    counted_up,
    from_runs,
    splits_of,
    varying,
)
from headrace.values.lazy import Lazy


class Window(NamedTuple):
    """Positions along one axis, all inside it. `start` and `length` are ints or one per element."""

    start: Any
    length: Any
    step: int = 1

    @classmethod
    def of_slice(cls, key: slice, size: Any) -> Window:
        """Python's rules for a slice, in which the size and the bounds may be arrays."""
        if key.start is key.stop is None and key.step in (None, 1):
            return cls(0, size)
        step = key.step or 1
        low, high = (0, size) if step > 0 else (-1, size - 1)

        def clamped(bound: Any, default: Any) -> Any:
            if bound is None:
                return default
            return np.minimum(np.maximum(bound + (bound < 0) * size, low), high)

        first, last = (low, high) if step > 0 else (high, low)
        start, stop = clamped(key.start, first), clamped(key.stop, last)
        return cls(start, np.maximum(-((start - stop) // step), 0), step)

    @classmethod
    def of_index(cls, index: Any, size: Any) -> Window:
        """One position, which counts from the end if it is negative."""
        if np.any((index < -size) | (index >= size)):
            raise ValueError(f"index {index} is outside an axis of size {size}")
        return cls(index + (index < 0) * size, 1)

    def settled(self) -> Window:
        """The window with an int wherever all elements agree."""
        length = _one_if_same(self.length)
        empty = type(length) is int and length == 0
        return Window(0 if empty else _one_if_same(self.start), length, self.step)

    @property
    def is_fixed(self) -> bool:
        """Whether a settled window is the same for all elements."""
        return type(self.start) is int and type(self.length) is int

    def for_rows(self, counts: np.ndarray) -> Window:
        """A settled window of one length, with its start repeated for each row of an element."""
        return self if self.is_fixed else self._replace(start=np.repeat(self.start, counts))

    def as_slice(self) -> slice:
        """A fixed window as a slice."""
        stop = self.start + self.length * self.step
        return slice(self.start, None if stop < 0 else stop, self.step)


def _one_if_same(number: Any) -> Any:
    if np.ndim(number) == 0:
        return int(number)
    return int(number[0]) if same_rows(number) else number


def sizes_of(column: Column) -> list[Any] | None:
    """The size of each axis: an int, or an array where the elements differ."""
    if type(column) is Lazy:
        return list(column.shapes.T)
    if type(column) is Varying:
        return [column.lengths, *column.flat.shape[1:]]
    return list(column.at(0).shape) if type(column) in (Shared, Stacked) else None


def cut(column: Any, windows: Sequence[Window]) -> Column | None:
    """What a window for each axis leaves, or None if the result's form would be irregular."""
    if type(column) is Lazy:
        return _cut_lazily(column, windows)
    windows = [window.settled() for window in windows]
    if type(column) is not Varying and all(type(window.length) is int for window in windows):
        return Stacked(_boxes(column.stacked(), windows))
    first, *later = windows
    if any(type(window.length) is not int for window in later):
        return None
    if type(column) is Shared and all(window.is_fixed for window in later):
        flat, offsets = _boxes(column.value, later), np.zeros(column.count, np.int64)
    else:
        rows, splits = column.rows()
        sizes = np.diff(splits)
        flat, offsets = _boxes(rows, [window.for_rows(sizes) for window in later]), splits[:-1]
        if first.step == 1 and (first.length == sizes).all():
            return Varying(flat, splits)
    starts, lengths = offsets + first.start, np.zeros_like(offsets) + first.length
    if first.step == 1:
        return from_runs(flat, starts, lengths)
    splits = splits_of(lengths)
    return varying(flat[counted_up(starts, lengths, first.step)], splits)


def _cut_lazily(column: Lazy, windows: Sequence[Window]) -> Lazy:
    tables = np.empty((3, *column.shapes.shape), np.int64)
    for axis, window in enumerate(windows):
        tables[0, :, axis], tables[1, :, axis], tables[2, :, axis] = window
    # An empty window that runs backwards may start at -1.
    starts = np.maximum(tables[0], 0)
    return column.viewed(lambda views: views.boxes(starts, tables[1], tables[2]))


def _boxes(stacked: Value, windows: Sequence[Window]) -> Value:
    """Boxes of one size, each at its element's own place."""
    view = stacked[(ALL, *[window.as_slice() if window.is_fixed else ALL for window in windows])]
    moving = {axis: window for axis, window in enumerate(windows, 1) if not window.is_fixed}
    if not moving:
        return view

    def pick(array: np.ndarray) -> np.ndarray:
        # A view of the box at every place. Those that stick out of the array are never picked.
        corners = [0, *moving]
        shape, strides = list(array.shape), list(array.strides)
        for axis, window in moving.items():
            shape[axis], strides[axis] = window.length, strides[axis] * window.step
        every_box = as_strided(
            array,
            [*[array.shape[axis] for axis in corners], *shape[1:]],
            [*[array.strides[axis] for axis in corners], *strides[1:]],
            writeable=False,
        )
        return every_box[(np.arange(len(array)), *[window.start for window in moving.values()])]

    return arrays.rearranged(pick, view)
