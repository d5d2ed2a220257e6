"""Ops that iterate over a dataset inside a graph or a traced function."""

from __future__ import annotations

from collections.abc import Callable
from itertools import islice
from typing import Any

from headrace.data.engine.stage import Stage
from headrace.data.engine.user_function import element_of
from headrace.data.iterator import Iterator
from headrace.graph.graph import building
from headrace.graph.op import Effect, Op, Spec
from headrace.graph.scope import Scope
from headrace.graph.signature import Attr, In, Outs, anything
from headrace.graph.specs import Layout, flattened
from headrace.graph.tensor import Tensor
from headrace.graph.tracing import trace
from headrace.rewriting import converted
from headrace.values.arrays import Value, frozen


class OnDataset(Op, abstract=True):
    """Its first inputs are the dataset's symbolic parameters."""

    input = In(many=True)
    stage = Attr(anything)
    components = Outs()

    def infer(self, *_: Tensor) -> list[Spec]:
        self.effects = Effect.STATE if self.stage.on_demand else Effect.READS
        return specs_of(self.stage.layout)

    def iterator(self, values: tuple[Value, ...]) -> Iterator:
        """A new pass, given the op's inputs."""
        bindings = dict(zip(map(id, self.stage.symbolic), map(frozen, values), strict=False))
        return Iterator(self.stage, bindings=bindings)


def component_values(layout: Layout, element: Any) -> list[Value]:
    """The values of an element's plain tensors."""
    with building(None):
        return [tensor.known for tensor in layout.flatten(element)]


def specs_of(layout: Layout) -> list[Spec]:
    """The outputs of an op that gives such an element."""
    return [(spec.dtype, spec.shape) for spec in layout.components]


class DatasetToSingleElement(OnDataset):
    """The only element of a dataset."""

    def compute(self, *values: Value) -> list[Value]:
        with self.iterator(values) as iterator:
            elements = list(islice(iterator, 2))
        if len(elements) != 1:
            raise ValueError(f"the dataset has {'more than one' if elements else 'no'} element")
        return component_values(self.stage.layout, elements[0])


class ReduceDataset(OnDataset):
    """Folds a traced function over a dataset. Its other inputs are the state, then the captures."""

    step = Attr(anything)

    def infer(self, *_: Tensor) -> list[Spec]:
        super().infer()
        self.effects |= self.step.plan.effects
        return specs_of(self.step.layout)

    def compute(self, *values: Value) -> list[Value]:
        start = len(self.stage.symbolic)
        stop = start + len(self.step.layout.components)
        state = list(values[start:stop])
        with self.iterator(values) as iterator:
            for element in iterator:
                state = self.step.plan.run(
                    [*state, *component_values(self.stage.layout, element), *values[stop:]]
                )
        return state


def reduced(stage: Stage, initial_state: Any, function: Callable[[Any, Any], Any]) -> Any:
    """The state after `state = function(state, element)` for each element."""
    layout, initial = flattened(element_of(initial_state))

    def step(arguments: Any) -> Any:
        state = converted(function)(*arguments)
        return layout.pack(layout.flatten(tuple(state) if isinstance(state, list) else state))

    if Scope.ambient().graph is None:
        state = layout.pack(initial)
        for element in Iterator(stage):
            state = step((state, element))
            layout.joined_with(flattened(state)[0])
        return state
    # The state's shapes may grow from step to step: loosen them until they hold.
    while True:
        traced = trace(step, Layout((layout.structure, stage.layout.structure)))
        before, layout = layout, layout.joined_with(traced.layout)
        if before.components == layout.components:
            break
    traced.layout = layout
    inputs = [*stage.symbolic, *initial, *traced.captures]
    return layout.pack(ReduceDataset.apply(inputs, stage, traced))
