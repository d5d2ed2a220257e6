"""The vertices of a graph."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from headrace.graph.tensor import Tensor

if TYPE_CHECKING:
    from headrace.graph.graph import Graph
    from headrace.graph.op import Op


class Node:
    """An op at its place in a graph: its name, what it reads and what it gives."""

    def __init__(
        self,
        graph: Graph,
        name: str,
        definition: Op,
        inputs: list[Tensor],
        control_inputs: list[Operation],
    ) -> None:
        self.graph = graph
        self.name = name
        self.definition = definition
        self.type = definition.op_type
        self.inputs = inputs
        self.control_inputs = control_inputs
        self.outputs: list[Tensor] = []

    @property
    def num_inputs(self) -> int:
        """The number of input tensors."""
        return len(self.inputs)

    @property
    def num_outputs(self) -> int:
        """The number of output tensors."""
        return len(self.outputs)

    def get_attr(self, name: str) -> Any:
        """An attribute's value, with text as bytes, or the dtype of a group of inputs."""
        if name in self.definition.group_dtypes:
            return self.definition.group_dtypes[name]
        if name not in self.definition.signature.attrs:
            raise ValueError(f"{self.name!r} has no attribute {name!r}")
        value = getattr(self.definition, name)
        if isinstance(value, str):
            return value.encode(errors="surrogateescape")
        return list(value) if isinstance(value, tuple) else value

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.name!r} type={self.type}>"


class Operation(Node):
    """A node as something to run, to wait for, or to take outputs from."""

    @property
    def node(self) -> Node:
        """The same object, as the C++ API reaches it."""
        return self

    def input(self, index: int) -> Tensor:
        """One input."""
        return self.inputs[index]

    def output(self, index: int) -> Tensor:
        """One output."""
        return self.outputs[index]

    def values(self) -> tuple[Tensor, ...]:
        """All outputs."""
        return tuple(self.outputs)

    def run(self, feed_dict: Any = None, session: Any = None) -> None:
        """Run the node in the given Session or the default one."""
        self.graph.run_in_session(self, feed_dict, session)
