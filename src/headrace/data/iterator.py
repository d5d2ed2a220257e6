"""Iterators: one pass over a pipeline, which can be saved and resumed."""

from __future__ import annotations

import copy
import os
import threading
import time
import weakref
from collections.abc import Iterator as PythonIterator
from functools import cached_property
from itertools import islice
from operator import length_hint
from typing import Any, Self

from headrace import errors, limits
from headrace._cores import usable_cores
from headrace.data.checkpoint import Checkpoints, Place
from headrace.data.described import Described
from headrace.data.elements import element_maker
from headrace.data.engine import seeds
from headrace.data.engine.chunk import MOST_ELEMENTS, Chunk, Failure
from headrace.data.engine.feed import Feed
from headrace.data.engine.stage import Context, Stage, State
from headrace.data.engine.traits import Trait
from headrace.data.stages.options import options_of
from headrace.data.stages.output import with_output
from headrace.data.stats import Stats, meters_for, stats_of
from headrace.graph.graph import defaults
from headrace.graph.randomness import mix
from headrace.graph.tracing import is_tracing
from headrace.kernels import _memory
from headrace.values.workers import Workers, computed

_NOTHING = object()
_MOST_MADE_AT_ONCE = 256
_MOST_BYTES_MADE_AT_ONCE = 8 << 20
# With more threads than this, handing out work promptly is worth more than a share in it.
_MOST_THREADS_WITH_WORKING_CURSORS = 3


class _Run:
    """The threads and open cursors of an iterator. They belong to one process."""

    def __init__(self, workers: Workers) -> None:
        self.workers = workers
        self.feed: Feed | None = None
        self.process = os.getpid()
        self._keeping_blocks: object = _memory.KeepingBlocks()

    def stop(self) -> None:
        if self.process != os.getpid():
            return
        self.workers.closed = True
        try:
            feed, self.feed = self.feed, None
            if feed is not None:
                feed.close()
        finally:
            self.workers.close()
            self._keeping_blocks = None


def _thread_count(stage: Stage) -> int:
    """A pool size that was chosen for a larger machine would only cost memory here."""
    chosen = options_of(stage).threading.private_threadpool_size
    usual = limits.thread_count()
    return min(chosen, max(usual, usable_cores())) if chosen else usual


class Iterator(Described):
    """Gives a dataset's elements. After an element's error, it can go on with the next.

    Its threads and files are released at the end, by `close`, or when it is dropped. After Ctrl-C,
    or in a forked child, it opens the pipeline again at the element that was due.
    """

    def __init__(
        self,
        stage: Stage,
        numpy: bool = False,
        epoch: int | None = None,
        bindings: dict[int, Any] | None = None,
        seed_values: list[int] | None = None,
    ) -> None:
        """`epoch` picks the shuffle orders; left out, it counts the iterators made so far.

        `seed_values` has one for each random stage, sources first, to use in place of their own.
        """
        if bindings is None and stage.symbolic:
            raise RuntimeError(
                "this dataset depends on symbolic tensors, so Python cannot iterate over it"
            )
        self._stage, self._bindings = stage, bindings or {}
        self._pipeline = with_output(stage)
        self._meters = meters_for(self._pipeline)
        self._waited = self._first_asked = self._last_answered = 0.0
        self._elements_of = element_maker(stage.layout, numpy)
        self._random = [each for each in stage.walk() if each.seed]
        if epoch is None:
            epoch = seeds.new_epoch(stage)
        self._lock = threading.RLock()
        self._run: _Run | None = None
        self._go_to(Place(epoch, seed_values or seeds.values_for(stage), None, ended=False))

    def _go_to(self, place: Place) -> None:
        self._epoch, self._seeds, position, self._ended = place
        # The place before the chunk at hand, and how many of its elements have been made ready.
        self._before: State = position or {"state": None, "skip": 0}
        self._made = 0
        self._ready: PythonIterator[Any] = iter([])
        self._unmade: PythonIterator[Any] = iter([])
        self._at_once = 1
        self._closed = False
        self._unrepeatable: set[str] = set()

    @property
    def element_spec(self) -> Any:
        """The structure, dtypes and static shapes of each element."""
        return self._stage.layout.structure

    def __iter__(self) -> Self:
        return self._traced() if is_tracing() else self

    def _traced(self) -> Any:
        from headrace.data.traced_iteration import TracedIterator

        return TracedIterator.sharing(self, self._stage.layout)

    def _traced_steps(self) -> Any:
        return self._traced()._traced_steps()

    def __next__(self) -> Any:
        if defaults.graphs and is_tracing():
            return next(self._traced())
        while True:
            # Nothing is called between taking an element and giving it, so neither Ctrl-C nor
            # another thread can come between.
            for element in self._ready:
                if element.__class__ is not Failure:
                    return element
                try:
                    raise element.error
                finally:
                    del element.error  # Its traceback would keep this iterator alive.
            self._make_ready()

    def _make_ready(self) -> None:
        """Make the next few elements, or the error that stands in the place of one."""
        if self._run is not None and self._run.process != os.getpid():
            self._lock = threading.RLock()  # Its holder may not exist in this process.
            self._stop()
        asked = time.perf_counter()
        with self._lock:
            if self._ended:
                raise StopIteration
            if length_hint(self._ready):
                return
            try:
                made = list(islice(self._unmade, self._at_once)) or computed(self._from_next_chunk)
                self._ready, self._made = iter(made), self._made + len(made)
            except BaseException:
                self._stop()
                raise
            self._first_asked, self._last_answered = self._first_asked or asked, time.perf_counter()
            self._waited += self._last_answered - asked

    def _from_next_chunk(self) -> list[Any]:
        if self._closed:
            raise errors.CancelledError("the iterator was closed")
        feed = self._feed()
        self._before, self._made = feed.position(), 0
        item = feed.take(MOST_ELEMENTS)
        if isinstance(item, Chunk):
            fitting = _MOST_BYTES_MADE_AT_ONCE * item.count // (item.nbytes + 1)
            self._at_once = min(fitting + 1, _MOST_MADE_AT_ONCE)
            self._unmade = self._elements_of(item)
            return list(islice(self._unmade, self._at_once))
        if item is None:
            self._ended, self._before = True, feed.position()
            self._stop()
            return []
        # A stage may still hold the original, which must not get a traceback.
        error = copy.copy(item.error)
        error.__cause__ = item.error.__cause__
        return [Failure(error)]

    def _feed(self) -> Feed:
        if self._run is None or self._run.feed is None:
            if self._unrepeatable:
                raise errors.FailedPreconditionError(
                    f"{min(self._unrepeatable)}, so the iterator cannot go on after an "
                    "interruption or a fork: what it had read ahead may be gone"
                )
            threads = _thread_count(self._stage)
            workers = Workers(threads, waiter_works=threads <= _MOST_THREADS_WITH_WORKING_CURSORS)
            run = _Run(workers)
            self._run, self._finalize = run, weakref.finalize(self, run.stop)
            context = Context.of_pass(workers, self._epoch)._replace(
                branch=mix(*self._seeds),
                seeds=dict(zip(map(id, self._random), self._seeds, strict=True)),
                bindings=dict(self._bindings),
                unrepeatable=self._unrepeatable,
                meters=self._meters,
                read_whole=not self._pipeline.anywhere(Trait.REPEATS),
            )
            run.feed = Feed.of(self._pipeline, context, self._position())
            return run.feed
        return self._run.feed

    def _position(self) -> State:
        given = self._made - length_hint(self._ready)
        return {"state": self._before["state"], "skip": self._before["skip"] + given}

    def _stop(self) -> None:
        self._unmade = iter([])
        if self._run is not None:
            self._run.stop()  # If Ctrl-C cuts this short, it is done again.
            self._run = None
            self._finalize.detach()

    def next(self) -> Any:
        """The next element."""
        return next(self)

    def get_next(self, name: str | None = None) -> Any:
        """The next element, or OutOfRangeError at the end."""
        element = next(self, _NOTHING)
        if element is _NOTHING:
            raise errors.OutOfRangeError("End of sequence")
        return element

    @cached_property
    def _checkpoints(self) -> Checkpoints:
        return Checkpoints(self._stage)

    def place(self) -> Place:
        """Where the iterator is. This is quick, and `state_at` can make a state of it later."""
        with self._lock:
            return Place(self._epoch, self._seeds, self._position(), self._ended)

    def state_at(self, place: Place) -> dict[str, Any]:
        """What `state_dict` would have given at an earlier place."""
        return self._checkpoints.save(place)

    def state_dict(self) -> dict[str, Any]:
        """The place after the last element given, as small, plain data that JSON can hold."""
        return self.state_at(self.place())

    def load_state_dict(self, state: dict[str, Any]) -> None:
        """Go on from a saved place. The pipeline and its files must be as they were."""
        with self._lock:
            place = self._checkpoints.load(state)
            self._stop()
            self._go_to(place)
            seeds.resume(self._stage, place.epoch, place.seeds)

    def stats(self) -> Stats:
        """Each stage's CPU time and the memory that it holds, and how long `next` has waited."""
        running = self._first_asked and not (self._ended or self._closed)
        elapsed = (time.perf_counter() if running else self._last_answered) - self._first_asked
        return stats_of(self._pipeline, self._meters, self._waited, elapsed)

    def close(self) -> None:
        """Stop the threads and close the files. `state_dict` still works."""
        self._closed = True
        self._made -= len(list(self._ready))
        self._stop()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
