"""The last stage of every iterator, which makes values fit to give away."""

from __future__ import annotations

from functools import partial

import numpy as np

from headrace.data.engine.chunk import Chunk, Item, then
from headrace.data.engine.feed import Feed, Passing
from headrace.data.engine.stage import Context, Cursor, Stage, State
from headrace.data.engine.traits import Trait
from headrace.values import arrays
from headrace.values.arrays import Value
from headrace.values.columns import Listed, Stacked, Varying


class Output(Stage):
    """Copies each column that is strided, read-only or shared with another, as deferred work."""

    name = "output"

    def __init__(self, input: Stage) -> None:
        super().__init__(input.layout, input)

    def open(self, context: Context, state: State) -> Cursor:
        stage = self.inputs[0]
        last = partial(stage.open_last, context, copy_out=_owned)
        return _Cursor(Feed(last, context, state, stage.on_demand, stage))


def with_output(stage: Stage) -> Stage:
    """The pipeline with an Output stage, put before a last `prefetch` so that it runs ahead too."""
    return stage.with_inputs(with_output) if Trait.ONLY_TUNES in stage.traits else Output(stage)


class _Cursor(Passing):
    def next(self, limit: int) -> Item | None:
        item = self.input.pull(limit)
        return item and then(item, _owned)


def _owned(chunk: Chunk) -> list[Item]:
    seen: list[tuple[int, int]] = []

    def own(value: Value) -> Value:
        if type(value) is not np.ndarray:
            return value
        if not value.flags.carray or arrays.overlaps(value, seen):
            out = np.empty(value.shape, value.dtype)
            arrays.copy_final(value, out)
            return out
        return arrays.compacted(value)

    owned = [
        column.changed(own) if type(column) in (Stacked, Varying, Listed) else column
        for column in chunk.columns
    ]
    return [Chunk(owned, chunk.origins)]
