"""Branches, loops over rows, and calls to Python, on nested structures."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable
from typing import Any

import numpy as np

from headrace import ops
from headrace.graph.conversion import convert_to_tensor, to_tensor
from headrace.graph.freezing import unfrozen
from headrace.graph.graph import executing_eagerly
from headrace.graph.specs import Layout, TensorSpec, TypeSpec, as_leaf, flattened
from headrace.graph.tensor import Tensor
from headrace.graph.tracing import trace
from headrace.values import dtypes, nest
from headrace.values.columns import Listed
from headrace.values.names import unsupported

__all__ = ["case", "cond", "function", "map_fn", "numpy_function", "py_function", "switch_case"]

_NO_ARGUMENT = Layout(())


def cond(pred: Any, true_fn: Any = None, false_fn: Any = None, name: str | None = None) -> Any:
    """The result of `true_fn()` or of `false_fn()`. Only the one that `pred` picks runs."""
    if not callable(true_fn) or not callable(false_fn):
        raise TypeError("cond needs two functions, true_fn and false_fn")
    pred = to_tensor(pred)
    if executing_eagerly():
        return true_fn() if pred else false_fn()
    branches = trace(lambda _: true_fn(), _NO_ARGUMENT), trace(lambda _: false_fn(), _NO_ARGUMENT)
    layout, outputs = ops.If.choose(pred, *branches)
    result = layout.pack(outputs)
    return result[0] if type(result) in (list, tuple) and len(result) == 1 else result


def case(
    pred_fn_pairs: Any,
    default: Any = None,
    exclusive: bool = False,
    strict: bool = False,
    name: str | None = None,
) -> Any:
    """The result of the first function whose predicate holds, or else of `default()`."""
    if strict:
        raise unsupported("case", "strict")
    pairs = list(pred_fn_pairs)
    if default is None:
        ops.Assert.apply(_holding(pairs) >= 1, ["no predicate holds, and the case has no default"])
        _, default = pairs.pop()
    if exclusive:
        ops.Assert.apply(_holding(pairs) <= 1, ["several predicates of an exclusive case hold"])
    return _first_that_holds(pairs, default)


def switch_case(
    branch_index: Any, branch_fns: Any, default: Any = None, name: str | None = None
) -> Any:
    """The result of the function at an index, or else of `default()` or the last function."""
    listed = not isinstance(branch_fns, dict) and all(map(callable, branch_fns))
    branches = dict(enumerate(branch_fns) if listed else branch_fns)
    if not branches or branches.keys() != set(range(len(branches))):
        raise ValueError(f"the branches must be numbered from 0, but are {sorted(branches)}")
    index = convert_to_tensor(branch_index, dtypes.int32)
    pairs = [(ops.Equal.apply(index, at), function) for at, function in branches.items()]
    return _first_that_holds(pairs, default or branches[len(branches) - 1])


def _holding(pairs: list[Any]) -> Any:
    return sum(ops.Cast.apply(pred, dtypes.int32) for pred, _ in pairs)


def _first_that_holds(pairs: list[Any], default: Callable[[], Any]) -> Any:
    if not pairs:
        return default()
    (pred, function), *rest = pairs
    return cond(pred, function, lambda: _first_that_holds(rest, default))


def map_fn(
    fn: Callable[[Any], Any],
    elems: Any,
    dtype: Any = None,
    parallel_iterations: int | None = None,
    back_prop: bool = True,
    swap_memory: bool = False,
    infer_shape: bool = True,
    name: str | None = None,
    fn_output_signature: Any = None,
) -> Any:
    """`fn` of each row of `elems`, stacked. The results' dtypes are `fn_output_signature`.

    `parallel_iterations`, `back_prop`, `swap_memory` and `infer_shape` are only hints.
    """
    layout, tensors = flattened(elems)
    rows = layout.changed(lambda spec: spec.unbatched())
    signature = dtype if fn_output_signature is None else fn_output_signature
    wanted = Layout(
        nest.map_structure(_loose_spec, rows.structure if signature is None else signature)
    )
    if not all(isinstance(spec, TensorSpec) for spec, _ in [*layout.leaves, *wanted.leaves]):
        raise unsupported("map_fn", "sparse or ragged tensors")

    def body(row: Any) -> list[Tensor]:
        results = nest.flatten_up_to(wanted.structure, fn(row))
        pairs = zip(results, wanted.components, strict=True)
        return [convert_to_tensor(result, spec.dtype) for result, spec in pairs]

    if executing_eagerly() and len(tensors[0]):
        done = [body(rows.pack(row)) for row in zip(*tensors, strict=True)]
        stacks = [Listed([tensor.known for tensor in each]) for each in zip(*done, strict=True)]
        pairs = zip(wanted.components, stacks, strict=True)
        return wanted.pack([Tensor.of(spec.stack([column])[0]) for spec, column in pairs])
    traced = trace(body, rows)
    return wanted.pack(ops.MapRows.apply(tensors, traced.captures, traced, name=name))


def _loose_spec(spec_or_dtype: Any) -> TypeSpec:
    return spec_or_dtype if isinstance(spec_or_dtype, TypeSpec) else TensorSpec(None, spec_or_dtype)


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
    wanted = Layout(nest.map_structure(_loose_spec, Tout))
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


def function(
    func: Any = None,
    input_signature: Any = None,
    autograph: bool = True,
    jit_compile: bool | None = None,
    reduce_retracing: bool = False,
    experimental_relax_shapes: bool | None = None,
) -> Any:
    """Wrap a function so that arrays go in, and results come out, as tensors.

    The function runs at each call; a Dataset traces it as it does any other. All arguments after
    `input_signature` are only hints.
    """
    if func is None:
        return functools.partial(function, input_signature=input_signature)

    @functools.wraps(func)
    def call(*args: Any, **keywords: Any) -> Any:
        if input_signature is not None:
            bound = inspect.signature(func).bind(*args, **keywords)
            split = len(bound.args) - len(input_signature)  # A method's `self` has no spec.
            args = (*bound.args[:split], *_conforming(tuple(input_signature), bound.args[split:]))
            keywords = bound.kwargs
        args, keywords = nest.map_structure(_array_as_tensor, (args, keywords))
        return nest.map_structure(_result_as_tensor, func(*args, **keywords))

    return call


def _conforming(signature: Any, arguments: Any) -> Any:
    layout = Layout(signature)
    tensors = layout.flatten(arguments)
    for spec, tensor in zip(layout.components, tensors, strict=True):
        if not spec.is_compatible_with(tensor):
            raise TypeError(f"{tensor!r} does not fit the input_signature {spec}")
        tensor.set_shape(spec.shape)
    return layout.pack(tensors)


def _array_as_tensor(argument: Any) -> Any:
    return to_tensor(argument) if isinstance(argument, np.ndarray | np.generic) else argument


def _result_as_tensor(result: Any) -> Any:
    plain = isinstance(result, int | float | str | bytes | np.ndarray | np.generic)
    return to_tensor(result) if plain else result
