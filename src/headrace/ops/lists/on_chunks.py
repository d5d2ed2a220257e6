"""What the list ops' batching rules share. Where anything is amiss they give None.

The loop over the elements then finds the error, or deals with the irregular case.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from headrace.ops.lists.base import shape_from
from headrace.values import arrays
from headrace.values.columns import (
    Column,
    Listed,
    Shared,
    Stacked,
    Varying,
    row_ids,
    varying,
)
from headrace.values.list_columns import Lists
from headrace.values.list_tables import UNSET
from headrace.values.lists import ElementType
from headrace.values.merging import regular
from headrace.values.shapes import TensorShape

EACH = slice(None)
"""As owners: each list once, in order."""


def scalars(column: Column) -> np.ndarray | None:
    """Each element's integer."""
    if type(column) is Shared:
        return None if column.value.ndim else np.full(column.count, column.value, np.int64)
    whole = column.stacked()
    return None if whole is None or whole.ndim != 1 else whole.astype(np.int64)


def one_shape(element_shape: Column) -> TensorShape | None:
    """The `element_shape` that all elements give."""
    value = element_shape.uniform()
    return None if value is None else shape_from(value)


def rows_of(column: Column) -> tuple[Column, np.ndarray] | None:
    """The rows of all the elements, and the splits between the elements."""
    if type(column) is Listed and all(item.ndim for item in column.items):
        splits = np.cumsum([0, *map(len, column.items)])
        return Listed([item[at, ...] for item in column.items for at in range(len(item))]), splits
    rows = column.rows()
    return rows and (Stacked(rows[0]), rows[1])


def placed(indices: Column) -> tuple[np.ndarray, np.ndarray, np.ndarray] | None:
    """From a vector of indices for each element: all owners, all slots, and the splits."""
    rows = indices.rows()
    if rows is None or rows[0].ndim != 1 or (rows[0] < 0).any():
        return None
    return row_ids(np.diff(rows[1])), rows[0].astype(np.int64), rows[1]


def admits(element_type: ElementType, items: Column) -> bool:
    """Whether each of the items may be in such a list."""
    if type(items) is Stacked:
        samples = {(arrays.dtype_of(items.array), items.array.shape[1:])}
    elif type(items) is Varying:
        lengths = items.lengths
        samples = {_type_of(items.at(int(at))) for at in (lengths.argmin(), lengths.argmax())}
    else:
        samples = set(map(_type_of, [items.at(0)] if type(items) is Shared else items.values()))
    dtype, shape = element_type
    return all(own is dtype and shape.is_compatible_with(sizes) for own, sizes in samples)


def _type_of(value: Any) -> tuple[Any, tuple[int, ...]]:
    return arrays.dtype_of(value), value.shape


def items_at(lists: Lists, owners: Any, slots: np.ndarray, shape: TensorShape) -> Column | None:
    """The items at these places, with zeros of `shape` for those that are unset."""
    if not len(slots) or ((slots < 0) | (slots >= lists.lengths[owners])).any():
        return None
    numbers = lists.numbers_at(owners, slots)
    if numbers.min() != UNSET:
        return lists.values_of(numbers)
    if not shape.is_fully_defined():
        return None
    return lists.values_of(numbers, arrays.zeros(shape.known(), lists.element_type.dtype))


def stacked_at(
    lists: Lists, owners: np.ndarray, slots: np.ndarray, splits: np.ndarray, shape: TensorShape
) -> Column | None:
    """For each list, its items at some places along a new first axis."""
    dtype, counts = lists.element_type.dtype, np.diff(splits)
    if not counts.all() and not shape.is_fully_defined():
        return None
    if not len(slots):
        return Shared(arrays.zeros((0, *shape.known()), dtype), lists.count)
    items = items_at(lists, owners, slots, shape)
    if items is None or not admits(ElementType(dtype, shape), items := regular(items)):
        return None
    whole = items.stacked()
    return _stacked_apart(items, splits) if whole is None else varying(whole, splits)


def _stacked_apart(items: Column, splits: np.ndarray) -> Column | None:
    """The same where the lists differ in the shape of their items."""
    stacks = [
        regular(items.cut(start, stop)).stacked()
        for start, stop in zip(splits[:-1].tolist(), splits[1:].tolist(), strict=True)
    ]
    return None if any(stack is None for stack in stacks) else Listed(stacks)


def scattered(lists: Lists, tensor: Column, indices: Column, grow: bool) -> Lists | None:
    """The lists with each row of their tensor at its index."""
    rows, places = rows_of(tensor), placed(indices)
    if rows is None or places is None or not np.array_equal(rows[1], places[2]):
        return None
    (items, _), (owners, slots, _), lengths = rows, places, lists.lengths.copy()
    np.maximum.at(lengths, owners, slots + 1)
    if not admits(lists.element_type, items) or not (grow or (lengths == lists.lengths).all()):
        return None
    # Of two rows for one slot the later stays, which NumPy's assignment does not promise.
    _, last = np.unique((owners << 32 | slots)[::-1], return_index=True)
    kept = len(slots) - 1 - last
    items = items.take(kept) if len(kept) else items
    return lists.written(owners[kept], slots[kept], items, lengths)
