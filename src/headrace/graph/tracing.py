"""Traces a Python function into a Function, once for each way through its `if` statements.

Python asks a symbolic tensor for its truth, and the tracer answers True. It then calls the function
again, hands back the nodes that it made before, and answers False at that point. The two rests
become the branches of an `If` op.
"""

from __future__ import annotations

import sys
from collections import Counter, deque
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from headrace.errors import OperatorNotAllowedInGraphError
from headrace.graph.function import Function
from headrace.graph.graph import Graph, building, current_graph
from headrace.graph.node import Operation
from headrace.graph.registry import find_op
from headrace.graph.scope import Scope
from headrace.graph.specs import Layout, flattened
from headrace.graph.tensor import Tensor
from headrace.values import dtypes

MOST_PATHS = 64
MOST_UNROLLED = 128


class Untraceable(BaseException):
    """The function needs values to go on. It is no Exception, so that user code lets it pass."""


class Guess(NamedTuple):
    """Made-up answers for a function that cannot be traced, to learn the layout of its result."""

    truth: bool
    number: int


class _Fork(NamedTuple):
    """The nodes up to an `if`, its condition, and the answer that it was given."""

    nodes: list[Operation]
    condition: Tensor
    answer: bool


class _Rest(NamedTuple):
    """The nodes from some fork to the end of the function, and the result."""

    nodes: list[Operation]
    layout: Layout
    outputs: list[Tensor]


class FunctionGraph(Graph):
    """The graph of one traced function, which may read the tensors of the graphs around it."""

    building_function = True

    def __init__(self, guess: Guess | None = None) -> None:
        super().__init__()
        self.outer = current_graph()
        self._guess: Guess | None = guess or getattr(self.outer, "_guess", None)
        self._paths = 0
        self._begin([])

    def _begin(self, forks: Sequence[_Fork]) -> None:
        self._ahead = deque(forks)
        self._forks: list[_Fork] = []
        self._recent: list[Operation] = []
        self._visits: Counter[object] = Counter()

    def add(self, node: Operation) -> Operation:
        if self._ahead:
            earlier = self._ahead[0].nodes[len(self._recent) :]
            if not earlier or earlier[0].type != node.type:
                raise Untraceable("it does something else each time it is called")
            node = earlier[0]
        self._recent.append(node)
        return node

    def explore(self, call: Callable[[], Any], forks: Sequence[_Fork] = ()) -> _Rest:
        """Trace all that can follow these forks."""
        self._paths += 1
        if self._paths > MOST_PATHS:
            raise Untraceable(f"its conditions make more than {MOST_PATHS} paths")
        self._begin(forks)
        try:
            layout, outputs = flattened(call())
        except AssertionError as error:
            if not self._forks or self._forks[-1].answer or self._recent:
                raise
            raise OperatorNotAllowedInGraphError(
                "Python's assert cannot check a symbolic tensor: use debugging.Assert"
            ) from error
        if self._ahead:
            raise Untraceable("it does something else each time it is called")
        rest, taken = _Rest(self._recent, layout, outputs), self._forks
        while len(taken) > len(forks):
            fork = taken.pop()
            other = self.explore(call, [*taken, fork._replace(answer=False)])
            rest = self._merged(fork, rest, other)
        return rest

    def _merged(self, fork: _Fork, *rests: _Rest) -> _Rest:
        self._begin([])
        branches = [Function([], *rest) for rest in rests]
        layout, outputs = find_op("If").choose(fork.condition, *branches)
        return _Rest([*fork.nodes, *self._recent], layout, outputs)

    def truth_of(self, tensor: Tensor) -> bool:
        tracer = _innermost(tensor)
        caller = sys._getframe(2)
        site = (caller.f_code, caller.f_lasti)
        tracer._visits[site] += 1
        if tensor.known is not None and tracer._visits[site] <= MOST_UNROLLED:
            return bool(Tensor.of(tensor.known))
        if tracer._guess:
            # Answers that alternate at each place end any loop.
            return tracer._guess.truth == bool(tracer._visits[site] % 2)
        return tracer._fork_on(tensor)

    def _fork_on(self, condition: Tensor) -> bool:
        for fork in self._forks:
            if fork.condition is condition:
                return fork.answer
        if len(self._forks) >= MOST_PATHS:
            raise Untraceable("it has a while loop on a tensor")
        fork = self._ahead.popleft() if self._ahead else _Fork(self._recent, condition, True)
        self._forks.append(fork)
        self._recent = []
        return fork.answer

    def number_in(self, tensor: Tensor) -> Any:
        if tensor.known is not None:
            return Tensor.of(tensor.known).numpy()
        return _innermost(tensor)._guessed("it uses a tensor as a Python number")

    def length_of(self, tensor: Tensor) -> int:
        return _innermost(tensor)._guessed("it takes len() of a tensor of unknown length")

    def steps_of(self, tensor: Tensor) -> int:
        length = tensor.shape[0]
        if length is not None and length <= MOST_UNROLLED:
            return length
        return _innermost(tensor)._guessed("it loops over a long tensor, or one of unknown length")

    def _guessed(self, reason: str) -> int:
        if self._guess is None:
            raise Untraceable(reason)
        return self._guess.number


def _innermost(tensor: Tensor) -> FunctionGraph:
    graph = current_graph()
    if not isinstance(graph, FunctionGraph) or not graph.can_read(tensor.graph):
        raise OperatorNotAllowedInGraphError(f"{tensor!r} is used outside its function")
    return graph


def is_tracing() -> bool:
    """Whether this thread is inside a function that is being traced."""
    return isinstance(current_graph(), FunctionGraph)


def try_trace(body: Callable[[Any], Any], argument: Layout, guess: Guess | None = None) -> Function:
    """Trace `body`, which takes one structure of tensors and returns one, or raise Untraceable."""
    graph = FunctionGraph(guess)
    with building(graph):
        placeholder = find_op("Placeholder")
        parameters = [
            placeholder(Scope(graph), spec.dtype, shape=spec.shape).output
            for spec in argument.components
        ]
        return Function(parameters, *graph.explore(lambda: body(argument.pack(parameters))))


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
    if tensor.dtype is dtypes.bool:
        return tensor
    return find_op("NotEqual").apply(tensor, b"" if tensor.dtype is dtypes.string else 0)
