"""Runs a traced function over chunks so that nobody can tell it from one element at a time."""

from __future__ import annotations

import time
from functools import partial
from itertools import pairwise

import numpy as np

from headrace import errors
from headrace.data.engine import origins
from headrace.data.engine.chunk import Chunk, Deferred, Failure, Item, as_one, then
from headrace.data.engine.feed import Counting
from headrace.data.engine.lookahead import note_calls
from headrace.data.engine.parallel_calls import ParallelCalls, may_run_side_by_side
from headrace.data.engine.sizing import ChunkSizer
from headrace.data.engine.stage import AUTOTUNE, Context, Cursor, Stage, State
from headrace.data.engine.traits import Trait
from headrace.data.engine.user_function import ElementFunction
from headrace.graph.op import Effect
from headrace.graph.plan import CHUNK_ERRORS, Plan
from headrace.graph.randomness import mix, random_bits
from headrace.graph.runtime import Runtime
from headrace.graph.specs import Layout
from headrace.kernels import _memory
from headrace.values.columns import Column, Shared, from_values
from headrace.values.workers import Workers

_ALLOWANCE = 32 << 20
_MOST_PARTS = 64
_SECONDS_A_CALL = 10e-6
# Elements of this size push Python out of the caches, and each call then costs several times more.
_EVICTING_BYTES = 256 << 10
_COLD_WEIGHT = 3
# A branch gets only part of a chunk, so its ops need a longer one to be as cheap. Timing does not
# show that: a short chunk misses most branches, and seems to have no fixed cost.
_INNER_WEIGHT = 3
# Chunks already keep all threads busy, so ops do not spread out further.
_ONE_THREAD = Workers(1)


class FunctionStage(Stage):
    """A stage that runs a function on each element. `output` says what becomes of the results."""

    traits = Trait.IGNORES_POSITIONS
    parallel_calls = 1
    """How many calls of a callback may run at once, or AUTOTUNE."""

    def __init__(self, input: Stage, function: ElementFunction, layout: Layout) -> None:
        super().__init__(layout, input)
        self.function, self.plan = function, function.plan
        self.symbolic += function.captures
        self.calls_back = bool(function.plan.effects & Effect.STATE)
        if self.calls_back:
            self.traits, self.on_demand = self.traits | Trait.CALLS_BACK, True
        if function.plan.effects & Effect.RANDOM:
            self.draw_seed(None)

    def allow_parallel_calls(self, count: int) -> None:
        """Honour `num_parallel_calls`, which matters only to a function with a callback."""
        wanted = self.calls_back and (count > 1 or count == AUTOTUNE)
        if wanted and may_run_side_by_side(self.function.plan):
            self.parallel_calls = count

    def output(self, chunk: Chunk, results: list[Column]) -> list[Item]:
        """What the stage gives for a chunk, from the function's results on it."""
        raise NotImplementedError

    def label(self) -> str:
        return f"{self.name}({self.function.name})"

    def explained(self, settings: list[str]) -> str:
        return f"{self.label()}: {self._how_it_runs()}"

    def _how_it_runs(self) -> str:
        if self.function.eager_reason:
            return f"loops over elements, eagerly, because {self.function.eager_reason}"
        looping = ", ".join(sorted(self.function.plan.looping_ops()))
        if self.parallel_calls != 1:
            count = "several" if self.parallel_calls == AUTOTUNE else self.parallel_calls
            return f"loops over elements, {count} at once, because of a callback in {looping}"
        if self.calls_back:
            return f"loops over elements, on demand, because of a callback or state in {looping}"
        return f"runs on chunks, but loops in {looping}" if looping else "runs on whole chunks"

    def open(self, context: Context, state: State) -> Cursor:
        cursor = FunctionCursor(self, context, state)
        if self.parallel_calls == 1:
            return cursor
        return ParallelCalls(cursor, self.parallel_calls, context, self.inputs[0].on_demand)


def _step_count(plan: Plan) -> int:
    """The plan's ops, with those of its branches and loops."""
    inner = [each for step in plan.steps for each in step.op.inner_plans()]
    return len(plan.steps) + sum(map(_step_count, inner))


class FunctionCursor(Counting):
    """Hands out the work for each chunk. It counts elements only where the function is random."""

    def __init__(self, stage: FunctionStage, context: Context, state: State) -> None:
        super().__init__(stage.inputs[0], context, state)
        self._stage = stage
        self._plan = stage.function.plan
        inner_steps = _step_count(self._plan) - len(self._plan.steps)
        self._least_fixed = _SECONDS_A_CALL * (len(self._plan.steps) + _INNER_WEIGHT * inner_steps)
        self._captured = [context.value(tensor) for tensor in stage.function.captures]
        self._sizer = ChunkSizer(context, self._plan)
        self._epoch = mix(context.epoch)
        self._runtime = Runtime(_ONE_THREAD, entropy=stage.key(context))

    def next(self, limit: int) -> Item | None:
        stage = self._stage
        if stage.calls_back or stage.seed:
            self.input.ready(limit)  # Earlier stages may still work on whole chunks.
        limit = 1 if stage.calls_back else self._sizer.count(limit)
        if stage.seed is None and not stage.calls_back:
            item = self.input.pull(limit)
            return item and then(item, partial(self._results, self._runtime))
        chunk = self.input.take(limit)
        if not isinstance(chunk, Chunk):
            return chunk
        keys = random_bits(self._epoch, np.arange(self.count, self.count + chunk.count))
        self.count += chunk.count
        self._sizer.advance(chunk.count)
        work = partial(self._results, self._runtime.with_keys(keys), chunk)
        if (stage.calls_back or stage.function.eager_reason) and stage.parallel_calls == 1:
            # The user's Python code stays on the thread that asks for elements.
            return as_one(work())
        return Deferred(work)

    def _results(self, runtime: Runtime, chunk: Chunk) -> list[Item]:
        """The results for the first elements, and the work for the rest."""
        if chunk.count > 2 * (fitting := self._sizer.fitting()):
            return self._split(runtime, chunk, fitting)
        start, started = time.thread_time(), time.perf_counter()
        try:
            with runtime:
                results, held = self._run(chunk)
        except CHUNK_ERRORS as error:
            if chunk.count == 1 and isinstance(error, errors.OpError):
                return [Failure(origins.located(error, chunk.origins.at(0)))]
            if chunk.count == 1:
                raise
            if isinstance(error, MemoryError | errors.ResourceExhaustedError):
                self._sizer.note_too_many(chunk.count)
            results = None
        if results is None:
            return self._split(runtime, chunk, (chunk.count + 1) // 2)
        if not self._stage.calls_back:
            size = max(sum([column.nbytes for column in results]), held // 4)
            self._learn(
                chunk.count, size, time.thread_time() - start, time.perf_counter() - started
            )
        return self._stage.output(chunk, results)

    def _learn(self, count: int, size: int, cpu: float, wall: float) -> None:
        calls = len(self._plan.steps)
        self._sizer.learn(count, size)
        weight = _COLD_WEIGHT if size >= _EVICTING_BYTES * count else 1
        self._sizer.learn_time(count, cpu, wall, weight * self._least_fixed)
        note_calls(calls + count * len(self._plan.looped))

    def _run(self, chunk: Chunk) -> tuple[list[Column], int]:
        """The function's results, and the most memory that it held on the way."""
        if chunk.count == 1:
            values = self._plan.run([*chunk.at(0), *self._captured])
            return [from_values([value]) for value in values], 0
        inputs = [*chunk.columns, *[Shared(value, chunk.count) for value in self._captured]]
        # What elements expand to is not known ahead. Past the allowance comes a MemoryError.
        before = _memory.set_allowance(-1)
        try:
            _memory.set_allowance(max(_ALLOWANCE, 8 * self._sizer.budget))
            return self._plan.run_chunk(inputs, chunk.count), _memory.most_held()
        finally:
            _memory.set_allowance(before)

    def _split(self, runtime: Runtime, chunk: Chunk, each: int) -> list[Item]:
        """The results for the first `each` elements, and the work for more such runs."""
        # While the sizer still learns, its advice is worth following for one run only.
        starts = range(0, chunk.count, each)[: _MOST_PARTS if self._sizer.is_settled() else 2]
        first, *later = (
            partial(self._results, runtime.narrowed(slice(start, stop)), chunk.cut(start, stop))
            for start, stop in pairwise([*starts, chunk.count])
        )
        return [*first(), *map(Deferred, later)]
