"""Reads the records of several TFRecord files by number."""

from __future__ import annotations

from contextlib import AbstractContextManager, nullcontext, suppress
from functools import lru_cache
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

_MOST_OPEN_FILES = 64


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

    It pickles, and any thread or forked child may use it.
    """

    def __init__(self, paths: list[str]) -> None:
        each = files.for_each(offsets_of, paths)
        self.paths = paths
        self._offsets = np.concatenate([np.zeros(0, np.int64), *each])
        self._firsts = splits_of([len(offsets) - 1 for offsets in each])
        self.count = int(self._firsts[-1])
        self.nbytes = sum(int(offsets[-1]) for offsets in each)

    def __del__(self) -> None:
        _kept_open.cache_clear()

    def record(self, index: int) -> bytes:
        """One record. For just one, the arrays that `read` sets up cost more than the reading."""
        which = int(self._firsts.searchsorted(index, "right")) - 1
        start, end = self._offsets[index + which : index + which + 2].tolist()
        if end - start <= limits.max_record_bytes:
            data = np.empty(end - start, np.uint8)
            with self._source(which) as source:
                _fill(data, source, start)
            if record_bounds(data, len(data), check_payloads=True).tolist() == [0, len(data)]:
                return data[HEADER_BYTES : HEADER_BYTES - FRAMING_BYTES].tobytes()
        return self.read(self.places(np.array([index]))).item()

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
        remote: dict[str, list[list[int]]] = {}
        for first, last in pairwise(changes.tolist()):
            some = order[first:last]
            spans = np.stack([places.offsets[some], bounds[some], bounds[some + 1]], axis=1)
            if files.is_url(path := self.paths[places.files[some[0]]]):
                remote.setdefault(path, []).extend(spans.tolist())
                continue
            with self._source(places.files[some[0]]) as source:
                for offset, start, stop in spans.tolist():
                    _fill(data[start:stop], source, offset)
        files.for_each(lambda url: _download(data, url, remote[url]), list(remote))
        self._check(data, bounds, places)
        return Strings(data, bounds[:-1] + HEADER_BYTES, places.sizes - FRAMING_BYTES)

    def _source(self, which: int) -> AbstractContextManager[Source]:
        path = self.paths[which]
        if files.is_url(path):
            return files.open_source(path)
        return nullcontext(_kept_open(id(self), path))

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


@lru_cache(_MOST_OPEN_FILES)
def _kept_open(reader: int, path: str) -> Source:
    """A local file, which is read by position and closes once it is dropped.

    Readers share the limit but not the files, since a name may mean another file by now.
    """
    return files.open_source(path)


def _download(data: np.ndarray, url: str, spans: list[list[int]]) -> None:
    """Fill each start to stop of the data from its offset. Neighbours share a request."""
    runs: list[list[int]] = []
    for offset, start, stop in spans:
        data[start:stop] = 0  # What is not there then fails its checks.
        if runs and runs[-1][2] == start and runs[-1][0] + start - runs[-1][1] == offset:
            runs[-1][2] = stop
        else:
            runs.append([offset, start, stop])
    with files.open_source(url) as source, suppress(BrokenStreamError):
        parts = source.read_each([(offset, offset + stop - start) for offset, start, stop in runs])
        for (_, start, _), part in zip(runs, parts, strict=True):
            data[start : start + len(part)] = part


def _fill(out: np.ndarray, source: Source, offset: int) -> None:
    """Where the file ends early the rest is zeroed, so that the record fails its checks."""
    filled = 0
    with suppress(BrokenStreamError):
        while filled < len(out) and (count := source.read_into(out[filled:], offset + filled)):
            filled += count
    if filled < len(out):
        out[:] = 0
