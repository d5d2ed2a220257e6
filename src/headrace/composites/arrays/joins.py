"""Making one tensor of several, and several of one."""

from __future__ import annotations

from typing import Any

from headrace import ops
from headrace.graph.conversion import first_tensor, to_tensor
from headrace.graph.scope import Scope
from headrace.graph.tensor import Tensor
from headrace.ops.arrays.common import axis_in


def concat(values: Any, axis: Any, name: str | None = "concat") -> Tensor:
    """The tensors joined along an axis that they have."""
    if not isinstance(values, list | tuple):
        values = [values]
    if len(values) == 1:
        return ops.Identity.apply(values[0], name=name)
    return ops.ConcatV2.apply(values, axis, name=name)


def stack(values: Any, axis: int = 0, name: str | None = "stack") -> Tensor:
    """Tensors of one shape, stacked along a new axis."""
    if axis == 0 and (isinstance(values, Tensor) or first_tensor(values) is None):
        return to_tensor(values, scope=Scope.ambient(name))
    values = list(values)
    if values and (rank := to_tensor(values[0]).shape.rank) is not None:
        axis_in(axis, rank + 1)
    return ops.Pack.apply(values, axis=axis, name=name)
