"""Reads remote files ahead, with many requests at once, within a file and across those to come."""

from __future__ import annotations

import asyncio
import os
import threading
from collections import deque
from concurrent.futures import CancelledError, Future
from typing import NamedTuple

import numpy as np

from headrace import errors, limits
from headrace.records.remote.client import MOST_REQUESTS, Client
from headrace.records.remote.clients import client_for
from headrace.records.remote.ranges import Ranges, started
from headrace.records.sources import Source
from headrace.records.upcoming import MOST_FILES_AHEAD, downloads_of
from headrace.values.workers import Workers

_LEAST_RANGE_BYTES = 128 << 10
_MOST_RANGE_BYTES = 8 << 20
# A range is this part of the allowance. More would cost CPU: botocore takes 4 ms for each request.
_RANGES_AHEAD = 16
# A read that has to wait is not cut finer than this: latency would outweigh the gain.
_URGENT_RANGE_BYTES = 1 << 20
_SIDE_BY_SIDE_BYTES = 2 << 20
_EARLY_BYTES = 512 << 10
_GROWTH = 8
_HEAD_BYTES = 4096
_POLL_SECONDS = 0.05


class Downloads:
    """The remote files of one reader, which share its budget. Any thread may use it.

    The allowance starts small and grows with what is read in order, so a look at the first
    record or a random read fetches little else. The files that are read side by side share it
    equally. Those after them get their first bytes, and more once the others need no more.
    """

    def __init__(self) -> None:
        self.lock = threading.RLock()
        self.turn = asyncio.Semaphore(MOST_REQUESTS)
        self.process = os.getpid()
        self.held = 0
        """The bytes that have been asked for and not yet read."""
        self.earned = 0
        """The bytes that have been read in order."""
        self.width = 1
        """How many files are to be read side by side."""
        self._open: set[RemoteFile] = set()
        self._decodes = False
        self._last_client: Client | None = None
        self.expected: list[RemoteFile] = []

    @classmethod
    def of(cls, workers: Workers | None) -> Downloads:
        """Those of the iterator, Session or command that owns the workers."""
        if workers is None:
            return cls()
        found = downloads_of.get(workers)
        if found is None or found.process != os.getpid():
            found = downloads_of[workers] = cls()
        return found

    @property
    def allowance(self) -> int:
        """The rest of the budget is for the chunks in hand, and what compressed files become."""
        most = limits.read_ahead_bytes // 4 * (2 if self._decodes else 3)
        for_each = (self.width - 1) * _SIDE_BY_SIDE_BYTES
        return min(_GROWTH * self.earned + for_each, most)

    @property
    def has_room(self) -> bool:
        """Whether to expect another file."""
        return (
            len(self.expected) < MOST_FILES_AHEAD
            and self.held + _LEAST_RANGE_BYTES <= self.allowance
        )

    def client(self, url: str) -> Client:
        """`client_for`, which is spared for a file in the same folder as the last one."""
        last = self._last_client
        self._last_client = client = (last and last.sibling(url)) or client_for(url)
        return client

    def expect(self, ranges: Ranges, workers: Workers) -> RemoteFile:
        """Start on a file that `take_expected` will be asked for."""
        with self.lock:
            self.expected.append(RemoteFile(ranges, self, workers))
            return self.expected[-1]

    def take_expected(self, url: str) -> RemoteFile | None:
        """The file, if it was expected. It is now one of the open ones."""
        with self.lock:
            file = next((file for file in self.expected if file.name == url), None)
            if file is not None:
                file.forget_failure()
                self.expected.remove(file)
                self.admit(file)
            return file

    def admit(self, file: RemoteFile) -> None:
        """Count a file among the open ones."""
        with self.lock:
            self._open.add(file)

    def forget(self, file: RemoteFile) -> None:
        """Leave out a file that is closed."""
        self._open.discard(file)
        if file in self.expected:
            self.expected.remove(file)

    def plan(self, file: RemoteFile, needed_end: int) -> None:
        """Ask for what a file needs now, and then for all that the allowance covers."""
        self._decodes |= file.is_decoded
        allowance, vacant = self.allowance, max(self.width - len(self._open), 0)
        abreast, later = [*self._open, *self.expected[:vacant]], self.expected[vacant:]
        share = allowance // max(len(abreast), 1)
        step = min(allowance // _RANGES_AHEAD, share // 2, _MOST_RANGE_BYTES)
        step = max(step, _LEAST_RANGE_BYTES)
        while file.can_ask and file.asked < needed_end:
            urgent = min(needed_end - file.asked, _URGENT_RANGE_BYTES)
            file.ask(max(urgent, min(step, allowance - self.held), _LEAST_RANGE_BYTES))
        abreast, later = ([each for each in some if each.wants_more] for some in (abreast, later))
        for each in abreast:
            self._fill(each, step, share, allowance)
        spare = allowance * 3 // 4  # A file that is opened unexpectedly needs room too.
        for each in later:
            self._fill(each, _EARLY_BYTES, _LEAST_RANGE_BYTES + _EARLY_BYTES, spare)
        if not any(each.wants_more for each in abreast):
            for each in later:
                self._fill(each, step, share, spare)

    def _fill(self, file: RemoteFile, step: int, share: int, allowance: int) -> None:
        while file.held + step <= share and self.held + step <= allowance and file.wants_more:
            file.ask(step)


class _Request(NamedTuple):
    start: int
    end: int
    answer: Future[np.ndarray]


class RemoteFile(Source):
    """A file in a store that takes ranged requests. One thread at a time may read it."""

    slow = True

    def __init__(self, ranges: Ranges, downloads: Downloads, workers: Workers | None) -> None:
        self.name = ranges.url
        self.asked = 0
        """Where the next request starts."""
        self.held = 0
        self._ranges = ranges
        self._downloads = downloads
        self._workers = workers
        self._requests: deque[_Request] = deque()
        self._head = b""
        self._closed = False
        self.ask(_LEAST_RANGE_BYTES)

    def wait_until_open(self) -> None:
        """Wait for the first range, which brings the size or the reason why there is no file."""
        try:
            with self._downloads.lock:
                if not self._requests:
                    self.ask(_LEAST_RANGE_BYTES)
            self._head = self._answer(self._requests[0])[:_HEAD_BYTES].tobytes()
        except BaseException:
            self.close()
            raise
        self.size, self.seekable = self._ranges.size, self._ranges.size is not None
        if self._workers is not None:  # However small the file is, the next may be asked for.
            self._downloads.earned += _LEAST_RANGE_BYTES

    @property
    def is_expected(self) -> bool:
        """Whether the file has been started on, but not opened."""
        return self in self._downloads.expected

    def withdraw(self) -> None:
        """Close the file, unless somebody has opened it."""
        if self._downloads.process == os.getpid():
            with self._downloads.lock:
                if self.is_expected:
                    self.close()

    @property
    def can_ask(self) -> bool:
        """Whether there is more to ask for, and the server can be asked for it now."""
        size = self._ranges.size
        if size is not None and (self.asked >= size or not self._ranges.in_order):
            return self.asked < size
        if not self._requests:
            return True
        last = self._requests[-1].answer
        return self._ranges.has_answered and last.done() and not last.exception()

    @property
    def wants_more(self) -> bool:
        """Whether to ask for more, given the room."""
        return not self._closed and self.asked < self.wanted_end and self.can_ask

    def ask(self, count: int) -> None:
        """Start the request for the next bytes."""
        start, size = self.asked, self._ranges.size
        self.asked = start + count if size is None else min(start + count, size)
        answer = started(self._ranges.fetch(start, self.asked, self._downloads.turn))
        self._requests.append(_Request(start, self.asked, answer))
        self._hold(self.asked - start)

    def forget_failure(self) -> bool:
        """Drop a request that failed before its bytes were needed: the cause may have passed."""
        first = self._requests[0] if self._requests else None
        if first is None or not first.answer.done() or not first.answer.exception():
            return False
        self._drop_requests()
        self.asked = first.start
        return True

    def read_each(self, spans: list[tuple[int, int]]) -> list[np.ndarray]:
        if self._ranges.in_order:
            return super().read_each(spans)
        fetch, turn = self._ranges.fetch, self._downloads.turn
        requests = [_Request(*span, started(fetch(*span, turn))) for span in spans]
        try:
            return list(map(self._answer, requests))
        finally:
            for request in requests:
                request.answer.cancel()

    def read_into(self, out: np.ndarray, offset: int) -> int:
        if self._downloads.process != os.getpid():
            self._start_afresh()
        with self._downloads.lock:
            if self._closed:
                raise errors.CancelledError(f"{self.name} was closed")
            if not len(out) or (self.size is not None and offset >= self.size):
                return 0
            self._move_to(offset)
            if self.forget_failure():
                self.asked = offset
            self._downloads.plan(self, offset + len(out))
            request = self._requests[0] if self._requests else None
        data = out[:0] if request is None else self._answer(request)[offset - request.start :]
        count = min(len(out), len(data))
        out[:count] = data[:count]
        self.size = self._ranges.size
        self._downloads.earned += count
        return count

    def head(self, size: int) -> bytes:
        return self._head[:size]

    def close(self) -> None:
        if self._downloads.process != os.getpid():
            return  # The requests are the parent's.
        with self._downloads.lock:
            self._closed = True
            self._drop_requests()
            self._downloads.forget(self)
        self._ranges.close()

    def _move_to(self, offset: int) -> None:
        requests = self._requests
        if not (requests[0].start if requests else self.asked) <= offset <= self.asked:
            self._drop_requests()
            self.asked, self._downloads.earned = offset, 0
        while requests and requests[0].end <= offset:
            self._drop_oldest()

    def _answer(self, request: _Request) -> np.ndarray:
        while self._workers is None or not self._workers.closed:
            try:
                return request.answer.result(_POLL_SECONDS)
            except TimeoutError:
                continue
            except CancelledError:
                break
        raise errors.CancelledError(f"{self.name}: closed while waiting for data")

    def _drop_requests(self) -> None:
        while self._requests:
            self._drop_oldest()

    def _drop_oldest(self) -> None:
        start, end, answer = self._requests.popleft()
        self._hold(start - end)
        answer.cancel()

    def _hold(self, count: int) -> None:
        self.held += count
        self._downloads.held += count

    def _start_afresh(self) -> None:
        """A forked child has neither the parent's event loop nor its connections."""
        ranges = client_for(self.name).ranges()
        ranges.continue_from(self._ranges)
        self._ranges, self._downloads, self._workers = ranges, Downloads(), None
        self._requests, self.held = deque(), 0
