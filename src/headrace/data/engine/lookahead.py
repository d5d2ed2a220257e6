"""How many chunks of one stage are worth having in work at once."""

from __future__ import annotations

import math
import threading
import time

from headrace.data.engine.chunk import Deferred, Item, bytes_in
from headrace.data.engine.stage import Context

# What a job spends in Python, where only one thread runs at a time: this much in the engine and in
# changing threads, and as much again for so many calls of ops.
_WORTH_A_THREAD = 200e-6
_CALLS_AS_COSTLY = 20
_LEAST_NEEDED = 2
_MOST_BYTES = 2 << 30
_JOBS_FOR_EACH_SPARE = 12


class _Calls(threading.local):
    count = 0


_calls = _Calls()


def note_calls(count: int) -> None:
    """Say that the work on this thread has called so many ops."""
    _calls.count += count


class Lookahead:
    """A job pays for as many threads as it lasts longer than its part in Python.

    More would only queue for the GIL. So a function that loops over small elements stays on the
    thread that asks for them, however many there are. Nor does a stage go further ahead than
    it takes to keep its reader from waiting, which saves memory.
    """

    def __init__(self) -> None:
        self._seconds = self._in_python = self._size = self._blocked = 0.0
        self._needed: float = _LEAST_NEEDED
        self._taken = 0

    def depth(self, context: Context) -> int:
        """How many jobs to start beyond the one that is waited for."""
        seconds = self._seconds + self._blocked
        if seconds <= self._in_python:
            return 0
        paying = seconds / (self._in_python + 1e-9) + 1
        fitting = min((context.lookahead + 1) * context.chunk_bytes, _MOST_BYTES) / (self._size + 1)
        depth = min(context.lookahead, math.ceil(min(paying, fitting, self._needed)))
        if context.read_whole:
            return depth
        # Jobs beyond one for each thread come later, since a short run would throw them away.
        return min(depth, context.workers.count - 1 + self._taken // _JOBS_FOR_EACH_SPARE)

    def note_taken(self, was_ready: bool, context: Context) -> None:
        """Take note of whether a job was done by the time that its results were wanted."""
        self._taken += 1
        needed = self._needed * 0.98 if was_ready else self._needed * 1.25 + 1
        self._needed = min(max(needed, _LEAST_NEEDED), context.lookahead + 1)

    def timed(self, work: Deferred, alone: bool) -> list[Item]:
        """Do the work, and learn from it. `alone` says that no other job of the stage runs."""
        calls, start, started = _calls.count, time.thread_time(), time.perf_counter()
        results = work.run()
        seconds = time.thread_time() - start
        # Waiting for a server pays for threads. Waiting for other jobs must not pass for that.
        blocked = max(time.perf_counter() - started - seconds, 0.0)
        self._blocked = blocked if alone else min(self._blocked, blocked)
        in_python = _WORTH_A_THREAD * (1 + (_calls.count - calls) / _CALLS_AS_COSTLY)
        self._seconds += (seconds - self._seconds) / 4
        self._in_python += (in_python - self._in_python) / 4
        self._size = bytes_in(results)
        return results
