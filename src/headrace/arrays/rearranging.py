"""A tensor's elements with a border, several times over, or in another order."""

from __future__ import annotations

from headrace import ops
from headrace.arrays.casting import cast
from headrace.arrays.shapes import reshape
from headrace.graph.conversion import to_tensor
from headrace.graph.tensor import Tensor
from headrace.ops.arrays.common import axis_in
from headrace.typing import TensorLike
from headrace.values import dtypes


def pad(
    tensor: TensorLike,
    paddings: TensorLike,
    mode: str = "CONSTANT",
    constant_values: TensorLike = 0,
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


def broadcast_to(input: TensorLike, shape: TensorLike, name: str | None = None) -> Tensor:
    """`input`, repeated along new leading axes and those of size 1."""
    return ops.BroadcastTo.apply(input, shape, name=name)


def tile(input: TensorLike, multiples: TensorLike, name: str | None = None) -> Tensor:
    """The whole input, `multiples[i]` times along each axis i."""
    return ops.Tile.apply(input, multiples, name=name)


def repeat(
    input: TensorLike, repeats: TensorLike, axis: int | None = None, name: str | None = None
) -> Tensor:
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


def reverse(tensor: TensorLike, axis: TensorLike, name: str | None = None) -> Tensor:
    """`tensor`, reversed along each axis in the list `axis`."""
    return ops.ReverseV2.apply(tensor, axis, name=name)


def roll(input: TensorLike, shift: TensorLike, axis: TensorLike, name: str | None = None) -> Tensor:
    """The elements moved up by `shift` along `axis`, and round from the end to the start."""
    return ops.Roll.apply(input, shift, axis, name=name)
