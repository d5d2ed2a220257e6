"""`interleave` and `flat_map`: the elements of a dataset made from each element."""

import os
import sys
from collections import deque
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from headrace import errors
from headrace.data.engine import origins
from headrace.data.engine.chunk import Chunk, Deferred, Item, joined
from headrace.data.engine.feed import Feed, Passing, Refused
from headrace.data.engine.inner_datasets import InnerDatasets, RewrittenDatasets
from headrace.data.engine.sizing import ChunkSizer
from headrace.data.engine.stage import (
    INFINITE,
    UNKNOWN,
    Context,
    Cursor,
    Stage,
    State,
    require_at_least,
)
from headrace.data.engine.traits import Trait
from headrace.graph.op import Effect
from headrace.graph.randomness import mix, random_bits
from headrace.graph.runtime import Runtime
from headrace.records.upcoming import MOST_FILES_AHEAD, Upcoming
from headrace.values.arrays import Value
from headrace.values.columns import Column, Shared

_LARGE_CHUNK = 256
_LARGE_BYTES = 256 << 10
_MOST_PIECES_HELD = 64
# Small elements would fill a chunk only after thousands of inner datasets, and all that makes them.
_MOST_OPENED_FOR_A_CHUNK = 64


class Interleave(Stage):
    """Keeps `cycle_length` inner datasets open, and takes `block_length` from each in turn.

    With `errors_count`, an error uses up a place in its block, as in TensorFlow's parallel form.
    """

    traits = Trait.IGNORES_POSITIONS

    def __init__(
        self,
        name: str,
        input: Stage,
        function: Any,
        cycle_length: Any = 1,
        block_length: Any = 1,
        errors_count: bool = False,
    ) -> None:
        self.name = name
        self.function = InnerDatasets(function, input.layout)
        super().__init__(self.function.layout, input)
        self.follows_cores = cycle_length is None
        if self.follows_cores:
            cycle_length = os.cpu_count() or 1
        self.cycle_length = self.integer("cycle_length", cycle_length, least=1)
        self.block_length = self.integer("block_length", block_length, least=1)
        self.errors_count = errors_count
        self.plan, self.inner = self.function.plan, self.function.template
        if self.plan.effects & Effect.STATE:
            self.traits |= Trait.CALLS_BACK
        self.symbolic += self.function.captures
        self.on_demand |= self.function.on_demand
        if self.function.eager_reason or self.function.plan.effects & Effect.RANDOM:
            self.draw_seed(None)

    def cardinality(self) -> int:
        endless = self.errors_count and self.inputs[0].cardinality() == INFINITE
        return INFINITE if endless else UNKNOWN  # TensorFlow knows it only in its parallel form.

    def settings(self) -> dict[str, Any]:
        return {"cycle_length": self.cycle_length, "block_length": self.block_length}

    def explained(self, settings: list[str]) -> str:
        reason = self.function.eager_reason
        how = f"called for each element, because {reason}" if reason else "traced once"
        return f"{self.name}({', '.join([self.function.name, *settings])}): {how}, and gives"

    def with_inner(self, rewrite: Callable[[Stage], Stage]) -> Stage:
        function = RewrittenDatasets(self.function, rewrite)
        return self.changed(function=function, inner=function.template)

    def open(self, context: Context, state: State) -> Cursor:
        return _Cursor(self, context, state)


class _Slot(NamedTuple):
    """An open inner dataset, and where in the input its element was."""

    feed: Feed
    number: int
    source: State
    origin: Column


class _Cursor(Passing):
    def __init__(self, stage: Interleave, context: Context, state: State) -> None:
        cycle = require_at_least("cycle_length", context.number(stage.cycle_length), 1)
        block = require_at_least("block_length", context.number(stage.block_length), 1)
        super().__init__(Feed.of(stage.inputs[0], context, state and state["input"]))
        self._stage, self._context = stage, context
        self._captured = [context.value(tensor) for tensor in stage.function.captures]
        self._cycle, self._block = cycle, block if cycle > 1 else sys.maxsize
        self._inner_context = context.divided(cycle)
        self._opened: int = state["opened"] if state else 0
        self._turn: int = state["turn"] if state else 0
        self._taken: int = state["taken"] if state else 0
        self._sizer = ChunkSizer(context, stage)
        self._input_ended = False
        self._slots: dict[int, _Slot] = {}
        self._coming: deque[_Slot] = deque()
        quiet = not (
            stage.on_demand or stage.function.eager_reason or stage.anywhere(Trait.CALLS_BACK)
        )
        reads_files = stage.function.template.anywhere(Trait.READS_FILES)
        looks_ahead = quiet and reads_files
        self._upcoming = Upcoming(context.workers, cycle) if looks_ahead else None
        for saved in state["slots"] if state else ():
            self._slots[saved["turn"]] = self._reopened(saved)

    def next(self, limit: int) -> Item | None:
        wanted = 1 if self._stage.on_demand else self._sizer.count(limit)
        pieces: list[Chunk] = []
        order: list[np.ndarray] = []
        count = size = 0
        most_opened = self._opened + self._cycle + _MOST_OPENED_FOR_A_CHUNK
        while count < wanted and size < 2 * self._context.chunk_bytes:
            if pieces and self._opened > most_opened:
                break
            feed = self._feed_in_turn()
            if feed is None or not feed.ready():
                if pieces:
                    break
                return None if feed is None else self._failure_of(feed)
            if self._cycle == 1 and self._is_large(feed):
                # Joining would only copy it.
                if pieces:
                    break
                return self._from_one(limit)
            if rounds := self._whole_rounds(wanted - count):
                taken, places = self._from_all(rounds)
            else:
                taken = [self._from_one(wanted - count)]
                places = np.arange(taken[0].count)
            pieces += taken if len(pieces) < _MOST_PIECES_HELD else map(Chunk.compacted, taken)
            order.append(places + count)
            count, size = count + len(places), size + sum([piece.nbytes for piece in taken])
        self._sizer.note(count, size)
        if len(pieces) == len(order):
            return Deferred(lambda: [joined(pieces)])
        return Deferred(lambda: [joined(pieces).take(np.concatenate(order))])

    def _feed_in_turn(self) -> Feed | None:
        """The feed whose element or failure is next, or None at the end."""
        while self._slots or not self._input_ended:
            if self._turn not in self._slots and self._coming:
                self._slots[self._turn] = self._coming.popleft()
            elif self._turn not in self._slots:
                available = self._input_ready()
                if available == 0:
                    return self.input
                self._input_ended = available is None
                if available:
                    self._slots[self._turn] = self._next_slot()
            self._open_early()
            slot = self._slots.get(self._turn)
            if slot is not None and slot.feed.ready() is not None:
                return slot.feed
            self._slots.pop(self._turn, None)
            self._advance()
        return None

    def _input_ready(self) -> int | None:
        """One element may last for long, so no more are asked for than have been used."""
        return self.input.ready(self._cycle + self._opened)

    def _next_slot(self) -> _Slot:
        source, number = self.input.position(), self._opened
        self._opened += 1
        return self._slot(self.input.take_chunk(1), number, source)

    def _open_early(self) -> None:
        """Once files prove to be remote, open the next inner datasets, which start on theirs."""
        upcoming, coming = self._upcoming, self._coming
        while (
            upcoming
            and upcoming.has_room
            and len(coming) < MOST_FILES_AHEAD
            and self._input_ready()
        ):
            coming.append(self._next_slot())

    def _is_large(self, feed: Feed) -> bool:
        count = feed.ready() or 0
        return count >= _LARGE_CHUNK or count * self._sizer.element_bytes >= _LARGE_BYTES

    def _failure_of(self, feed: Feed) -> Item | None:
        failure = feed.take(1)
        if feed is not self.input:
            self._count_taken(self._stage.errors_count)
        return failure

    def _slot(self, element: Chunk, number: int, source: State, position: State = None) -> _Slot:
        context, runtime = self._inner_context.branched(number), Runtime()
        if self._stage.seed is not None:
            key = self._stage.key(context)
            context = context.branched(key)
            runtime = Runtime(keys=random_bits(mix(context.epoch), number), entropy=key)
        if self._stage.function.eager_reason:
            context = context._replace(memory={})  # Its stages are new, and are not used again.
        values: list[Value] = element.compacted().at(0)
        try:
            with runtime:
                inner, bindings = self._stage.function.made_for(values, self._captured)
        except errors.OpError as error:
            refused = partial(Refused, origins.located(error, element.origins.at(0)))
            return _Slot(Feed(refused, context, position, True), number, source, element.origins)
        feed = Feed.of(inner, context._replace(bindings=bindings), position)
        return _Slot(feed, number, source, element.origins)

    def _reopened(self, saved: State) -> _Slot:
        """The state holds no elements, so the slot's own is read from the input again."""
        feed = Feed.of(self._stage.inputs[0], self._context, saved["source"])
        element = feed.take(1)
        feed.close()
        if not isinstance(element, Chunk):
            raise errors.FailedPreconditionError("the input has changed since the state was saved")
        return self._slot(element, saved["number"], saved["source"], saved["position"])

    def _advance(self) -> None:
        self._taken = 0
        self._turn = (self._turn + 1) % self._cycle
        if self._input_ended and self._slots and self._turn not in self._slots:
            self._turn = min(self._slots, key=self._distance)

    def _distance(self, turn: int) -> int:
        return (turn - self._turn) % self._cycle

    def _count_taken(self, count: int) -> None:
        self._taken += count
        if self._taken == self._block:
            self._advance()

    def _from_one(self, limit: int) -> Chunk:
        chunk = _taken_from(self._slots[self._turn], min(limit, self._block - self._taken))
        self._count_taken(chunk.count)
        return chunk

    def _whole_rounds(self, limit: int) -> int:
        """How many times each slot can give a whole block from the chunk that it has."""
        settled = self._input_ended or len(self._slots) == self._cycle
        if self._taken or not settled or self._stage.on_demand:
            return 0
        rounds = limit // (self._block * len(self._slots))
        for slot in self._slots.values():
            if rounds:
                rounds = min(rounds, (slot.feed.ready() or 0) // self._block)
        return rounds

    def _from_all(self, rounds: int) -> tuple[list[Chunk], np.ndarray]:
        """Whole blocks from each slot, and the order that takes them in turns."""
        turns = sorted(self._slots, key=self._distance)
        pieces = [_taken_from(self._slots[turn], rounds * self._block) for turn in turns]
        places = np.arange(len(turns) * rounds * self._block).reshape(len(turns), rounds, -1)
        return pieces, places.transpose(1, 0, 2).ravel()

    def state(self) -> State:
        slots = [
            {"turn": turn, "number": number, "source": source, "position": feed.position()}
            for turn, (feed, number, source, _) in self._slots.items()
        ]
        # What was opened early has given nothing, so it counts as still in the input.
        early = self._coming[0] if self._coming else None
        source, opened = (
            (early.source, early.number) if early else (self.input.position(), self._opened)
        )
        counts = {"opened": opened, "turn": self._turn, "taken": self._taken}
        return {"input": source, "slots": slots, **counts}

    def close(self) -> None:
        for slot in (*self._slots.values(), *self._coming):
            slot.feed.close()
        super().close()


def _taken_from(slot: _Slot, count: int) -> Chunk:
    """Elements that come from no file of their own are traced back to the one that made them."""
    chunk = slot.feed.take_chunk(count)
    if origins.is_unknown(chunk.origins) and not origins.is_unknown(slot.origin):
        return Chunk(chunk.columns, Shared(slot.origin.at(0), chunk.count))
    return chunk
