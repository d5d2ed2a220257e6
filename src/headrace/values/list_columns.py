"""The form of column that holds a tensor list for each element."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from headrace.values.arrays import Value
from headrace.values.columns import (
    Column,
    Listed,
    Shared,
    Stacked,
    from_values,
    places_in_rows,
    row_ids,
    splits_of,
)
from headrace.values.list_tables import UNSET, Pool, Table
from headrace.values.lists import ElementType, TensorList
from headrace.values.slots import Slots


class Lists(Column):
    """Lists of one element type. List i is the start of `rows[i]` in a table that others share.

    Like each list, the column never changes: it notes at which `times` the table held its rows.
    In the methods, an `owner` is the index of a list, and a `slot` a place in it.
    """

    __slots__ = ("_rows", "_table", "_times", "element_type", "lengths", "most")

    def __init__(
        self, element_type: ElementType, lengths: np.ndarray, table: Table, most: int = -1
    ) -> None:
        self.element_type = element_type
        self.lengths = lengths
        self.count = len(lengths)
        self.most = most
        self._table = table
        self._rows = np.arange(self.count)
        self._times = np.zeros(self.count, np.int64)

    @classmethod
    def unset(cls, element_type: ElementType, lengths: np.ndarray, most: int = -1) -> Lists:
        """Lists in which nothing has been written."""
        numbers = np.full((len(lengths), lengths.max()), UNSET)
        return cls(element_type, lengths.astype(np.int64), Table(numbers, Pool()), most)

    @classmethod
    def of_runs(cls, element_type: ElementType, items: Column, splits: np.ndarray) -> Lists:
        """The lists that each hold a run of the items."""
        lengths, pool = np.diff(splits), Pool()
        pool.add(items)
        numbers = splits[:-1, None] + np.arange(lengths.max())
        return cls(element_type, lengths, Table(numbers, pool))

    @classmethod
    def of(cls, column: Column) -> Lists | None:
        """The column in this form, or None unless it holds lists of one kind."""
        if type(column) is cls:
            return column
        each: list[Any] = [column.at(0)] if type(column) is Shared else column.values()
        if not all(type(one) is TensorList and one.kind == each[0].kind for one in each):
            return None
        element_type, most = each[0].kind
        lists = cls.unset(element_type, np.array([one.length for one in each]), most)
        pool = lists._table.pool
        for numbers, one in zip(lists._table.numbers, each, strict=True):
            if (rows := one.as_rows()) is not None:
                numbers[: one.length] = pool.add(Stacked(rows))
            elif found := {at: item for at, item in enumerate(one.items()) if item is not None}:
                numbers[list(found)] = pool.add(from_values(list(found.values())))
        return lists.take(np.zeros(column.count, np.int64)) if type(column) is Shared else lists

    @classmethod
    def joined(cls, columns: Sequence[Column]) -> Lists | None:
        """The lists of all the columns, in order, or None unless they are of one kind."""
        parts = [part for column in columns if (part := cls.of(column)) is not None]
        if len(parts) < len(columns) or len({(p.element_type, p.most) for p in parts}) > 1:
            return None
        first, lengths = parts[0], np.concatenate([part.lengths for part in parts])
        if all(part._table is first._table for part in parts):
            rows = np.concatenate([part._rows for part in parts])
            return first._view(rows, np.concatenate([part._times for part in parts]), lengths)
        lists = cls.unset(first.element_type, lengths, first.most)
        pool, offsets, start = lists._table.pool, {}, 0
        for part in parts:
            if part._table.pool not in offsets:
                offsets[part._table.pool] = pool.size
                for block in list(part._table.pool.blocks):
                    pool.add(block)
            owners, slots = part.all_places()
            numbers = part.numbers_at(owners, slots)
            moved = np.where(numbers == UNSET, UNSET, numbers + offsets[part._table.pool])
            lists._table.numbers[start + owners, slots] = moved
            start += part.count
        return lists

    def _view(self, rows: np.ndarray, times: np.ndarray, lengths: np.ndarray) -> Lists:
        view = object.__new__(Lists)
        view.element_type, view.most, view._table = self.element_type, self.most, self._table
        view._rows, view._times, view.lengths, view.count = rows, times, lengths, len(rows)
        return view

    def _apart(self) -> Lists:
        """The same lists in a table of their own."""
        table = Table(self._table.as_it_was(self._rows, self._times), self._table.pool)
        table.lock = self._table.lock  # It also guards the pool.
        return Lists(self.element_type, self.lengths, table, self.most)

    def all_places(self) -> tuple[np.ndarray, np.ndarray]:
        """The owner and the slot of every item."""
        return row_ids(self.lengths), places_in_rows(splits_of(self.lengths))

    def numbers_at(self, owners: Any, slots: np.ndarray) -> np.ndarray:
        """What `values_of` takes for these places, or UNSET."""
        with self._table.lock:
            lists = self if self._table.is_current(self._rows, self._times) else self._apart()
            return lists._table.numbers[lists._rows[owners], slots]

    def values_of(self, numbers: np.ndarray, blank: Value | None = None) -> Column:
        """The items with these numbers, and `blank` for those that are unset."""
        with self._table.lock:
            pool = self._table.pool
            if blank is not None:
                numbers = np.where(numbers == UNSET, pool.add(Shared(blank, 1)), numbers)
            return pool.take(numbers)

    def items_set(self) -> tuple[np.ndarray, np.ndarray, Column]:
        """The owners, the slots and the values of all the items that are not unset."""
        owners, slots = self.all_places()
        numbers = self.numbers_at(owners, slots)
        found = numbers != UNSET
        items = self.values_of(numbers[found]) if found.any() else Listed([])
        return owners[found], slots[found], items

    def written(self, owners: Any, slots: np.ndarray, items: Column, lengths: np.ndarray) -> Lists:
        """The lists at new lengths, with the items at these places."""
        with self._table.lock:
            lists = self._writable()
            rows, table = lists._rows, lists._table
            growth = np.maximum(lengths - self.lengths, 0)
            is_append = len(slots) == self.count and (growth <= (slots == self.lengths)).all()
            if growth.any() and not (is_append and type(owners) is slice):
                # A slot past a list's end may still hold what a longer version had there.
                added = row_ids(growth)
                places = self.lengths[added] + places_in_rows(splits_of(growth))
                table.write(rows[added], places, UNSET)
            if len(slots):
                table.write(rows[owners], slots, table.pool.add(items))
            return lists._view(rows, np.full(self.count, len(table.replaced)), lengths)

    def resized(self, lengths: np.ndarray) -> Lists:
        """The lists cut short, or with unset items added."""
        if (lengths <= self.lengths).all():
            return self._view(self._rows, self._times, lengths)
        nowhere = np.empty(0, np.int64)
        return self.written(nowhere, nowhere, Listed([]), lengths)

    def _writable(self) -> Lists:
        rows = self._rows
        is_own = (rows[1:] > rows[:-1]).all() or np.bincount(rows).max() == 1
        return self if is_own and self._table.is_current(rows, self._times) else self._apart()

    def at(self, index: int) -> Value:
        _, slots, found = self.cut(index, index + 1).items_set()
        items: list[Any] = [None] * self.lengths[index]
        for slot, item in zip(slots.tolist(), found.values(), strict=True):
            items[slot] = item
        return TensorList(self.element_type, len(items), Slots.of(items), most=self.most)

    def cut(self, start: int, stop: int) -> Lists:
        return self.take(np.arange(start, stop))

    def take(self, indices: np.ndarray) -> Lists:
        return self._view(self._rows[indices], self._times[indices], self.lengths[indices])

    def changed(self, change: Callable[[Value], Value]) -> Column:
        return Listed(self.values()).changed(change)

    @property
    def nbytes(self) -> int:
        held = self._table.numbers.nbytes + self._table.pool.nbytes
        return held * self.count // len(self._table.numbers)
