"""`take`: the first elements."""

from typing import Any

from headrace.data.engine.chunk import Chunk, Item
from headrace.data.engine.feed import Counting
from headrace.data.engine.stage import INFINITE, UNKNOWN, Context, Cursor, Stage, State
from headrace.data.engine.traits import Trait
from headrace.graph.static import known_int


class Take(Stage):
    """At most `count` elements, or all if that is negative. Errors do not count."""

    name = "take"
    traits = Trait.IGNORES_VALUES | Trait.ENDS_EARLY

    def __init__(self, input: Stage, count: Any) -> None:
        super().__init__(input.layout, input)
        self.count = self.takes = self.integer("count", count)

    def cardinality(self) -> int:
        total, count = self.inputs[0].cardinality(), known_int(self.count)
        if count is None or total == UNKNOWN:
            return UNKNOWN
        if count < 0:
            return total
        return count if total == INFINITE else min(total, count)

    def settings(self) -> dict[str, Any]:
        return {"count": self.count}

    def cut_in_groups(self, rows: Stage, size: int) -> Stage | None:
        count = known_int(self.count)
        return None if count is None else Take(rows, count * size)

    def open(self, context: Context, state: State) -> Cursor:
        count = context.number(self.count)
        if count < 0:
            return self.inputs[0].open(context, state)
        return _Cursor(self.inputs[0], context, state, count)


class _Cursor(Counting):
    def __init__(self, input: Stage, context: Context, state: State, most: int) -> None:
        super().__init__(input, context, state)
        self._most = most

    def next(self, limit: int) -> Item | None:
        if self.count >= self._most:
            return None
        item = self.input.take(min(limit, self._most - self.count))
        if isinstance(item, Chunk):
            self.count += item.count
        return item
