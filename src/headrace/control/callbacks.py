"""Calls from a graph to the user's Python."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

from headrace import ops
from headrace.graph.freezing import unfrozen
from headrace.graph.graph import executing_eagerly
from headrace.graph.specs import Layout, as_leaf, as_spec, flattened
from headrace.graph.tensor import Tensor
from headrace.values import nest


def numpy_function(
    func: Any = None, inp: Any = None, Tout: Any = None, stateful: bool = True, name: Any = None
) -> Any:
    """Call `func` with the inputs as NumPy values. In a Dataset it runs on demand, in order.

    Without `func` and `inp` it is a decorator.
    """
    if inp is None:
        return _decorated(numpy_function, func, Tout)
    outputs = ops.PyFunc.apply(inp, unfrozen(func), nest.flatten(Tout), name=name)
    single = not nest.is_nested(Tout) or (executing_eagerly() and len(outputs) == 1)
    return outputs[0] if single else outputs


def py_function(func: Any = None, inp: Any = None, Tout: Any = None, name: Any = None) -> Any:
    """Call `func` with the inputs as eager tensors. In a Dataset it runs on demand, in order.

    Without `func` and `inp` it is a decorator.
    """
    if inp is None:
        return _decorated(py_function, func, Tout)
    given, tensors = flattened([as_leaf(item) for item in inp])
    wanted = Layout(nest.map_structure(as_spec, Tout))
    live = unfrozen(func)

    @functools.wraps(live)
    def call(*parts: Tensor) -> Any:
        returned = live(*given.pack(parts))
        if not wanted.components:
            return None
        # As in TensorFlow, a list holds one result for each of Tout, and any more are unused.
        results = returned if isinstance(returned, list | tuple) else [returned]
        return wanted.flatten(results[: len(Tout)] if nest.is_nested(Tout) else results[0])

    outputs = ops.EagerPyFunc.apply(tensors, call, [s.dtype for s in wanted.components], name=name)
    for output, spec in zip(outputs, wanted.components, strict=True):
        output.set_shape(spec.shape)
    result = wanted.pack(outputs)
    return list(result) if nest.is_nested(result) else result


def _decorated(caller: Callable[..., Any], func: Any, Tout: Any) -> Any:
    if func is None:
        return lambda func: _decorated(caller, func, Tout)
    return functools.wraps(func)(lambda *inputs: caller(func, inputs, Tout))
