"""Reads the records of several TFRecord files by number."""

from __future__ import annotations

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from headrace import errors, limits
from headrace.records import files
from headrace.records.index import offsets_of
from headrace.records.record_file import Position, placed
from headrace.records.resync import FRAMING_BYTES, HEADER_BYTES
from headrace.records.sources import BrokenStreamError, Source, over_limit
from headrace.records.tfrecord import TFRecordFile, record_bounds
from headrace.values.columns import splits_of
from headrace.values.strings import Strings


class Places(NamedTuple):
    """For some records: which file each is in, its number and offset there, and its framed size."""

    files: np.ndarray
    numbers: np.ndarray
    offsets: np.ndarray
    sizes: np.ndarray

    def cut(self, start: int, stop: int) -> Places:
        """A run of the records."""
        return Places(*[column[start:stop] for column in self])


class IndexedFiles:
    """Numbers the records of all the files in one sequence.

    A file is open only during a read, so this pickles, and any thread or forked child may use it.
    """

    def __init__(self, paths: list[str]) -> None:
        each = [offsets_of(path) for path in paths]
        self.paths = paths
        self._offsets = np.concatenate([np.zeros(0, np.int64), *each])
        self._firsts = splits_of([len(offsets) - 1 for offsets in each])
        self.count = int(self._firsts[-1])
        self.nbytes = sum(int(offsets[-1]) for offsets in each)

    def places(self, indices: np.ndarray) -> Places:
        """Where the records with these indices are."""
        which = self._firsts.searchsorted(indices, "right") - 1
        # Each file has one more offset than records.
        starts, ends = self._offsets[indices + which], self._offsets[indices + which + 1]
        return Places(which, indices - self._firsts[which], starts, ends - starts)

    def read(self, places: Places) -> Strings:
        """The records, with both checksums checked. The first that is bad raises."""
        if places.sizes.max(initial=0) - FRAMING_BYTES > limits.max_record_bytes:
            at = int(places.sizes.argmax())
            raise self._error(places, at, errors.ResourceExhaustedError, over_limit("the record"))
        bounds = splits_of(places.sizes)
        data = np.empty(bounds[-1], np.uint8)
        order = np.lexsort((places.offsets, places.files))
        changes = np.flatnonzero(np.diff(places.files[order], prepend=-1, append=-1))
        for first, last in pairwise(changes.tolist()):
            some = order[first:last]
            spans = np.stack([places.offsets[some], bounds[some], bounds[some + 1]], axis=1)
            with files.open_source(self.paths[places.files[some[0]]]) as source:
                for offset, start, stop in spans.tolist():
                    _fill(data[start:stop], source, offset)
        self._check(data, bounds, places)
        return Strings(data, bounds[:-1] + HEADER_BYTES, places.sizes - FRAMING_BYTES)

    def _check(self, data: np.ndarray, bounds: np.ndarray, places: Places) -> None:
        done = 0
        while done < len(places.sizes):
            found = record_bounds(data[bounds[done] :], len(data), check_payloads=True)
            sizes = np.diff(found)[: len(places.sizes) - done]
            wrong = np.flatnonzero(sizes != places.sizes[done : done + len(sizes)])
            if len(wrong) or not len(sizes):
                raise self._damage(places, done + (int(wrong[0]) if len(wrong) else 0))
            done += len(sizes)

    def _damage(self, places: Places, at: int) -> errors.OpError:
        """The sequential reader knows how to describe what is wrong with a record."""
        position = Position(int(places.offsets[at]), int(places.numbers[at]))
        try:
            with TFRecordFile(self.paths[places.files[at]], "", position, None, None) as file:
                file.read(1, 1)
        except errors.DataLossError as error:
            return error
        cause = "the file has changed since it was indexed"
        return self._error(places, at, errors.DataLossError, cause)

    def _error(
        self, places: Places, at: int, kind: type[errors.OpError], cause: str
    ) -> errors.OpError:
        position = Position(int(places.offsets[at]), int(places.numbers[at]))
        return placed(kind, self.paths[places.files[at]], position, cause, int(places.sizes[at]))


def _fill(out: np.ndarray, source: Source, offset: int) -> None:
    """Where the file ends early the rest is zeroed, so that the record fails its checks."""
    filled = 0
    try:
        while filled < len(out) and (count := source.read_into(out[filled:], offset + filled)):
            filled += count
    except BrokenStreamError as error:
        raise errors.DataLossError(f"{source.name}: at byte offset {offset}: {error}") from None
    if filled < len(out):
        out[:] = 0
