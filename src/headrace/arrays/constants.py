"""Constants, and what can be known of a tensor without running it."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import Any

from headrace import ops
from headrace.graph.conversion import first_tensor, to_tensor
from headrace.graph.scope import EAGER
from headrace.graph.specs import flattened
from headrace.graph.tensor import CompositeTensor, Tensor
from headrace.typing import DTypeLike, ShapeLike, TensorLike
from headrace.values import arrays, dtypes
from headrace.values.shapes import as_shape


def constant(
    value: TensorLike,
    dtype: DTypeLike | None = None,
    shape: ShapeLike = None,
    name: str | None = None,
) -> Tensor:
    """A tensor of Python or NumPy data. With `shape`, one value fills it, or many are reshaped."""
    if (inner := first_tensor(value)) is not None and not inner.is_eager:
        raise TypeError("a constant cannot be made from a symbolic tensor: use convert_to_tensor")
    dtype = dtypes.optional_dtype(dtype)
    tensor = to_tensor(value, dtype, EAGER)
    if dtype not in (None, tensor.dtype):
        raise TypeError(f"expected {dtype.name}, but the tensor is {tensor.dtype.name}: use cast")
    data: Any = tensor.known
    if shape is not None:
        sizes = as_shape(shape).known()
        if data.size == math.prod(sizes):
            data = data.reshape(sizes)
        elif data.size == 1:
            data = arrays.broadcast_to(data.reshape(()), sizes)
        else:
            raise TypeError(f"{data.size} values cannot fill the shape {sizes}")
    return ops.Const.apply(arrays.frozen(data), name=name)


def identity(input: TensorLike, name: str | None = None) -> Any:
    """The same tensor, or composite tensor, under another name."""
    if not isinstance(input, CompositeTensor):
        return ops.Identity.apply(input, name=name)
    layout, parts = flattened(input)
    return layout.pack([ops.Identity.apply(part, name=name) for part in parts])


def identity_n(input: Iterable[TensorLike], name: str | None = None) -> list[Any]:
    """The same tensors."""
    return [identity(each, name) for each in input]


def stop_gradient(input: TensorLike, name: str | None = None) -> Any:
    """The same tensor, since nothing here has a gradient."""
    return identity(input, name)


def is_tensor(x: Any) -> bool:
    """Whether this is a dense, sparse or ragged tensor."""
    return isinstance(x, Tensor | CompositeTensor)


def get_static_value(tensor: Any) -> Any:
    """The tensor's value as NumPy data if it is known without running a graph, or else None."""
    if not isinstance(tensor, Tensor):
        return tensor
    return None if tensor.known is None else Tensor.of(tensor.known).numpy()
