"""Reading and changing shapes."""

from __future__ import annotations

from collections.abc import Iterable

from headrace import ops
from headrace.arrays.checks import provided
from headrace.graph.conversion import to_matching, to_tensor
from headrace.graph.tensor import Tensor
from headrace.typing import DTypeLike, ShapeLike, TensorLike
from headrace.values.shapes import TensorShape, as_shape, broadcast_shapes


def shape(input: TensorLike, out_type: DTypeLike | None = None, name: str | None = None) -> Tensor:
    """The size of each axis, as a tensor."""
    return ops.Shape.apply(input, out_type=out_type, name=name)


def size(input: TensorLike, out_type: DTypeLike | None = None, name: str | None = None) -> Tensor:
    """The number of elements, as a tensor."""
    return ops.Size.apply(input, out_type=out_type, name=name)


def rank(input: TensorLike, name: str | None = None) -> Tensor:
    """The number of axes, as a tensor."""
    return ops.Rank.apply(input, name=name)


def ensure_shape(x: TensorLike, shape: ShapeLike, name: str | None = None) -> Tensor:
    """`x`, with more known of its shape. Unlike `set_shape`, it is checked on every value."""
    return ops.EnsureShape.apply(x, as_shape(shape), name=name)


def reshape(tensor: TensorLike, shape: TensorLike, name: str | None = None) -> Tensor:
    """The same elements in another shape. One size may be -1, for whatever is left."""
    return ops.Reshape.apply(tensor, shape, name=name)


def expand_dims(input: TensorLike, axis: TensorLike, name: str | None = None) -> Tensor:
    """`input` with a new axis of size 1."""
    return ops.ExpandDims.apply(input, axis, name=name)


def squeeze(input: TensorLike, axis: TensorLike | None = None, name: str | None = None) -> Tensor:
    """`input` without these axes, which must have size 1, or else without all that have."""
    if axis is not None and not isinstance(axis, Iterable):
        axis = [axis]
    return ops.Squeeze.apply(input, axis=axis, name=name)


def transpose(
    a: TensorLike, perm: TensorLike | None = None, conjugate: bool = False, name: str | None = None
) -> Tensor:
    """`a` with its axes in the order `perm`, or else reversed."""
    a = to_tensor(a)
    if perm is None:
        axes = a.shape.rank
        perm = ops.Range.apply(0, rank(a), 1)[::-1] if axes is None else list(range(axes))[::-1]
    if conjugate and a.dtype.is_complex:
        a = ops.Conj.apply(a)
    return ops.Transpose.apply(a, perm, name=name)


def shape_n(
    input: Iterable[TensorLike], out_type: DTypeLike | None = None, name: str | None = None
) -> list[Tensor]:
    """The shape of each tensor."""
    return [shape(each, out_type, name) for each in input]


def broadcast_static_shape(shape_x: ShapeLike, shape_y: ShapeLike) -> TensorShape:
    """The static shape of an elementwise result."""
    return broadcast_shapes(as_shape(shape_x), as_shape(shape_y))


def broadcast_dynamic_shape(shape_x: TensorLike, shape_y: TensorLike) -> Tensor:
    """The shape of an elementwise result, as a tensor."""
    shapes = to_matching([shape_x, shape_y])
    longest = ops.Maximum.apply(*map(size, shapes))
    x, y = (ops.PadV2.apply(each, [[longest - size(each), 0]], 1) for each in shapes)
    fits = ops.Equal.apply(x, y) | ops.Equal.apply(x, 1) | ops.Equal.apply(y, 1)
    return provided(
        fits, "the shapes do not broadcast", ops.SelectV2.apply(ops.Equal.apply(x, 1), y, x)
    )
