"""Divides a column between branches or rounds of a loop, and puts it together again."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from headrace.values.columns import (
    Column,
    Listed,
    Shared,
    Stacked,
    Varying,
    concatenate,
    from_values,
)
from headrace.values.lazy import Lazy, settled
from headrace.values.list_columns import Lists
from headrace.values.lists import TensorList

_LARGE_ELEMENT = 16 << 10


def part_of(column: Column, members: np.ndarray) -> Column:
    """The elements at these indices."""
    is_large = type(column) in (Stacked, Varying) and _is_large(column)
    return Listed([column.at(at) for at in members.tolist()]) if is_large else column.take(members)


def as_part(column: Column) -> Column:
    """What a branch gives, settled. Large elements that it only flipped or cropped stay views."""
    if type(column) is Lazy and not column.cost and column.nbytes >= _LARGE_ELEMENT * column.count:
        return Listed(column.views().tolist())
    return settled(column)


def _is_large(column: Column) -> bool:
    """Whether it holds numbers, and so many for each element that a view is cheaper than a copy."""
    if type(column) is Lists or type(column.at(0)) is not np.ndarray:
        return False
    return column.nbytes >= _LARGE_ELEMENT * column.count


def merged(parts: Sequence[Column], groups: Sequence[np.ndarray]) -> Column:
    """The column that has each part's elements at the rising indices in its group."""
    if len(parts) == 1:
        return parts[0]
    count = sum(map(len, groups))
    blocks = [_numbers_in(part) for part in parts]
    first, shape = blocks[0]
    if all(type(part) is Shared and part.value is first for part in parts):
        return Shared(first, count)
    if all(map(_is_large, parts)):
        return _uncopied(parts, groups, count)
    if all(type(block) is np.ndarray and each == shape for block, each in blocks):
        whole = np.empty((count, *shape), first.dtype)
        for group, (block, _) in zip(groups, blocks, strict=True):
            whole[group] = block
        return Stacked(whole)
    order = np.empty(count, np.int64)
    order[np.concatenate(groups)] = np.arange(count)
    lists = Lists.joined(parts) if any(map(_holds_lists, parts)) else None
    return (lists or concatenate(parts)).take(order)


def _holds_lists(column: Column) -> bool:
    return type(column) is Lists or type(_numbers_in(column)[0]) is TensorList


def _uncopied(parts: Sequence[Column], groups: Sequence[np.ndarray], count: int) -> Column:
    items: list[Any] = [None] * count
    for part, group in zip(parts, groups, strict=True):
        for at, value in zip(group.tolist(), part.values(), strict=True):
            items[at] = value
    return Listed(items)


def _numbers_in(column: Column) -> tuple[Any, tuple[int, ...]]:
    """What a column of one element shape stores, and that shape."""
    if type(column) is Shared:
        return column.value, column.value.shape
    return (column.array, column.array.shape[1:]) if type(column) is Stacked else (None, ())


def regular(column: Column) -> Column:
    """The column in the most regular form that fits its values."""
    return from_values(column.items) if type(column) is Listed else column
