"""Runs a plan in which one op may wait for another, such as a dequeue for an enqueue.

The ops run in order on the caller's thread. Only when one of them has to wait does another thread
go on with those that do not depend on it.
"""

from __future__ import annotations

import heapq
import threading
from collections.abc import Sequence

from headrace.graph import runtime, waiting
from headrace.graph.node import Operation
from headrace.graph.op import Effect
from headrace.graph.plan import Plan
from headrace.graph.tensor import Tensor
from headrace.values.arrays import Value
from headrace.values.workers import computing


def _dependencies(nodes: Sequence[Operation], fed: Sequence[Tensor]) -> list[set[int]]:
    """For each node, the places in `nodes` of those that must run just before it."""
    places, given = {node: at for at, node in enumerate(nodes)}, set(map(id, fed))
    found = []
    for node in nodes:
        sources = [tensor.op for tensor in node.inputs if id(tensor) not in given]
        found.append({places[each] for each in [*sources, *node.control_inputs] if each in places})
    return found


def could_deadlock(nodes: Sequence[Operation], fed: Sequence[Tensor]) -> bool:
    """Whether some node may wait, and the graph leaves the order of those with state open."""
    if not any(node.definition.effects & Effect.WAITS for node in nodes):
        return False
    last_stateful = -1
    latest_before: list[int] = []
    for at, needs in enumerate(_dependencies(nodes, fed)):
        latest = max((latest_before[need] for need in needs), default=-1)
        if nodes[at].definition.effects & Effect.STATE:
            if latest != last_stateful:
                return True
            latest = last_stateful = at
        latest_before.append(latest)
    return False


class OverlappingPlan(Plan):
    """A plan whose other steps go on while one waits."""

    def __init__(
        self, inputs: Sequence[Tensor], nodes: Sequence[Operation], outputs: Sequence[Tensor]
    ) -> None:
        super().__init__(inputs, nodes, outputs)
        dependencies = _dependencies(nodes, inputs)
        self.need_counts = [len(needs) for needs in dependencies]
        self.dependents: list[list[int]] = [[] for _ in nodes]
        for at, needs in enumerate(dependencies):
            for need in needs:
                self.dependents[need].append(at)

    def run(self, inputs: Sequence[Value]) -> list[Value]:
        slots = [*inputs, *self._spare]
        _Run(self, slots).finish()
        return [slots[slot] for slot in self._outputs]


class _Run:
    def __init__(self, plan: OverlappingPlan, slots: list[Value]) -> None:
        self.failed = False
        self._plan = plan
        self._slots = slots
        self._runtime = runtime.current()
        self._lock = threading.Lock()
        self._unmet = list(plan.need_counts)
        self._ready = [at for at, count in enumerate(self._unmet) if not count]
        self._threads: list[threading.Thread] = []
        self._errors: list[Exception] = []

    def finish(self) -> None:
        """Run all the steps, or raise the first error once none is running."""
        try:
            self._work()
            self._join()
        except BaseException:
            self.failed = True
            self._join()
            raise
        if self._errors:
            raise self._errors[0]

    def go_on(self) -> None:
        if self._ready:
            thread = threading.Thread(target=self._assist, name="headrace-run", daemon=True)
            thread.start()
            self._threads.append(thread)

    def _join(self) -> None:
        # A thread lists those that it starts before it ends, so this loop meets them all.
        for thread in self._threads:
            thread.join()

    def _assist(self) -> None:
        with computing(), self._runtime:
            self._work()

    def _work(self) -> None:
        outer, waiting.this_thread.siblings = waiting.this_thread.siblings, self
        try:
            at = self._next(None)
            while at is not None:
                step = self._plan.steps[at]
                results = step.op.run([self._slots[slot] for slot in step.reads])
                for slot, value in zip(step.fills, results, strict=True):
                    self._slots[slot] = value
                at = self._next(at)
        except Exception as error:
            self._errors.append(error)
            self.failed = True
        finally:
            waiting.this_thread.siblings = outer

    def _next(self, done: int | None) -> int | None:
        """Note that a step is done, and claim the earliest one that is ready."""
        with self._lock:
            for dependent in () if done is None else self._plan.dependents[done]:
                self._unmet[dependent] -= 1
                if not self._unmet[dependent]:
                    heapq.heappush(self._ready, dependent)
            return heapq.heappop(self._ready) if self._ready and not self.failed else None
