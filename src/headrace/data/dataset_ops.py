"""Ops that iterate over a dataset inside a graph or a traced function."""

from __future__ import annotations

from collections.abc import Callable
from itertools import islice
from typing import Any

from headrace import errors
from headrace.data.described import Described
from headrace.data.engine.stage import Stage
from headrace.data.engine.user_function import element_of
from headrace.data.iterator import Iterator
from headrace.graph import runtime
from headrace.graph.graph import building
from headrace.graph.op import Effect, Op, Spec
from headrace.graph.scope import Scope
from headrace.graph.signature import Attr, In, Outs, anything
from headrace.graph.specs import Layout, flattened
from headrace.graph.tensor import Tensor
from headrace.graph.tracing import trace
from headrace.values.arrays import Value, frozen


class _OnDataset(Op, abstract=True):
    """Its first inputs are the dataset's symbolic parameters."""

    input = In(many=True)
    stage = Attr(anything)
    components = Outs()

    def infer(self, *_: Tensor) -> list[Spec]:
        self.effects = Effect.STATE if self.stage.on_demand else Effect.READS
        return _specs(self.stage.layout)

    def _iterator(self, values: tuple[Value, ...]) -> Iterator:
        bindings = dict(zip(map(id, self.stage.symbolic), map(frozen, values), strict=False))
        return Iterator(self.stage, bindings=bindings)

    def _values(self, element: Any) -> list[Value]:
        with building(None):
            return [tensor.known for tensor in self.stage.layout.flatten(element)]


def _specs(layout: Layout) -> list[Spec]:
    return [(spec.dtype, spec.shape) for spec in layout.components]


class DatasetToSingleElement(_OnDataset):
    """The only element of a dataset."""

    def compute(self, *values: Value) -> list[Value]:
        with self._iterator(values) as iterator:
            elements = list(islice(iterator, 2))
        if len(elements) != 1:
            raise ValueError(f"the dataset has {'more than one' if elements else 'no'} element")
        return self._values(elements[0])


class ReduceDataset(_OnDataset):
    """Folds a traced function over a dataset. Its other inputs are the state, then the captures."""

    step = Attr(anything)

    def infer(self, *_: Tensor) -> list[Spec]:
        super().infer()
        self.effects |= self.step.plan.effects
        return _specs(self.step.layout)

    def compute(self, *values: Value) -> list[Value]:
        start = len(self.stage.symbolic)
        stop = start + len(self.step.layout.components)
        state = list(values[start:stop])
        with self._iterator(values) as iterator:
            for element in iterator:
                state = self.step.plan.run([*state, *self._values(element), *values[stop:]])
        return state


def reduced(stage: Stage, initial_state: Any, function: Callable[[Any, Any], Any]) -> Any:
    """The state after `state = function(state, element)` for each element."""
    layout, initial = flattened(element_of(initial_state))

    def step(arguments: Any) -> Any:
        state = function(*arguments)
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


class _Slot:
    """Where a Session keeps one graph iterator's pass."""

    iterator: Iterator | None = None

    def release(self) -> None:
        if self.iterator is not None:
            self.iterator.close()


class MakeIterator(_OnDataset):
    """Starts a new pass for a graph iterator."""

    owner = Attr(anything)

    def infer(self, *_: Tensor) -> list[Spec]:
        self.effects = Effect.STATE
        return []

    def compute(self, *values: Value) -> None:
        slot = runtime.current().resource(self.owner, _Slot)
        slot.release()
        slot.iterator = self._iterator(values)


class IteratorGetNext(_OnDataset):
    """The next element of a graph iterator's pass."""

    owner = Attr(anything)

    def infer(self, *_: Tensor) -> list[Spec]:
        self.effects = Effect.STATE
        return _specs(self.stage.layout)

    def compute(self, *values: Value) -> list[Value]:
        slot = runtime.current().resource(self.owner, _Slot)
        if slot.iterator is None:
            if not self.owner.one_shot:
                raise errors.FailedPreconditionError("the iterator's initializer has not been run")
            slot.iterator = self._iterator(values)
        return self._values(slot.iterator.get_next())


class GraphIterator(Described):
    """An iterator whose elements a Session fetches, as in TensorFlow 1."""

    def __init__(self, stage: Stage, one_shot: bool) -> None:
        self._stage = stage
        self.one_shot = one_shot
        if not one_shot:
            self.initializer = MakeIterator(Scope.ambient(), stage.symbolic, stage, self).operation

    @property
    def element_spec(self) -> Any:
        return self._stage.layout.structure

    def get_next(self, name: str | None = None) -> Any:
        """Tensors that hold the next element each time they are run."""
        inputs = self._stage.symbolic if self.one_shot else []
        return self._stage.layout.pack(IteratorGetNext.apply(inputs, self._stage, self, name=name))
