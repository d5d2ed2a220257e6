"""`flat_map`, which opens no inner dataset where it can work out the elements of many at once."""

import copy
import time
from functools import partial
from typing import Any, NamedTuple

from headrace import errors
from headrace.data.engine import origins
from headrace.data.engine.chunk import MOST_ELEMENTS, Chunk, Failure, Item
from headrace.data.engine.feed import Feed, Passing, Refused
from headrace.data.engine.function_stage import FunctionStage
from headrace.data.engine.stage import UNKNOWN, Context, Cursor, Stage, State
from headrace.data.nested.rules import Declined, Rows, elements_of, without_rule
from headrace.data.nested.values import Instances
from headrace.data.stages.interleave import Interleave
from headrace.data.stages.map import Map
from headrace.data.stages.slices import Slices
from headrace.data.stages.unbatch import Unbatch
from headrace.graph.op import Effect
from headrace.graph.plan import CHUNK_ERRORS
from headrace.graph.runtime import Runtime
from headrace.kernels import _memory
from headrace.values.columns import Column, Shared

_LEAST_ALLOWANCE = 32 << 20
_LONGEST_SECONDS = 0.01
_GROWTH = 16
_OPENED_BETWEEN_TRIES = 32


def flat_map(input: Stage, function: Any) -> Stage:
    """The elements of the dataset that the function makes of each element, in order."""
    general = FlatMap(input, function)
    inner = general.function.template
    if general.function.eager_reason or not isinstance(inner, Slices):
        return general
    if len(inner.symbolic) < len(inner.tensors):
        return general  # The traced function computes only the tensors that are not constant.
    return _Rows(_ToBeSliced(input, general.function, inner))


class _ToBeSliced(Map):
    """For each element, the tensors that the function gives to `from_tensor_slices`."""

    name = "flat_map"

    def __init__(self, input: Stage, function: Any, slices: Slices) -> None:
        FunctionStage.__init__(self, input, function, slices.whole)


class _Rows(Unbatch):
    def cardinality(self) -> int:
        return UNKNOWN


class FlatMap(Interleave):
    """An `interleave` of one dataset at a time, which uses the batching rules of their stages."""

    def __init__(self, input: Stage, function: Any) -> None:
        super().__init__("flat_map", input, function)

    def _has_rules(self) -> bool:
        effects = self.function.plan.effects & (Effect.RANDOM | Effect.STATE)
        plain = not (self.function.eager_reason or self.on_demand or effects)
        return plain and not any(without_rule(self.function.template))

    def explained(self, settings: list[str]) -> str:
        if self._has_rules():
            return f"{self.name}({self.function.name}): runs on whole chunks, and gives"
        return super().explained(settings)

    def open(self, context: Context, state: State) -> Cursor:
        return _Cursor(self, context, state) if self._has_rules() else super().open(context, state)


class _Pace:
    """How many elements to take at once, and how many to open one at a time before that."""

    def __init__(self) -> None:
        self.count, self.one_at_a_time = 1, 0


class _Open(NamedTuple):
    """An open inner dataset, and where in the input its element was."""

    feed: Feed
    source: State
    origin: Column


class _Cursor(Passing):
    """A dataset that is large, slow or has an error is opened, which streams it through threads.

    The state has the form of an `interleave`'s, so that either cursor can go on from the other's.
    """

    def __init__(self, stage: FlatMap, context: Context, state: State) -> None:
        super().__init__(Feed.of(stage.inputs[0], context, state and state["input"]))
        self._function, self._context = stage.function, context
        self._captured = [context.value(tensor) for tensor in stage.function.captures]
        self._pace: _Pace = context.memory.setdefault((_Pace, stage.plan), _Pace())
        self._opened: int = state["opened"] if state else 0
        self._open: _Open | None = None
        for slot in state["slots"] if state else ():
            feed = Feed.of(stage.inputs[0], context, slot["source"])
            element = feed.take(1)
            feed.close()
            if not isinstance(element, Chunk):
                raise errors.FailedPreconditionError(
                    "the input has changed since the state was saved"
                )
            self._open = self._opening(element, slot["source"], slot["position"])

    def next(self, limit: int) -> Item | None:
        while True:
            if self._open and (item := self._open.feed.take(limit)) is not None:
                return _traced_back(item, self._open.origin)
            self._open, pace = None, self._pace
            self.input.ready()
            ahead = self.input.peek(min(pace.count, limit))
            if ahead is None:
                return self.input.take(1)
            if pace.one_at_a_time:
                pace.one_at_a_time -= 1
                source, self._opened = self.input.position(), self._opened + 1
                self._open = self._opening(self.input.take_chunk(1), source, None)
            elif (rows := self._all_at_once(ahead)) is not None:
                self._opened += self.input.take_chunk(ahead.count).count
                return Chunk(rows.parts, origins.ungrouped(ahead.origins, rows.lengths))

    def _all_at_once(self, chunk: Chunk) -> Rows | None:
        """The elements of the chunk's datasets. Where there are none, the pace has changed."""
        pace, budget, start = self._pace, self._context.chunk_bytes, time.thread_time()
        inputs = [*chunk.columns, *[Shared(value, chunk.count) for value in self._captured]]
        before = _memory.set_allowance(max(_LEAST_ALLOWANCE, 8 * budget))
        try:
            with Runtime():
                parameters = self._function.plan.run_chunk(inputs, chunk.count)
                rows = elements_of(Instances(self._function.template, parameters, chunk.count))
        except Declined:
            pace.one_at_a_time = max(chunk.count, _OPENED_BETWEEN_TRIES)
            return None
        except CHUNK_ERRORS as error:
            too_large = isinstance(error, MemoryError | errors.ResourceExhaustedError)
            pace.count = max(chunk.count // 4, 1)
            if chunk.count == 1:
                pace.one_at_a_time = _OPENED_BETWEEN_TRIES if too_large else 1
            return None
        finally:
            _memory.set_allowance(before)
        size, seconds = sum([part.nbytes for part in rows.parts]), time.thread_time() - start
        fitting = int(chunk.count * min(budget / (size + 1), _LONGEST_SECONDS / (seconds + 1e-9)))
        pace.count = max(1, min(fitting, max(pace.count, _GROWTH * chunk.count), MOST_ELEMENTS))
        pace.one_at_a_time = 0 if fitting > 1 else _OPENED_BETWEEN_TRIES
        return rows

    def _opening(self, element: Chunk, source: State, position: State) -> _Open:
        try:
            inner, bindings = self._function.made_for(element.compacted().at(0), self._captured)
        except errors.OpError as error:
            feed = Feed(partial(Refused, error), self._context, position, True)
        else:
            feed = Feed.of(inner, self._context.divided(1)._replace(bindings=bindings), position)
        return _Open(feed, source, element.origins)

    def state(self) -> State:
        slots = [
            {"turn": 0, "number": self._opened - 1, "source": source, "position": feed.position()}
            for feed, source, _ in filter(None, [self._open])
        ]
        counts = {"opened": self._opened, "turn": 0, "taken": 0}
        return {"input": self.input.position(), "slots": slots, **counts}

    def close(self) -> None:
        if self._open:
            self._open.feed.close()
        super().close()


def _traced_back(item: Chunk | Failure, origin: Column) -> Item:
    """An inner dataset's item, as one that comes from where the dataset's element did."""
    if isinstance(item, Chunk):
        places = item.origins if origins.is_unknown(origin) else Shared(origin.at(0), item.count)
        return Chunk(item.columns, places)
    if isinstance(item.error, errors.OpError):
        return Failure(origins.located(copy.copy(item.error), origin.at(0)), item.lost)
    return item
