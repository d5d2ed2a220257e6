"""Turns whatever users pass as an input into a tensor."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from headrace.graph.registry import find_op
from headrace.graph.scope import Scope
from headrace.graph.tensor import CompositeTensor, Tensor, TensorLike
from headrace.values import dtypes, literals
from headrace.values.dtypes import DType, DTypeLike
from headrace.values.shapes import TensorShape


class Input:
    """An input of an op: a tensor, an op with one output, or data that becomes a constant."""

    def __init__(self, value: TensorLike, dtype: DTypeLike | None = None) -> None:
        self._tensor = to_tensor(value, dtypes.optional_dtype(dtype), Scope())

    def as_output(self) -> Tensor:
        """The tensor behind the input."""
        return self._tensor

    graph_element = as_output


def first_tensor(data: Any) -> Tensor | None:
    """The tensor that `data` is, or the first one among its nested lists."""
    if isinstance(data, Tensor):
        return data
    if isinstance(data, list | tuple):
        for item in data:
            if (
                type(item) not in (int, float, bytes, str)
                and (found := first_tensor(item)) is not None
            ):
                return found
    return data.as_output() if hasattr(data, "as_output") else None


def to_tensor(data: Any, dtype: DType | None = None, scope: Scope | None = None) -> Tensor:
    """`data` as a tensor. `dtype` is for Python and NumPy data: a tensor keeps its own."""
    if isinstance(data, Tensor):
        return data
    if hasattr(data, "as_output"):
        return data.as_output()
    if isinstance(data, CompositeTensor):
        raise TypeError(f"this takes a dense tensor, and not a {type(data).__name__}")
    scope = scope or Scope.ambient()
    if isinstance(data, TensorShape):
        data, dtype = (
            data.known(),
            dtype or (dtypes.int64 if literals.exceeds_int32(data.known()) else dtypes.int32),
        )
    if (leader := first_tensor(data)) is not None:
        items = [
            to_tensor(item, leader.dtype, Scope()) if first_tensor(item) is None else item
            for item in data
        ]
        return find_op("Pack")(scope, items).output
    value = literals.to_value(data, dtype)
    return Tensor.of(value) if scope.graph is None else find_op("Const")(scope, value).output


def to_preferred(data: Any, dtype: DType | None, scope: Scope | None = None) -> Tensor:
    """`data` as a tensor of `dtype` where it suits that, and of its own dtype otherwise."""
    try:
        return to_tensor(data, dtype, scope)
    except TypeError:
        return to_tensor(data, None, scope)


def to_hinted(data: Any, dtype: DType | None, scope: Scope | None = None) -> Tensor:
    """`to_preferred`, which also casts the tensors within a list, as TensorFlow's hints do."""
    leader = first_tensor(data) if isinstance(data, list | tuple) else None
    if leader is not None and dtype is not None and leader.dtype.is_numeric and dtype.is_numeric:
        data = _cast(data, dtype)
    return to_preferred(data, dtype, scope)


def to_int64(data: Any, scope: Scope) -> Tensor:
    """Integers as an int64 tensor, also those in tensors. Other data keeps its dtype."""
    leader = first_tensor(data)
    if leader is not None and leader.dtype.is_integer:
        data = _cast(data, dtypes.int64)
    return to_preferred(data, dtypes.int64, scope)


def to_matching(items: Sequence[Any]) -> list[Tensor]:
    """Tensors of which those made here take the dtype of the first tensor, or the first item."""
    leader = first_tensor(items)
    dtype = (to_tensor(items[0], scope=Scope()) if leader is None else leader).dtype
    return [to_preferred(item, dtype) for item in items]


def convert_to_tensor(
    value: TensorLike,
    dtype: DTypeLike | None = None,
    dtype_hint: DTypeLike | None = None,
    name: str | None = None,
) -> Tensor:
    """`value` as a tensor. `dtype` is required of the result, and `dtype_hint` only preferred."""
    scope = Scope.ambient(name)
    if dtype is None:
        return to_hinted(value, dtypes.optional_dtype(dtype_hint), scope)
    dtype = dtypes.as_dtype(dtype)
    tensor = to_tensor(value if isinstance(value, Tensor) else _cast(value, dtype), dtype, scope)
    if tensor.dtype is not dtype:
        raise ValueError(f"expected a tensor of dtype {dtype.name}, but got {tensor.dtype.name}")
    return tensor


def _cast(data: Any, dtype: DType) -> Any:
    """Nested lists with each tensor in them cast, as TensorFlow does before it stacks them."""
    if isinstance(data, list | tuple) and first_tensor(data) is not None:
        return [_cast(item, dtype) for item in data]
    other = isinstance(data, Tensor) and data.dtype is not dtype
    return find_op("Cast").apply(data, dtype) if other else data
