"""Graphs, and which one each thread is building."""

from __future__ import annotations

import itertools
import re
import threading
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any, NoReturn

from headrace.errors import OperatorNotAllowedInGraphError
from headrace.graph.node import Operation
from headrace.graph.tensor import Tensor

_VALID_NAME = re.compile(r"[A-Za-z0-9.][A-Za-z0-9_.\\/>-]*")


class _Defaults(threading.local):
    """For each thread: the graphs and Sessions entered. A graph of None stands for eager mode."""

    def __init__(self) -> None:
        self.graphs: list[Graph | None] = []
        self.sessions: list[Any] = []


defaults = _Defaults()


class _Position(threading.local):
    """For each thread: the name prefix and control inputs that new nodes of one graph get."""

    prefix = ""
    controls: tuple[Operation, ...] = ()


class Graph:
    """Nodes in the order they were made, each with a name of its own."""

    building_function = False
    is_block = False
    """Whether it holds only a branch or a loop's body of a Python function."""
    outer: Graph | None = None

    def __init__(self) -> None:
        self.position = _Position()
        self._nodes: dict[str, Operation] = {}
        self._name_uses: dict[str, int] = {}
        self._collections: dict[str, list[Any]] = defaultdict(list)
        self._numbers = itertools.count()
        self.finalized = False

    def add(self, node: Operation) -> Operation:
        """Take in a new node, and return the one that stands for it."""
        if self.finalized:
            raise RuntimeError("the graph is finalized and cannot be changed")
        self._nodes[node.name] = node
        return node

    def unique_name(self, name: str) -> str:
        """Reserve this name, or the first free one of `name_1`, `name_2` and so on."""
        if not _VALID_NAME.fullmatch(name):
            raise ValueError(f"{name!r} is not a valid name for a node")
        unique = name
        while unique.lower() in self._name_uses:
            self._name_uses[name.lower()] += 1
            unique = f"{name}_{self._name_uses[name.lower()]}"
        self._name_uses[unique.lower()] = 0
        return unique

    def node_name(self, prefix: str, name: str) -> str:
        """The name for a new node. One that ends in "/", as `name_scope` gives it, is whole."""
        if not name.endswith("/"):
            return self.unique_name(prefix + name)
        whole = name.removesuffix("/")
        if whole.lower() in self._name_uses and whole not in self._nodes:
            return whole
        return self.unique_name(whole)

    def unique_number(self) -> int:
        """A number that the graph has not given before."""
        return next(self._numbers)

    def can_read(self, other: Graph) -> bool:
        """Whether nodes of this graph may take inputs from the other."""
        graph: Graph | None = self
        while graph is not None and graph is not other:
            graph = graph.outer
        return graph is not None

    def as_default(self) -> AbstractContextManager[Any]:
        """A context in which ops add nodes to this graph and do not run."""
        return building(self)

    @contextmanager
    def name_scope(self, name: str | None) -> Iterator[str]:
        """A context in which names get a prefix. One that ends in "/" is entered again as it is."""
        before = self.position.prefix
        if name and not name.endswith("/"):
            name = self.unique_name(before + name) + "/"
        self.position.prefix = name or ""
        try:
            yield self.position.prefix
        finally:
            self.position.prefix = before

    @contextmanager
    def control_dependencies(self, control_inputs: Iterable[Any] | None) -> Iterator[None]:
        """A context in which new nodes wait for these. None clears those of outer contexts."""
        before = self.position.controls
        self.position.controls = (
            () if control_inputs is None else (*before, *self.operations_of(control_inputs))
        )
        try:
            yield
        finally:
            self.position.controls = before

    def operations_of(self, elements: Iterable[Any]) -> list[Operation]:
        """The nodes behind tensors, ops or names. What has run already has none."""
        found = [
            self.as_graph_element(element)
            for element in elements
            if element is not None and not getattr(element, "is_eager", False)
        ]
        return [element.op if isinstance(element, Tensor) else element for element in found]

    def as_graph_element(self, obj: Any) -> Tensor | Operation:
        """The tensor or node of this graph that a name, an op or an element stands for."""
        obj = obj.decode() if isinstance(obj, bytes) else obj
        if isinstance(obj, str):
            return self.get_tensor_by_name(obj) if ":" in obj else self.get_operation_by_name(obj)
        element = obj.graph_element() if hasattr(obj, "graph_element") else obj
        if not isinstance(element, Tensor | Operation):
            raise TypeError(f"{obj!r} is neither a tensor nor an operation")
        if getattr(element, "is_eager", False) or not self.can_read(element.graph):
            raise ValueError(f"{element!r} is not an element of this graph")
        return element

    def get_operations(self) -> list[Operation]:
        """All nodes, oldest first."""
        return list(self._nodes.values())

    def get_operation_by_name(self, name: str) -> Operation:
        """The node of this name."""
        if name not in self._nodes:
            raise KeyError(f"the graph has no operation named {name!r}")
        return self._nodes[name]

    def get_tensor_by_name(self, name: str) -> Tensor:
        """The tensor of a name such as `"size:0"`."""
        node_name, _, index = name.rpartition(":")
        if not node_name or not index.isdigit():
            raise ValueError(f"{name!r} is not a tensor name, which has the form 'operation:0'")
        outputs = self.get_operation_by_name(node_name).outputs
        if int(index) >= len(outputs):
            raise KeyError(f"{node_name!r} has only {len(outputs)} outputs")
        return outputs[int(index)]

    def add_to_collection(self, name: str, value: Any) -> None:
        """Keep a value with the graph, under a name that many may share."""
        self._collections[name].append(value)

    def get_collection(self, name: str) -> list[Any]:
        """The values kept under this name."""
        return list(self._collections[name])

    def get_name_scope(self) -> str:
        """The prefix that new names get, without its last "/"."""
        return self.position.prefix.removesuffix("/")

    def finalize(self) -> None:
        """Refuse new nodes from now on."""
        self.finalized = True

    def run_in_session(self, element: Tensor | Operation, feed_dict: Any, session: Any) -> Any:
        """Run one element in the given Session, or else the default one."""
        if session is None and not defaults.sessions:
            raise ValueError("there is no default Session: use `with Session()`, or pass one")
        return (session or defaults.sessions[-1]).run(element, feed_dict)

    # What Python asks of symbolic tensors. A graph that traces a function has better answers.

    def truth_of(self, tensor: Tensor) -> bool:
        """Which way an `if` or a `while` on the tensor goes."""
        _refuse(tensor, "used as a Python bool")

    def number_in(self, tensor: Tensor) -> Any:
        """The tensor as a Python number."""
        _refuse(tensor, "used as a Python number")

    def length_of(self, tensor: Tensor) -> int:
        """The tensor's first size, which its static shape does not tell."""
        _refuse(tensor, "given to len() while its first size is unknown")

    def steps_of(self, tensor: Tensor) -> int:
        """How many times a `for` over the tensor goes round."""
        return len(tensor)


def _refuse(tensor: Tensor, use: str) -> NoReturn:
    raise OperatorNotAllowedInGraphError(f"{tensor!r} is symbolic, and cannot be {use}")


class _Global:
    """The graph that `get_default_graph` gives outside any other, and whether ops go into it."""

    graph = Graph()
    eager = True


@contextmanager
def building(graph: Graph | None) -> Iterator[Graph | None]:
    """A context in which ops go into this graph, or with None, run at once."""
    defaults.graphs.append(graph)
    try:
        yield graph
    finally:
        defaults.graphs.pop()


def current_graph() -> Graph | None:
    """The graph that this thread is building, or None where ops run at once."""
    if defaults.graphs:
        return defaults.graphs[-1]
    return None if _Global.eager else _Global.graph


def executing_eagerly() -> bool:
    """Whether ops run at once, as they do outside graphs and traced functions."""
    return current_graph() is None


def get_default_graph() -> Graph:
    """The graph being built, or else the global one."""
    return current_graph() or _Global.graph


def reset_default_graph() -> None:
    """Replace the global graph with an empty one."""
    _Global.graph = Graph()


def disable_eager_execution() -> None:
    """From now on, put ops into the global graph, as TensorFlow 1 did."""
    _Global.eager = False


def enable_eager_execution() -> None:
    """From now on, run ops at once."""
    _Global.eager = True
