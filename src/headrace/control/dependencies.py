"""What nodes wait for, what they are named, and where they run."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any

from headrace import ops
from headrace.graph.graph import building, current_graph
from headrace.graph.scope import Scope
from headrace.graph.tracing import FunctionGraph
from headrace.values import nest


def no_op(name: str | None = None) -> Any:
    """An operation that does nothing."""
    return ops.NoOp.apply(name=name)


def group(*inputs: Any, name: str | None = None) -> Any:
    """An operation that is done when all these are."""
    members = nest.flatten(inputs)
    graphs = (member.graph for member in members if hasattr(member, "graph"))
    scope = Scope.ambient(name or "group_deps", current_graph() or next(graphs, None))
    return ops.NoOp(scope.with_control_dependencies(members)).operation


def control_dependencies(control_inputs: Iterable[Any] | None) -> AbstractContextManager[None]:
    """A context in which new nodes run only after these. None clears those of outer contexts."""
    graph = current_graph()
    return nullcontext() if graph is None else graph.control_dependencies(control_inputs)


def name_scope(name: str) -> AbstractContextManager[str]:
    """A context in which the names of new nodes start with `name/`."""
    graph = current_graph()
    return nullcontext(f"{name}/") if graph is None else graph.name_scope(name)


def device(device_name: str | None) -> AbstractContextManager[None]:
    """A hint on where to run, which changes nothing: all ops run on the CPU."""
    return nullcontext()


@contextmanager
def init_scope() -> Iterator[None]:
    """A context in which ops go where they would outside all traced functions."""
    graph = current_graph()
    while isinstance(graph, FunctionGraph):
        graph = graph.outer
    with building(graph):
        yield
