"""Traces a Python function, by calling it once on symbolic tensors, into a Function."""

from __future__ import annotations

import linecache
import os
import sys
from collections.abc import Callable, Sequence
from typing import Any, NoReturn

from headrace.errors import OperatorNotAllowedInGraphError
from headrace.graph.function import Function
from headrace.graph.graph import Graph, building, current_graph
from headrace.graph.node import Operation
from headrace.graph.registry import find_op
from headrace.graph.scope import Scope
from headrace.graph.specs import Layout, TensorSpec, flattened
from headrace.graph.tensor import Tensor
from headrace.values import dtypes

MOST_UNROLLED = 128
_MOST_KNOWN_CONDITIONS = 4096


class Untraceable(BaseException):
    """The function needs values to go on. It is no Exception, so that user code lets it pass."""


class Attempt:
    """One try at tracing a function. It answers when Python asks a symbolic tensor for a value.

    Python's control flow is traced by TensorFlow's rules. A `lenient` attempt leaves to Python all
    that is known in advance: constant conditions, short loops, and the first values in a loop.
    """

    rewrites = True

    def __init__(self, lenient: bool = False) -> None:
        self.lenient = lenient
        self.converted = False
        """Whether something that is Python in a plain call has become a tensor or an op."""
        self.could_be_lenient = False
        """Whether a lenient attempt would have gone another way."""
        self.has_loop = False
        self.refusal: str | None = None
        """Why the trace is of no use, even if the function goes on to return."""
        self._known_conditions = 0

    def refuse(self, reason: str) -> NoReturn:
        """End the attempt."""
        self.refusal = self.refusal or reason
        raise Untraceable(self.refusal)

    def leaves_to_python(self) -> bool:
        """Whether Python is to deal with something that TensorFlow would make a tensor of."""
        self.could_be_lenient = True
        return self.lenient

    def known_truth(self, tensor: Tensor) -> bool | None:
        """The truth of a constant. There are only so many answers, which ends endless loops."""
        if tensor.known is None or self._known_conditions > _MOST_KNOWN_CONDITIONS:
            return None
        self._known_conditions += 1
        return bool(Tensor.of(tensor.known))

    def truth(self, tensor: Tensor, place: Any) -> bool:
        """The truth of a tensor that the code of the Python frame `place` asks for."""
        self.refuse(f"{_described(place)} needs the truth of a tensor")

    def number(self, need: str, place: Any) -> int:
        """A number or a length that Python needs."""
        self.refuse(f"{_described(place)} {need}")


def _described(place: Any) -> str:
    path, line = place.f_code.co_filename, place.f_lineno
    described = f"line {line} of {os.path.basename(path)}"
    return described if linecache.getline(path, line) else f"{described}, which has no source,"


class FunctionGraph(Graph):
    """The graph of one traced function, which may read the tensors of the graphs around it."""

    building_function = True

    def __init__(self, attempt: Attempt | None = None) -> None:
        super().__init__()
        self.outer = current_graph()
        self.attempt: Attempt = attempt or current_attempt()
        self.nodes: list[Operation] = []

    def add(self, node: Operation) -> Operation:
        self.nodes.append(node)
        return node

    def parameters(self, specs: Sequence[TensorSpec]) -> list[Tensor]:
        """A new placeholder for each spec."""
        placeholder, count = find_op("Placeholder"), len(self.nodes)
        made = [placeholder(Scope(self), spec.dtype, shape=spec.shape).output for spec in specs]
        del self.nodes[count:]  # They are given, and never run.
        return made

    def function(
        self, parameters: Sequence[Tensor], outputs: Sequence[Tensor], layout: Layout | None = None
    ) -> Function:
        """What computes the outputs. Without a layout, they are a flat list."""
        for tensor in outputs:
            if not tensor.is_eager and not self.can_read(tensor.graph):
                raise ValueError(f"{tensor!r} belongs to another graph or function")
        layout = layout or Layout([TensorSpec.from_tensor(tensor) for tensor in outputs])
        return Function(parameters, self.nodes, layout, outputs)

    def truth_of(self, tensor: Tensor) -> bool:
        attempt = _attempt_on(tensor)
        known = attempt.known_truth(tensor)
        return attempt.truth(tensor, users_frame()) if known is None else known

    def number_in(self, tensor: Tensor) -> Any:
        if tensor.known is not None:
            return Tensor.of(tensor.known).numpy()
        return _attempt_on(tensor).number("uses a tensor as a Python number", users_frame())

    def length_of(self, tensor: Tensor) -> int:
        return _attempt_on(tensor).number("needs a length that is unknown", users_frame())

    def steps_of(self, tensor: Tensor) -> int:
        length = tensor.shape[0]
        if length is not None and length <= MOST_UNROLLED:
            return length
        need = "iterates over a long tensor, or one of unknown length"
        return _attempt_on(tensor).number(need, users_frame())


def _attempt_on(tensor: Tensor) -> Attempt:
    graph = current_graph()
    if not isinstance(graph, FunctionGraph) or not graph.can_read(tensor.graph):
        raise OperatorNotAllowedInGraphError(f"{tensor!r} is used outside its function")
    return graph.attempt


def users_frame() -> Any:
    """The innermost Python frame that is not headrace's."""
    frame: Any = sys._getframe()
    while frame.f_back and frame.f_globals.get("__name__", "").startswith("headrace."):
        frame = frame.f_back
    return frame


def is_tracing() -> bool:
    """Whether this thread is inside a function that is being traced."""
    return isinstance(current_graph(), FunctionGraph)


def current_attempt() -> Attempt:
    """The attempt that this thread is in, or a new one."""
    graph = current_graph()
    return graph.attempt if isinstance(graph, FunctionGraph) else Attempt()


def try_trace(
    body: Callable[[Any], Any], argument: Layout, attempt: Attempt | None = None
) -> Function:
    """Trace `body`, which takes one structure of tensors and returns one, or raise Untraceable."""
    graph = FunctionGraph(attempt)
    with building(graph):
        parameters = graph.parameters(argument.components)
        layout, outputs = flattened(body(argument.pack(parameters)))
    if graph.attempt.refusal:
        raise Untraceable(graph.attempt.refusal)
    return graph.function(parameters, outputs, layout)


def trace(body: Callable[[Any], Any], argument: Layout) -> Function:
    """Trace a function that an op holds. Only a function around it can fall back to eager runs."""
    try:
        return try_trace(body, argument)
    except Untraceable as reason:
        if is_tracing():
            raise
        raise OperatorNotAllowedInGraphError(f"the function cannot be traced: {reason}") from None


def as_condition(tensor: Tensor) -> Tensor:
    """Whether the tensor counts as true in Python: not zero, or not the empty string."""
    if tensor.shape.num_elements() not in (1, None):
        raise ValueError(f"a condition must be one value, but its shape is {tensor.shape}")
    if tensor.shape.rank != 0:
        tensor = find_op("Reshape").apply(tensor, find_op("Const").operand([], dtypes.int32))
    if tensor.dtype is dtypes.bool:
        return tensor
    return find_op("NotEqual").apply(tensor, b"" if tensor.dtype is dtypes.string else 0)
