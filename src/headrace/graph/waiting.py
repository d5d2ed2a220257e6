"""The one way in which an op waits, so that every wait can be ended."""

from __future__ import annotations

import os
import threading
import time
from collections.abc import Callable
from typing import Protocol

from headrace import errors
from headrace.graph import runtime
from headrace.values.arrays import Handle

_LOOK_UP_SECONDS = 0.05


class Siblings(Protocol):
    """The other ops of the run that a waiting op is part of."""

    failed: bool

    def go_on(self) -> None:
        """Let those that are ready run on another thread."""


class _Thread(threading.local):
    siblings: Siblings | None = None


this_thread = _Thread()


def wait(attempt: Callable[[float], bool], what: str, deadline: float | None) -> None:
    """Call `attempt(seconds)` until it succeeds, time is up, or the run or its Session ends."""
    workers, siblings = runtime.current().workers, this_thread.siblings
    if siblings is not None:
        siblings.go_on()
    while True:
        left = _LOOK_UP_SECONDS if deadline is None else deadline - time.monotonic()
        if attempt(min(max(left, 0), _LOOK_UP_SECONDS)):
            return
        if (workers is not None and workers.closed) or (siblings is not None and siblings.failed):
            raise errors.CancelledError(f"cancelled while waiting for {what}")
        if left <= 0:
            raise errors.DeadlineExceededError(f"timed out while waiting for {what}")


class SharedState(Handle):
    """A resource that the threads of one process share, until its Session releases it."""

    def __init__(self) -> None:
        self.released = False
        self._process = os.getpid()

    @property
    def inherited(self) -> bool:
        """Whether this is a copy made by fork, whose locks may be held by threads that are gone."""
        return self._process != os.getpid()

    def check_usable(self) -> None:
        """Raise if the Session is closed, or belongs to another process."""
        if self.released:
            raise errors.CancelledError("the Session was closed")
        if self.inherited:
            raise errors.FailedPreconditionError(
                "a queue or reader cannot be used after a fork: make a new Session in this process"
            )
