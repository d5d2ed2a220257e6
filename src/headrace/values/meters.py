"""Counts CPU time and memory for the parts of a pipeline, on whichever threads they run."""

from __future__ import annotations

import math
import threading
import time
import weakref
from collections.abc import Callable
from contextvars import ContextVar
from typing import Any, Protocol, TypeVar

T = TypeVar("T")


class Holder(Protocol):
    """Something that keeps elements in memory."""

    def held_bytes(self) -> int:
        """How much it keeps now."""


class Meter:
    """The time of what it runs, less that of any other meter which runs inside."""

    def __init__(self) -> None:
        self._seconds: dict[int, float] = {}  # By thread, so that no lock is needed.
        self._holders: set[weakref.ref[Holder]] = set()

    @property
    def seconds(self) -> float:
        """The CPU time so far, on all threads."""
        return max(sum(list(self._seconds.values())), 0.0)

    def run(self, work: Callable[..., T], *arguments: Any) -> T:
        """`work(*arguments)`, charged to this meter."""
        outer = _running.get()
        if outer is self:
            return work(*arguments)
        token, start = _running.set(self), _cpu_seconds()
        try:
            return work(*arguments)
        finally:
            spent, thread = _cpu_seconds() - start, threading.get_ident()
            _running.reset(token)
            self._seconds[thread] = self._seconds.get(thread, 0.0) + spent
            if outer is not None:
                outer._seconds[thread] = outer._seconds.get(thread, 0.0) - spent

    def watch(self, holder: Holder) -> None:
        """Count its memory for as long as it lives."""
        if len(self._holders) % _SWEEP_EVERY == 0:
            self._holders = {each for each in list(self._holders) if each() is not None}
        self._holders.add(weakref.ref(holder))

    def held_bytes(self) -> int:
        """The memory that its holders keep now."""
        return sum(holder.held_bytes() for each in list(self._holders) if (holder := each()))


class _LastReading(threading.local):
    at = -math.inf
    cpu = 0.0


def _cpu_seconds() -> float:
    """This thread's CPU time. That takes a system call, so the wall clock bridges short spans."""
    now = time.perf_counter()
    if (since := now - _last.at) < _BRIDGED_SECONDS:
        return _last.cpu + since
    _last.at, _last.cpu = now, time.thread_time()
    return _last.cpu


_SWEEP_EVERY = 64
_BRIDGED_SECONDS = 200e-6
_last = _LastReading()
_running: ContextVar[Meter | None] = ContextVar("meter", default=None)


def current() -> Meter | None:
    """The meter that this thread's time goes to."""
    return _running.get()
