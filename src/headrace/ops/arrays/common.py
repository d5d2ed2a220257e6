"""What the array ops share: axes, sizes that differ between elements, and static values."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from headrace.graph import static
from headrace.graph.op import Op
from headrace.graph.signature import In
from headrace.graph.tensor import Tensor
from headrace.kernels import _rows
from headrace.values import dtypes
from headrace.values.arrays import Value
from headrace.values.columns import Column, Shared, from_runs, splits_of, varying

ALL = slice(None)
_LONGEST_SHAPE = 64


def index_input(group: str | None = None) -> In:
    """Declares an input of sizes, axes or indices."""
    return In(dtypes.INDICES, group=group, prefer=dtypes.int32)


def axis_in(axis: Any, rank: int) -> int:
    """An axis, or an array that holds one, counted from the front."""
    if type(axis) is not int:
        axis = np.asarray(axis).item()
    if not -rank <= axis < rank:
        raise ValueError(f"axis {axis} is not in [{-rank}, {rank})")
    return axis % rank


def known_axis(axis: Tensor, rank: int | None) -> int | None:
    """The axis that a tensor names, where it and the rank are known."""
    return None if rank is None or axis.known is None else axis_in(axis.known, rank)


def replaced(sizes: Any, axis: int, *new: Any) -> list[Any]:
    """The sizes, with any number of others in place of one."""
    sizes = list(sizes)
    return [*sizes[:axis], *new, *sizes[axis + 1 :]]


def same_rows(array: np.ndarray) -> bool:
    """Whether an integer array is the same all along its first axis."""
    return _rows.all_same(array)


def check_indices(indices: np.ndarray, size: int | np.ndarray) -> None:
    """Raise unless each index is at least 0 and below its size."""
    if type(size) is int and (not indices.size or 0 <= indices.min() <= indices.max() < size):
        return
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
    return flat, splits[:-1], splits[1:] - splits[:-1]


def moved_parts(op: Op, data: Sequence[Tensor], settings: Sequence[Tensor] = ()) -> Any:
    """`known_parts` for an op that only moves the elements of `data`."""
    sizes = [tensor.shape.num_elements() for tensor in data]
    if any(size is None or size > _LONGEST_SHAPE for size in sizes):
        return None
    values = [*map(static.known_parts, data), *[tensor.known for tensor in settings]]
    return None if any(value is None for value in values) else op.compute(*values)


def joined_runs(flat: Value, starts: np.ndarray, lengths: np.ndarray, totals: np.ndarray) -> Column:
    """Runs of rows, one after another, divided into elements of `totals` rows."""
    pieces: Any = from_runs(flat, starts, lengths)
    return varying(pieces.rows()[0], splits_of(totals))


def common_rows(columns: Sequence[Column]) -> tuple[list[Value], np.ndarray] | None:
    """The rows of each column and their splits, if those are the same in all."""
    parts = [rows for column in columns if (rows := column.rows()) is not None]
    if len(parts) < len(columns):
        return None
    splits = parts[0][1]
    if not all(each is splits or np.array_equal(each, splits) for _, each in parts):
        return None
    return [flat for flat, _ in parts], splits


def flat_rows(indices: np.ndarray, starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """Indices into runs of rows as indices into all rows. `indices[i]` belongs to run i."""
    upright = (ALL, *[None] * (indices.ndim - 1))
    if indices.size and not 0 <= indices.min() <= indices.max() < lengths.min():
        check_indices(indices, lengths[upright])
    return indices + starts[upright]


def flat_coordinates(indices: np.ndarray, starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """`flat_rows` for the first of the coordinates that lie along the last axis."""
    coordinates = indices.astype(np.int64)
    coordinates[..., 0] = flat_rows(indices[..., 0], starts, lengths)
    return coordinates


def each_position(vectors: Column) -> Any:
    """For each position in a column of vectors: an int, or an array if the elements differ."""
    if (same := vectors.uniform()) is not None:
        return same.tolist() if same.ndim == 1 else None
    whole = vectors.stacked()
    if whole is None or whole.ndim != 2:
        return None
    return [int(each[0]) if same_rows(each) else each for each in whole.T.astype(np.int64)]


def all_fixed(numbers: Sequence[Any]) -> bool:
    """Whether none of what `each_position` gave differs between elements."""
    return all(type(number) is int for number in numbers)
