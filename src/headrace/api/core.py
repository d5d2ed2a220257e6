"""Constants, names and control dependencies."""

from __future__ import annotations

import math
from collections.abc import Iterable
from contextlib import AbstractContextManager, nullcontext
from typing import TYPE_CHECKING, Any

from headrace import ops
from headrace.graph.conversion import first_tensor, to_tensor
from headrace.graph.graph import current_graph
from headrace.graph.scope import EAGER, Scope
from headrace.graph.specs import flattened
from headrace.graph.tensor import CompositeTensor, Tensor
from headrace.values import arrays, dtypes, nest
from headrace.values.shapes import as_shape

if TYPE_CHECKING:
    from logging import Logger

__all__ = [
    "constant",
    "control_dependencies",
    "device",
    "get_logger",
    "get_static_value",
    "group",
    "identity",
    "is_tensor",
    "name_scope",
    "no_op",
    "stop_gradient",
]


def constant(value: Any, dtype: Any = None, shape: Any = None, name: str | None = None) -> Tensor:
    """A tensor of Python or NumPy data. With `shape`, one value fills it, or many are reshaped."""
    if (inner := first_tensor(value)) is not None and not inner.is_eager:
        raise TypeError("a constant cannot be made from a symbolic tensor: use convert_to_tensor")
    dtype = dtype and dtypes.as_dtype(dtype)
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


def identity(input: Any, name: str | None = None) -> Any:
    """The same tensor, or composite tensor, under another name."""
    if not isinstance(input, CompositeTensor):
        return ops.Identity.apply(input, name=name)
    layout, parts = flattened(input)
    return layout.pack([ops.Identity.apply(part, name=name) for part in parts])


def stop_gradient(input: Any, name: str | None = None) -> Any:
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


def no_op(name: str | None = None) -> Any:
    """An operation that does nothing."""
    return ops.NoOp.apply(name=name)


def group(*inputs: Any, name: str | None = None) -> Any:
    """An operation that is done when all these are."""
    members = nest.flatten(inputs)
    graphs = (member.graph for member in members if hasattr(member, "graph"))
    scope = Scope.ambient(name or "group_deps", current_graph() or next(graphs, None))
    return ops.NoOp(scope.with_control_dependencies(members)).operation


def name_scope(name: str) -> AbstractContextManager[str]:
    """A context in which the names of new nodes start with `name/`."""
    graph = current_graph()
    return nullcontext(f"{name}/") if graph is None else graph.name_scope(name)


def control_dependencies(control_inputs: Iterable[Any] | None) -> AbstractContextManager[None]:
    """A context in which new nodes run only after these. None clears those of outer contexts."""
    graph = current_graph()
    return nullcontext() if graph is None else graph.control_dependencies(control_inputs)


def device(device_name: str | None) -> AbstractContextManager[None]:
    """A hint on where to run, which changes nothing: all ops run on the CPU."""
    return nullcontext()


def get_logger() -> Logger:
    """The logger that headrace writes to."""
    import logging

    return logging.getLogger("headrace")
