"""Ops that iterate over a dataset inside a graph or a traced function."""

from __future__ import annotations

from collections.abc import Callable, Generator, Mapping, Sequence
from contextlib import closing
from itertools import islice
from typing import Any

import numpy as np

from headrace.data.elements import flat_values
from headrace.data.engine.seeds import seeds_in
from headrace.data.engine.stage import Stage
from headrace.data.engine.user_function import element_of
from headrace.data.iterator import Iterator
from headrace.data.nested.rules import Declined, Many, Rows
from headrace.graph import runtime
from headrace.graph.op import Effect, Op, Spec
from headrace.graph.plan import Plan
from headrace.graph.randomness import Stream, mix, random_bits
from headrace.graph.scope import Scope
from headrace.graph.signature import Attr, In, Outs, anything
from headrace.graph.specs import Layout, flattened
from headrace.graph.tensor import Tensor
from headrace.graph.tracing import is_tracing, trace
from headrace.rewriting import converted
from headrace.values import columns, nest
from headrace.values.arrays import Value, frozen
from headrace.values.columns import Column


class ValueIterator(Iterator):
    """Gives each element as the values of its plain tensors."""

    def __init__(self, stage: Stage, **settings: Any) -> None:
        super().__init__(stage, **settings)
        self._elements_of = flat_values


class OnDataset(Op, abstract=True):
    """Its first inputs are the dataset's symbolic parameters."""

    input = In(many=True)
    stage = Attr(anything)
    components = Outs()

    def infer(self, *_: Tensor) -> list[Spec]:
        self.effects = Effect.STATE if self.stage.on_demand else Effect.READS
        return specs_of(self.stage.layout)

    def inner_plans(self) -> list[Plan]:
        return [each.plan for each in self.stage.walk() if each.plan]

    def iterator(self, values: tuple[Value, ...], key: int | None = None) -> ValueIterator:
        """A new pass, given the op's inputs. A key decides all that is random in it."""
        bindings = dict(zip(map(id, self.stage.symbolic), map(frozen, values), strict=False))
        if key is None:
            return ValueIterator(self.stage, bindings=bindings)
        drawn = [mix(key, at) for at in range(len(seeds_in(self.stage)))]
        return ValueIterator(self.stage, epoch=key, bindings=bindings, seed_values=drawn)


def specs_of(layout: Layout) -> list[Spec]:
    """The outputs of an op that gives such an element."""
    return [(spec.dtype, spec.shape) for spec in layout.components]


class WholePass(OnDataset, abstract=True):
    """Reads its dataset to the end. On a chunk, it works out all the elements' datasets at once."""

    def infer(self, *_: Tensor) -> list[Spec]:
        specs = super().infer()
        # As with any random op in a function, the numbers follow from the outer element's place.
        self._stream = Stream(None) if is_tracing() and seeds_in(self.stage) else None
        if self._stream:
            self.effects |= Effect.RANDOM
        return specs

    def elements(self, values: tuple[Value, ...]) -> Generator[list[Value], None, None]:
        """The values of each element."""
        return self._elements(values, int(self._stream.keys()[0]) if self._stream else None)

    def _elements(
        self, values: tuple[Value, ...], key: int | None
    ) -> Generator[list[Value], None, None]:
        with self.iterator(values, key) as iterator:
            yield from iterator

    def all_elements(self, inputs: tuple[Column, ...]) -> Rows | None:
        """The elements of each dataset of a chunk, if their stages have batching rules."""
        if self.effects & (Effect.RANDOM | Effect.STATE):
            return None
        many = Many.of(self.stage, inputs[: len(self.stage.symbolic)], inputs[0].count)
        try:
            return many.rows(self.stage)
        except Declined:
            return None


class DatasetToSingleElement(WholePass):
    """The only element of a dataset."""

    def compute(self, *values: Value) -> list[Value]:
        with closing(self.elements(values)) as elements:
            first = list(islice(elements, 2))
        if len(first) != 1:
            raise ValueError(f"the dataset has {'more than one' if first else 'no'} element")
        return first[0]

    def batch(self, *inputs: Column) -> list[Column] | None:
        rows = self.all_elements(inputs)
        return rows.parts if rows and (rows.lengths == 1).all() else None


class ReduceDataset(WholePass):
    """Folds a traced function over a dataset. Its other inputs are the state, then the captures."""

    step = Attr(anything)

    def infer(self, *_: Tensor) -> list[Spec]:
        super().infer()
        self.effects |= self.step.plan.effects
        return specs_of(self.step.layout)

    def inner_plans(self) -> list[Plan]:
        return [*super().inner_plans(), self.step.plan]

    def _state_and_captures(self, inputs: Sequence[Any]) -> tuple[list[Any], Sequence[Any]]:
        start = len(self.stage.symbolic)
        stop = start + len(self.step.layout.components)
        return list(inputs[start:stop]), inputs[stop:]

    def compute(self, *values: Value) -> list[Value]:
        state, captures = self._state_and_captures(values)
        run = runtime.current()
        keys = run.keys if self.step.plan.effects & Effect.RANDOM else None
        with closing(self.elements(values)) as elements:
            for at, element in enumerate(elements):
                with run if keys is None else run.with_keys(random_bits(keys, at)):
                    state = self.step.plan.run([*state, *element, *captures])
        return state

    def batch(self, *inputs: Column) -> list[Column] | None:
        """Takes step i of all the datasets together. The longest come first, and drop out last."""
        if (rows := self.all_elements(inputs)) is None:
            return None
        order = np.argsort(-rows.lengths, kind="stable")
        lengths, starts = rows.lengths[order], rows.starts[order]
        state, captures = (
            [column.take(order) for column in part] for part in self._state_and_captures(inputs)
        )
        count, finished = len(order), []
        for at, left in enumerate(np.searchsorted(-lengths, -np.arange(lengths[0])).tolist()):
            if left < count:
                finished.append([column.cut(left, count) for column in state])
                state = [column.cut(0, left) for column in state]
                captures, count = [column.cut(0, left) for column in captures], left
            elements = [part.take(starts[:count] + at) for part in rows.parts]
            state = self.step.plan.run_chunk([*state, *elements, *captures], count)
        parts = zip(state, *reversed(finished), strict=True)
        return [columns.concatenate(part).take(np.argsort(order)) for part in parts]


def reduced(stage: Stage, initial_state: Any, function: Callable[[Any, Any], Any]) -> Any:
    """The state after `state = function(state, element)` for each element."""
    layout, initial = flattened(element_of(initial_state))

    def step(arguments: Any) -> Any:
        state = converted(function)(*arguments)
        if isinstance(state, list) and nest.is_nested(layout.structure):
            state = tuple(state)
        state = element_of(state, lambda leaf: leaf)
        if any(isinstance(p, tuple | Mapping) for p in nest.flatten_up_to(layout.structure, state)):
            raise TypeError(f"reduce_func must keep the state's structure, but it gives {state!r}")
        return layout.pack(layout.flatten(state))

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
