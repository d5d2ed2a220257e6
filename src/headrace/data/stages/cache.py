"""`cache`: keeps the first whole pass in memory."""

from typing import Any, Self

from headrace.data.engine.chunk import MOST_ELEMENTS, Chunk, Failure, Item, bytes_in
from headrace.data.engine.feed import Feed
from headrace.data.engine.stage import Context, Cursor, Stage, State
from headrace.data.engine.traits import Trait

_Kept = list[Chunk | Failure]


class Cache(Stage):
    """Later passes give the same elements, and the same errors, without running the input."""

    name = "cache"
    traits = Trait.IGNORES_POSITIONS | Trait.KEEPS_ELEMENTS | Trait.HOLDS

    def __init__(self, input: Stage) -> None:
        super().__init__(input.layout, input)
        self._passes: dict[Any, _Kept] = {}

    def cardinality(self) -> int:
        return self.inputs[0].cardinality()

    def changed(self, **fields: Any) -> Self:
        # A copy with another input, such as one consumer's share, must not replay this one's.
        return super().changed(**fields, _passes={})

    def open(self, context: Context, state: State) -> Cursor:
        # Inside `interleave`, one description stands for another dataset for each element.
        shelf = context.bindings.setdefault(id(self), {}) if self.symbolic else self._passes
        # A resumed iterator may have other seeds, and must not get what these gave.
        seeds = tuple(context.seeds.get(id(stage)) for stage in self.walk())
        if seeds in shelf:
            return _Replaying(shelf[seeds], state)
        # The epoch is fixed, so that a resumed iterator fills the cache in the same order.
        feed = Feed.of(self.inputs[0], context._replace(epoch=0, branch=0), None)
        return _Filling(feed, lambda kept: shelf.setdefault(seeds, kept), state)

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_passes": {}}


def _size(item: Chunk | Failure) -> int:
    return item.count if isinstance(item, Chunk) else 1


class _Filling(Cursor):
    def __init__(self, feed: Feed, store: Any, state: State) -> None:
        self._feed, self._store = feed, store
        self._kept: _Kept = []
        self._given = 0
        while self._given < (state or 0) and self.next(state - self._given) is not None:
            pass

    def next(self, limit: int) -> Item | None:
        item = self._feed.take(min(limit, MOST_ELEMENTS))
        if item is None:
            self._store(self._kept)
            return None
        self._given += _size(item)
        if isinstance(item, Failure):
            self._kept.append(item)
            return item
        detached = Chunk([column.detached() for column in item.columns], item.origins.detached())
        self._kept.append(detached.frozen())
        return self._kept[-1]

    def state(self) -> State:
        return self._given

    def held_bytes(self) -> int:
        return bytes_in(self._kept)

    def close(self) -> None:
        self._feed.close()


class _Replaying(Cursor):
    def __init__(self, kept: _Kept, state: State) -> None:
        self._kept, self._rest = kept, iter(kept)
        self._given: int = state or 0
        self._to_skip = self._given

    def next(self, limit: int) -> Item | None:
        for item in self._rest:
            start, self._to_skip = self._to_skip, max(self._to_skip - _size(item), 0)
            if start < _size(item):
                self._given += _size(item) - start
                return item if isinstance(item, Failure) else item.cut(start, item.count)
        return None

    def held_bytes(self) -> int:
        return bytes_in(self._kept)

    def state(self) -> State:
        return self._given
