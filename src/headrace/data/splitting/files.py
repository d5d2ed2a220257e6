"""Shares out files: whole where that balances, and otherwise a part of each to every consumer."""

from __future__ import annotations

import os
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np

from headrace import errors, records
from headrace.data.engine import origins
from headrace.data.engine.chunk import Chunk, Item, then
from headrace.data.engine.feed import Feed, Passing
from headrace.data.engine.stage import Context, Cursor, Stage, State
from headrace.data.splitting.stages import Share
from headrace.data.stages.files import Files
from headrace.graph.randomness import mix
from headrace.graph.tensor import Tensor
from headrace.records.splits import Split
from headrace.values.workers import Workers

MANY = 16
"""With this many things for each consumer, whole ones can be dealt out nearly evenly."""

_TOLERANCE = 0.02
_LARGE_FILE_BYTES = 1 << 20
_REQUESTS_AT_ONCE = 16


def owners_of(sizes: dict[str, int], consumers: int) -> dict[str, int]:
    """The consumer of each file that is read whole. Their loads stay within the tolerance."""
    # The size of a small file says little about its records, unless there are many to even out.
    least = 0 if len(sizes) >= MANY * consumers else _LARGE_FILE_BYTES
    paths = sorted((path for path in sizes if sizes[path] >= least), key=lambda p: (-sizes[p], p))
    allowed = _TOLERANCE * sum(sizes.values()) / consumers
    owners: dict[str, int] = {}
    loads, first = np.zeros(consumers, np.int64), 0
    while len(hand := paths[first : first + consumers]) == consumers:
        lightest_first = np.argsort(loads, kind="stable")
        after = loads.copy()
        after[lightest_first] += [sizes[path] for path in hand]
        if np.ptp(after) > allowed:
            first += 1
            continue
        owners.update(zip(hand, lightest_first.tolist(), strict=True))
        loads, first = after, first + consumers
    return owners


def _sizes_of(paths: list[str]) -> dict[str, int]:
    """A missing file is left out, to be reported when it is due. Any other failure raises."""
    sizes = {}
    with Workers(_REQUESTS_AT_ONCE if any(map(records.files.is_url, paths)) else 1) as workers:
        jobs = {path: workers.submit(partial(records.files.size, path)) for path in paths}
        for path, job in jobs.items():
            with suppress(errors.NotFoundError):
                sizes[path] = job.result()
    return sizes


class Allotment:
    """What one consumer reads of any file. It depends on names and sizes, never on their order."""

    def __init__(self, paths: list[str], share: Share) -> None:
        self.paths, self.share = paths, share
        self._owners = owners_of(_sizes_of(paths), share.consumers)
        shared = [path for path in paths if path not in self._owners]
        self._turns = {path: turn for turn, path in enumerate(shared)}
        self._ranges: dict[tuple[records.Format, str], Split | None] = {}

    def includes(self, path: str) -> bool:
        """Whether any of the file is for this consumer."""
        return self._owners.get(path, self.share.number) == self.share.number

    def part_of(self, path: str) -> int:
        """Which part of a shared file is for this consumer. It rotates, to spread remainders."""
        turn = self._turns[path] if path in self._turns else mix(origins.file_id(path))
        return (self.share.number - turn) % self.share.consumers

    def range_of(self, path: str, format: records.Format) -> Split | None:
        """What to read of the file, or None if its records must be picked from all of it."""
        if path in self._owners:
            return records.START, records.ENDED
        if records.files.is_url(path):
            return None  # Finding the ranges would download the file once more.
        if os.path.exists(path) and not os.path.isfile(path) and not os.path.isdir(path):
            raise errors.FailedPreconditionError(
                f"{path} is a pipe or a device, which several workers or ranks cannot share"
            )
        if (format, path) not in self._ranges:
            ranges = format.splits(path, self.share.consumers)
            self._ranges[format, path] = ranges[self.part_of(path)] if ranges else None
        return self._ranges[format, path]


class OwnFiles(Files):
    """A reader that gives just one consumer's records."""

    def __init__(self, whole: Stage, allotment: Allotment) -> None:
        vars(self).update(vars(whole), _sealed=False)
        self.inputs = (_OwnNames(whole.inputs[0], allotment),)
        self._allotment = allotment
        self._parts: dict[int, int] = {}

    def format(self, value_of: Callable[[Tensor], Any]) -> Any:
        return _OwnRanges(super().format(value_of), self._allotment, self._parts)

    def open(self, context: Context, state: State) -> Cursor:
        feed = Feed(partial(super().open, context), context, state, self.on_demand)
        return _Keeping(feed, self._is_own)

    def _is_own(self, chunk: Chunk) -> np.ndarray | None:
        if not self._parts:
            return None
        files, numbers, _ = np.asarray(chunk.origins.stacked()).T
        own = np.ones(chunk.count, bool)
        for file in self._parts.keys() & np.unique(files).tolist():
            own &= (files != file) | (
                numbers % self._allotment.share.consumers == self._parts[file]
            )
        return own


class _OwnRanges:
    """Opens files as a format does, at the consumer's range. It notes the files that have none."""

    def __init__(self, format: records.Format, allotment: Allotment, parts: dict[int, int]) -> None:
        self._format, self._allotment, self._parts = format, allotment, parts

    def open(
        self, path: str, start: records.Position, stop: None, workers: Workers
    ) -> records.RecordFile:
        own = self._allotment.range_of(path, self._format)
        if own is None:
            self._parts[origins.file_id(path)] = self._allotment.part_of(path)
            return self._format.open(path, start, stop, workers)
        return self._format.open(path, max(start, own[0]), own[1], workers)


class _OwnNames(Stage):
    """Drops the names of files that other consumers read whole."""

    name = "own_files"

    def __init__(self, names: Stage, allotment: Allotment) -> None:
        super().__init__(names.layout, names)
        self._allotment = allotment

    def settings(self) -> dict[str, Any]:
        return {"consumer": self._allotment.share.number, "of": self._allotment.share.consumers}

    def open(self, context: Context, state: State) -> Cursor:
        return _Keeping(Feed.of(self.inputs[0], context, state), self._is_own)

    def _is_own(self, chunk: Chunk) -> np.ndarray:
        paths = [os.fsdecode(name.item()) for name in chunk.columns[0].values()]
        return np.array([self._allotment.includes(path) for path in paths])


class _Keeping(Passing):
    """Keeps the elements that a function marks, or all if it gives None."""

    def __init__(self, feed: Feed, is_own: Callable[[Chunk], np.ndarray | None]) -> None:
        super().__init__(feed)
        self._is_own = is_own

    def next(self, limit: int) -> Item | None:
        item = self.input.pull(limit)
        return item and then(item, self._kept)

    def _kept(self, chunk: Chunk) -> list[Item]:
        own = self._is_own(chunk)
        if own is None or own.all():
            return [chunk]
        return [chunk.take(np.flatnonzero(own))] if own.any() else []
