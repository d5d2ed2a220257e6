"""Copies of many elements, to which chunks are added and from which any can be picked."""

from __future__ import annotations

from typing import Any

import numpy as np

from headrace.data.engine.chunk import Chunk
from headrace.kernels import _gather
from headrace.values import columns
from headrace.values.arrays import Value
from headrace.values.columns import Column, Listed, Stacked, Varying
from headrace.values.strings import Strings

_LARGE_ELEMENT = 32 << 10


class ElementStore:
    """Adding and picking cost in proportion to what is added or picked, not to what is held."""

    def __init__(self) -> None:
        self.count = 0
        self._stores: list[Any] = []

    def add(self, chunk: Chunk) -> None:
        """Copy the elements in. They get the indices from `count` on."""
        parts = [*chunk.columns, chunk.origins]
        if not self.count:
            self._stores = [_store_for(column) for column in parts]
        else:
            for at, column in enumerate(parts):
                if not self._stores[at].add(column):
                    both = columns.concatenate([self._stores[at].whole(), column])
                    self._stores[at] = _store_for(both)
        self.count += chunk.count

    def remove(self, indices: np.ndarray) -> Chunk:
        """Copies of the elements at these indices, which must not be asked for again."""
        *parts, places = [store.remove(indices) for store in self._stores]
        return Chunk(parts, places)

    def keep(self, indices: np.ndarray) -> np.ndarray:
        """Close the gaps that all other elements leave, and return the new indices of these."""
        wanted = np.zeros(self.count, bool)
        wanted[indices] = True
        kept = np.flatnonzero(wanted)
        for store in self._stores:
            store.keep(kept)
        self.count = len(kept)
        return (np.cumsum(wanted) - 1)[indices]


def _store_for(column: Column) -> _Even | _Apart:
    store: _Even | _Apart = _Apart()
    if column.nbytes < _LARGE_ELEMENT * column.count:
        if (whole := column.stacked()) is not None:
            store = _Even(whole)
        elif type(column) is Varying:
            store = _Uneven(column.flat)
    store.add(column)
    return store


class _Rows:
    """An array that grows along its first axis, and shrinks in place."""

    def __init__(self, like: np.ndarray) -> None:
        self._room = np.empty((0, *like.shape[1:]), like.dtype)
        self.used = self._room

    def extended(self, count: int) -> np.ndarray:
        """Add rows, and return them to be filled."""
        size = len(self.used)
        if size + count > len(self._room):
            # Room that is never written costs no memory.
            self._room = np.empty((3 * (size + count), *self._room.shape[1:]), self._room.dtype)
            self._room[:size] = self.used
        self.used = self._room[: size + count]
        return self.used[size:]

    def add(self, rows: np.ndarray) -> None:
        self.extended(len(rows))[...] = rows

    def replace(self, rows: np.ndarray) -> None:
        self.used = self._room[:0]
        self.add(rows)

    def keep(self, starts: np.ndarray, lengths: np.ndarray) -> None:
        """Keep only these runs of rows, which must be in ascending order."""
        spans = columns.as_spans(self.used, starts, lengths).spans()
        self.used = self._room[: lengths.sum()]
        _gather.gather(*spans, self.used.reshape(-1).view(np.uint8))


class _StringRows:
    def __init__(self, like: Strings) -> None:
        self._data = _Rows(like.data)
        self._starts, self._lengths = _Rows(like.starts), _Rows(like.lengths)

    @property
    def used(self) -> Strings:
        return Strings(self._data.used, self._starts.used, self._lengths.used)

    def add(self, rows: Strings) -> None:
        start = len(self._data.used)
        room = self._data.extended(int(rows.lengths.sum()))
        _gather.gather(*rows.spans(), room)
        self._starts.add(Strings.end_to_end(room, rows.lengths).starts + start)
        self._lengths.add(rows.lengths)

    def keep(self, starts: np.ndarray, lengths: np.ndarray) -> None:
        self._starts.keep(starts, lengths)
        self._lengths.keep(starts, lengths)
        self._data.keep(*self.used.spans()[1:])
        self._starts.replace(Strings.end_to_end(self._data.used, self._lengths.used).starts)


class _Even:
    """Holds a column whose values have one shape."""

    def __init__(self, like: Value) -> None:
        self._shape = like.shape[1:]
        self._rows: Any = _StringRows(like) if type(like) is Strings else _Rows(like)

    def add(self, column: Column) -> bool:
        return self._added(column.stacked())

    def _added(self, rows: Value | None) -> bool:
        fits = rows is not None and rows.shape[1:] == self._shape
        if fits:
            self._rows.add(rows)
        return fits

    def whole(self) -> Column:
        return Stacked(self._rows.used)

    def remove(self, indices: np.ndarray) -> Column:
        picked = self.whole().take(indices)
        return picked.detached() if type(self._rows) is _StringRows else picked

    def keep(self, indices: np.ndarray) -> None:
        self._rows.keep(indices, np.ones(len(indices), np.int64))


class _Uneven(_Even):
    """Holds a column whose values differ in their first size."""

    def __init__(self, like: Value) -> None:
        super().__init__(like)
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

    def keep(self, indices: np.ndarray) -> None:
        lengths = np.diff(self._splits.used)[indices]
        self._rows.keep(self._splits.used[indices], lengths)
        self._splits.replace(columns.splits_of(lengths))


class _Apart:
    """Holds large or irregular values each on its own, so that one is freed when it leaves."""

    def __init__(self) -> None:
        self._items: list[Any] = []

    def add(self, column: Column) -> bool:
        self._items += Listed(column.values()).detached().values()
        return True

    def remove(self, indices: np.ndarray) -> Column:
        picked = []
        for index in indices.tolist():
            picked.append(self._items[index])
            self._items[index] = None
        return columns.from_values(picked)

    def keep(self, indices: np.ndarray) -> None:
        self._items = [self._items[index] for index in indices.tolist()]
