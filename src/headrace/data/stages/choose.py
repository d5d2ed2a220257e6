"""`choose_from_datasets`: each element from the input that another dataset names."""

from functools import partial
from typing import Any

import numpy as np

from headrace import errors
from headrace.data.engine.chunk import Chunk, Failure, Item
from headrace.data.engine.feed import Merging
from headrace.data.engine.stage import INFINITE, UNKNOWN, Context, Cursor, Stage, State
from headrace.data.engine.traits import Trait
from headrace.data.engine.weaving import Weaving
from headrace.data.stages.concatenate import common_layout
from headrace.graph.specs import TensorSpec
from headrace.values import dtypes

_CHOICE = TensorSpec([], dtypes.int64)
_LONGEST_CYCLE = 1024


class Choose(Stage):
    """Its last input gives the choices. A choice of an input that has ended is passed over."""

    name = "choose_from_datasets"

    def __init__(self, inputs: list[Stage], choices: Stage, stop_on_empty: bool) -> None:
        if not inputs:
            raise ValueError("choose_from_datasets needs at least one dataset")
        spec = choices.layout.structure
        if not isinstance(spec, TensorSpec) or not _CHOICE.is_compatible_with(spec):
            raise TypeError(f"the choices must be int64 scalars, but they are {spec}")
        super().__init__(common_layout(self.name, tuple(inputs)), *inputs, choices)
        self.stop_on_empty = stop_on_empty
        if _is_steady(choices):
            self.traits, self.guide = Trait.MIXES, len(inputs)

    def cardinality(self) -> int:
        endless = any(stage.cardinality() == INFINITE for stage in self.inputs[:-1])
        return INFINITE if endless and self.inputs[-1].cardinality() == INFINITE else UNKNOWN

    def settings(self) -> dict[str, Any]:
        return {"stop_on_empty_dataset": self.stop_on_empty}

    def open(self, context: Context, state: State) -> Cursor:
        return Merging(partial(_Cursor, self, context), context, state, self)


def _is_steady(choices: Stage) -> bool:
    """Whether the choices have the same proportions for ever: they are random, or a short cycle."""
    while Trait.ONE_TO_ONE in choices.traits or Trait.KEEPS_ELEMENTS in choices.traits:
        if Trait.CALLS_BACK in choices.traits:
            return False
        if Trait.REPEATS in choices.traits and choices.cardinality() == INFINITE:
            return 0 < choices.inputs[0].cardinality() <= _LONGEST_CYCLE
        choices = choices.inputs[0]
    return not choices.inputs and choices.seed is not None and choices.cardinality() == INFINITE


class _Cursor(Weaving):
    def __init__(self, stage: Choose, context: Context, state: State) -> None:
        super().__init__(stage.inputs, context, state and state["inputs"])
        *self._sources, self._choices = self.feeds
        self._stage = stage
        self._one_by_one = any(source.on_demand for source in stage.inputs[:-1])
        self._ended = np.zeros(len(self._sources), bool)
        self._ended[state["ended"] if state else []] = True

    def next(self, limit: int) -> Item | None:
        while not (self._ended.any() if self._stage.stop_on_empty else self._ended.all()):
            ahead = self._choices.peek(1 if self._one_by_one else limit)
            if not isinstance(ahead, Chunk):
                return self._choices.take(1)
            picks = np.asarray(ahead.columns[0].stacked()).reshape(-1)
            if count := self._served(picks, limit):
                picks = picks[: self._choices.take_chunk(count).count]
                if len(picks := picks[~self._ended[picks]]):
                    return self.woven(picks)
            elif (failure := self._unserved(int(picks[0]))) is not None:
                return failure
        return None

    def _served(self, picks: np.ndarray, limit: int) -> int:
        """How many of the choices can be served from the chunks at hand, or passed over."""
        if len(unknown := ((picks < 0) | (picks >= len(self._sources))).nonzero()[0]):
            picks = picks[: unknown[0]]
        (live,) = (~self._ended[picks]).nonzero()
        served = self.servable(picks[live], limit)
        return int(live[served]) if served < len(live) else len(picks)

    def _unserved(self, index: int) -> Item | None:
        """Use up a choice that names a failure, an end, or no input at all."""
        self._choices.take(1)
        if not 0 <= index < len(self._sources):
            message = f"the choice is {index}, but there are {len(self._sources)} datasets"
            return Failure(errors.InvalidArgumentError(message))
        failure = self._sources[index].take(1)
        self._ended[index] = failure is None
        return failure

    def state(self) -> State:
        return {"inputs": super().state(), "ended": self._ended.nonzero()[0].tolist()}
