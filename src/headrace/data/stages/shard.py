"""`shard`: every n-th element."""

from typing import Any

import numpy as np

from headrace import errors
from headrace.data.engine.chunk import Chunk, Item
from headrace.data.engine.feed import Counting
from headrace.data.engine.stage import UNKNOWN, Context, Cursor, Stage, State
from headrace.data.engine.traits import Trait
from headrace.data.stages.traps import check_shard
from headrace.graph.static import known_int


class Shard(Stage):
    """The elements whose position is `index` modulo `num_shards`."""

    name = "shard"
    traits = Trait.IGNORES_VALUES | Trait.SHARDS

    def __init__(self, input: Stage, num_shards: Any, index: Any) -> None:
        super().__init__(input.layout, input)
        self.shards = self.integer("num_shards", num_shards, least=1)
        self.index = self.integer("index", index, least=0)
        shards, first = known_int(self.shards), known_int(self.index)
        self._known = None if shards is None or first is None else _checked(shards, first)
        if shards != 1:
            check_shard(input)

    def cardinality(self) -> int:
        total = self.inputs[0].cardinality()
        if self._known is None:
            return UNKNOWN
        shards, index = self._known
        return total if total < 0 else len(range(index, total, shards))

    def settings(self) -> dict[str, Any]:
        return {"num_shards": self.shards, "index": self.index}

    def open(self, context: Context, state: State) -> Cursor:
        shards, index = _checked(context.number(self.shards), context.number(self.index))
        return _Cursor(self.inputs[0], context, state, shards, index)


def _checked(shards: int, index: int) -> tuple[int, int]:
    if not 0 <= index < shards:
        raise errors.InvalidArgumentError(f"there is no shard {index} among {shards}")
    return shards, index


class _Cursor(Counting):
    def __init__(
        self, input: Stage, context: Context, state: State, shards: int, index: int
    ) -> None:
        super().__init__(input, context, state)
        self._shards, self._index = shards, index

    def next(self, limit: int) -> Item | None:
        while isinstance(item := self.input.take(limit * self._shards), Chunk):
            first = (self._index - self.count) % self._shards
            self.count += item.count
            if first < item.count:
                return item.take(np.arange(first, item.count, self._shards))
        return item
