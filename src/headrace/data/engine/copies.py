"""Lets the workers copy into and out of one store, in any order that gives the same result."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from headrace.values.workers import Job, Workers

T = TypeVar("T")

_WORTH_A_JOB_BYTES = 256 << 10


class Copies:
    """Writes to new places run side by side, and a read waits for the writes before it.

    A write to places that are in use waits for all before it, and all after it wait for that.
    """

    def __init__(self, workers: Workers) -> None:
        self._workers = workers
        self._unstarted: list[Callable[[], None]] = []
        self._reads_store = False
        self._writes: list[Job[bool]] = []
        self._reads: list[Job[Any]] = []
        self._overwriting: list[Job[bool]] = []

    def add(self, copy: Callable[[], None], reads_store: bool = False) -> None:
        """Make the copy a part of the next write."""
        self._unstarted.append(copy)
        self._reads_store |= reads_store

    def start(self, size: int, overwrites: bool = False) -> None:
        """Start a write of about `size` bytes."""
        copies, self._unstarted = self._unstarted, []
        self._forget_finished()
        earlier = self._writes if self._reads_store or overwrites else self._overwriting
        earlier = [*earlier, *self._reads] if overwrites else list(earlier)
        self._reads_store = False

        def write() -> bool:
            for copy in copies:
                copy()
            return True

        if self._workers.waiter_works or size < _WORTH_A_JOB_BYTES:
            _after(earlier, write)
            return
        self._writes.append(self._workers.submit(partial(_after, earlier, write)))
        if overwrites:
            self._overwriting = self._writes[-1:]

    def reading(self, read: Callable[[], T]) -> Callable[[], T]:
        """A function that gives what `read` would give if all writes so far were done now."""
        self._forget_finished()
        self._reads.append(Job(self._workers, partial(_after, list(self._writes), read)))
        return self._reads[-1].finish

    def finish(self) -> None:
        """Do or wait for all writes."""
        self.start(0)
        for job in self._writes:
            job.finish()

    def _forget_finished(self) -> None:
        # A write that has failed stays, so that every later read fails too.
        self._writes = [job for job in self._writes if not job.peek()]
        self._reads = [job for job in self._reads if not job.done]


def _after(jobs: list[Job[Any]], work: Callable[[], T]) -> T:
    while jobs:
        jobs.pop().finish()
    return work()
