"""What the array ops share: axes, sizes that differ between elements, and static values."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from headrace.graph import static
from headrace.graph.op import Op
from headrace.graph.signature import In
from headrace.graph.tensor import Tensor
from headrace.values import dtypes
from headrace.values.arrays import Value
from headrace.values.columns import Column, Shared

ALL = slice(None)
_LONGEST_SHAPE = 64


def index_input(group: str | None = None) -> In:
    """Declares an input of sizes, axes or indices."""
    return In(dtypes.INDICES, group=group, prefer=dtypes.int32)


def axis_in(axis: Any, rank: int) -> int:
    """An axis, or an array that holds one, counted from the front."""
    axis = np.asarray(axis).item()
    if not -rank <= axis < rank:
        raise ValueError(f"axis {axis} is not in [{-rank}, {rank})")
    return axis % rank


def known_axis(axis: Tensor, rank: int | None) -> int | None:
    """The axis that a tensor names, where it and the rank are known."""
    return None if rank is None or axis.known is None else axis_in(axis.known, rank)


def replaced(sizes: Any, axis: int, *new: int | None) -> list[Any]:
    """The sizes, with any number of others in place of one."""
    sizes = list(sizes)
    return [*sizes[:axis], *new, *sizes[axis + 1 :]]


def same_rows(array: np.ndarray) -> bool:
    """Whether an integer array is the same all along its first axis."""
    return bool((array == array[:1]).all())


def check_indices(indices: np.ndarray, size: int | np.ndarray) -> None:
    """Raise unless each index is at least 0 and below its size."""
    outside = (indices < 0) | (indices >= size)
    if outside.any():
        index, limit = (each[outside][0] for each in np.broadcast_arrays(indices, size))
        raise IndexError(f"index {index} is not in [0, {limit})")


def runs_of(column: Column) -> tuple[Value, np.ndarray, np.ndarray] | None:
    """Rows, with where each element starts in them and its length. Shared rows are held once."""
    if type(column) is Shared and column.value.ndim:
        starts = np.zeros(column.count, np.int64)
        return column.value, starts, starts + len(column.value)
    if (rows := column.rows()) is None:
        return None
    flat, splits = rows
    return flat, splits[:-1], np.diff(splits)


def moved_parts(op: Op, data: Sequence[Tensor], settings: Sequence[Tensor] = ()) -> Any:
    """`known_parts` for an op that only moves the elements of `data`."""
    sizes = [tensor.shape.num_elements() for tensor in data]
    if any(size is None or size > _LONGEST_SHAPE for size in sizes):
        return None
    values = [*map(static.known_parts, data), *[tensor.known for tensor in settings]]
    return None if any(value is None for value in values) else op.compute(*values)
