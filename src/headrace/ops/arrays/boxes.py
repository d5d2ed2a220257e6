"""What the ops share that cut a box out of each element, where its place and size may differ."""

from __future__ import annotations

from collections.abc import Callable
from operator import attrgetter
from typing import Any

import numpy as np

from headrace.graph.op import as_list
from headrace.ops.arrays.common import ALL
from headrace.values.columns import Column, Listed, Stacked, Varying
from headrace.values.lazy import Lazy, settled
from headrace.values.strings import Strings


def boxes(
    source: Lazy, starts: np.ndarray, lengths: np.ndarray, steps: np.ndarray | None = None
) -> Lazy:
    """A box of each element, from its row of each table. Raises ValueError if one sticks out."""
    return source.viewed(lambda views: views.boxes(starts, lengths, steps))


def along(source: Lazy, axis: int, starts: Any, lengths: Any) -> Lazy:
    """A run of each element along one axis. `starts` and `lengths` are ints or one per element."""
    corners, sizes = np.zeros(source.shapes.shape, np.int64), source.shapes.copy()
    corners[:, axis], sizes[:, axis] = starts, lengths
    return boxes(source, corners, sizes)


def with_axes(source: Lazy, order: list[Any]) -> Lazy:
    """The elements with their axes in this order, as `Views.with_axes` takes it."""
    if order == list(range(source.rank)):
        return source
    return source.viewed(lambda views: views.with_axes(order))


def by_one_key(column: Column, key: list[Any]) -> Column | None:
    """Each element at the same key, which names all its axes, if one view gives that."""
    if type(column) is Stacked:
        return Stacked(column.array[(ALL, *key)])
    if type(column) is Varying and key[0] in (ALL, slice(None, None, 1)):
        return Varying(column.flat[tuple(key)], column.splits)
    return None


def on_strings(rule: Callable[..., Any], column: Column, *settings: Column) -> Any:
    """The results of a lazy rule that only picks items, by running it on where the strings lie.

    Gives None for numbers, which the rule takes as they are, and for irregular results.
    """
    if type(column) is Listed or type(first := column.at(0)) is not Strings:
        return None
    starts, lengths = (
        [settled(each) for each in as_list(rule(column.changed(attrgetter(name)), *settings))]
        for name in ("starts", "lengths")
    )
    if not starts or Listed in map(type, starts):
        return None
    return [
        Stacked(Strings(first.data, places.array, sizes.array))
        if type(places) is Stacked
        else Varying(Strings(first.data, places.flat, sizes.flat), places.splits)
        for places, sizes in zip(starts, lengths, strict=True)
    ]
