"""`scan`: a function of each element and of a state, which it carries on to the next."""

import base64
from collections.abc import Callable
from typing import Any

import numpy as np

from headrace import errors
from headrace.data.engine import origins
from headrace.data.engine.chunk import MOST_ELEMENTS, Chunk, Failure, Item
from headrace.data.engine.feed import Counting
from headrace.data.engine.function_stage import FunctionStage
from headrace.data.engine.stage import Context, Cursor, Stage, State
from headrace.data.engine.traits import Trait
from headrace.data.engine.user_function import ElementFunction, element_of
from headrace.graph.plan import CHUNK_ERRORS
from headrace.graph.randomness import mix, random_bits
from headrace.graph.recurrence import Recurrence
from headrace.graph.runtime import Runtime
from headrace.graph.specs import Layout, flattened
from headrace.values import arrays, columns, dtypes, literals
from headrace.values.arrays import Value
from headrace.values.columns import Shared
from headrace.values.dtypes import DType
from headrace.values.strings import Strings

_GROWTH = 16
_MOST_IN_A_LOOP = 4096


class Scan(FunctionStage):
    """The function gives the next state and an element. An error leaves the state as it was."""

    name = "scan"
    traits = Trait.NONE

    def __init__(self, input: Stage, initial_state: Any, function: Callable[..., Any]) -> None:
        self.carried, initial = flattened(element_of(initial_state))
        # The state's shapes may grow from step to step: loosen them until they hold.
        while True:
            traced = ElementFunction(
                function, Layout((self.carried.structure, input.layout.structure))
            )
            result = traced.layout.structure
            if not isinstance(result, tuple) or len(result) != 2:
                raise TypeError(
                    f"scan_func must give a state and an element, but it gives {result}"
                )
            before, self.carried = (
                self.carried,
                carried_on("scan_func", self.carried, Layout(result[0])),
            )
            if before.components == self.carried.components:
                break
        super().__init__(input, traced, Layout(result[1]))
        self.initial = [self.parameter(tensor) for tensor in initial]
        plain = not (traced.eager_reason or self.seed or self.calls_back)
        self.recurrence = Recurrence(traced.whole, len(initial)) if plain else None

    def cardinality(self) -> int:
        return self.inputs[0].cardinality()

    def details(self) -> list[Any]:
        return list(self.initial)

    def explained(self, settings: list[str]) -> str:
        if self.recurrence is None:
            return f"{self.label()}: loops over elements"
        step = self.recurrence.step
        looped = sorted({each.op.op_type for each in step.plan.steps} if step else ())
        stepping = f", and steps its state through {', '.join(looped)}" if looped else ""
        return super().explained(settings) + stepping

    def open(self, context: Context, state: State) -> Cursor:
        return _Cursor(self, context, state)


def carried_on(function: str, before: Layout, after: Layout) -> Layout:
    """The layout that fits a state both before and after a step."""
    try:
        return before.joined_with(after)
    except (TypeError, ValueError) as error:
        raise TypeError(f"{function} must keep the state's structure and dtypes: {error}") from None


class _Cursor(Counting):
    def __init__(self, stage: Scan, context: Context, state: State) -> None:
        replayed = state["given"] if state and "given" in state else 0
        state = None if state and "given" in state else state
        super().__init__(stage.inputs[0], context, state)
        self._stage, self._budget = stage, context.chunk_bytes
        self._captured = [context.value(tensor) for tensor in stage.function.captures]
        self._runtime, self._epoch = Runtime(entropy=stage.key(context)), mix(context.epoch)
        self._dtypes = [spec.dtype for spec in stage.carried.components]
        self._carried = [arrays.frozen(context.value(tensor)) for tensor in stage.initial]
        if state:
            self._carried = list(map(_from_plain, state["carried"], self._dtypes))
        self._at_once, self._given = _GROWTH, 0
        only_sums = stage.recurrence is not None and stage.recurrence.step is None
        self._most = MOST_ELEMENTS if only_sums else _MOST_IN_A_LOOP
        while self._given < replayed and self.next(replayed - self._given) is not None:
            pass

    def next(self, limit: int) -> Item | None:
        self.input.ready(limit)
        chunk = self.input.peek(1 if self._stage.calls_back else min(limit, self._at_once))
        if chunk is None:
            self._given += 1
            return self.input.take(1)
        item = self._at_one_go(chunk) or self._stepped(chunk)
        done = item.count if isinstance(item, Chunk) else 1
        self.input.take_chunk(done)
        self.count, self._given = self.count + done, self._given + done
        if isinstance(item, Chunk):
            size = item.nbytes + done * sum([value.nbytes for value in self._carried])
            self._at_once = min(
                self._budget * done // (size + 1) + 1, _GROWTH * self._at_once, self._most
            )
        return item

    def _at_one_go(self, chunk: Chunk) -> Chunk | None:
        """The results for all the elements, unless one fails."""
        recurrence, size = self._stage.recurrence, len(self._carried)
        if recurrence is None or chunk.count == 1:
            return None
        inputs = [*chunk.columns, *[Shared(value, chunk.count) for value in self._captured]]
        try:
            with self._runtime:
                states = recurrence.states(self._carried, inputs, chunk.count)
                results = self._stage.function.plan.run_chunk([*states, *inputs], chunk.count)
        except CHUNK_ERRORS:
            self._at_once = 1
            return None
        last = [column.cut(chunk.count - 1, chunk.count) for column in results[:size]]
        self._carried = [arrays.frozen(column.detached().at(0)) for column in last]
        return Chunk(results[size:], chunk.origins)

    def _stepped(self, chunk: Chunk) -> Chunk | Failure:
        """The results for the elements before the first that fails, or else that failure."""
        plan, size = self._stage.function.plan, len(self._carried)
        results: list[list[Value]] = []
        keys = random_bits(self._epoch, np.arange(self.count, self.count + chunk.count))
        runtime = self._runtime.with_keys(keys)
        for at in range(chunk.count):
            try:
                with runtime.narrowed(slice(at, at + 1)):
                    values = plan.run([*self._carried, *chunk.at(at), *self._captured])
            except errors.OpError as error:
                if results:
                    break
                return Failure(origins.located(error, chunk.origins.at(at)))
            self._carried = values[:size]
            results.append(list(map(arrays.frozen, values[size:])))
        parts = [columns.from_values(list(part)) for part in zip(*results, strict=True)]
        return Chunk(parts, chunk.origins.cut(0, len(results)))

    def state(self) -> State:
        if dtypes.variant in self._dtypes:
            return {"given": self._given}  # A list or a dataset is made again, from the start.
        return {**super().state(), "carried": list(map(_plain, self._carried))}


def _plain(value: Value) -> State:
    """A value as JSON can hold it, to the last bit."""
    items = value.reshape(-1).to_bytes() if type(value) is Strings else [value.tobytes()]
    return [list(value.shape), [base64.b64encode(item).decode() for item in items]]


def _from_plain(saved: State, dtype: DType) -> Value:
    shape, items = saved[0], list(map(base64.b64decode, saved[1]))
    if dtype is dtypes.string:
        return literals.to_value(items, dtype).reshape(shape)
    return np.frombuffer(items[0], dtype.numpy).reshape(shape)
