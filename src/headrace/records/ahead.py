"""Reads, frames and checks ranges of a plain local file on the workers, ahead of its reader.

Where a record starts is known for certain only from the record before it. So each job guesses the
first start in its range, and the reader uses its records only from a start that it has reached
itself. Whatever no job gives, damage included, it reads as it would without them.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from headrace import errors
from headrace.records.runs import Run
from headrace.records.sources import BrokenStreamError, LocalFile
from headrace.values.workers import Job, Workers


class Framing(NamedTuple):
    """How to find records in bytes. Any thread may call these."""

    first_start: Callable[[np.ndarray], int]
    """Where the first record after the first byte seems to start."""
    whole_records: Callable[[np.ndarray, int], Run | None]
    """The intact records at the start of the bytes, which lie at the given offset."""


class RunsAhead:
    """The jobs for consecutive ranges of one file."""

    def __init__(self, source: LocalFile, framing: Framing, workers: Workers) -> None:
        self._source, self._framing, self._workers = source, framing, workers
        self._jobs: deque[tuple[int, Job[Run | None]]] = deque()
        self._end = 0

    def extend(self, offset: int, stop: int, size: int, overlap: int, count: int) -> int:
        """Have up to `count` ranges of `size` bytes under way, and return how many there are.

        The reader's next record is at `offset`. Each job reads `overlap` bytes past its range.
        """
        stop = min(stop, self._source.size)
        while len(self._jobs) < count and (start := max(self._end, offset)) < stop:
            # A short last range would cost more than it saves.
            self._end = stop if stop - start < size + size // 16 else start + size
            work = partial(self._framed, start, self._end + overlap, start == offset)
            self._jobs.append((start, self._workers.submit(work)))
        return len(self._jobs)

    def run_at(self, offset: int) -> Run | None:
        """The records from `offset` on, if a job has found one there."""
        while self._jobs and self._jobs[0][0] <= offset:
            run = self._jobs[0][1].result()
            if run is not None and offset < run.bounds[0]:
                break
            self._jobs.popleft()
            if run is not None and (rest := run.from_offset(offset)):
                return rest
        return None

    def gap_at(self, offset: int) -> int | None:
        """About how much the reader has to read by itself before a job takes over."""
        return max(self._jobs[0][0] - offset, 0) if self._jobs else None

    def held_bytes(self) -> int:
        """The memory of the ranges that have been read."""
        return sum(run.data.nbytes for _, job in list(self._jobs) if (run := job.peek()))

    def _framed(self, start: int, end: int, is_start: bool) -> Run | None:
        start -= not is_start
        try:
            data = self._source.read(start, end - start)
        except (BrokenStreamError, errors.OpError):
            return None
        first = 0 if is_start else self._framing.first_start(data)
        return self._framing.whole_records(data[first:], start + first)
