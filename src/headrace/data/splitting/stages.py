"""The stages that a split puts into a pipeline."""

from __future__ import annotations

from typing import Any

import numpy as np

from headrace import errors
from headrace.data.engine.chunk import MOST_ELEMENTS, Chunk, Failure, Item
from headrace.data.engine.feed import Counting
from headrace.data.engine.stage import Context, Cursor, Stage, State
from headrace.data.engine.traits import Trait
from headrace.data.splitting.shares import Part, Share
from headrace.graph.randomness import mix

# Every consumer meets these in the same place, so one may report them for all.
_ERRORS_IN_THE_DATA = (errors.DataLossError, errors.InvalidArgumentError)


class Stride(Stage):
    """Deals `run` elements to each consumer in turn. An error in the data counts as one."""

    name = "stride"

    def __init__(self, input: Stage, share: Share, run: int) -> None:
        super().__init__(input.layout, input)
        self.share, self.run = share, run

    def settings(self) -> dict[str, Any]:
        return {"consumer": self.share.number, "of": self.share.consumers, "run": self.run}

    def open(self, context: Context, state: State) -> Cursor:
        part = Part.equal(self.share.number, self.share.consumers)
        return Picking(self.inputs[0], context, state, part, self.run)


class Picking(Counting):
    """Gives the runs of elements whose numbers fall to a part."""

    def __init__(self, input: Stage, context: Context, state: State, part: Part, run: int) -> None:
        super().__init__(input, context, state)
        self._part, self._run = part, run

    def next(self, limit: int) -> Item | None:
        consumers = len(self._part.sizes)
        while (item := self.input.take(min(limit * consumers, MOST_ELEMENTS))) is not None:
            first = self.count
            self.count += item.count if isinstance(item, Chunk) else 1
            own = np.flatnonzero(self._part.holds(np.arange(first, self.count) // self._run))
            if len(own) == self.count - first:
                return item
            if len(own) and isinstance(item, Chunk):
                return item.take(own)
            if isinstance(item, Failure) and not isinstance(item.error, _ERRORS_IN_THE_DATA):
                return item
        return None


class Agreed(Stage):
    """The input, in an order that is the same for all consumers though it has unseeded stages."""

    name = "agreed"

    def __init__(self, input: Stage, branch: int) -> None:
        super().__init__(input.layout, input)
        self._branch = branch

    @property
    def varies(self) -> bool:
        """Whether that order depends on the epoch."""
        return any(each.seed and Trait.SAME_IN_EACH_PASS not in each.traits for each in self.walk())

    def open(self, context: Context, state: State) -> Cursor:
        unseeded = [each for each in self.walk() if each.seed and not each.seed.given]
        seeds = context.seeds | {id(each): mix(at) for at, each in enumerate(unseeded)}
        return self.inputs[0].open(context._replace(seeds=seeds, branch=self._branch), state)


class Salted(Stage):
    """The input, with other random numbers. A second one with the same salt undoes the first."""

    name = "salted"

    def __init__(self, input: Stage, salt: int) -> None:
        super().__init__(input.layout, input)
        self._salt = salt

    def open(self, context: Context, state: State) -> Cursor:
        return self.inputs[0].open(context._replace(epoch=context.epoch ^ self._salt), state)


class Steps(Stage):
    """Exactly `count` elements. It is an error if the input has fewer."""

    name = "steps"

    def __init__(self, input: Stage, count: int) -> None:
        super().__init__(input.layout, input)
        self.count = count

    def settings(self) -> dict[str, Any]:
        return {"count": self.count}

    def open(self, context: Context, state: State) -> Cursor:
        return _Stepping(self, context, state)


class _Stepping(Counting):
    def __init__(self, stage: Steps, context: Context, state: State) -> None:
        super().__init__(stage.inputs[0], context, state)
        self._steps = stage.count

    def next(self, limit: int) -> Item | None:
        if self.count == self._steps:
            return None
        item = self.input.take(min(limit, self._steps - self.count))
        if item is None:
            self.count = self._steps
            return Failure(
                errors.FailedPreconditionError(
                    f"this worker must take {self._steps} steps, but its share of the data gives "
                    "no element: use fewer workers, or smaller batches"
                )
            )
        self.count += item.count if isinstance(item, Chunk) else 0
        return item
