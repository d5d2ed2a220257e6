"""Divides a chunk into groups of equal shapes, for ops whose rules need those.

Columns can vary only along their first axis. After `x[None]` or a transpose they vary along
another, and a chunk of thousands of elements still has just a few dozen shapes.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from headrace.values.arrays import Handle
from headrace.values.columns import Column, Listed, Varying, concatenate, from_values

_SMALLEST_MEAN_GROUP = 4


class Grouping:
    """The elements of a chunk, sorted into groups by a row of keys for each."""

    def __init__(self, keys: np.ndarray) -> None:
        self._order = np.lexsort(keys.T)
        changes = np.flatnonzero(np.diff(keys[self._order], axis=0).any(axis=1)) + 1
        self._bounds = list(pairwise([0, *changes.tolist(), len(keys)]))
        self.members = [self._order[start:stop] for start, stop in self._bounds]

    @classmethod
    def by_shape(cls, columns: Sequence[Column | Grouped], count: int) -> Grouping | None:
        """The groups that some column has already, or else new ones if they are worth making."""
        for column in columns:
            if isinstance(column, Grouped):
                return column.grouping
        keys = [key for column in columns if (key := _shape_keys(column)) is not None]
        if not keys or count < _SMALLEST_MEAN_GROUP:
            return None
        grouping = cls(np.column_stack(keys))
        return grouping if count >= _SMALLEST_MEAN_GROUP * len(grouping.members) else None

    def divided(self, column: Column | Grouped) -> list[Column]:
        """A column for each group."""
        if isinstance(column, Grouped) and column.grouping is self:
            return column.parts
        ordered = whole(column).take(self._order)
        parts = [ordered.cut(start, stop) for start, stop in self._bounds]
        return [from_values(part.items) if type(part) is Listed else part for part in parts]

    def joined(self, parts: Sequence[Column]) -> Column:
        """The reverse of `divided`."""
        return concatenate(parts).take(np.argsort(self._order))

    def result(self, parts: list[Column]) -> Column | Grouped:
        """One column if the parts fit a regular form, since later rules are fastest on that."""
        shapes = [part.at(0).shape for part in parts]
        regular = len({(len(shape), shape[1:]) for shape in shapes}) == 1
        return self.joined(parts) if regular else Grouped(self, parts)


class Grouped(NamedTuple):
    """A column that stays divided from one op to the next."""

    grouping: Grouping
    parts: list[Column]


def whole(column: Column | Grouped) -> Column:
    """The column in one piece."""
    return column.grouping.joined(column.parts) if isinstance(column, Grouped) else column


def _shape_keys(column: Any) -> np.ndarray | None:
    """A number for each element's shape, or None if they all have the same."""
    if type(column) is Varying:
        return column.lengths
    if type(column) is not Listed or isinstance(column.items[0], Handle):
        return None
    numbers: dict[tuple[int, ...], int] = {}
    return np.array([numbers.setdefault(item.shape, len(numbers)) for item in column.items])
