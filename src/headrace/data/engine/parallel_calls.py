"""Runs a function that has a callback on several elements at once, with the results in order."""

from __future__ import annotations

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
    The calls have threads of their own, since they may block for any time.
    """

    def __init__(self, calls: Cursor, count: int, context: Context) -> None:
        self._calls, self._threads = calls, context.workers.spare_threads()
        self._is_tuned = count == AUTOTUNE
        self._count = context.workers.count if self._is_tuned else count
        self._last_seconds = (0.0, 0.0, 0.0)
        self._ahead: deque[tuple[State, Item | Job[list[Item]] | None]] = deque()

    def next(self, limit: int) -> Item | None:
        too_quick = self._is_tuned and min(self._last_seconds) < _WORTH_A_THREAD
        count, ahead = 1 if too_quick else self._count, self._ahead
        while len(ahead) < count and not (ahead and ahead[-1][1] is None):
            mark, item = self._calls.state(), self._calls.next(limit)
            if isinstance(item, Deferred):
                work = partial(self._timed, item.run)
                ahead.append((mark, self._threads.submit(work) if count > 1 else as_one(work())))
            else:
                ahead.append((mark, item))
        first = ahead[0][1]
        item = as_one(first.result()) if isinstance(first, Job) else first
        ahead.popleft()
        return item

    def _timed(self, call: Callable[[], list[Item]]) -> list[Item]:
        start = time.perf_counter()
        results = call()
        self._last_seconds = (*self._last_seconds[1:], time.perf_counter() - start)
        return results

    def state(self) -> State:
        return self._ahead[0][0] if self._ahead else self._calls.state()

    def close(self) -> None:
        self._calls.close()
