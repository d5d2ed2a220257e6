"""Copies of many elements, to which chunks are added and from which any can be picked."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from headrace.data.engine.chunk import Chunk, Deferred, Item
from headrace.data.engine.copies import Copies
from headrace.kernels import _gather
from headrace.values import columns
from headrace.values.arrays import Value
from headrace.values.columns import Column, Listed, Stacked, Varying
from headrace.values.strings import Strings
from headrace.values.workers import Workers

_LARGE_ELEMENT = 256 << 10
_LEAST_GROWTH = 3
_MOST_GROWTH = 32

_Picked = tuple[Callable[[], Column], int]
"""What makes a column once the copies before it are done, and the column's size in bytes."""


class ElementStore:
    """Adding and picking cost in proportion to what is added or picked, not to what is held.

    Its caller only keeps the accounts. The bytes are moved by the workers, or by deferred work.
    Up to `expected` elements it grows in large steps, since each step moves all that it holds.
    """

    def __init__(self, workers: Workers, expected: int = 0) -> None:
        self.count = 0
        self._expected = expected
        self._stores: list[Any] = []
        self._copies = Copies(workers)

    @property
    def nbytes(self) -> int:
        """The memory in use, gaps included."""
        return sum(store.nbytes for store in self._stores)

    def add(self, chunk: Chunk) -> None:
        """Copy the elements in. They get the indices from `count` on."""
        parts = [*chunk.columns, chunk.origins]
        if not self.count:
            self._stores = [self._store_for(column) for column in parts]
        else:
            for at, column in enumerate(parts):
                if not self._stores[at].add(column):
                    self._copies.finish()
                    both = columns.concatenate([self._stores[at].whole(), column])
                    self._stores[at] = self._store_for(both)
        self._copies.start(chunk.nbytes)
        self.count += chunk.count

    def remove(self, indices: np.ndarray) -> tuple[Deferred, int]:
        """The elements at these indices, which must not be asked for again, and their size."""
        makers, sizes = zip(*[store.remove(indices) for store in self._stores], strict=True)

        def picked() -> list[Item]:
            *parts, places = [make() for make in makers]
            return [Chunk(parts, places)]

        return Deferred(self._copies.reading(picked)), sum(sizes[:-1])

    def keep(self, indices: np.ndarray) -> np.ndarray:
        """Close the gaps that all other elements leave, and return the new indices of these."""
        wanted = np.zeros(self.count, bool)
        wanted[indices] = True
        kept = np.flatnonzero(wanted)
        for store in self._stores:
            store.keep(kept)
        self._copies.start(self.nbytes, overwrites=True)
        new_indices = np.empty(self.count, np.int64)
        new_indices[kept] = np.arange(len(kept))
        self.count = len(kept)
        return new_indices[indices]

    def _store_for(self, column: Column) -> _Even | _Apart:
        store: _Even | _Apart = _Apart(self._copies)
        if column.nbytes < _LARGE_ELEMENT * column.count:
            times = self._expected / column.count
            if (whole := column.stacked()) is not None:
                store = _Even(whole, self._copies, times)
            elif type(column) is Varying:
                store = _Uneven(column.flat, self._copies, times)
        store.add(column)
        return store


class _Rows:
    """An array that grows along its first axis, and shrinks in place.

    With `copies`, its size changes at once, but its values only when those are done. It grows in
    large steps up to `expected` rows.
    """

    def __init__(self, like: np.ndarray, copies: Copies | None = None, expected: int = 0) -> None:
        self._room = np.empty((0, *like.shape[1:]), like.dtype)
        self._copies, self._expected = copies, expected
        self.used = self._room

    @property
    def nbytes(self) -> int:
        return self.used.nbytes

    def extended(self, count: int) -> np.ndarray:
        """Add rows, and return them to be filled."""
        size = len(self.used)
        if (needed := size + count) > len(self._room):
            # Room that is never written costs no memory.
            rows = min(_LEAST_GROWTH * max(needed, self._expected), _MOST_GROWTH * needed)
            self._room = np.empty((rows, *self._room.shape[1:]), self._room.dtype)
            self._move(partial(np.copyto, self._room[:size], self.used), reads_store=True)
        self.used = self._room[:needed]
        return self.used[size:]

    def add(self, rows: np.ndarray) -> None:
        self._move(partial(np.copyto, self.extended(len(rows)), rows))

    def replace(self, rows: np.ndarray) -> None:
        self.used = self._room[:0]
        self.add(rows)

    def keep(self, starts: np.ndarray, lengths: np.ndarray) -> None:
        """Keep only these runs of rows, which must be in ascending order."""
        spans = columns.as_spans(self.used, starts, lengths).spans()
        self.used = self._room[: lengths.sum()]
        self._move(partial(_gather.gather, *spans, self.used.reshape(-1).view(np.uint8)))

    def _move(self, copy: Callable[[], None], reads_store: bool = False) -> None:
        if self._copies is None:
            copy()
        else:
            self._copies.add(copy, reads_store)


class _StringRows:
    def __init__(self, like: Strings, copies: Copies, times: float) -> None:
        expected_bytes = int(times * int(like.lengths.sum()))
        self._data, self._copies = _Rows(like.data, copies, expected_bytes), copies
        self._starts, self._lengths = _Rows(like.starts), _Rows(like.lengths)

    @property
    def used(self) -> Strings:
        return Strings(self._data.used, self._starts.used, self._lengths.used)

    @property
    def nbytes(self) -> int:
        return self._data.nbytes + 2 * self._starts.nbytes

    def add(self, rows: Strings) -> None:
        start = len(self._data.used)
        room = self._data.extended(int(rows.lengths.sum()))
        self._copies.add(partial(_gather.gather, *rows.spans(), room))
        self._starts.add(Strings.end_to_end(room, rows.lengths).starts + start)
        self._lengths.add(rows.lengths)

    def keep(self, starts: np.ndarray, lengths: np.ndarray) -> None:
        self._starts.keep(starts, lengths)
        self._lengths.keep(starts, lengths)
        self._data.keep(*self.used.spans()[1:])
        self._starts.replace(Strings.end_to_end(self._data.used, self._lengths.used).starts)


class _Even:
    """Holds a column whose values have one shape, and expects so many `times` as much as `like`."""

    def __init__(self, like: Value, copies: Copies, times: float) -> None:
        self._shape = like.shape[1:]
        self._of_strings = type(like) is Strings
        self._rows: Any = (
            _StringRows(like, copies, times)
            if self._of_strings
            else _Rows(like, copies, int(times * len(like)))
        )

    @property
    def nbytes(self) -> int:
        return self._rows.nbytes

    def add(self, column: Column) -> bool:
        return self._added(column.stacked())

    def _added(self, rows: Value | None) -> bool:
        fits = rows is not None and rows.shape[1:] == self._shape
        if fits:
            self._rows.add(rows)
        return fits

    def whole(self) -> Column:
        return Stacked(self._rows.used)

    def remove(self, indices: np.ndarray) -> _Picked:
        whole = self.whole()
        if self._of_strings:
            picked = whole.take(indices)  # This moves no byte of the strings.
            return picked.detached, picked.nbytes
        return partial(whole.take, indices), whole.nbytes * len(indices) // whole.count

    def keep(self, indices: np.ndarray) -> None:
        self._rows.keep(indices, np.ones(len(indices), np.int64))


class _Uneven(_Even):
    """Holds a column whose values differ in their first size."""

    def __init__(self, like: Value, copies: Copies, times: float) -> None:
        super().__init__(like, copies, times)
        self._splits = _Rows(np.zeros(1, np.int64))
        self._splits.add(np.zeros(1, np.int64))

    def add(self, column: Column) -> bool:
        rows = column.rows()
        if rows is None or not self._added(rows[0]):
            return False
        self._splits.add(rows[1][1:] + self._splits.used[-1])
        return True

    def whole(self) -> Column:
        return Varying(self._rows.used, self._splits.used)

    def remove(self, indices: np.ndarray) -> _Picked:
        if self._of_strings:
            return super().remove(indices)
        flat, starts = self._rows.used, self._splits.used[indices]
        lengths = self._splits.used[1:][indices] - starts
        size = flat.nbytes * int(lengths.sum()) // max(len(flat), 1) + lengths.nbytes
        return partial(columns.from_runs, flat, starts, lengths), size

    def keep(self, indices: np.ndarray) -> None:
        lengths = np.diff(self._splits.used)[indices]
        self._rows.keep(self._splits.used[indices], lengths)
        self._splits.replace(columns.splits_of(lengths))


class _Apart:
    """Holds large or irregular values each on its own, so that one is freed when it leaves.

    Each is in a box, where a copy takes the place of the original.
    """

    def __init__(self, copies: Copies) -> None:
        self._copies = copies
        self._boxes: list[Any] = []

    @property
    def nbytes(self) -> int:
        return sum(box[0].nbytes for box in self._boxes if box)

    def add(self, column: Column) -> bool:
        values = column.values()
        boxes = [[value] for value in values]

        def copy() -> None:
            for box, value in zip(boxes, Listed(values).detached().values(), strict=True):
                box[0] = value

        self._boxes += boxes
        self._copies.add(copy)
        return True

    def remove(self, indices: np.ndarray) -> _Picked:
        picked = []
        for index in indices.tolist():
            picked.append(self._boxes[index])
            self._boxes[index] = None
        size = sum([box[0].nbytes for box in picked])
        return lambda: columns.from_values([box[0] for box in picked]), size

    def keep(self, indices: np.ndarray) -> None:
        self._boxes = [self._boxes[index] for index in indices.tolist()]
