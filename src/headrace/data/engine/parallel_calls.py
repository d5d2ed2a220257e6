"""Runs a function that has a callback on several elements at once, with the results in order."""

from __future__ import annotations

import queue
import time
from collections import deque
from collections.abc import Callable
from functools import partial

from headrace.data.engine.chunk import Deferred, Item, as_one
from headrace.data.engine.stage import AUTOTUNE, Context, Cursor, State
from headrace.graph.op import Effect
from headrace.graph.plan import Plan
from headrace.ops.control import PyFunc
from headrace.values.workers import Job

_WORTH_A_THREAD = 500e-6
_SECONDS_BETWEEN_CHECKS = 0.1

_Started = tuple[Item | Job[list[Item]] | None, State]
"""What comes next, or the call that will give it, and the state after it."""


def may_run_side_by_side(plan: Plan) -> bool:
    """Whether the plan's only state is in callbacks. Queues and printing keep their order."""
    for op in [step.op for step in plan.steps if step.op.effects & Effect.STATE]:
        inner = op.inner_plans()
        if not (isinstance(op, PyFunc) or (inner and all(map(may_run_side_by_side, inner)))):
            return False
    return True


class ParallelCalls(Cursor):
    """Wraps a cursor whose deferred work is one call each. `count` of them run at once.

    With AUTOTUNE that is the number of threads, once the calls have proved slow enough to gain.
    The calls have threads of their own, since they may block for any time. So has an input that
    may wait, such as a generator or a pipe: its next element may depend on a result being given.
    """

    def __init__(self, calls: Cursor, count: int, context: Context, may_wait: bool) -> None:
        self._calls, self._context, self._may_wait = calls, context, may_wait
        self._threads = context.workers.spare_threads()
        self._is_tuned = count == AUTOTUNE
        self._count = context.workers.count if self._is_tuned else count
        self._last_seconds = (0.0, 0.0, 0.0)
        self._ahead: deque[_Started | Job[_Started]] = deque()
        self._requests: queue.SimpleQueue[Job[_Started] | None] | None = None
        self._state = calls.state()
        self._ended = False

    def next(self, limit: int) -> Item | None:
        while not self._ahead or (len(self._ahead) < self._wanted() and not self._ended):
            self._ahead.append(self._requested(limit))
        first = self._ahead[0]
        started, state = first.result() if isinstance(first, Job) else first
        item = as_one(started.result()) if isinstance(started, Job) else started
        self._state = state
        self._ahead.popleft()
        return item

    def _wanted(self) -> int:
        return self._count if self._requests or self._is_spread() else 1

    def _is_spread(self) -> bool:
        return self._count > 1 and not (
            self._is_tuned and min(self._last_seconds) < _WORTH_A_THREAD
        )

    def _requested(self, limit: int) -> _Started | Job[_Started]:
        if self._requests is None:
            if self._count == 1 or not (self._may_wait or self._context.unrepeatable):
                return self._start_next(limit)
            self._requests = queue.SimpleQueue()
            self._context.workers.start(partial(self._serve, self._requests))
        request = Job(self._threads, partial(self._start_next, limit))
        self._requests.put(request)
        return request

    def _start_next(self, limit: int) -> _Started:
        self._context.workers.check_open()  # Being closed must not pass for the end.
        item = None if self._ended else self._calls.next(limit)
        state = self._calls.state()
        if item is None:
            self._ended = True
        if not isinstance(item, Deferred):
            return item, state
        work = partial(self._timed, item.run)
        return self._threads.submit(work) if self._is_spread() else as_one(work()), state

    def _serve(self, requests: queue.SimpleQueue[Job[_Started] | None]) -> None:
        """From its start, this thread alone uses the wrapped cursor."""
        while not self._threads.closed:
            try:
                if (request := requests.get(timeout=_SECONDS_BETWEEN_CHECKS)) is None:
                    break
            except queue.Empty:
                continue
            try:
                request.finish()
            except BaseException:  # The reader gets it in its place, and asks no further.
                self._ended = True
        self._calls.close()

    def _timed(self, call: Callable[[], list[Item]]) -> list[Item]:
        start = time.perf_counter()
        results = call()
        self._last_seconds = (*self._last_seconds[1:], time.perf_counter() - start)
        return results

    def state(self) -> State:
        return self._state

    def close(self) -> None:
        self._ended = True
        if self._requests:
            self._requests.put(None)
        else:
            self._calls.close()
