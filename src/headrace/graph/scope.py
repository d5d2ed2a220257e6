"""Where a new op goes: its graph, its name and what it waits for."""

from __future__ import annotations

from typing import Any, NamedTuple

from headrace.graph.graph import Graph, current_graph
from headrace.graph.node import Operation
from headrace.values import nest


class Scope(NamedTuple):
    """The first argument of every op class. Without a graph, the op runs at once."""

    graph: Graph | None = None
    prefix: str = ""
    op_name: str | None = None
    control_inputs: tuple[Operation, ...] = ()

    @classmethod
    def new_root_scope(cls) -> Scope:
        """The scope of a new, empty graph."""
        return cls(Graph())

    @classmethod
    def ambient(cls, op_name: str | None = None, graph: Graph | None = None) -> Scope:
        """The scope that `as_default`, `name_scope` and `control_dependencies` have set up."""
        graph = graph or current_graph()
        if graph is None:
            return EAGER
        return cls(graph, graph.position.prefix, op_name, graph.position.controls)

    def new_sub_scope(self, name: str) -> Scope:
        """A scope whose ops have names under `name/`."""
        if self.graph is None or not name:
            return self
        return self._replace(prefix=self.graph.unique_name(self.prefix + name) + "/", op_name=None)

    def with_op_name(self, name: str) -> Scope:
        """A scope whose ops get this name, with a number added where it is taken."""
        return self._replace(op_name=name)

    def with_control_dependencies(self, *control_inputs: Any) -> Scope:
        """A scope whose ops also wait for these ops, operations or tensors."""
        if self.graph is None:
            return self
        added = self.graph.operations_of(nest.flatten(control_inputs))
        return self._replace(control_inputs=(*self.control_inputs, *added))

    def with_no_control_dependencies(self) -> Scope:
        """A scope whose ops wait only for their inputs."""
        return self._replace(control_inputs=())


EAGER = Scope()
