"""`range`: evenly spaced integers."""

from typing import Any

import numpy as np

from headrace import errors
from headrace.data.engine import origins
from headrace.data.engine.chunk import Chunk, Item
from headrace.data.engine.stage import UNKNOWN, Context, Cursor, Stage, State
from headrace.graph.specs import Layout, TensorSpec
from headrace.graph.static import known_int
from headrace.values.columns import Stacked
from headrace.values.dtypes import DType


class Range(Stage):
    """The numbers of Python's `range`."""

    name = "range"

    def __init__(self, start: Any, stop: Any, step: Any, dtype: DType) -> None:
        super().__init__(Layout(TensorSpec([], dtype)))
        given = {"start": start, "stop": stop, "step": step}
        self.bounds = {name: self.integer(name, value) for name, value in given.items()}
        self._dtype = dtype
        self.cardinality()  # A step of 0 is refused now.

    def cardinality(self) -> int:
        start, stop, step = map(known_int, self.bounds.values())
        if start is None or stop is None or step is None:
            return UNKNOWN
        return _length(start, stop, step)

    def settings(self) -> dict[str, Any]:
        return self.bounds

    def open(self, context: Context, state: State) -> Cursor:
        start, stop, step = map(context.number, self.bounds.values())
        return _Cursor(start, step, _length(start, stop, step), self._dtype, state)


def _length(start: int, stop: int, step: int) -> int:
    if step == 0:
        raise errors.InvalidArgumentError("the step of a range must not be 0")
    return max(0, -((start - stop) // step))


class _Cursor(Cursor):
    def __init__(self, start: int, step: int, count: int, dtype: DType, state: State) -> None:
        self._start, self._step, self._count, self._dtype = start, step, count, dtype
        self._given: int = state or 0

    def next(self, limit: int) -> Item | None:
        count = min(limit, self._count - self._given)
        if count <= 0:
            return None
        numbers = np.arange(count) * self._step + (self._start + self._given * self._step)
        self._given += count
        return Chunk([Stacked(numbers.astype(self._dtype.numpy))], origins.unknown(count))

    def state(self) -> State:
        return self._given
