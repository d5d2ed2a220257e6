"""Runs a traced function over chunks so that nobody can tell it from one element at a time."""

from __future__ import annotations

import time
from functools import partial

import numpy as np

from headrace import errors
from headrace.data.engine import origins
from headrace.data.engine.chunk import MOST_ELEMENTS, Chunk, Deferred, Failure, Item, then
from headrace.data.engine.feed import Counting
from headrace.data.engine.stage import Context, Stage, State
from headrace.data.engine.traits import Trait
from headrace.data.engine.user_function import ElementFunction
from headrace.graph.op import Effect
from headrace.graph.plan import CHUNK_ERRORS
from headrace.graph.randomness import mix, random_bits
from headrace.graph.runtime import Runtime
from headrace.graph.specs import Layout
from headrace.kernels import _memory
from headrace.values.columns import Column, Shared, from_values
from headrace.values.workers import Workers

_FIRST_COUNT = 16
_GROWTH = 16
_LONGEST_SECONDS = 0.02
_ALLOWANCE = 32 << 20
# Chunks already keep all threads busy, so ops do not spread out further.
_ONE_THREAD = Workers(1)


class Pace:
    """How many elements to run at once, learned from the memory and time that earlier ones took."""

    def __init__(self) -> None:
        self.count = _FIRST_COUNT

    def learn(self, count: int, size: int, seconds: float, budget: int) -> None:
        """Take note that `count` elements needed `size` bytes."""
        fitting = count * min(budget / (size + 1), _LONGEST_SECONDS / (seconds + 1e-9))
        self.count = max(1, int(min(fitting, max(self.count, _GROWTH * count), MOST_ELEMENTS)))


class FunctionStage(Stage):
    """A stage that runs a function on each element. `output` says what becomes of the results."""

    traits = Trait.IGNORES_POSITIONS

    def __init__(self, input: Stage, function: ElementFunction, layout: Layout) -> None:
        super().__init__(layout, input)
        self.function, self.plan = function, function.plan
        self.symbolic += function.captures
        self.calls_back = bool(function.plan.effects & Effect.STATE)
        if self.calls_back:
            self.traits, self.on_demand = self.traits | Trait.CALLS_BACK, True
        if function.plan.effects & Effect.RANDOM:
            self.draw_seed(None)

    def output(self, chunk: Chunk, results: list[Column]) -> list[Item]:
        """What the stage gives for a chunk, from the function's results on it."""
        raise NotImplementedError

    def explained(self, settings: list[str]) -> str:
        return f"{self.name}({self.function.name}): {self._how_it_runs()}"

    def _how_it_runs(self) -> str:
        if self.function.eager_reason:
            return f"loops over elements, eagerly, because {self.function.eager_reason}"
        looping = ", ".join(sorted(self.function.plan.looping_ops()))
        if self.calls_back:
            return f"loops over elements, on demand, because of a callback or state in {looping}"
        return f"runs on chunks, but loops in {looping}" if looping else "runs on whole chunks"

    def open(self, context: Context, state: State) -> FunctionCursor:
        return FunctionCursor(self, context, state)


class FunctionCursor(Counting):
    """Hands out the work for each chunk. It counts elements only where the function is random."""

    def __init__(self, stage: FunctionStage, context: Context, state: State) -> None:
        super().__init__(stage.inputs[0], context, state)
        self._stage = stage
        self._plan = stage.function.plan
        self._captured = [context.value(tensor) for tensor in stage.function.captures]
        self._pace: Pace = context.memory.setdefault(self._plan, Pace())
        self._budget = context.chunk_bytes
        self._batch_size = context.batch_size
        self._epoch = mix(context.epoch)
        self._runtime = Runtime(_ONE_THREAD, entropy=stage.key(context))

    def next(self, limit: int) -> Item | None:
        stage = self._stage
        count = self._pace.count
        if count < self._batch_size <= 2 * count:
            count = self._batch_size
        if stage.calls_back:
            self.input.ready(limit)  # Earlier stages may still work on whole chunks.
        limit = 1 if stage.calls_back else min(limit, count)
        if stage.seed is None and not stage.calls_back:
            item = self.input.pull(limit)
            return item and then(item, partial(self._results, self._runtime))
        chunk = self.input.take(limit)
        if not isinstance(chunk, Chunk):
            return chunk
        keys = random_bits(self._epoch, np.arange(self.count, self.count + chunk.count))
        self.count += chunk.count
        work = partial(self._results, self._runtime.with_keys(keys), chunk)
        if stage.calls_back or stage.function.eager_reason:
            # The user's Python code stays on the thread that asks for elements.
            return _done(work())
        return Deferred(work)

    def _results(self, runtime: Runtime, chunk: Chunk) -> list[Item]:
        """The results for the first elements, and the work for the rest."""
        if chunk.count > 2 * self._pace.count:
            return self._split(runtime, chunk, self._pace.count)
        start, allowance = time.perf_counter(), max(_ALLOWANCE, 8 * self._budget)
        try:
            with runtime:
                results, taken = self._run(chunk, allowance)
        except CHUNK_ERRORS as error:
            if chunk.count == 1 and isinstance(error, errors.OpError):
                return [Failure(origins.located(error, chunk.origins.at(0)))]
            if chunk.count == 1:
                raise
            if isinstance(error, MemoryError | errors.ResourceExhaustedError):
                self._pace.count = max(1, min(self._pace.count, chunk.count // 4))
            results = None
        if results is None:
            return self._split(runtime, chunk, chunk.count // 2)
        size = max(sum([column.nbytes for column in results]), taken // 4)
        self._pace.learn(chunk.count, size, time.perf_counter() - start, self._budget)
        return self._stage.output(chunk, results)

    def _run(self, chunk: Chunk, allowance: int) -> tuple[list[Column], int]:
        """The function's results, and the memory that was allocated on the way."""
        if chunk.count == 1:
            values = self._plan.run([*chunk.at(0), *self._captured])
            return [from_values([value]) for value in values], 0
        inputs = [*chunk.columns, *[Shared(value, chunk.count) for value in self._captured]]
        # What elements expand to is not known ahead. Past the allowance comes a MemoryError.
        before = _memory.set_allowance(-1)
        try:
            _memory.set_allowance(allowance)
            results = self._plan.run_chunk(inputs, chunk.count)
        finally:
            left = _memory.set_allowance(before)
        return results, allowance - left

    def _split(self, runtime: Runtime, chunk: Chunk, at: int) -> list[Item]:
        first = self._results(runtime.narrowed(slice(at)), chunk.cut(0, at))
        rest = runtime.narrowed(slice(at, None)), chunk.cut(at, chunk.count)
        return [*first, Deferred(partial(self._results, *rest))]


def _done(results: list[Item]) -> Item:
    """Results that are at hand, as one item."""
    return results[0] if len(results) == 1 else Deferred(lambda: results)
