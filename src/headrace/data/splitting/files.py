"""The stages that read just one consumer's files, and just its part of those that are shared."""

from __future__ import annotations

import os
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from headrace import records
from headrace.data.checkpoint.known_files import FileOfEach
from headrace.data.engine import origins
from headrace.data.engine.chunk import Chunk, Item, then
from headrace.data.engine.feed import Feed, Passing
from headrace.data.engine.stage import Context, Cursor, Stage, State
from headrace.data.splitting.allotment import Allotment
from headrace.data.splitting.shares import Part
from headrace.data.splitting.stages import Picking
from headrace.data.stages.files import Files
from headrace.graph.tensor import Tensor
from headrace.values.columns import Column
from headrace.values.workers import Workers


class Holding(NamedTuple):
    """An allotment, as one consumer sees it."""

    allotment: Allotment
    consumer: int

    def includes(self, names: Column) -> np.ndarray:
        """Whether any of each file is for this consumer."""
        paths = [os.fsdecode(name.item()) for name in names.values()]
        return np.array([self.allotment.includes(path, self.consumer) for path in paths])

    def part_of(self, path: str) -> Part:
        """Its part of a file that it has some of."""
        return self.allotment.part_of(path, self.consumer)

    def settings(self) -> dict[str, Any]:
        """The settings of a stage that selects by it."""
        return {"consumer": self.consumer, "of": self.allotment.consumers}


class OwnFiles(Files):
    """A reader that gives just one consumer's records."""

    def __init__(self, whole: Stage, holding: Holding) -> None:
        vars(self).update(vars(whole), _sealed=False)
        self.inputs = (_OwnNames(whole.inputs[0], holding),)
        self._holding = holding
        self._parts: dict[int, Part] = {}

    def format(self, value_of: Callable[[Tensor], Any]) -> Any:
        return _OwnRanges(super().format(value_of), self._holding, self._parts)

    def open(self, context: Context, state: State) -> Cursor:
        feed = Feed(partial(super().open, context), context, state, self.on_demand)
        return _Keeping(feed, self._is_own)

    def _is_own(self, chunk: Chunk) -> np.ndarray | None:
        if not self._parts:
            return None
        files, numbers, _ = np.asarray(chunk.origins.stacked()).T
        own = np.ones(chunk.count, bool)
        for file in np.unique(files).tolist():
            if part := self._parts.get(file):
                own &= (files != file) | part.holds(numbers)
        return own


class _OwnRanges:
    """Opens files as a format does, at the consumer's range. It notes the files that have none."""

    def __init__(self, format: records.Format, holding: Holding, parts: dict[int, Part]) -> None:
        self._format, self._holding, self._parts = format, holding, parts

    def open(
        self, path: str, start: records.Position, stop: None, workers: Workers
    ) -> records.RecordFile:
        part = self._holding.part_of(path)
        own = self._holding.allotment.range_of(path, self._format, part)
        if own is None:
            self._parts[origins.file_id(path)] = part
            return self._format.open(path, start, stop, workers)
        self._parts.pop(origins.file_id(path), None)  # A plain file may have replaced a gzip one.
        return self._format.open(path, max(start, own[0]), own[1], workers)


class _OwnNames(Stage):
    """Drops the names of the files that only other consumers read."""

    name = "own_files"

    def __init__(self, names: Stage, holding: Holding) -> None:
        super().__init__(names.layout, names)
        self._holding = holding

    def settings(self) -> dict[str, Any]:
        return self._holding.settings()

    def details(self) -> list[Any]:
        return [self._holding.allotment.digest]

    def open(self, context: Context, state: State) -> Cursor:
        feed = Feed.of(self.inputs[0], context, state)
        return _Keeping(feed, lambda chunk: self._holding.includes(chunk.columns[0]))


class OwnElements(FileOfEach):
    """Drops the elements whose inner datasets read a file that only other consumers do."""

    name = "own_datasets"

    def __init__(self, elements: Stage, nested: Stage, holding: Holding) -> None:
        super().__init__(elements, nested)
        self.layout, self._holding = elements.layout, holding

    def settings(self) -> dict[str, Any]:
        return self._holding.settings()

    def details(self) -> list[Any]:
        return [self._holding.allotment.digest]

    def output(self, chunk: Chunk, results: list[Column]) -> list[Item]:
        return _kept(chunk, self._holding.includes(results[self.name_at]))


class OwnPart(Stage):
    """In an inner dataset: as much of its elements, in runs, as the consumer has of its file."""

    name = "own_part"

    def __init__(self, input: Stage, file_name: Tensor, holding: Holding, run: int) -> None:
        super().__init__(input.layout, input)
        self._file_name, self._holding, self._run = file_name, holding, run

    def open(self, context: Context, state: State) -> Cursor:
        part = self._holding.part_of(os.fsdecode(context.value(self._file_name).item()))
        return Picking(self.inputs[0], context, state, part, self._run)


class _Keeping(Passing):
    """Keeps the elements that a function marks, or all if it gives None."""

    def __init__(self, feed: Feed, is_own: Callable[[Chunk], np.ndarray | None]) -> None:
        super().__init__(feed)
        self._is_own = is_own

    def next(self, limit: int) -> Item | None:
        item = self.input.pull(limit)
        return item and then(item, lambda chunk: _kept(chunk, self._is_own(chunk)))


def _kept(chunk: Chunk, own: np.ndarray | None) -> list[Item]:
    if own is None or own.all():
        return [chunk]
    return [chunk.take(np.flatnonzero(own))] if own.any() else []
