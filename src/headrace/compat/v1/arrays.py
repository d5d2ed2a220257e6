"""The array functions whose arguments or behaviour differ in TensorFlow 1."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from headrace import ops
from headrace.api import core
from headrace.composites import arrays
from headrace.composites.math import either
from headrace.graph import conversion
from headrace.graph.tensor import Tensor
from headrace.values import dtypes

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
    "where_v2",
    "zeros_like",
]


def _cast_to(dtype: dtypes.DType) -> Callable[..., Any]:
    def convert(x: Any, name: str | None = None) -> Any:
        return arrays.cast(x, dtype, name)

    convert.__doc__ = f"`x`, cast to {dtype.name}."
    return convert


to_int32, to_int64 = _cast_to(dtypes.int32), _cast_to(dtypes.int64)
to_float, to_double = _cast_to(dtypes.float32), _cast_to(dtypes.float64)
to_complex64, to_complex128 = _cast_to(dtypes.complex64), _cast_to(dtypes.complex128)
to_bfloat16 = _cast_to(dtypes.bfloat16)
where_v2 = arrays.where


def constant(
    value: Any,
    dtype: Any = None,
    shape: Any = None,
    name: str | None = None,
    verify_shape: bool = False,
) -> Tensor:
    """A tensor of Python or NumPy data. With `verify_shape`, it must have `shape` already."""
    if verify_shape and shape is not None:
        found = conversion.Input(value, dtype).as_output().shape
        if found != shape:
            raise TypeError(f"expected the shape {shape}, but the value has {found}")
    return core.constant(value, dtype, shape, name)


def convert_to_tensor(
    value: Any,
    dtype: Any = None,
    name: str | None = None,
    preferred_dtype: Any = None,
    dtype_hint: Any = None,
) -> Tensor:
    """`value` as a tensor. `dtype` is required of the result, and `dtype_hint` only preferred."""
    hint = either(dtype_hint, preferred_dtype, "dtype_hint", "preferred_dtype")
    return conversion.convert_to_tensor(value, dtype, hint, name)


def shape(input: Any, name: str | None = None, out_type: Any = None) -> Tensor:
    """The size of each axis, as a tensor."""
    return arrays.shape(input, out_type, name)


def size(input: Any, name: str | None = None, out_type: Any = None) -> Tensor:
    """The number of elements, as a tensor."""
    return arrays.size(input, out_type, name)


def expand_dims(input: Any, axis: Any = None, name: str | None = None, dim: Any = None) -> Tensor:
    """`input` with a new axis of size 1."""
    if (axis := either(axis, dim, "axis", "dim")) is None:
        raise ValueError("expand_dims needs an axis")
    return arrays.expand_dims(input, axis, name)


def squeeze(
    input: Any, axis: Any = None, name: str | None = None, squeeze_dims: Any = None
) -> Tensor:
    """`input` without these axes, which must have size 1, or else without all that have."""
    return arrays.squeeze(input, either(axis, squeeze_dims, "axis", "squeeze_dims"), name)


def transpose(a: Any, perm: Any = None, name: str | None = None, conjugate: bool = False) -> Tensor:
    """`a` with its axes in the order `perm`, or else reversed."""
    return arrays.transpose(a, perm, conjugate, name)


def zeros_like(
    tensor: Any, dtype: Any = None, name: str | None = None, optimize: bool = True
) -> Tensor:
    """Zeros, or empty strings, in the shape of `tensor`. `optimize` is only a hint."""
    return arrays.zeros_like(tensor, dtype, name)


def ones_like(
    tensor: Any, dtype: Any = None, name: str | None = None, optimize: bool = True
) -> Tensor:
    """Ones in the shape of `tensor`. `optimize` is only a hint."""
    return arrays.ones_like(tensor, dtype, name)


def gather(
    params: Any,
    indices: Any,
    validate_indices: Any = None,
    name: str | None = None,
    axis: Any = None,
    batch_dims: int = 0,
) -> Tensor:
    """The slices at `indices` along `axis`. The indices are always checked."""
    return arrays.gather(params, indices, validate_indices, axis, batch_dims, name)


def batch_gather(params: Any, indices: Any, name: str | None = None) -> Tensor:
    """`gather`, with all axes of `indices` but the last as batch axes."""
    indices = conversion.to_tensor(indices)
    return arrays.gather(params, indices, batch_dims=len(indices.shape) - 1, name=name)


def gather_nd(params: Any, indices: Any, name: str | None = None, batch_dims: int = 0) -> Tensor:
    """The slices at the coordinates that lie along the last axis of `indices`."""
    return arrays.gather_nd(params, indices, batch_dims, name)


def boolean_mask(
    tensor: Any, mask: Any, name: str | None = "boolean_mask", axis: Any = None
) -> Tensor:
    """The slices where `mask` is true."""
    return arrays.boolean_mask(tensor, mask, axis, name)


def where(condition: Any, x: Any = None, y: Any = None, name: str | None = None) -> Tensor:
    """Like `where_v2`, but nothing is broadcast, and a vector as the condition picks whole rows."""
    if x is None or y is None:
        return arrays.where(condition, x, y, name)
    return ops.Select.apply(condition, x, y, name=name)


def pad(
    tensor: Any,
    paddings: Any,
    mode: str = "CONSTANT",
    name: str | None = None,
    constant_values: Any = 0,
) -> Tensor:
    """`tensor` with a CONSTANT, REFLECT or SYMMETRIC border of `paddings[i]` on axis i."""
    return arrays.pad(tensor, paddings, mode, constant_values, name)
