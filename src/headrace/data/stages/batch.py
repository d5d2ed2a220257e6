"""`batch`, `padded_batch` and `ragged_batch`: runs of elements, stacked."""

from functools import partial
from typing import Any

from headrace.data.engine.assembly import Assembly, is_assembled
from headrace.data.engine.chunk import Chunk, Deferred, Failure, Item, Work
from headrace.data.engine.feed import Feed, Passing
from headrace.data.engine.stacking import Stacker
from headrace.data.engine.stage import UNKNOWN, Context, Cursor, Stage, State, require_at_least
from headrace.data.engine.traits import Trait
from headrace.graph.static import known_int


class Batch(Stage):
    """Batches of `size` elements. An error takes the place of the batch that it falls in."""

    traits = Trait.IGNORES_POSITIONS

    def __init__(
        self, name: str, input: Stage, size: Any, drop_remainder: Any, stacker: Stacker
    ) -> None:
        self.name = name
        super().__init__(input.layout, input)
        self.size = self.integer("batch_size", size, least=1)
        self.drop_remainder = bool(drop_remainder)
        self.stacker = stacker
        first_size = known_int(self.size) if self.drop_remainder else None
        self.layout = stacker.layout.changed(lambda spec: spec.batched(first_size))

    def cardinality(self) -> int:
        total, size = self.inputs[0].cardinality(), known_int(self.size)
        if size is None:
            return UNKNOWN
        if total < 0:
            return total
        return total // size if self.drop_remainder else -(-total // size)

    def settings(self) -> dict[str, Any]:
        own = {"batch_size": self.size, "drop_remainder": self.drop_remainder}
        return own | self.stacker.settings()

    def details(self) -> list[Any]:
        return self.stacker.details()

    def group_size(self) -> int | None:
        return known_int(self.size)

    def open(self, context: Context, state: State) -> Cursor:
        return self.open_last(context, state, None)

    def open_last(self, context: Context, state: State, copy_out: Work | None) -> Cursor:
        # The copy is cheapest before batching, while the chunk is in its thread's cache.
        size = require_at_least("batch_size", context.number(self.size), 1)
        feed = Feed.of(self.inputs[0], context._replace(batch_size=size), state)
        if self.stacker.makes_views and not is_assembled(size * self.stacker.row_bytes, context):
            feed.finish = copy_out
        return _Cursor(self, feed, size, context)


class _Cursor(Passing):
    def __init__(self, stage: Batch, feed: Feed, size: int, context: Context) -> None:
        super().__init__(feed)
        self._stage, self._size, self._context = stage, size, context

    def next(self, limit: int) -> Item | None:
        stacker, wanted = self._stage.stacker, limit * self._size
        whole_batches = min(limit, (self.input.ready(wanted) or 0) // self._size)
        if whole_batches:
            chunk = self.input.take_chunk(whole_batches * self._size)
            return Deferred(partial(stacker.batches, chunk, self._size, self._context.chunk_bytes))
        batch = Assembly(stacker, self._size, self._context)
        while batch.count < self._size and self.input.ready(wanted - batch.count) is not None:
            item = self.input.take(self._size - batch.count)
            if not isinstance(item, Chunk):
                return item and Failure(item.error, item.lost + batch.count)
            batch.add(item)
        if batch.count == 0 or (batch.count < self._size and self._stage.drop_remainder):
            return None
        return Deferred(batch.batch)
