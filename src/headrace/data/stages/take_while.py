"""`take_while`: the elements before the first that fails a test."""

from typing import Any

import numpy as np

from headrace.data.engine.chunk import Chunk, Item
from headrace.data.engine.feed import Feed, Passing
from headrace.data.engine.stage import Context, Cursor, Stage, State
from headrace.data.engine.traits import Trait
from headrace.data.stages.measure import Measure
from headrace.values import dtypes


class TakeWhile(Stage):
    """The input up to the first element for which the predicate gives False."""

    name = "take_while"
    traits = Trait.ENDS_EARLY

    def __init__(self, input: Stage, predicate: Any) -> None:
        tested = Measure("predicate", input, predicate)
        if tested.dtype is not dtypes.bool:
            raise ValueError(f"the predicate must give a bool, but it gives {tested.dtype.name}")
        super().__init__(input.layout, tested)

    def open(self, context: Context, state: State) -> Cursor:
        return _Cursor(self.inputs[0], context, state)


class _Cursor(Passing):
    def __init__(self, tested: Stage, context: Context, state: State) -> None:
        super().__init__(Feed.of(tested, context, state and state["input"]))
        self._stopped: bool = bool(state and state["stopped"])

    def next(self, limit: int) -> Item | None:
        item = None if self._stopped else self.input.take(limit)
        if not isinstance(item, Chunk):
            return item
        *element, truths = item.columns
        failing = np.flatnonzero(~np.asarray(truths.stacked()))
        self._stopped = len(failing) > 0
        count = int(failing[0]) if self._stopped else item.count
        return Chunk(element, item.origins).cut(0, count) if count else None

    def state(self) -> State:
        return {"input": self.input.position(), "stopped": self._stopped}
