"""The stages that give one consumer a run of each file's records, where their number is known.

Each consumer checks that its own runs are whole, and so together they check the total.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from headrace import errors, records
from headrace.data.engine import origins
from headrace.data.engine.chunk import Chunk, Failure, Item, then
from headrace.data.engine.feed import Feed, Passing
from headrace.data.engine.stage import Context, Cursor, Stage, State
from headrace.data.splitting.files import Holding
from headrace.data.stages.assert_cardinality import wrong_count
from headrace.data.stages.files import Files
from headrace.data.stages.skip import Skip
from headrace.graph.specs import Layout, TensorSpec
from headrace.graph.tensor import Tensor
from headrace.records.headers import record_ends
from headrace.records.index import saved_offsets
from headrace.records.splits import first_numbers
from headrace.values import dtypes, literals
from headrace.values.columns import Column, Shared
from headrace.values.workers import Workers

_FLAG = TensorSpec([], dtypes.bool)


class Run(NamedTuple):
    """Of a file's `stated` records, a dataset has those in `whole`, and a consumer `own`."""

    path: str
    stated: int
    whole: range
    own: range
    to_the_end: bool
    """Whether the dataset would go on past `own` if the file had more records than stated."""


class Cuts(NamedTuple):
    """Finds the consumer's run, from the parameters of `reader(name).skip(skip).take(take)`."""

    name: Tensor
    skip: Tensor | None
    take: Tensor | None
    counts: dict[str, int]
    holding: Holding

    def run(self, value_of: Callable[[Tensor], Any]) -> Run:
        """The run in the inner dataset whose parameters have these values."""
        path = os.fsdecode(value_of(self.name).item())
        stated = self.counts[path]
        skip = 0 if self.skip is None else int(value_of(self.skip).item())
        take = -1 if self.take is None else int(value_of(self.take).item())
        rest = range(stated if skip < 0 else min(skip, stated), stated)
        whole = rest if take < 0 else rest[:take]
        if not self.holding.allotment.includes(path, self.holding.consumer):
            return Run(path, stated, whole, whole[:0], False)
        sizes, at = self.holding.part_of(path)
        start, stop = [*first_numbers(len(whole), sizes), len(whole)][at : at + 2]
        goes_on = skip >= 0 and at == len(sizes) - 1 and not 0 <= take <= len(rest)
        return Run(path, stated, whole, whole[start:stop], goes_on)


class OwnRun(Files):
    """A reader that gives just the consumer's run, and an error if the file has another length."""

    def __init__(self, reader: Stage, cut: Stage, cuts: Cuts) -> None:
        vars(self).update(vars(reader), symbolic=cut.symbolic, _sealed=False)
        self._cuts = cuts

    def details(self) -> list[Any]:
        return [self._cuts.holding.consumer, self._cuts.holding.allotment.digest]

    def format(self, value_of: Callable[[Tensor], Any]) -> Any:
        return _NearRun(super().format(value_of), self._cuts.run(value_of))

    def open(self, context: Context, state: State) -> Cursor:
        reader = partial(super().open, context)
        return _Checking(reader, self._cuts.run(context.value), context, state)


class _NearRun(NamedTuple):
    """Opens a file as a format does, but as close around the run as is cheap to find."""

    format: records.Format
    run: Run

    def open(
        self, path: str, start: records.Position, stop: None, workers: Workers
    ) -> records.RecordFile:
        own, first, end = self.run.own, records.START, None
        if isinstance(self.format, records.TFRecordFormat) and len(own) < self.run.stated:
            # Whatever hinders the search comes again, in its place, when the file is read.
            with suppress(errors.OpError):
                for number, offsets in _offsets_in(path):
                    if number <= own.start:
                        at = min(own.start - number, len(offsets) - 1)
                        first = records.Position(int(offsets[at]), number + at)
                    if own.stop < number + len(offsets):
                        end = None if self.run.to_the_end else int(offsets[own.stop - number])
                        break
        return self.format.open(path, max(start, first), end, workers)


def _offsets_in(path: str) -> Iterator[tuple[int, np.ndarray]]:
    """Offsets of consecutive records, each time with the number of the first."""
    if (saved := saved_offsets(path)) is not None:
        yield 0, saved
    elif not records.files.is_url(path) and not records.detect_compression(path):
        number = 1
        for ends in record_ends(path):
            yield number, ends
            number += len(ends)


class _Checking(Passing):
    """Goes by the records' numbers, so that a damaged one does not shift the run."""

    def __init__(
        self, reader: Callable[[State], Cursor], run: Run, context: Context, state: State
    ) -> None:
        super().__init__(Feed(reader, context, state and state["input"], False))
        self._run = run
        self._given: int = state["given"] if state else 0
        self._ended: bool = state["ended"] if state else not (run.own or run.to_the_end)

    def next(self, limit: int) -> Item | None:
        own = self._run.own
        while not self._ended:
            if self._given == len(own) and not self._run.to_the_end:
                return None
            available = self.input.ready(limit)
            if available == 0:
                return self.input.take(1)
            ahead = self.input.peek(1)
            number = own.stop if ahead is None else int(ahead.origins.at(0)[1])
            if number >= own.stop:
                return self._end(goes_on=ahead is not None)
            if number < own.start:
                self.input.take(own.start - number)
                continue
            chunk = self.input.take_chunk(min(limit, own.stop - number))
            self._given += chunk.count
            return chunk
        return None

    def _end(self, goes_on: bool) -> Failure | None:
        self._ended, run = True, self._run
        if goes_on and run.to_the_end:
            return wrong_count(run.path, run.stated, "more")
        return wrong_count(run.path, run.stated, "fewer") if self._given < len(run.own) else None

    def state(self) -> State:
        return {"input": self.input.position(), "given": self._given, "ended": self._ended}


class BesideRun(Stage):
    """An endless dataset that is zipped with the records, from where the run starts."""

    name = "beside_run"

    def __init__(self, input: Stage, cuts: Cuts) -> None:
        super().__init__(input.layout, input)
        self._cuts = cuts

    def open(self, context: Context, state: State) -> Cursor:
        run = self._cuts.run(context.value)
        return Skip(self.inputs[0], run.own.start - run.whole.start).open(context, state)


class AmongBlanks(Stage):
    """An inner dataset at its full length, with a flag for each element: whether it is in the run.

    The others are blanks, which cost no reading. Without `own`, there are only the flags.
    """

    name = "among_blanks"

    def __init__(self, cuts: Cuts, own: Stage | None = None) -> None:
        layout = Layout((own.layout.structure, _FLAG) if own else _FLAG)
        super().__init__(layout, *filter(None, [own]))
        self._cuts = cuts
        self.blank = [
            literals.to_value(b"", spec.dtype)
            if spec.dtype is dtypes.string
            else np.zeros((), spec.dtype.numpy)
            for spec in layout.components[:-1]
        ]

    def open(self, context: Context, state: State) -> Cursor:
        return _Padding(self, self._cuts.run(context.value), context, state)


class _Padding(Cursor):
    def __init__(self, stage: AmongBlanks, run: Run, context: Context, state: State) -> None:
        self._run, self._blank = run, stage.blank
        self._number: int = state["number"] if state else run.whole.start
        self._own: Feed | None = None
        if stage.inputs and (run.own or run.to_the_end) and not (state and state["own"] is None):
            self._own = Feed.of(stage.inputs[0], context, state and state["own"])

    def next(self, limit: int) -> Item | None:
        whole, own = self._run.whole, self._run.own
        if self._own and self._number >= own.start:
            if isinstance(item := self._own.take(limit), Chunk):
                return Chunk([*item.columns, _flags(True, item.count)], item.origins)
            if item is not None:
                return item
            self._own, self._number = None, own.stop
        stop = next((at for at in (own.start, own.stop, whole.stop) if at > self._number), None)
        if stop is None:
            return None
        count, is_own = min(stop - self._number, limit), self._number in own
        self._number += count
        blanks: list[Column] = [Shared(value, count) for value in self._blank]
        return Chunk([*blanks, _flags(is_own, count)], origins.unknown(count))

    def state(self) -> State:
        return {"number": self._number, "own": self._own and self._own.position()}

    def close(self) -> None:
        if self._own:
            self._own.close()


def _flags(value: bool, count: int) -> Column:
    return Shared(np.array(value), count)


class Flagged(Stage):
    """Of pairs of an element and a flag, the elements whose flag is set."""

    name = "flagged"

    def __init__(self, pairs: Stage) -> None:
        super().__init__(Layout(pairs.layout.structure[0]), pairs)

    def open(self, context: Context, state: State) -> Cursor:
        return _Unflagging(Feed.of(self.inputs[0], context, state))


class _Unflagging(Passing):
    def next(self, limit: int) -> Item | None:
        item = self.input.pull(limit)
        return item and then(item, _flagged_in)


def _flagged_in(chunk: Chunk) -> list[Item]:
    *element, flags = chunk.columns
    kept = np.flatnonzero(np.asarray(flags.stacked()))
    return [Chunk(element, chunk.origins).take(kept)] if len(kept) else []
