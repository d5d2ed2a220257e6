"""What a plan really runs: its steps, without those that repeat another or read only constants.

The plan keeps its steps as they were traced, which is what saved states are checked against. No
step with an effect is dropped or moved, and one that fails stays where it was.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np

from headrace import errors
from headrace.graph.batching import OverAxes
from headrace.graph.mixed_sizes import HasLazyRule
from headrace.graph.op import Effect, Op
from headrace.values.arrays import Handle, Value, frozen
from headrace.values.columns import Shared

_PER_ELEMENT = Effect.RANDOM | Effect.STATE | Effect.ANEW
_LARGEST_COMPARED = 64
_MOST_COUNTS_KEPT = 32
_ON_ARRAYS = (HasLazyRule, OverAxes)
_MOST_FOLDED_BYTES = 32 << 20


class Step(NamedTuple):
    """One op, and the slots that it reads and fills."""

    op: Op
    reads: list[int]
    fills: list[int]
    is_small: bool = False
    """Whether all that it reads and fills is known to have one shape, of few items."""

    @property
    def per_element(self) -> bool:
        """Whether it may give each element another result from the same inputs."""
        return bool(self.op.effects & _PER_ELEMENT)


class Task(NamedTuple):
    """A step with all that running it asks, worked out once."""

    op: Any
    read: Callable[[list[Any]], Sequence[Any]]
    """Picks its inputs from the slots."""
    fills: slice
    frees: list[int]
    """The slots that nothing needs after it."""
    per_element: bool
    prefers_lazy: bool
    """Whether it has a lazy rule that may be the faster one."""
    is_reused: bool
    """Whether several ops read the items of one of its results."""


class Schedule:
    """The tasks that give `outputs`, from slots that hold the inputs and then `start`."""

    def __init__(
        self, steps: Sequence[Step], input_count: int, start: list[Value], outputs: list[int]
    ) -> None:
        self._known = dict(enumerate(start, input_count))
        self._same: dict[int, int] = {}
        self._seen: dict[object, list[int]] = {}
        self._room = _MOST_FOLDED_BYTES
        for slot, value in self._known.items():
            self._note_constant(slot, value)
        kept = [simpler for step in steps if (simpler := self._simplified(step))]
        self.outputs = self._renamed(outputs)

        readers = Counter(slot for step in kept if _reads_items(step.op) for slot in {*step.reads})
        readers.update(set(self.outputs))
        needed, self.tasks = set(self.outputs), []
        for step in reversed(kept):
            frees = list({*step.reads, *step.fills} - needed)
            needed.update(frees)
            lazy = isinstance(step.op, HasLazyRule) and not step.is_small
            reused = any(readers[slot] > 1 for slot in step.fills)
            self.tasks.append(
                Task(
                    step.op,
                    _reader(step.reads),
                    _run_of(step.fills),
                    frees,
                    step.per_element,
                    lazy,
                    reused,
                )
            )
        self.tasks.reverse()
        self.start = [value if slot in needed else None for slot, value in self._known.items()]
        self._starts: dict[int, list[Shared | None]] = {}
        del self._known, self._same, self._seen

    def start_for(self, count: int) -> list[Shared | None]:
        """`start` as the columns of a chunk."""
        if (columns := self._starts.get(count)) is None:
            if len(self._starts) >= _MOST_COUNTS_KEPT:
                self._starts.clear()
            columns = [None if value is None else Shared(value, count) for value in self.start]
            self._starts[count] = columns
        return columns

    def _renamed(self, slots: list[int]) -> list[int]:
        return [self._same.get(slot, slot) for slot in slots]

    def _note_constant(self, slot: int, value: Value) -> None:
        if type(value) is np.ndarray and value.nbytes <= _LARGEST_COMPARED:
            key = value.dtype, value.shape, value.tobytes()
            self._same[slot] = self._seen.setdefault(key, [slot])[0]

    def _simplified(self, step: Step) -> Step | None:
        """The step on the first slots that hold its inputs, or None if it need not run."""
        step = step._replace(reads=self._renamed(step.reads))
        if step.op.effects:
            return step
        if step.op.passes_on:
            self._same[step.fills[0]] = step.reads[0]
            return None
        return None if self._folds(step) or self._repeats(step) else step

    def _folds(self, step: Step) -> bool:
        """Work out a step that reads only constants, unless it fails or takes too much memory."""
        values = [self._known.get(slot) for slot in step.reads]
        if any(value is None for value in values):
            return False
        try:
            results = step.op.run(values)
        except errors.OpError:
            return False
        size = sum(result.nbytes for result in results) if values else 0
        if size > self._room or any(isinstance(result, Handle) for result in results):
            return False
        self._room -= size
        for slot, result in zip(step.fills, results, strict=True):
            self._known[slot] = frozen(result)
            self._note_constant(slot, result)
        return True

    def _repeats(self, step: Step) -> bool:
        """Whether an earlier step gives the same. Only ops on arrays are known to have no self."""
        op, first = step.op, step.fills
        if isinstance(op, _ON_ARRAYS):
            attributes = [getattr(op, name) for name in op.signature.attrs]
            with suppress(TypeError):  # An attribute has no hash.
                first = self._seen.setdefault((type(op), tuple(step.reads), *attributes), first)
            self._same.update(zip(step.fills, first, strict=True))
        return first is not step.fills


def _run_of(slots: list[int]) -> slice:
    return slice(slots[0], slots[-1] + 1) if slots else slice(0, 0)


def _reader(slots: list[int]) -> Callable[[list[Any]], Sequence[Any]]:
    return itemgetter(*slots) if len(slots) > 1 else itemgetter(_run_of(slots))


def _reads_items(op: Op) -> bool:
    return not isinstance(op, HasLazyRule) or op.reads_items
