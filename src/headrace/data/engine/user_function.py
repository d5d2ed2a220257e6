"""A user's function of one element, traced if that can be done and run eagerly if not."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from headrace import errors
from headrace.data.engine.stage import Stage
from headrace.graph.freezing import Frozen
from headrace.graph.function import Function
from headrace.graph.graph import building
from headrace.graph.op import Effect, Op, Spec
from headrace.graph.probing import Probes
from headrace.graph.scope import Scope
from headrace.graph.signature import Attr, In, Outs, anything
from headrace.graph.specs import Layout, as_leaf
from headrace.graph.tensor import Tensor
from headrace.graph.tracing import try_trace
from headrace.ragged.tensor import as_ragged_or_dense
from headrace.ragged.value import RaggedTensorValue
from headrace.rewriting import converted
from headrace.rewriting.attempts import Body, Untraced, traced_or_probed
from headrace.sparse.tensor import SparseTensor, SparseTensorValue
from headrace.values import arrays, nest
from headrace.values.arrays import Value
from headrace.values.user_code import from_user_code


def element_of(data: Any, leaf: Callable[[Any], Any] = as_leaf) -> Any:
    """Data as a Dataset's element: dicts, tuples and dataclasses nest, and a list is one tensor."""
    if isinstance(data, SparseTensorValue):
        return leaf(SparseTensor.from_value(data))
    if isinstance(data, RaggedTensorValue):
        return leaf(as_ragged_or_dense(data))
    if nest.is_nested(data) and not isinstance(data, list):
        return nest.rebuilt(data, [element_of(child, leaf) for child in nest.children(data)])
    if isinstance(data, list) and data and isinstance(getattr(data[0], "stage", None), Stage):
        return leaf(data[0].type_spec.packed(data))
    return leaf(data)


def called(function: Callable[..., Any], element: Any) -> Any:
    """The function's result. A tuple is spread over its arguments, and a list comes back as one."""
    function = converted(function)
    result = function(*element) if type(element) is tuple else function(element)
    return tuple(result) if isinstance(result, list) else result


def name_of(function: Any) -> str:
    """What to call the function in messages."""
    function = getattr(function, "func", function)
    return getattr(function, "__name__", type(function).__name__)


class EagerFunction(Op):
    """Runs a function that could not be traced on eager tensors, for each element."""

    input = In(many=True)
    body = Attr(anything)
    argument = Attr(anything)
    probes = Attr(anything)
    output = Outs()

    def infer(self, *_: Tensor) -> list[Spec]:
        self.effects = Effect.RANDOM
        self.result = self.probes.layout()
        for trace in self.probes.traces:
            self.effects |= trace.plan.effects
        return [(spec.dtype, spec.shape) for spec in self.result.components]

    def compute(self, *values: Value) -> list[Value]:
        element = self.argument.pack([Tensor.of(arrays.frozen(value)) for value in values])
        try:
            with building(None):
                tensors = self.result.flatten(self.body(element))
        except (errors.OpError, MemoryError):
            raise
        except Exception as error:
            raise from_user_code(error, "the function") from error
        for spec, tensor in zip(self.result.components, tensors, strict=True):
            if not spec.is_compatible_with(tensor):
                raise ValueError(f"the function gave {tensor!r}, which does not fit {spec}")
        return [arrays.frozen(tensor.known) for tensor in tensors]


class ElementFunction:
    """The function given to `map` or `filter`. `eager_reason` says why it was not traced."""

    def __init__(self, function: Any, argument: Layout) -> None:
        self.name = name_of(function)
        self.eager_reason: str | None = None
        whole = traced_or_probed(function, _body_of, argument)
        if isinstance(whole, Untraced):
            self.eager_reason = whole.reason
            whole = _eager(whole.function, whole.probes, argument)
        self.whole = whole
        self.layout, self.plan, self.captures = whole.layout, whole.plan, whole.captures


def _body_of(function: Any) -> Body:
    return lambda element: element_of(called(function, element))


def _eager(function: Frozen, probes: Probes, argument: Layout) -> Function:
    def body(element: Any) -> Any:
        # Python numbers are left as they are, to take the dtypes that the probes found.
        return element_of(called(function, element), lambda leaf: leaf)

    def apply(element: Any) -> Any:
        op = EagerFunction(Scope.ambient(), argument.flatten(element), body, argument, probes)
        return op.result.pack(op.output)

    return try_trace(apply, argument)
