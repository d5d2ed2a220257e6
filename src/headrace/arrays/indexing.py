"""Parts of a tensor: by place, by index or by a condition."""

from __future__ import annotations

from typing import Any

from headrace import ops
from headrace.arrays.casting import cast
from headrace.arrays.filling import ones_like
from headrace.graph.conversion import to_tensor
from headrace.graph.tensor import Tensor
from headrace.typing import TensorLike
from headrace.values import dtypes


def slice(
    input_: TensorLike, begin: TensorLike, size: TensorLike, name: str | None = None
) -> Tensor:
    """The box that starts at `begin` and has `size`, in which -1 means all that is left."""
    return ops.Slice.apply(input_, begin, size, name=name)


def strided_slice(
    input_: TensorLike,
    begin: TensorLike,
    end: TensorLike,
    strides: TensorLike | None = None,
    begin_mask: int = 0,
    end_mask: int = 0,
    ellipsis_mask: int = 0,
    new_axis_mask: int = 0,
    shrink_axis_mask: int = 0,
    name: str | None = None,
) -> Tensor:
    """What `input_[...]` does, with the index given as vectors and bit masks."""
    return ops.StridedSlice.apply(
        input_,
        begin,
        end,
        ones_like(begin) if strides is None else strides,
        begin_mask=begin_mask,
        end_mask=end_mask,
        ellipsis_mask=ellipsis_mask,
        new_axis_mask=new_axis_mask,
        shrink_axis_mask=shrink_axis_mask,
        name=name,
    )


def gather(
    params: TensorLike,
    indices: TensorLike,
    validate_indices: Any = None,
    axis: TensorLike | None = None,
    batch_dims: int = 0,
    name: str | None = None,
) -> Tensor:
    """The slices at `indices` along `axis`. The indices are always checked."""
    axis = batch_dims if axis is None else axis
    return ops.GatherV2.apply(params, indices, axis, batch_dims=batch_dims, name=name)


def gather_nd(
    params: TensorLike, indices: TensorLike, batch_dims: int = 0, name: str | None = None
) -> Tensor:
    """The slices at the coordinates that lie along the last axis of `indices`."""
    return ops.GatherNd.apply(params, indices, batch_dims=batch_dims, name=name)


def boolean_mask(
    tensor: TensorLike,
    mask: TensorLike,
    axis: int | Tensor | None = None,
    name: str | None = "boolean_mask",
) -> Tensor:
    """The slices where `mask` is true. It covers the axes from `axis` on, which become one."""
    tensor, mask, axis = to_tensor(tensor), cast(mask, dtypes.bool), int(axis or 0)
    if not mask.shape.rank:
        raise ValueError(
            f"the mask needs a known rank of at least 1, but its shape is {mask.shape}"
        )
    tensor.shape[axis:][: mask.shape.rank].assert_is_compatible_with(mask.shape)
    return ops.BooleanMask.apply(tensor, mask, axis=axis, name=name)


def where(
    condition: TensorLike,
    x: TensorLike | None = None,
    y: TensorLike | None = None,
    name: str | None = None,
) -> Tensor:
    """`x` where the condition holds and `y` elsewhere, or without them its coordinates."""
    if x is None and y is None:
        return ops.Where.apply(condition, name=name)
    if x is None or y is None:
        raise ValueError("where takes both x and y, or neither")
    return ops.SelectV2.apply(condition, x, y, name=name)
