"""`counter` and `random`: numbers without end."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from headrace.data.engine import origins
from headrace.data.engine.chunk import Chunk, Item
from headrace.data.engine.stage import INFINITE, Context, Cursor, Stage, State
from headrace.graph.randomness import global_seed
from headrace.graph.specs import Layout, TensorSpec
from headrace.kernels import _philox
from headrace.values import dtypes
from headrace.values.columns import Stacked
from headrace.values.dtypes import DType

_NO_GLOBAL_SEED = 87654321
_SEED_MODULUS = 2**31 - 1


class Counter(Stage):
    """`start`, and then `step` more each time."""

    name = "counter"

    def __init__(self, start: Any, step: Any, dtype: DType) -> None:
        super().__init__(Layout(TensorSpec([], dtype)))
        self.start, self.step = self.parameter(start, dtype), self.parameter(step, dtype)
        if self.start.dtype is not dtype or self.step.dtype is not dtype:
            raise ValueError(f"start and step of counter must be of dtype {dtype.name}")

    def cardinality(self) -> int:
        return INFINITE

    def settings(self) -> dict[str, Any]:
        return {"start": self.start, "step": self.step}

    def open(self, context: Context, state: State) -> Cursor:
        start, step = context.value(self.start), context.value(self.step)
        return _Cursor(lambda places: start + places.astype(step.dtype) * step, state)


class Random(Stage):
    """Random numbers below 2 ** 32. With a seed, each pass gives the same unless `redraw`."""

    name = "random"

    def __init__(self, seed: Any, redraw: bool) -> None:
        super().__init__(Layout(TensorSpec([], dtypes.int64)))
        self.draw_seed(seed)
        self._fixed = None if seed is None or redraw else _seed_pair(int(seed))

    def cardinality(self) -> int:
        return INFINITE

    def open(self, context: Context, state: State) -> Cursor:
        return _Cursor(partial(_drawn, *self._fixed or (self.key(context), 0)), state)


def _seed_pair(seed: int) -> tuple[int, int]:
    """The two seeds that TensorFlow makes of the global one and an op's own."""
    first = _NO_GLOBAL_SEED if (chosen := global_seed()) is None else chosen % _SEED_MODULUS
    return (first, seed % _SEED_MODULUS) if first or seed % _SEED_MODULUS else (0, _SEED_MODULUS)


def _drawn(key: int, stream: int, places: np.ndarray) -> np.ndarray:
    """Consecutive words of Philox, which gives four for each step of its counter."""
    step, skipped = divmod(int(places[0]), 4)
    words = np.empty(skipped + len(places), np.uint32)
    _philox.words(np.array([[key, step, stream]], np.uint64), np.array([0, len(words)]), words)
    return words[skipped:].astype(np.int64)


class _Cursor(Cursor):
    def __init__(self, numbers_at: Callable[[np.ndarray], np.ndarray], state: State) -> None:
        self._numbers_at = numbers_at
        self._given: int = state or 0

    def next(self, limit: int) -> Item | None:
        places = np.arange(self._given, self._given + limit)
        self._given += limit
        return Chunk([Stacked(self._numbers_at(places))], origins.unknown(limit))

    def state(self) -> State:
        return self._given
