"""Runs a function that carries a state over a chunk, with no more than it must in the loop."""

from __future__ import annotations

from collections.abc import Container, Sequence

import numpy as np

from headrace.graph.function import Function
from headrace.graph.node import Operation
from headrace.graph.registry import find_op
from headrace.graph.specs import Layout, TensorSpec
from headrace.graph.tensor import Tensor
from headrace.values import columns, dtypes
from headrace.values.arrays import Value
from headrace.values.columns import Column, Stacked

_SUMMED = (dtypes.int32, dtypes.int64, dtypes.float32, dtypes.float64)


class Recurrence:
    """The state before each element, for a function whose first parameters and outputs are one.

    What the next state needs of an element alone is worked out for the whole chunk first. Given
    the states, the function itself can then run on the chunk too.
    """

    def __init__(self, function: Function, size: int) -> None:
        parameters, nodes, outputs = function.traced
        state, updated = parameters[:size], outputs[:size]
        terms = list(map(term_added, state, updated))
        staying = following(state, nodes)
        changing = {id(tensor) for tensor in [*state, *(t for n in staying for t in n.outputs)]}
        needed = [term for term in terms if term is not None and id(term) not in changing]
        self.step: Function | None = None
        """The ops that stay in the loop. None if the state only adds up terms."""
        if len(needed) < size:
            self.step = Function(state, staying, layout_of(updated), updated)
            needed = self.step.captures
        given = [*parameters[size:], *function.captures]
        others = [node for node in nodes if node not in staying]
        self._ahead = Function(given, others, layout_of(needed), needed).plan

    def states(self, first: list[Value], inputs: Sequence[Column], count: int) -> list[Column]:
        """A column for each part of the state. `inputs` are the elements', then the captures."""
        ahead = self._ahead.run_chunk(inputs, count)
        if self.step is None:
            return [_running_sums(*pair) for pair in zip(first, ahead, strict=True)]
        states, run = [first], self.step.plan.run
        each = [column.cut(0, count - 1).values() for column in ahead]
        for captured in zip(*each, strict=True) if each else [()] * (count - 1):
            states.append(run([*states[-1], *captured]))
        return [columns.from_values(list(part)) for part in zip(*states, strict=True)]


def following(
    tensors: Sequence[Tensor], nodes: Sequence[Operation], held: Container[Operation] = ()
) -> list[Operation]:
    """The `held` nodes, and those that depend on them or on these tensors."""
    reached, found = set(map(id, tensors)), []
    for node in nodes:
        if node in held or any(
            id(each) in reached for each in [*node.inputs, *node.control_inputs]
        ):
            reached.update(map(id, [node, *node.outputs]))
            found.append(node)
    return found


def layout_of(tensors: Sequence[Tensor]) -> Layout:
    """The layout of a flat list of these tensors."""
    return Layout(list(map(TensorSpec.from_tensor, tensors)))


def term_added(before: Tensor, after: Tensor) -> Tensor | None:
    """What is added to a part of the state, if that is all that a step does to it."""
    is_sum = not after.is_eager and type(after.op.definition) is find_op("AddV2")
    if not is_sum or after.dtype not in _SUMMED:
        return None
    others = [tensor for tensor in after.op.inputs if tensor is not before]
    fixed = len(others) == 1 and before.shape.is_fully_defined() and others[0].shape == before.shape
    return others[0] if fixed else None


def _running_sums(first: Value, terms: Column) -> Column:
    """`accumulate` adds in order, so each sum has the bits that a loop would give."""
    stacked = terms.stacked()
    if stacked is None:
        raise ValueError("the terms differ in shape")
    return Stacked(
        np.add.accumulate(np.concatenate([first[None], stacked[:-1]]), dtype=first.dtype)
    )
