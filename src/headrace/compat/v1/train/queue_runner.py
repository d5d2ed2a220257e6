"""Threads that keep a queue filled."""

from __future__ import annotations

import threading
import weakref
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from headrace import errors
from headrace.compat.v1.graphs import GraphKeys, require_graph
from headrace.graph.graph import defaults, get_default_graph
from headrace.graph.session import Session
from headrace.queue.queues import QueueBase
from headrace.train.coordinator import Coordinator
from headrace.typing import TensorLike
from headrace.values.names import offer

_POLL_SECONDS = 0.1


__all__ = ["QueueRunner", "add_queue_runner", "start_queue_runners"]


class QueueRunner:
    """Runs each enqueue op over and over on a thread, and closes the queue when all have ended."""

    def __init__(
        self,
        queue: QueueBase | None = None,
        enqueue_ops: Sequence[Any] | None = None,
        close_op: TensorLike | None = None,
        cancel_op: TensorLike | None = None,
        queue_closed_exception_types: tuple[type[errors.OpError], ...] | None = None,
    ) -> None:
        require_graph("a QueueRunner")
        if queue is None or not enqueue_ops:
            raise ValueError("a QueueRunner needs a queue and enqueue_ops")
        self.queue, self.name, self.enqueue_ops = queue, queue.name, list(enqueue_ops)
        self.close_op = queue.close() if close_op is None else close_op
        self.cancel_op = queue.close(True) if cancel_op is None else cancel_op
        self.queue_closed_exception_types = queue_closed_exception_types or (
            errors.OutOfRangeError,
        )
        self.exceptions_raised: list[Exception] = []
        """The errors of threads that have no Coordinator."""
        self._lock = threading.Lock()
        self._running: weakref.WeakKeyDictionary[Session, int] = weakref.WeakKeyDictionary()

    def create_threads(
        self,
        sess: Session,
        coord: Coordinator | None = None,
        daemon: bool = False,
        start: bool = False,
    ) -> list[threading.Thread]:
        """The runner's threads for this Session, or none if it has them already."""
        with self._lock:
            if self._running.get(sess):
                return []
            self._running[sess], self.exceptions_raised = len(self.enqueue_ops), []
        jobs: list[Any] = [(self._fill, (sess, coord, op)) for op in self.enqueue_ops]
        if coord is not None:
            jobs.append((self._cancel_on_stop, (sess, coord)))
        name = f"headrace-runner-{self.name}"
        threads = [threading.Thread(None, job, name, args, daemon=daemon) for job, args in jobs]
        for thread in threads:
            if coord is not None:
                coord.register_thread(thread)
            if start:
                thread.start()
        return threads

    def _fill(self, session: Session, coord: Coordinator | None, enqueue: Any) -> None:
        try:
            while coord is None or not coord.should_stop():
                session.run(enqueue)
        except self.queue_closed_exception_types:
            pass
        except Exception as error:
            if session.closed:
                return
            if coord is None:
                self.exceptions_raised.append(error)
                raise
            coord.request_stop(error)
        finally:
            with self._lock:
                self._running[session] -= 1
                last = not self._running[session]
            # Without a Coordinator, a closed queue would pass an error off as the end of input.
            if last and not self.exceptions_raised:
                _run_if_open(session, self.close_op)

    def _cancel_on_stop(self, session: Session, coord: Coordinator) -> None:
        while not coord.wait_for_stop(_POLL_SECONDS):
            if session.closed:
                return
        _run_if_open(session, self.cancel_op)


def _run_if_open(session: Session, closing: Any) -> None:
    """Close a queue, unless it or its Session is closed already."""
    with suppress(errors.CancelledError, RuntimeError):
        session.run(closing)


def add_queue_runner(qr: QueueRunner, collection: str = GraphKeys.QUEUE_RUNNERS) -> None:
    """Keep the runner with the default graph, for `start_queue_runners`."""
    get_default_graph().add_to_collection(collection, qr)


def start_queue_runners(
    sess: Session | None = None,
    coord: Coordinator | None = None,
    daemon: bool = True,
    start: bool = True,
    collection: str = GraphKeys.QUEUE_RUNNERS,
) -> list[threading.Thread]:
    """The threads of all runners in the Session's graph."""
    if sess is None and not defaults.sessions:
        raise ValueError("there is no default Session: use `with Session()`, or pass one")
    session = sess or defaults.sessions[-1]
    return [
        thread
        for runner in session.graph.get_collection(collection)
        for thread in runner.create_threads(session, coord, daemon, start)
    ]


offer(__name__)
