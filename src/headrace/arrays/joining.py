"""Making one tensor of several, and several of one."""

from __future__ import annotations

from collections.abc import Iterable
from numbers import Integral

from headrace import ops
from headrace.graph.conversion import first_tensor, to_tensor
from headrace.graph.scope import Scope
from headrace.graph.tensor import CompositeTensor, Tensor
from headrace.ops.arrays.common import axis_in
from headrace.typing import TensorLike


def concat(values: TensorLike, axis: TensorLike, name: str | None = "concat") -> Tensor:
    """The tensors joined along an axis that they have."""
    if not isinstance(values, list | tuple):
        values = [values]
    if len(values) == 1:
        return ops.Identity.apply(values[0], name=name)
    return ops.ConcatV2.apply(values, axis, name=name)


def stack(values: Iterable[TensorLike], axis: int = 0, name: str | None = "stack") -> Tensor:
    """Tensors of one shape, stacked along a new axis."""
    if isinstance(values, list | tuple) and any(isinstance(x, CompositeTensor) for x in values):
        return ops.Pack.apply(values, axis=axis, name=name)
    if axis == 0 and (isinstance(values, Tensor) or first_tensor(values) is None):
        return to_tensor(values, scope=Scope.ambient(name))
    values = list(values)
    if values and (rank := to_tensor(values[0]).shape.rank) is not None:
        axis_in(axis, rank + 1)
    return ops.Pack.apply(values, axis=axis, name=name)


def unstack(
    value: TensorLike, num: TensorLike | None = None, axis: int = 0, name: str | None = "unstack"
) -> list[Tensor]:
    """The slices along an axis. `num` must be given where its size is not known."""
    if num is None:
        value = to_tensor(value)
        if value.shape.rank is not None:
            num = value.shape[axis_in(axis, value.shape.rank)]
        if num is None:
            raise ValueError(f"the shape {value.shape} does not say how many slices: give num")
    return ops.Unpack.apply(value, num, axis=axis, name=name)


def split(
    value: TensorLike,
    num_or_size_splits: TensorLike,
    axis: TensorLike = 0,
    num: TensorLike | None = None,
    name: str | None = "split",
) -> list[Tensor]:
    """A number of equal pieces along an axis, or pieces of given sizes, of which one may be -1."""
    if isinstance(num_or_size_splits, Integral):
        return ops.Split.apply(axis, value, num_or_size_splits, name=name)
    sizes = to_tensor(num_or_size_splits)
    if sizes.shape.rank == 0:
        raise ValueError("the number of pieces must be a Python integer, and not a tensor")
    if num is None and (num := sizes.shape[0]) is None:
        raise ValueError(f"the shape {sizes.shape} does not say how many pieces: give num")
    return ops.SplitV.apply(value, sizes, axis, num, name=name)
