"""`skip`: all but the first elements."""

import sys
from typing import Any

from headrace.data.engine.chunk import Chunk, Item
from headrace.data.engine.feed import Counting
from headrace.data.engine.stage import UNKNOWN, Context, Cursor, Stage, State
from headrace.data.engine.traits import Trait
from headrace.graph.static import known_int


class Skip(Stage):
    """What follows the first `count` elements, or nothing if that is negative."""

    name = "skip"
    traits = Trait.IGNORES_VALUES

    def __init__(self, input: Stage, count: Any) -> None:
        super().__init__(input.layout, input)
        self.count = self.skips = self.integer("count", count)

    def cardinality(self) -> int:
        total, count = self.inputs[0].cardinality(), known_int(self.count)
        if count is None:
            return UNKNOWN
        if total < 0:
            return total
        return 0 if count < 0 else max(total - count, 0)

    def settings(self) -> dict[str, Any]:
        return {"count": self.count}

    def cut_in_groups(self, rows: Stage, size: int) -> Stage | None:
        count = known_int(self.count)
        return None if count is None else Skip(rows, count * size)

    def open(self, context: Context, state: State) -> Cursor:
        count = context.number(self.count)
        return _Cursor(self.inputs[0], context, state, sys.maxsize if count < 0 else count)


class _Cursor(Counting):
    def __init__(self, input: Stage, context: Context, state: State, skipped: int) -> None:
        super().__init__(input, context, state)
        self._skipped = skipped

    def next(self, limit: int) -> Item | None:
        while self.count < self._skipped:
            item = self.input.take(self._skipped - self.count)
            if not isinstance(item, Chunk):
                return item
            self.count += item.count
        return self.input.pull(limit)
