"""Sources whose bytes come a piece at a time, and can be read ahead on other threads."""

from __future__ import annotations

import contextlib
import os
import select
import threading
from collections import deque
from collections.abc import Callable, Generator
from functools import partial

import numpy as np

from headrace import errors
from headrace.records.os_errors import translating
from headrace.records.sources import BrokenStreamError, Descriptor, Source
from headrace.values.workers import Job, Workers

PIECE_BYTES = 1 << 20
_PIECES_IN_A_JOB = 8
_POLL_MILLISECONDS = 50

Piece = tuple[int, bytes | memoryview]
Pieces = Generator[Piece, None, int]
"""Yields runs of bytes that follow one another, each with its offset. Returns the whole size."""


class Stream(Source):
    """A source that is cheap to read in order. One thread at a time may read it.

    `start(offset)` gives pieces from that offset or an earlier one. It is called again to go back,
    after an interruption, and in a forked child. `beneath` is the source that it draws on.
    """

    slow = True

    def __init__(
        self, name: str, start: Callable[[int], Pieces], beneath: Source | None = None
    ) -> None:
        self.name = name
        self._start = start
        self._beneath = beneath
        if beneath is not None and beneath.live:
            self.live, self.slow = True, False
        self._pieces: Pieces | None = None
        self._ready: deque[Piece] = deque()
        self._wanted = 0  # Where the reader is.
        self._made = 0  # Where the next piece starts.
        self._finished = False
        self._failure: Exception | None = None
        self._budget = 0
        self._workers: Workers | None = None
        self._forget_threads()

    def read_into(self, out: np.ndarray, offset: int) -> int:
        self._move_to(offset)
        while True:
            finished = self._finished  # Read first: a last piece may arrive at any moment.
            if self._ready:
                start, piece = self._ready[0]
                if offset < start + len(piece):
                    break
                self._ready.popleft()
            elif not finished:
                self._wait()
            elif self._failure is not None:
                raise self._failure
            else:
                return 0
        self._keep_ahead()
        parts, count = [], 0
        for start, piece in list(self._ready):
            size = min(len(out) - count, start + len(piece) - offset - count)
            data = np.frombuffer(piece, np.uint8, size, offset + count - start)
            parts.append((out[count : count + size], data))
            if (count := count + size) == len(out):
                break
        _copy_all(parts, self._workers)
        return count

    def head(self, size: int) -> bytes:
        self._move_to(0)
        while self._made < size and not self._finished:
            self._wait()
        return b"".join(piece[:size] for _, piece in list(self._ready))[:size]

    def read_ahead(self, workers: Workers, offset: int, budget: int) -> None:
        if self.slow:
            self._move_to(offset)
            self._workers, self._budget = workers, budget
            self._keep_ahead()

    def held_bytes(self) -> int:
        return sum(len(piece) for _, piece in list(self._ready))

    def close(self) -> None:
        self._workers = self._pieces = self._failure = None
        self._start = _closed
        self._finished = False
        self._ready.clear()
        if self._beneath is not None:
            self._beneath.close()

    def _forget_threads(self) -> None:
        self._process = os.getpid()
        self._workers = None
        self._job: Job[None] | None = None
        self._making = threading.Lock()
        self._submitting = threading.Lock()

    def _move_to(self, offset: int) -> None:
        forked = self._process != os.getpid()
        if forked:
            self._forget_threads()
        made = self._made
        behind = offset < (self._ready[0][0] if self._ready else made)
        worth_seeking = self.seekable and offset > (made + PIECE_BYTES if made else 0)
        if forked or behind or worth_seeking:
            with self._making:
                self._ready.clear()
                self._pieces, self._made = None, offset
                self._finished, self._failure = False, None
        self._wanted = offset

    def _wait(self) -> None:
        job = self._job
        if job is None or job.done:
            self._make_piece()
        else:
            job.result()

    def _make_piece(self) -> None:
        with self._making:
            if self._finished:
                return
            # An interruption ends a generator, and must not pass for the end of the data.
            pieces, self._pieces = self._pieces, None
            try:
                pieces = pieces or self._start(self._made)
                start, piece = next(pieces)
            except StopIteration as end:
                self.size, self._finished = end.value, True
            except errors.CancelledError:
                raise
            except (BrokenStreamError, errors.OpError) as error:
                self._failure, self._finished = error, True
            else:
                if start + len(piece) > self._made:
                    self._ready.append((start, piece))
                    self._made = start + len(piece)
                if self._start is not _closed:
                    self._pieces = pieces

    def _keep_ahead(self, chained: bool = False) -> None:
        workers = self._workers
        if workers is None or self._finished or self._made - self._wanted >= self._budget:
            return
        with self._submitting, contextlib.suppress(errors.CancelledError):
            if chained or self._job is None or self._job.done:
                self._job = workers.submit(self._work_ahead)

    def _work_ahead(self) -> None:
        goal = min(self._made + PIECE_BYTES, self._wanted + self._budget)
        while self._workers is not None and not self._finished and self._made < goal:
            self._make_piece()
            if self._made <= self._wanted:
                break
        self._keep_ahead(chained=True)


def _copy_all(parts: list[tuple[np.ndarray, np.ndarray]], workers: Workers | None) -> None:
    """Copy the second of each pair to the first, with the workers' help if there are many."""

    def copy(first: int) -> None:
        for room, data in parts[first : first + _PIECES_IN_A_JOB]:
            room[:] = data

    firsts = range(0, len(parts), _PIECES_IN_A_JOB)
    if workers is None or workers.waiter_works or len(firsts) < 2:
        for first in firsts:
            copy(first)
    else:
        for job in [workers.submit(partial(copy, first)) for first in firsts]:
            job.result()


def _closed(offset: int) -> Pieces:
    raise errors.CancelledError("the file was closed")


class Pipe(Stream):
    """A FIFO, terminal or other file without a size."""

    live = True
    slow = False

    def __init__(self, name: str, descriptor: Descriptor, workers: Workers | None) -> None:
        super().__init__(name, _PipeReader(name, descriptor, workers).pieces)


class _PipeReader:
    def __init__(self, name: str, descriptor: Descriptor, workers: Workers | None) -> None:
        self._name = name
        self._descriptor = descriptor
        self._workers = workers
        self._taken = 0

    def pieces(self, offset: int) -> Pieces:
        if offset < self._taken:
            raise errors.FailedPreconditionError(f"{self._name}: a pipe cannot be read twice")
        while piece := self._read():
            self._taken += len(piece)
            yield self._taken - len(piece), piece
        return self._taken

    def _read(self) -> bytes:
        poll = select.poll()
        poll.register(self._descriptor.number, select.POLLIN)
        while self._workers is None or not self._workers.closed:
            with translating(self._name), contextlib.suppress(BlockingIOError):
                if poll.poll(_POLL_MILLISECONDS):
                    return os.read(self._descriptor.number, PIECE_BYTES)
        raise errors.CancelledError(f"{self._name}: closed while waiting for data")
