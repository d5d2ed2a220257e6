"""`repeat`: the input again and again."""

from functools import partial
from typing import Any

from headrace.data.engine.chunk import Chunk, Item
from headrace.data.engine.feed import Feed, Merging, Passing
from headrace.data.engine.stage import INFINITE, UNKNOWN, Context, Cursor, Stage, State
from headrace.data.engine.traits import Trait
from headrace.graph.randomness import mix
from headrace.graph.static import known_int

_GROWTH = 64


class Repeat(Stage):
    """`count` passes over the input, or no end of them if that is negative."""

    name = "repeat"
    traits = (
        Trait.IGNORES_POSITIONS | Trait.IGNORES_VALUES | Trait.KEEPS_ELEMENTS | Trait.MULTIPLIES
    ) | Trait.REPEATS

    def __init__(self, input: Stage, count: Any) -> None:
        super().__init__(input.layout, input)
        self.count = self.integer("count", -1 if count is None else count)

    def cardinality(self) -> int:
        total, count = self.inputs[0].cardinality(), known_int(self.count)
        if total == 0 or count == 0:
            return 0
        if count is None:
            return UNKNOWN
        if count < 0:
            return INFINITE
        return total if total < 0 else total * count

    def settings(self) -> dict[str, Any]:
        return {"count": self.count}

    def open(self, context: Context, state: State) -> Cursor:
        rounds = partial(_Cursor, self.inputs[0], context, context.number(self.count))
        return Merging(rounds, context, state, self)


class _Cursor(Passing):
    def __init__(self, input: Stage, context: Context, rounds: int, state: State) -> None:
        self._stage, self._context, self._rounds = input, context, rounds
        self._round: int = state["round"] if state else 0
        self._empty: bool = state["empty"] if state else True
        self._never_varies = all(map(_never_varies, input.walk()))
        self._whole: Chunk | None = None
        """A whole pass, if it is small and each is the same."""
        super().__init__(self._feed(state and state["input"]))

    def _feed(self, position: State) -> Feed:
        context = self._context._replace(epoch=mix(self._context.epoch, self._round))
        return Feed.of(self._stage, context, position)

    def next(self, limit: int) -> Item | None:
        while self._rounds and (item := self.input.take(limit)) is None:
            # Repeating nothing for ever would never return.
            if self._round + 1 == self._rounds or (self._empty and self._rounds < 0):
                return None
            if self._whole and self._whole.count <= limit:
                return self._more_rounds(self._whole, limit)
            self._round, self._empty, self._whole = self._round + 1, True, None
            self.input = self._feed(None)
        if not self._rounds:
            return None
        is_first, self._empty, self._whole = self._empty, False, None
        may_be_whole = is_first and self._never_varies
        if may_be_whole and type(item) is Chunk and item.nbytes < self._context.chunk_bytes // 8:
            item = self._whole = item.frozen()
        return item

    def _more_rounds(self, whole: Chunk, limit: int) -> Chunk:
        """Rounds for which no pass is opened. The input stays at the end of its last."""
        fitting = self._context.chunk_bytes // (whole.nbytes + whole.origins.nbytes)
        rounds = max(min(limit // whole.count, fitting, _GROWTH * (self._round + 1)), 1)
        if self._rounds > 0:
            rounds = min(rounds, self._rounds - 1 - self._round)
        self._round += rounds
        return whole.repeated(rounds)

    def state(self) -> State:
        return {"input": self.input.position(), "round": self._round, "empty": self._empty}


def _never_varies(stage: Stage) -> bool:
    """Whether the stage only moves elements that are in memory, in the same way each time."""
    outside = stage.on_demand or Trait.READS_FILES in stage.traits or stage.paths()
    return not (outside or stage.seed or stage.plan)
