"""A blocking queue that loses nothing when a wait is cut short."""

from __future__ import annotations

import threading
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from headrace import errors
from headrace.graph.waiting import SharedState, wait
from headrace.ops.queues.elements import Components, Element

UNBOUNDED = 2**31 - 1


class _Call:
    """A place in the line of those who put, or of those who take `count` elements."""

    def __init__(self, count: int = 0) -> None:
        self.count = count


class Queue(SharedState):
    """First in, first out. Callers are served in the order they came.

    A waiting `take` removes nothing until it can have all that it asked for. Meanwhile that many
    elements do not count against the capacity, so a batch may be larger than the queue.
    """

    kept_while_open = 0

    def __init__(self, components: Components, capacity: int) -> None:
        super().__init__()
        self.components = components
        self.closed = False
        self._capacity = UNBOUNDED if capacity < 0 else capacity
        self._elements: Any = deque()
        self._changed = threading.Condition(threading.Lock())
        self._putters: deque[_Call] = deque()
        self._takers: deque[_Call] = deque()

    def count(self) -> int:
        """The number of elements that no waiting `take` has a claim on."""
        self.check_usable()
        with self._changed:
            held = len(self._elements)
            return max(held - self._claimed(), min(held, self.kept_while_open))

    def put(self, elements: list[Element], deadline: float | None) -> None:
        """Add the elements as room appears. An error says how many went in."""
        done = 0
        with self._in_line(self._putters, _Call()) as is_first:
            while done < len(elements):
                self._wait(
                    lambda: self.closed or (is_first() and self._room() > 0),
                    f"room in the queue, with {done} of {len(elements)} elements enqueued",
                    deadline,
                )
                if self.closed:
                    raise errors.CancelledError(
                        f"the queue is closed, with {done} of {len(elements)} elements enqueued"
                    )
                fitting = elements[done : done + self._room()]
                self._elements.extend(fitting)
                done += len(fitting)
                self._changed.notify_all()

    def take(self, count: int, deadline: float | None, or_fewer: bool = False) -> list[Element]:
        """Remove `count` elements, or with `or_fewer` the last ones of a closed queue."""
        if count == 0:
            return []
        needed = count + self.kept_while_open
        with self._in_line(self._takers, _Call(count)) as is_first:
            self._wait(
                lambda: is_first() and (self.closed or len(self._elements) >= needed),
                f"{count} from the queue; none was removed",
                deadline,
            )
            left = len(self._elements)
            if left < (1 if or_fewer else count):
                raise errors.OutOfRangeError(
                    f"the queue is closed and has too few elements: {left}, of {count} asked for"
                )
            return self._remove(min(count, left))

    def close(self, cancel_pending: bool) -> None:
        """Refuse new elements, once those that are waiting have gone in or been cancelled."""
        with self._in_line(self._putters, _Call()) as is_first:
            if not cancel_pending:
                self._wait(is_first, "earlier enqueues", None)
                if self.closed:
                    raise errors.CancelledError("the queue is closed already")
            self.closed = True

    def release(self) -> None:
        """Cancel all who wait."""
        self.released = True
        if not self.inherited:
            with self._changed:
                self._changed.notify_all()

    def _remove(self, count: int) -> list[Element]:
        return [self._elements.popleft() for _ in range(count)]

    def _claimed(self) -> int:
        return self._takers[0].count if self._takers else 0

    def _room(self) -> int:
        return self._capacity + self._claimed() - len(self._elements)

    @contextmanager
    def _in_line(self, line: deque[_Call], call: _Call) -> Iterator[Callable[[], bool]]:
        self.check_usable()
        with self._changed:
            try:
                line.append(call)
                self._changed.notify_all()
                yield lambda: line[0] is call
            finally:
                line.remove(call)
                self._changed.notify_all()

    def _wait(self, ready: Callable[[], bool], what: str, deadline: float | None) -> None:
        def is_over() -> bool:
            return self.released or ready()

        if not ready():
            wait(lambda seconds: self._changed.wait_for(is_over, seconds), what, deadline)
            self.check_usable()


class ShuffleQueue(Queue):
    """Gives its elements in random order, and keeps some back to mix with until it is closed."""

    def __init__(self, components: Components, capacity: int, kept: int, seed: int) -> None:
        super().__init__(components, capacity)
        if not 0 <= kept < self._capacity:
            raise ValueError(
                f"min_after_dequeue must be from 0 to {self._capacity - 1}, not {kept}"
            )
        self.kept_while_open = kept
        self._elements = []
        self._random = np.random.default_rng(seed)

    def _remove(self, count: int) -> list[Element]:
        pool, taken = self._elements, []
        for at in self._random.integers(len(pool) - np.arange(count)).tolist():
            pool[at], pool[-1] = pool[-1], pool[at]
            taken.append(pool.pop())
        return taken
