"""Placing a tensor's elements anew: with a border, several times, in another order, by index."""

from __future__ import annotations

from typing import Any

from headrace import ops
from headrace.composites.arrays.casts import cast
from headrace.composites.arrays.shapes import reshape
from headrace.graph.conversion import to_tensor
from headrace.graph.tensor import Tensor
from headrace.ops.arrays.common import axis_in
from headrace.values import dtypes


def pad(
    tensor: Any,
    paddings: Any,
    mode: str = "CONSTANT",
    constant_values: Any = 0,
    name: str | None = None,
) -> Tensor:
    """`tensor` with a CONSTANT, REFLECT or SYMMETRIC border of `paddings[i]` on axis i."""
    if mode.upper() in ("REFLECT", "SYMMETRIC"):
        return ops.MirrorPad.apply(tensor, paddings, mode.upper(), name=name)
    if mode.upper() != "CONSTANT":
        raise ValueError(f"mode must be CONSTANT, REFLECT or SYMMETRIC, not {mode!r}")
    if isinstance(constant_values, int | float) and constant_values == 0:
        return ops.Pad.apply(tensor, paddings, name=name)
    return ops.PadV2.apply(tensor, paddings, constant_values, name=name)


def broadcast_to(input: Any, shape: Any, name: str | None = None) -> Tensor:
    """`input`, repeated along new leading axes and those of size 1."""
    return ops.BroadcastTo.apply(input, shape, name=name)


def tile(input: Any, multiples: Any, name: str | None = None) -> Tensor:
    """The whole input, `multiples[i]` times along each axis i."""
    return ops.Tile.apply(input, multiples, name=name)


def repeat(input: Any, repeats: Any, axis: int | None = None, name: str | None = None) -> Tensor:
    """Each slice along `axis`, or each element, as often as one count or its own count says."""
    input, repeats = to_tensor(input), cast(repeats, dtypes.int64)
    if axis is None or input.shape.rank == 0:
        input = reshape(input, [-1])
    repeats.shape.with_rank_at_most(1)
    if input.shape.rank is not None:
        size = input.shape[axis_in(axis or 0, input.shape.rank)]
        if repeats.shape.rank and repeats.shape[0] != 1:
            repeats.shape.assert_is_compatible_with([size])
    return ops.Repeat.apply(input, repeats, axis=axis, name=name)


def reverse(tensor: Any, axis: Any, name: str | None = None) -> Tensor:
    """`tensor`, reversed along each axis in the list `axis`."""
    return ops.ReverseV2.apply(tensor, axis, name=name)


def roll(input: Any, shift: Any, axis: Any, name: str | None = None) -> Tensor:
    """The elements moved up by `shift` along `axis`, and round from the end to the start."""
    return ops.Roll.apply(input, shift, axis, name=name)


def scatter_nd(indices: Any, updates: Any, shape: Any, name: str | None = None) -> Tensor:
    """Zeros of `shape`, with the updates added at the coordinates in `indices`."""
    return ops.ScatterNd.apply(indices, updates, shape, name=name)


def tensor_scatter_nd_update(
    tensor: Any, indices: Any, updates: Any, name: str | None = None
) -> Tensor:
    """`tensor` with the updates put at the coordinates in `indices`."""
    return ops.TensorScatterUpdate.apply(tensor, indices, updates, name=name)


def tensor_scatter_nd_add(
    tensor: Any, indices: Any, updates: Any, name: str | None = None
) -> Tensor:
    """`tensor` with the updates added at the coordinates in `indices`."""
    return ops.TensorScatterAdd.apply(tensor, indices, updates, name=name)
