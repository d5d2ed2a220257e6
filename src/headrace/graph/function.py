"""A traced function: a plan, the layout of its result, and the outer tensors that it reads."""

from __future__ import annotations

from collections.abc import Sequence

from headrace.graph.node import Operation
from headrace.graph.op import Effect
from headrace.graph.plan import Plan
from headrace.graph.specs import Layout
from headrace.graph.tensor import Tensor

_KEPT_UNUSED = Effect.CHECKS | Effect.STATE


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
            used = any(id(tensor) in wanted and tensor.known is None for tensor in node.outputs)
            if used or node in awaited or node.definition.effects & _KEPT_UNUSED:
                kept.append(node)
                awaited.update(node.control_inputs)
                wanted.update({id(tensor): tensor for tensor in node.inputs})
        for tensor in [*parameters, *[output for node in kept for output in node.outputs]]:
            wanted.pop(id(tensor), None)
        self.captures = [tensor for tensor in wanted.values() if tensor.known is None]
        constants = [tensor for tensor in wanted.values() if tensor.known is not None]
        self.plan = Plan([*parameters, *self.captures], kept[::-1], outputs, constants)
