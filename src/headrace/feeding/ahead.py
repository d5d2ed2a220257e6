"""Prepares elements on a thread of its own, a few ahead of the consumer."""

from __future__ import annotations

import os
import queue
import threading
import weakref
from collections.abc import Callable
from typing import Any, NamedTuple

from headrace import errors
from headrace.data import Iterator
from headrace.data.checkpoint import Place

_DEPTH = 2
_PATIENCE_SECONDS = 1.0


class _Outcome(NamedTuple):
    value: Any
    error: BaseException | None
    place: Place
    """Where the iterator was right after it."""


class Ahead:
    """Gives `prepare(element)` for each element, and each error in its place."""

    def __init__(self, elements: Iterator, prepare: Callable[[Any], Any]) -> None:
        self.place = elements.place()
        """The place after what has been given, however far the thread has got."""
        self._line = _Line(elements, prepare)
        self.close = weakref.finalize(self, self._line.stop)

    def __next__(self) -> Any:
        if self.place.ended:
            raise StopIteration
        if not self.close.alive:
            raise errors.CancelledError("the iterator was closed")
        value, error, self.place = self._line.take()
        if error is None:
            return value
        try:
            raise error
        finally:
            del error  # Its traceback holds this frame, and so would keep the thread alive.


class _Line:
    """The thread, and what it has ready. It holds no `Ahead`, so that one can be dropped."""

    def __init__(self, elements: Iterator, prepare: Callable[[Any], Any]) -> None:
        self._elements, self._prepare = elements, prepare
        self._ready: queue.SimpleQueue[_Outcome] = queue.SimpleQueue()
        self._room = threading.Semaphore(_DEPTH)
        self._stopped, self._process = False, os.getpid()
        self._thread = threading.Thread(target=self._run, name="headrace-ahead", daemon=True)
        self._thread.start()

    def _run(self) -> None:
        while self._room.acquire() and not self._stopped:
            try:
                value = self._prepare(next(self._elements))
                self._ready.put(_Outcome(value, None, self._elements.place()))
                del value
            except BaseException as error:
                self._ready.put(_Outcome(None, error, self._elements.place()))
                if isinstance(error, StopIteration):
                    return

    def take(self) -> _Outcome:
        if self._process != os.getpid():
            raise errors.FailedPreconditionError(
                "an iterator that delivers to a device cannot go on in a forked process"
            )
        outcome = self._ready.get()
        self._room.release()
        return outcome

    def stop(self) -> None:
        if self._process != os.getpid():
            return
        self._stopped = True
        self._room.release()
        others = threading.current_thread() is not self._thread
        if others:
            self._thread.join(_PATIENCE_SECONDS)
        self._elements.close()  # This also ends a read that the thread is stuck in.
        if others:
            self._thread.join(_PATIENCE_SECONDS)
