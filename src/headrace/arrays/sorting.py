"""Sorting, searching in sorted rows, and distinct values."""

from __future__ import annotations

from typing import Any

from headrace import ops
from headrace.graph.conversion import to_tensor
from headrace.graph.tensor import Tensor
from headrace.typing import DTypeLike, TensorLike
from headrace.values import dtypes


def _sorted(values: Any, axis: Any, direction: str, name: str | None) -> Any:
    if direction not in ("ASCENDING", "DESCENDING"):
        raise ValueError(f"direction must be 'ASCENDING' or 'DESCENDING', not {direction!r}")
    return ops.Sort.apply(values, axis, descending=direction == "DESCENDING", name=name)


def sort(
    values: TensorLike, axis: TensorLike = -1, direction: str = "ASCENDING", name: str | None = None
) -> Tensor:
    """The elements in order along an axis."""
    return _sorted(values, axis, direction, name).values


def argsort(
    values: TensorLike,
    axis: TensorLike = -1,
    direction: str = "ASCENDING",
    stable: bool = False,
    name: str | None = None,
) -> Tensor:
    """The int32 indices that sort along an axis. The sort is stable whether asked to be or not."""
    return _sorted(values, axis, direction, name).indices


def searchsorted(
    sorted_sequence: TensorLike,
    values: TensorLike,
    side: str = "left",
    out_type: DTypeLike = dtypes.int32,
    name: str | None = None,
) -> Tensor:
    """For each value, where it would go in its sorted row: left or right of any that are equal."""
    if side not in ("left", "right"):
        raise ValueError(f"side must be 'left' or 'right', not {side!r}")
    op = ops.LowerBound if side == "left" else ops.UpperBound
    return op.apply(to_tensor(sorted_sequence), to_tensor(values), out_type=out_type, name=name)


def unique(x: TensorLike, out_idx: DTypeLike = dtypes.int32, name: str | None = None) -> Any:
    """`y`, the distinct values in the order they appear, and `idx`, each element's index in it."""
    return ops.Unique.apply(x, out_idx=out_idx, name=name)


def unique_with_counts(
    x: TensorLike, out_idx: DTypeLike = dtypes.int32, name: str | None = None
) -> Any:
    """What `unique` gives, and `count`, how often each value appears."""
    return ops.UniqueWithCounts.apply(x, out_idx=out_idx, name=name)
