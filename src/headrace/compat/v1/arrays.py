"""The array functions whose arguments or behaviour differ in TensorFlow 1."""

from __future__ import annotations

from typing import Any

from headrace import arrays, ops
from headrace.graph import conversion
from headrace.graph.tensor import Tensor
from headrace.typing import DTypeLike, ShapeLike, TensorLike
from headrace.values import dtypes
from headrace.values.names import either

__all__ = [
    "batch_gather",
    "boolean_mask",
    "constant",
    "convert_to_tensor",
    "expand_dims",
    "gather",
    "gather_nd",
    "ones_like",
    "pad",
    "shape",
    "size",
    "squeeze",
    "to_bfloat16",
    "to_complex64",
    "to_complex128",
    "to_double",
    "to_float",
    "to_int32",
    "to_int64",
    "transpose",
    "where",
    "zeros_like",
]


def to_int32(x: TensorLike, name: str | None = None) -> Any:
    """`x`, cast to int32."""
    return arrays.cast(x, dtypes.int32, name)


def to_int64(x: TensorLike, name: str | None = None) -> Any:
    """`x`, cast to int64."""
    return arrays.cast(x, dtypes.int64, name)


def to_float(x: TensorLike, name: str | None = None) -> Any:
    """`x`, cast to float32."""
    return arrays.cast(x, dtypes.float32, name)


def to_double(x: TensorLike, name: str | None = None) -> Any:
    """`x`, cast to float64."""
    return arrays.cast(x, dtypes.float64, name)


def to_bfloat16(x: TensorLike, name: str | None = None) -> Any:
    """`x`, cast to bfloat16."""
    return arrays.cast(x, dtypes.bfloat16, name)


def to_complex64(x: TensorLike, name: str | None = None) -> Any:
    """`x`, cast to complex64."""
    return arrays.cast(x, dtypes.complex64, name)


def to_complex128(x: TensorLike, name: str | None = None) -> Any:
    """`x`, cast to complex128."""
    return arrays.cast(x, dtypes.complex128, name)


def constant(
    value: TensorLike,
    dtype: DTypeLike | None = None,
    shape: ShapeLike = None,
    name: str | None = None,
    verify_shape: bool = False,
) -> Tensor:
    """A tensor of Python or NumPy data. With `verify_shape`, it must have `shape` already."""
    if verify_shape and shape is not None:
        found = conversion.Input(value, dtype).as_output().shape
        if found != shape:
            raise TypeError(f"expected the shape {shape}, but the value has {found}")
    return arrays.constant(value, dtype, shape, name)


def convert_to_tensor(
    value: TensorLike,
    dtype: DTypeLike | None = None,
    name: str | None = None,
    preferred_dtype: DTypeLike | None = None,
    dtype_hint: DTypeLike | None = None,
) -> Tensor:
    """`value` as a tensor. `dtype` is required of the result, and `dtype_hint` only preferred."""
    hint = either(dtype_hint, preferred_dtype, "dtype_hint", "preferred_dtype")
    return conversion.convert_to_tensor(value, dtype, hint, name)


def shape(input: TensorLike, name: str | None = None, out_type: DTypeLike | None = None) -> Tensor:
    """The size of each axis, as a tensor."""
    return arrays.shape(input, out_type, name)


def size(input: TensorLike, name: str | None = None, out_type: DTypeLike | None = None) -> Tensor:
    """The number of elements, as a tensor."""
    return arrays.size(input, out_type, name)


def expand_dims(
    input: TensorLike,
    axis: TensorLike | None = None,
    name: str | None = None,
    dim: TensorLike | None = None,
) -> Tensor:
    """`input` with a new axis of size 1."""
    if (axis := either(axis, dim, "axis", "dim")) is None:
        raise ValueError("expand_dims needs an axis")
    return arrays.expand_dims(input, axis, name)


def squeeze(
    input: TensorLike,
    axis: TensorLike | None = None,
    name: str | None = None,
    squeeze_dims: TensorLike | None = None,
) -> Tensor:
    """`input` without these axes, which must have size 1, or else without all that have."""
    return arrays.squeeze(input, either(axis, squeeze_dims, "axis", "squeeze_dims"), name)


def transpose(
    a: TensorLike, perm: TensorLike | None = None, name: str | None = None, conjugate: bool = False
) -> Tensor:
    """`a` with its axes in the order `perm`, or else reversed."""
    return arrays.transpose(a, perm, conjugate, name)


def zeros_like(
    tensor: TensorLike,
    dtype: DTypeLike | None = None,
    name: str | None = None,
    optimize: bool = True,
) -> Tensor:
    """Zeros, or empty strings, in the shape of `tensor`. `optimize` is only a hint."""
    return arrays.zeros_like(tensor, dtype, name)


def ones_like(
    tensor: TensorLike,
    dtype: DTypeLike | None = None,
    name: str | None = None,
    optimize: bool = True,
) -> Tensor:
    """Ones in the shape of `tensor`. `optimize` is only a hint."""
    return arrays.ones_like(tensor, dtype, name)


def gather(
    params: TensorLike,
    indices: TensorLike,
    validate_indices: Any = None,
    name: str | None = None,
    axis: TensorLike | None = None,
    batch_dims: int = 0,
) -> Tensor:
    """The slices at `indices` along `axis`. The indices are always checked."""
    return arrays.gather(params, indices, validate_indices, axis, batch_dims, name)


def batch_gather(params: TensorLike, indices: TensorLike, name: str | None = None) -> Tensor:
    """`gather`, with all axes of `indices` but the last as batch axes."""
    indices = conversion.to_tensor(indices)
    return arrays.gather(params, indices, batch_dims=len(indices.shape) - 1, name=name)


def gather_nd(
    params: TensorLike, indices: TensorLike, name: str | None = None, batch_dims: int = 0
) -> Tensor:
    """The slices at the coordinates that lie along the last axis of `indices`."""
    return arrays.gather_nd(params, indices, batch_dims, name)


def boolean_mask(
    tensor: TensorLike,
    mask: TensorLike,
    name: str | None = "boolean_mask",
    axis: int | Tensor | None = None,
) -> Tensor:
    """The slices where `mask` is true."""
    return arrays.boolean_mask(tensor, mask, axis, name)


def where(
    condition: TensorLike,
    x: TensorLike | None = None,
    y: TensorLike | None = None,
    name: str | None = None,
) -> Tensor:
    """Like `where_v2`, but nothing is broadcast, and a vector as the condition picks whole rows."""
    if x is None or y is None:
        return arrays.where(condition, x, y, name)
    return ops.Select.apply(condition, x, y, name=name)


def pad(
    tensor: TensorLike,
    paddings: TensorLike,
    mode: str = "CONSTANT",
    name: str | None = None,
    constant_values: TensorLike = 0,
) -> Tensor:
    """`tensor` with a CONSTANT, REFLECT or SYMMETRIC border of `paddings[i]` on axis i."""
    return arrays.pad(tensor, paddings, mode, constant_values, name)
