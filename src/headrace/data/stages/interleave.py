"""`interleave` and `flat_map`: the elements of a dataset made from each element."""

import sys
from collections.abc import Iterable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from headrace import errors
from headrace.data.engine import origins
from headrace.data.engine.chunk import Chunk, Deferred, Failure, Item, joined
from headrace.data.engine.feed import Feed, Merging, Passing
from headrace.data.engine.inner_datasets import InnerDatasets
from headrace.data.engine.stage import Context, Cursor, Stage, State, require_at_least
from headrace.graph.op import Effect
from headrace.graph.randomness import mix, random_bits
from headrace.graph.runtime import Runtime
from headrace.values.arrays import Value
from headrace.values.columns import Column, Shared


class Interleave(Stage):
    """Keeps `cycle_length` inner datasets open, and takes `block_length` from each in turn.

    With `errors_count`, an error uses up a place in its block, as in TensorFlow's parallel form.
    """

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
        self.cycle_length = self.integer("cycle_length", cycle_length, least=1)
        self.block_length = self.integer("block_length", block_length, least=1)
        self.errors_count = errors_count
        self.symbolic += self.function.captures
        self.on_demand |= self.function.on_demand
        if self.function.eager_reason or self.function.plan.effects & Effect.RANDOM:
            self.draw_seed(None)

    def settings(self) -> dict[str, Any]:
        return {"cycle_length": self.cycle_length, "block_length": self.block_length}

    def parts(self) -> Iterable[Stage]:
        return *self.inputs, self.function.template

    def open(self, context: Context, state: State) -> Cursor:
        return Merging(partial(_Cursor, self, context), context, state, self)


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
        self._input_ended = False
        self._slots: dict[int, _Slot] = {}
        for saved in state["slots"] if state else ():
            self._slots[saved["turn"]] = self._reopened(saved)

    def next(self, limit: int) -> Item | None:
        while self._slots or not self._input_ended:
            if self._turn not in self._slots and (failure := self._fill_slot()):
                return failure
            slot = self._slots.get(self._turn)
            if slot is None or slot.feed.ready(limit) is None:
                self._slots.pop(self._turn, None)
                self._advance()
            elif rounds := self._whole_rounds(limit):
                return self._woven(rounds)
            else:
                return self._from_one(slot, limit)
        return None

    def _fill_slot(self) -> Failure | None:
        self._input_ended = self.input.ready() is None
        source, element = self.input.position(), self.input.take(1)
        if not isinstance(element, Chunk):
            return element
        self._opened += 1
        try:
            self._slots[self._turn] = self._slot(element, self._opened - 1, source, None)
        except errors.OpError as error:
            return Failure(origins.located(error, element.origins.at(0)))
        return None

    def _slot(self, element: Chunk, number: int, source: State, position: State) -> _Slot:
        context, runtime = self._inner_context.branched(number), Runtime()
        if self._stage.seed is not None:
            key = self._stage.key(context)
            context = context.branched(key)
            runtime = Runtime(keys=random_bits(mix(context.epoch), number), entropy=key)
        values: list[Value] = element.compacted().at(0)
        with runtime:
            inner, bindings = self._stage.function.made_for(values, self._captured)
        if self._stage.function.eager_reason:
            context = context._replace(memory={})  # Its stages are new, and are not used again.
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

    def _from_one(self, slot: _Slot, limit: int) -> Item | None:
        item = slot.feed.take(min(limit, self._block - self._taken))
        self._taken += item.count if isinstance(item, Chunk) else self._stage.errors_count
        if self._taken == self._block:
            self._advance()
        return _with_origin(item, slot) if isinstance(item, Chunk) else item

    def _whole_rounds(self, limit: int) -> int:
        """How many times each slot can give a whole block from the chunk that it has."""
        settled = self._input_ended or len(self._slots) == self._cycle
        if self._taken or not settled or self._stage.on_demand:
            return 0
        rounds = limit // (self._block * len(self._slots))
        for slot in self._slots.values():
            if rounds:
                rounds = min(rounds, (slot.feed.ready(limit) or 0) // self._block)
        return rounds

    def _woven(self, rounds: int) -> Item:
        slots = [self._slots[turn] for turn in sorted(self._slots, key=self._distance)]
        pieces = [_with_origin(slot.feed.take_chunk(rounds * self._block), slot) for slot in slots]
        if len(pieces) == 1:
            return pieces[0]
        order = np.arange(len(slots) * pieces[0].count).reshape(len(slots), rounds, self._block)
        return Deferred(lambda: [joined(pieces).take(order.transpose(1, 0, 2).ravel())])

    def state(self) -> State:
        slots = [
            {"turn": turn, "number": number, "source": source, "position": feed.position()}
            for turn, (feed, number, source, _) in self._slots.items()
        ]
        counts = {"opened": self._opened, "turn": self._turn, "taken": self._taken}
        return {"input": self.input.position(), "slots": slots, **counts}

    def close(self) -> None:
        for slot in self._slots.values():
            slot.feed.close()
        super().close()


def _with_origin(chunk: Chunk, slot: _Slot) -> Chunk:
    """Elements that come from no file of their own are traced back to the one that made them."""
    if origins.is_unknown(chunk.origins) and not origins.is_unknown(slot.origin):
        return Chunk(chunk.columns, Shared(slot.origin.at(0), chunk.count))
    return chunk
