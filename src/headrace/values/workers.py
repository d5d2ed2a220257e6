"""A pool of threads that belongs to one iterator or Session, and ends with it."""

from __future__ import annotations

import os
import queue
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import copy_context
from typing import Generic, Self, TypeVar

import numpy as np

from headrace import errors, limits
from headrace.kernels import _memory
from headrace.values import meters

T = TypeVar("T")

_SECONDS_TO_STOP = 1.0
_MOST_SPARE_THREADS = 1024
_SECONDS_BETWEEN_CHECKS = 0.1


@contextmanager
def computing() -> Iterator[None]:
    """The setting in which kernels run: recycled memory, and no NumPy warnings about floats."""
    before = _memory.set_allocator(_memory.RECYCLER) if limits.own_allocator else None
    try:
        with np.errstate(all="ignore"):
            yield
    finally:
        if before is not None:
            _memory.set_allocator(before)


def computed(work: Callable[[], T]) -> T:
    """The result of `work` in that setting, which not even Ctrl-C can leave switched on."""

    def run() -> T:
        if limits.own_allocator:
            _memory.set_allocator(_memory.RECYCLER)
        np.seterr(all="ignore")
        return work()

    return copy_context().run(run)


class Job(Generic[T]):
    """Work given to `Workers.submit`."""

    __slots__ = ("_error", "_meter", "_result", "_unfinished", "_work", "_workers", "done")

    def __init__(self, workers: Workers, work: Callable[[], T]) -> None:
        self._workers = workers
        self._work: Callable[[], T] | None = work
        self._meter = meters.current()
        self._error: BaseException | None = None
        self._unfinished = threading.Lock()
        self._unfinished.acquire()
        self.done = False

    def _run(self) -> None:
        work, self._work = self._work, None  # Whoever comes first does the work.
        if work is None:
            return
        try:
            self._workers.check_open()
            self._result = self._meter.run(work) if self._meter else work()
        except BaseException as error:
            self._error = error
            if not isinstance(error, Exception):
                raise
        finally:
            self.done = True
            self._unfinished.release()

    def result(self) -> T:
        """What the work returned or raised. Meanwhile the caller works too, if the pool says so."""
        workers = self._workers
        while not self.done and not workers.needs_help():
            self._wait_briefly()
        while not self.done and workers.help():
            pass
        return self.finish()

    def finish(self) -> T:
        """Like `result`, but the caller does this job if nobody has begun it, and never another.

        So a job may wait in this way for any that was submitted before it.
        """
        if not self.done:
            self._run()
        while not self.done:
            self._wait_briefly()
        if self._error is not None:
            raise self._error
        return self._result

    def peek(self) -> T | None:
        """What the work returned, if it has."""
        return self._result if self.done and self._error is None else None

    def _wait_briefly(self) -> None:
        # Ctrl-C here may leave the lock taken, so no thread waits for it without a limit.
        if self._unfinished.acquire(timeout=_SECONDS_BETWEEN_CHECKS):
            self._unfinished.release()


_Alarm = queue.SimpleQueue[Job | None]


class Workers:
    """Runs jobs in order on `count` threads, of which the one that waits for a result is one.

    Without `waiter_works`, all `count` are the pool's own, and the waiting thread stays free to
    hand out more work. A job must not wait for the `result` of a job that it did not submit. One
    that can block for long checks `closed` now and then.
    """

    def __init__(self, count: int | None = None, waiter_works: bool = True) -> None:
        self.count = count or limits.thread_count()
        self.waiter_works = waiter_works
        self.closed = False
        self._process = os.getpid()
        self._waiting: deque[Job] = deque()
        self._threads: list[threading.Thread] = []
        self._spare: Workers | None = None
        self._loners: list[threading.Thread] = []
        # Each idle thread waits on a queue of its own: unlike a Condition, that survives Ctrl-C.
        self._alarms: list[_Alarm] = []
        self._idle: deque[_Alarm] = deque()

    def check_open(self) -> None:
        """Raise CancelledError once the pool is closed."""
        if self.closed:
            raise errors.CancelledError("the iterator or Session was closed")

    def submit(self, work: Callable[[], T]) -> Job[T]:
        """Queue the work. With one thread, it runs only when someone asks for a result."""
        self.check_open()
        job = Job(self, work)
        # A thread that is woken for a job which another then takes has cost a turn of the GIL.
        if not (self.waiter_works or self._waiting) and self._call_up(job):
            return job
        self._waiting.append(job)
        self._call_up(None)
        return job

    def start(self, work: Callable[[], None]) -> None:
        """Run long work on a thread of its own. It must end soon after `closed` turns true."""
        thread = threading.Thread(target=computing()(work), name="headrace-prefetch", daemon=True)
        thread.start()
        self._loners = [thread, *filter(threading.Thread.is_alive, self._loners)]

    def spare_threads(self) -> Workers:
        """A pool in which each job gets a thread at once. It is closed with this one."""
        self.check_open()
        if self._spare is None:
            self._spare = Workers(_MOST_SPARE_THREADS, waiter_works=False)
        return self._spare

    def needs_help(self) -> bool:
        """Whether a thread that waits for a result has to work for it."""
        return self.waiter_works or self.closed or self._process != os.getpid()

    def help(self) -> bool:
        """Run the oldest waiting job on this thread, if there is one."""
        try:
            job = self._waiting.popleft()
        except IndexError:
            return False
        job._run()
        return True

    def close(self) -> None:
        """Cancel the jobs that have not started, and wait for the threads to end."""
        self.closed = True
        if self._process != os.getpid():
            return  # A forked child has none of the threads.
        if self._spare is not None:
            self._spare.close()
        for alarm in list(self._alarms):
            alarm.put(None)
        while self.help():
            pass
        # The wait is limited, since a thread may be in the user's own code.
        deadline = time.monotonic() + _SECONDS_TO_STOP
        for thread in [*self._threads, *self._loners]:
            if thread.is_alive() and thread is not threading.current_thread():
                thread.join(max(deadline - time.monotonic(), 0))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _call_up(self, job: Job | None) -> bool:
        """Set an idle or new thread to work, on `job` first. False if all are busy."""
        if self._wake(job):
            return True
        if len(self._threads) >= self.count - self.waiter_works:
            return False
        alarm: _Alarm = queue.SimpleQueue()
        alarm.put(job)
        thread = threading.Thread(None, self._serve, "headrace-worker", [alarm], daemon=True)
        self._alarms.append(alarm)
        self._threads.append(thread)
        thread.start()
        return True

    def _wake(self, job: Job | None = None) -> bool:
        try:
            self._idle.popleft().put(job)
        except IndexError:
            return False
        return True

    def _serve(self, alarm: _Alarm) -> None:
        with computing():
            while not self.closed:
                if job := alarm.get():
                    job._run()
                    del job
                while self.help():
                    pass
                self._idle.append(alarm)
                # Look again: work that came before the line above woke nobody.
                if self._waiting:
                    while self._wake():
                        pass
