"""`sample_from_datasets`: each element from an input chosen at random."""

from functools import partial
from itertools import compress
from typing import Any

import numpy as np

from headrace.data.engine.chunk import Item
from headrace.data.engine.feed import Merging
from headrace.data.engine.stage import INFINITE, UNKNOWN, Context, Cursor, Stage, State
from headrace.data.engine.traits import Trait
from headrace.data.engine.weaving import Weaving
from headrace.data.stages.concatenate import common_layout
from headrace.data.stages.take import Take
from headrace.graph.randomness import mix, random_bits

_MOST_DRAWS = 4096


def _shares(weights: Any, count: int) -> np.ndarray:
    shares = np.ones(count) if weights is None else np.asarray(weights)
    if not count or shares.shape != (count,) or not (shares >= 0).all():
        raise ValueError(f"{count} datasets need as many weights, none negative, not {weights}")
    if shares.dtype.kind != "f":
        raise TypeError(f"the weights must be floats, such as {shares.astype(float).tolist()}")
    return shares.astype(np.float64)


class Sample(Stage):
    """Draws an input for each element. A draw of an input that has ended is passed over."""

    name = "sample_from_datasets"
    traits = Trait.IGNORES_POSITIONS | Trait.MIXES

    def __init__(
        self, inputs: list[Stage], weights: Any, seed: Any, stop_on_empty: bool, redraw: bool
    ) -> None:
        shares = _shares(weights, len(inputs))
        layout = common_layout(self.name, tuple(inputs))
        if not shares.any():
            inputs, shares = [Take(inputs[0], 0)], np.ones(1)
        super().__init__(layout, *compress(inputs, shares))
        self.shares = shares[shares > 0]
        self.stop_on_empty = stop_on_empty
        self._redraw = redraw
        self.draw_seed(seed)

    def cardinality(self) -> int:
        counts = [stage.cardinality() for stage in self.inputs]
        if (all if self.stop_on_empty else any)(count == INFINITE for count in counts):
            return INFINITE
        return counts[0] if len(counts) == 1 else UNKNOWN

    def settings(self) -> dict[str, Any]:
        return {"weights": self.shares.tolist(), "stop_on_empty_dataset": self.stop_on_empty}

    def details(self) -> list[Any]:
        return [bool(self._redraw)]

    def open(self, context: Context, state: State) -> Cursor:
        fixed = self.seed if self.seed and self.seed.given and not self._redraw else None
        key = mix(fixed.drawn) if fixed else self.key(context)
        return Merging(partial(_Cursor, self, context, key), context, state, self)


class _Cursor(Weaving):
    def __init__(self, stage: Sample, context: Context, key: int, state: State) -> None:
        super().__init__(stage.inputs, context, state and state["inputs"])
        self._stage, self._key = stage, key
        self._draws: int = state["draws"] if state else 0
        self._bounds = np.cumsum(stage.shares)[:-1] / stage.shares.sum()
        self._ended = np.zeros(len(self.feeds), bool)

    def next(self, limit: int) -> Item | None:
        count = 1 if self._stage.on_demand else _MOST_DRAWS
        while not self._ended.all():
            bits = random_bits(self._key, np.arange(self._draws, self._draws + count))
            picks = np.searchsorted(self._bounds, bits / 2.0**64, "right")
            draws = np.flatnonzero(~self._ended[picks])[:limit]
            if not len(draws):
                self._draws += count
                continue
            first = picks[draws[0]]
            available = self.feeds[first].ready(limit)
            if available is None and self._stage.stop_on_empty:
                return None
            if available is None:
                self._ended[first] = True
                continue
            served = self.servable(picks[draws], limit) if available else 1
            self._draws += int(draws[served - 1]) + 1
            return self.woven(picks[draws[:served]]) if available else self.feeds[first].take(1)
        return None

    def state(self) -> State:
        return {"inputs": super().state(), "draws": self._draws}
