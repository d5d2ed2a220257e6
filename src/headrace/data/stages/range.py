"""`range`: evenly spaced integers."""

from typing import Any

import numpy as np

from headrace import errors
from headrace.data.engine import origins
from headrace.data.engine.chunk import Chunk, Item
from headrace.data.engine.stage import UNKNOWN, Context, Cursor, Stage, State
from headrace.graph.specs import Layout, TensorSpec
from headrace.values.columns import Stacked
from headrace.values.dtypes import DType


class Range(Stage):
    """The numbers of Python's `range`."""

    name = "range"

    def __init__(self, start: Any, stop: Any, step: Any, dtype: DType) -> None:
        super().__init__(Layout(TensorSpec([], dtype)))
        given = {"start": start, "stop": stop, "step": step}
        self._bounds = {name: self.integer(name, value) for name, value in given.items()}
        self._dtype = dtype
        self._count = UNKNOWN
        if not self.symbolic:
            self._count = _length(*[int(bound.numpy()) for bound in self._bounds.values()])

    def cardinality(self) -> int:
        return self._count

    def settings(self) -> dict[str, Any]:
        return self._bounds

    def open(self, context: Context, state: State) -> Cursor:
        start, stop, step = map(context.number, self._bounds.values())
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
