"""A traced function: a plan, the layout of its result, and the outer tensors that it reads."""

from __future__ import annotations

import copy
from collections.abc import Iterable, Sequence
from typing import Any

from headrace.graph.node import Operation
from headrace.graph.op import Effect, Op
from headrace.graph.plan import Plan
from headrace.graph.specs import Layout
from headrace.graph.tensor import Tensor

_KEPT_UNUSED = Effect.CHECKS | Effect.STATE


class HoldsFunctions(Op, abstract=True):
    """An op that runs traced functions, and can spare them the outputs that nothing uses."""

    def narrow(self, node: Operation, used: list[int]) -> tuple[list[Tensor], list[int]]:
        """Give up outputs that are not `used`. Gives the inputs left, and the outputs' indices."""
        raise NotImplementedError

    def sources_of(self, output: Tensor) -> list[Tensor]:
        """The tensors that an output is a later version of, or one of which it is."""
        raise NotImplementedError


class Function:
    """The plan takes the parameters and then the `captures`."""

    def __init__(
        self,
        parameters: Sequence[Tensor],
        nodes: Sequence[Operation],
        layout: Layout,
        outputs: Sequence[Tensor],
    ) -> None:
        self.layout = layout
        wanted = {id(tensor): tensor for tensor in outputs}
        awaited: set[Operation] = set()
        kept = []
        for node in reversed(nodes):
            used = [
                at
                for at, tensor in enumerate(node.outputs)
                if id(tensor) in wanted and tensor.known is None
            ]
            if used or node in awaited or node.definition.effects & _KEPT_UNUSED:
                kept.append(_narrowed(node, used))
                awaited.update(node.control_inputs)
                wanted.update({id(tensor): tensor for tensor in kept[-1].inputs})
        self.parameters_read = [at for at, each in enumerate(parameters) if id(each) in wanted]
        for tensor in [*parameters, *[output for node in kept for output in node.outputs]]:
            wanted.pop(id(tensor), None)
        self.captures = [tensor for tensor in wanted.values() if tensor.known is None]
        constants = [tensor for tensor in wanted.values() if tensor.known is not None]
        self.plan = Plan([*parameters, *self.captures], kept[::-1], outputs, constants)
        self.traced = parameters, nodes, outputs

    def output(self, index: int) -> Tensor:
        """One of the tensors that the function gave when it was traced."""
        return self.traced[2][index]

    def only(self, outputs: Sequence[int], parameters: Iterable[int] | None = None) -> Function:
        """The function that gives just these outputs, in a flat list, from these parameters."""
        taken, nodes, given = self.traced
        if parameters is not None:
            taken = [taken[at] for at in parameters]
        layout = Layout([self.layout.components[at] for at in outputs])
        return Function(taken, nodes, layout, [given[at] for at in outputs])

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "traced"}


def _narrowed(node: Operation, used: list[int]) -> Operation:
    if len(used) == len(node.outputs) or not isinstance(node.definition, HoldsFunctions):
        return node
    op = copy.copy(node.definition)
    inputs, kept = op.narrow(node, used)
    narrow = Operation(node.graph, node.name, op, inputs, node.control_inputs)
    narrow.outputs = [node.outputs[at] for at in kept]
    return narrow
