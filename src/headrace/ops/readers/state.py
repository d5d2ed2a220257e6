"""What all readers do: take work from a queue, count, and serve one thread at a time."""

from __future__ import annotations

import os
import threading
from typing import Self

from headrace import errors
from headrace.graph import runtime
from headrace.graph.waiting import SharedState, wait
from headrace.ops.queues.state import Queue
from headrace.ops.readers import saved
from headrace.ops.readers.saved import Progress
from headrace.values import dtypes
from headrace.values.strings import Strings

Batch = tuple[Strings, Strings]
"""Keys and values, both vectors."""


class Reader(SharedState):
    """A subclass says how one unit of work becomes records. Use a reader inside `with`."""

    def __init__(self) -> None:
        super().__init__()
        self._lock = threading.Lock()
        self._started = self.units_completed = self.records_produced = 0
        self._work = b""

    def read_up_to(self, queue: Queue, count: int) -> Batch:
        """Up to `count` records of one unit of work, and at least one unless `count` is 0."""
        while count:
            if self._started == self.units_completed:
                self._work = _next_work(queue)
                self._begin()
                self._started += 1
            batch, at_end = self._read(count)
            if at_end:
                self._end()
                self.units_completed += 1
            if batch is not None:
                self.records_produced += len(batch[1])
                return batch
        return Strings.empty([0]), Strings.empty([0])

    def reset(self) -> None:
        """Leave the present unit of work, and clear the counters."""
        self._end()
        self._go_to(Progress())

    def save(self) -> bytes:
        """All that `restore` needs."""
        counts = self._started, self.units_completed, self.records_produced
        return saved.to_bytes(Progress(*counts, self._work))

    def restore(self, state: bytes) -> None:
        """Go on from a saved point."""
        started, finished, produced, _ = progress = saved.from_bytes(state)
        if min(finished, produced) < 0 or started - finished not in (0, 1):
            raise ValueError(f"no reader can be in the state {progress}")
        self._go_to(progress)

    def release(self) -> None:
        """Close the file now, or leave that to the thread that is reading it."""
        self.released = True
        if not self.inherited and self._lock.acquire(blocking=False):
            try:
                self._end()
            finally:
                self._lock.release()

    def __enter__(self) -> Self:
        self.check_usable()
        if not self._lock.acquire(blocking=False):
            deadline = runtime.current().deadline
            wait(lambda seconds: self._lock.acquire(timeout=seconds), "the reader", deadline)
        return self

    def __exit__(self, *_: object) -> None:
        self._lock.release()
        if self.released:
            self.release()
            raise errors.CancelledError("the Session was closed")

    @property
    def _path(self) -> str:
        return os.fsdecode(self._work)

    def _go_to(self, progress: Progress) -> None:
        self._started, self.units_completed, self.records_produced, self._work = progress

    def _begin(self) -> None:
        """Start on the work. If this raises, the next read goes on to other work."""

    def _read(self, count: int) -> tuple[Batch | None, bool]:
        """The next records, if any, and whether the end of the work was met."""
        raise NotImplementedError

    def _end(self) -> None:
        """Let go of whatever `_begin` took."""


def _next_work(queue: Queue) -> bytes:
    queue.components.check_dtypes([dtypes.string])
    (name,) = queue.components.values_of(*queue.take(1, runtime.current().deadline))
    if name.size != 1:
        raise ValueError(f"each element of the queue must be one name, not of shape {name.shape}")
    return name.item()
