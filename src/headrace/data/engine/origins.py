"""Which file, record number and offset each element came from, kept as a hidden column.

An element's origin is three integers, or a matrix of them for a batch. File 0 is unknown.
"""

from __future__ import annotations

import os
import zlib
from abc import abstractmethod
from collections.abc import Callable

import numpy as np

from headrace import errors
from headrace.records.line_numbers import line_at
from headrace.values.arrays import Value
from headrace.values.columns import Column, Shared, Stacked

_NOWHERE = np.zeros(3, np.int64)
_file_names: dict[int, str] = {}


def unknown(count: int) -> Column:
    """The origins of elements that come from no file."""
    return Shared(_NOWHERE, count)


def is_unknown(origins: Column) -> bool:
    """Whether none of the elements comes from a file."""
    if type(origins) is Shared:
        return origins.value is _NOWHERE or not origins.value.any()
    # Stages that keep elements have copies. The first element settles the usual case.
    return type(origins) is Stacked and not (origins.array[:1].any() or origins.array.any())


def file_id(name: str) -> int:
    """A number for the file, the same in every process."""
    encoded = os.fsencode(name)
    number = (zlib.crc32(encoded) << 31 ^ zlib.adler32(encoded)) or 1
    _file_names[number] = name
    return number


class _Implied(Column):
    """Origins that one number for each implies. They are spelled out only when needed."""

    __slots__ = ("_numbers",)

    def __init__(self, numbers: np.ndarray) -> None:
        self._numbers = numbers
        self.count = len(numbers)

    @abstractmethod
    def stacked(self) -> np.ndarray: ...

    @abstractmethod
    def _like(self, numbers: np.ndarray, skipped: int = 0) -> _Implied:
        """The origins for these of its numbers, which follow `skipped` others."""

    def at(self, index: int) -> Value:
        return self.cut(index, index + 1).stacked()[0]

    def cut(self, start: int, stop: int) -> _Implied:
        return self._like(self._numbers[start:stop], start * (self._numbers.size // self.count))

    def take(self, indices: np.ndarray) -> Column:
        return Stacked(self.stacked()[indices])

    def changed(self, change: Callable[[Value], Value]) -> Column:
        return self._like(change(self._numbers))

    def grouped(self, count: int) -> Column:
        return self._like(self._numbers.reshape(count, -1))

    @property
    def nbytes(self) -> int:
        return self._numbers.nbytes


class Consecutive(_Implied):
    """The origins of records that follow one another in a file, from their offsets."""

    __slots__ = ("_file", "_first")

    def __init__(self, file: int, first_number: int, offsets: np.ndarray) -> None:
        super().__init__(offsets)
        self._file = file
        self._first = first_number

    def stacked(self) -> np.ndarray:
        table = np.empty((self._numbers.size, 3), np.int64)
        table[:, 0] = self._file
        table[:, 1] = np.arange(self._first, self._first + len(table))
        table[:, 2] = self._numbers.ravel()
        return table.reshape((*self._numbers.shape, 3))

    def _like(self, numbers: np.ndarray, skipped: int = 0) -> _Implied:
        return Consecutive(self._file, self._first + skipped, numbers)


class _Inherited(_Implied):
    """The origins of rows, from the index of the element that each was a row of."""

    __slots__ = ("_table",)

    def __init__(self, table: np.ndarray, owners: np.ndarray) -> None:
        super().__init__(owners)
        self._table = table

    def stacked(self) -> np.ndarray:
        return self._table[self._numbers]

    def _like(self, numbers: np.ndarray, skipped: int = 0) -> _Implied:
        return _Inherited(self._table, numbers)


def grouped(origins: Column, count: int) -> Column:
    """The origins of `count` equal batches of these elements."""
    if isinstance(origins, _Implied):
        return origins.grouped(count)
    table = None if is_unknown(origins) else origins.stacked()
    return unknown(count) if table is None else Stacked(table.reshape(count, -1, 3))


def ungrouped(origins: Column, lengths: np.ndarray) -> Column:
    """The origins of the rows of elements that have these numbers of rows."""
    if is_unknown(origins):
        return unknown(int(lengths.sum()))
    rows = origins.rows()
    if rows is None or rows[0].ndim == 2:
        # The rows of batches are records again, unless a function has changed their number.
        same = rows and np.array_equal(np.diff(rows[1]), lengths)
        return Stacked(rows[0]) if rows and same else unknown(int(lengths.sum()))
    owners = np.repeat(np.arange(origins.count, dtype=np.int32), lengths)
    return _Inherited(rows[0].reshape(-1, 3), owners)


def located(error: errors.OpError, origin: np.ndarray) -> errors.OpError:
    """The error, with the record that it is about named in front."""
    places = origin.reshape(-1, 3)
    exact = error.row is not None and error.row_count == len(places)
    file, number, offset = places[error.row if exact else 0].tolist()
    if file not in _file_names:
        return error
    place = f"{_file_names[file]}: record {number} at byte offset {offset}"
    if line := line_at(_file_names[file], offset):
        place += f" (line {line})"
    if len(places) > 1 and not exact:
        place = f"in the batch that starts with {place}"
    error.args = (f"{place}: {error.message}",)
    return error
