"""Evenly spaced numbers, and grids of coordinates."""

from __future__ import annotations

import builtins
from typing import Any

from headrace import ops
from headrace.arrays.casting import cast
from headrace.arrays.indexing import where
from headrace.arrays.rearranging import broadcast_to
from headrace.arrays.shapes import expand_dims, reshape, shape, size
from headrace.graph.conversion import convert_to_tensor, to_tensor
from headrace.graph.tensor import Tensor
from headrace.ops.arrays.common import axis_in, replaced
from headrace.typing import DTypeLike, TensorLike
from headrace.values import dtypes

_RANGE_TYPES = (dtypes.int32, dtypes.int64, *dtypes.FLOATS)


def range(
    start: TensorLike,
    limit: TensorLike | None = None,
    delta: TensorLike = 1,
    dtype: DTypeLike | None = None,
    name: str | None = "range",
) -> Tensor:
    """The numbers from `start` up to `limit`, which is left out. One number alone is the limit."""
    given = (0, start, delta) if limit is None else (start, limit, delta)
    bounds = [
        each if isinstance(each, Tensor) else convert_to_tensor(each, dtype) for each in given
    ]
    if dtype is None:
        if others := [bound.dtype.name for bound in bounds if bound.dtype not in _RANGE_TYPES]:
            raise TypeError(f"range takes int32, int64 or floats, and not {others[0]}")
        dtype = max((bound.dtype for bound in bounds), key=_RANGE_TYPES.index)
    return ops.Range.apply(*[cast(bound, dtype) for bound in bounds], name=name)


def meshgrid(*args: Any, indexing: str = "xy", name: str | None = None) -> list[Tensor]:
    """Each vector along its own axis of one grid. With "xy", the first two axes are swapped."""
    if indexing not in ("xy", "ij"):
        raise ValueError(f"indexing must be 'xy' or 'ij', not {indexing!r}")
    axes = list(builtins.range(len(args)))
    if indexing == "xy":
        axes[:2] = axes[1::-1]
    vectors = [to_tensor(arg) for arg in args]
    grid = [size(vectors[axis]) for axis in axes]
    return [
        broadcast_to(reshape(vector, replaced([1] * len(axes), axis, -1)), grid, name)
        for vector, axis in zip(vectors, axes, strict=True)
    ]


def linspace(
    start: TensorLike, stop: TensorLike, num: TensorLike, name: str | None = None, axis: int = 0
) -> Tensor:
    """`num` evenly spaced values from `start` to `stop`, both included, along a new axis."""
    start = to_tensor(start)
    stop, num = convert_to_tensor(stop, start.dtype), to_tensor(num)
    span = stop - start
    rank = len(span.shape) + 1
    places = reshape(range(num), replaced([1] * rank, axis_in(axis, rank), -1))
    start, stop, span = (
        expand_dims(broadcast_to(each, shape(span)), axis) for each in (start, stop, span)
    )
    step = span / cast(ops.Maximum.apply(num - 1, 1), span.dtype)
    start, stop = cast(start, step.dtype), cast(stop, step.dtype)
    values = where(ops.Equal.apply(places, num - 1), stop, start + step * cast(places, step.dtype))
    return where(ops.Equal.apply(places, 0), start, values, name)
