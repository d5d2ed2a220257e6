"""`unbatch`: the rows of each element."""

import numpy as np

from headrace import errors
from headrace.data.engine import origins
from headrace.data.engine.chunk import Chunk, Deferred, Failure, Item
from headrace.data.engine.feed import Feed, Passing
from headrace.data.engine.stage import UNKNOWN, Context, Cursor, Stage, State
from headrace.data.engine.traits import Trait
from headrace.data.stages.slices import row_count, rows_of
from headrace.graph.specs import Layout, TensorSpec
from headrace.values.columns import Stacked


class Unbatch(Stage):
    """Splits each element along its first axis."""

    name = "unbatch"
    traits = Trait.IGNORES_POSITIONS | Trait.MULTIPLIES

    def __init__(self, input: Stage) -> None:
        super().__init__(input.layout.changed(lambda spec: spec.unbatched()), input)
        self._rows_in_each = row_count(input.layout)

    def cardinality(self) -> int:
        total = self.inputs[0].cardinality()
        if total < 0:
            return total
        return UNKNOWN if self._rows_in_each is None else total * self._rows_in_each

    def open(self, context: Context, state: State) -> Cursor:
        return _Cursor(Feed.of(self.inputs[0], context, state), self.inputs[0].layout)


class _Cursor(Passing):
    def __init__(self, feed: Feed, batched: Layout) -> None:
        super().__init__(feed)
        self._batched = batched
        self._dense = all(isinstance(spec, TensorSpec) for spec, _ in batched.leaves)

    def next(self, limit: int) -> Item | None:
        while isinstance(chunk := self.input.take(limit), Chunk):
            rows = self._all_rows(chunk)
            if rows is None:
                return Deferred(lambda: self._each_apart(chunk))
            if rows.count:
                return rows
        return chunk

    def _all_rows(self, chunk: Chunk) -> Chunk | None:
        parts = [rows for column in chunk.columns if self._dense and (rows := column.rows())]
        if not parts or len(parts) < len(chunk.columns):
            return None
        if not all(np.array_equal(splits, parts[0][1]) for _, splits in parts[1:]):
            return None
        places = origins.ungrouped(chunk.origins, np.diff(parts[0][1]))
        return Chunk([Stacked(flat) for flat, _ in parts], places)

    def _each_apart(self, chunk: Chunk) -> list[Item]:
        items: list[Item] = []
        for at in range(chunk.count):
            try:
                rows = rows_of(self._batched, chunk.at(at))
            except errors.OpError as error:
                items.append(Failure(origins.located(error, chunk.origins.at(at))))
                continue
            if rows.count:
                places = origins.ungrouped(chunk.origins.cut(at, at + 1), np.array([rows.count]))
                items.append(Chunk(rows.columns, places))
        return items
