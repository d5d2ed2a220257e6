"""`zip` and `enumerate`: several inputs side by side."""

from typing import Any

from headrace.data.engine import origins
from headrace.data.engine.chunk import Chunk, Failure, Item
from headrace.data.engine.feed import Several
from headrace.data.engine.stage import INFINITE, UNKNOWN, Context, Cursor, Stage, State
from headrace.data.engine.traits import Trait
from headrace.data.stages.range import Range
from headrace.data.stages.traps import check_zip
from headrace.graph.specs import Layout
from headrace.values import dtypes, nest


class Zip(Stage):
    """Elements with the structure of the nested inputs, for as long as each input has one."""

    name = "zip"
    traits = Trait.KEEPS_POSITIONS

    def __init__(self, inputs: Any) -> None:
        layout = Layout(nest.map_structure(lambda stage: stage.layout.structure, inputs))
        super().__init__(layout, *nest.flatten(inputs))
        check_zip(self.inputs)

    def cardinality(self) -> int:
        counts = [stage.cardinality() for stage in self.inputs]
        if UNKNOWN in counts:
            return UNKNOWN
        return min((count for count in counts if count != INFINITE), default=INFINITE)

    def open(self, context: Context, state: State) -> Cursor:
        return _Cursor(self.inputs, context, state)


class Enumerate(Zip):
    """Each element with its position."""

    name = "enumerate"

    def __init__(self, input: Stage, start: Any) -> None:
        super().__init__((Range(start, dtypes.int64.max, 1, dtypes.int64), input))

    def cardinality(self) -> int:
        return self.inputs[1].cardinality()


class _Cursor(Several):
    def next(self, limit: int) -> Item | None:
        count = limit
        for feed in self.feeds:
            available = feed.ready(limit)
            count = min(count, available or 1)
            if available is None:
                break
        items = []
        for feed in self.feeds:
            if (item := feed.take(count)) is None:
                break
            items.append(item)
        chunks = [item for item in items if isinstance(item, Chunk)]
        if len(chunks) < len(self.feeds):
            return next((item for item in items if isinstance(item, Failure)), None)
        known = (chunk.origins for chunk in chunks if not origins.is_unknown(chunk.origins))
        parts = [column for chunk in chunks for column in chunk.columns]
        return Chunk(parts, next(known, chunks[0].origins))
