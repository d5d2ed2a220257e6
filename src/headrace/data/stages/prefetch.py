"""`prefetch`: runs the stages before it on a thread of their own."""

import queue
from contextlib import suppress
from typing import Any

from headrace import errors
from headrace.data.engine.chunk import MOST_ELEMENTS, Chunk, Item
from headrace.data.engine.feed import Feed
from headrace.data.engine.stage import AUTOTUNE, Context, Cursor, Stage, State
from headrace.data.engine.traits import TUNING

PREFETCHED = "prefetched"
"""The key of this stage's state. A saved state leaves it out, so the stage may come and go."""

_MOST_BYTES = 256 << 20
_SECONDS_BETWEEN_CHECKS = 0.1


class Prefetch(Stage):
    """Keeps `size` elements ready, or a few chunks if that is more and no callback would run."""

    name = "prefetch"
    traits = TUNING

    def __init__(self, input: Stage, size: Any) -> None:
        super().__init__(input.layout, input)
        self.size = self.integer("buffer_size", AUTOTUNE if size is None else size, least=AUTOTUNE)

    def open(self, context: Context, state: State) -> Cursor:
        size = context.number(self.size)
        if size == 0:
            return self.inputs[0].open(context, state)
        position = state[PREFETCHED] if is_prefetched(state) else {"state": state, "skip": 0}
        feed = Feed.of(self.inputs[0], context, position)
        least_bytes = 0 if self.on_demand else context.chunk_bytes
        return _Cursor(feed, context, 2 if size == AUTOTUNE else size, least_bytes)


def is_prefetched(state: State) -> bool:
    """Whether the state is that of this stage, and not that of its input."""
    return isinstance(state, dict) and PREFETCHED in state


class _Cursor(Cursor):
    """The thread owns the feed. Each item comes with the position after it."""

    def __init__(self, feed: Feed, context: Context, least_count: int, least_bytes: int) -> None:
        self._feed, self._workers = feed, context.workers
        self._least_count, self._least_bytes = least_count, least_bytes
        self._position = feed.position()
        self._made: queue.SimpleQueue[tuple[Any, State, int, int]] = queue.SimpleQueue()
        self._taken: queue.SimpleQueue[tuple[int, int]] = queue.SimpleQueue()
        self._started = self._stopped = False
        self._made_bytes = self._taken_bytes = 0

    def next(self, limit: int) -> Item | None:
        if self._stopped:
            return None
        if not self._started:
            self._started = True
            self._workers.start(self._produce)
        item, position, count, size = self._wait_for_item()
        if isinstance(item, BaseException):
            raise item
        self._taken.put((count, size))
        self._taken_bytes += size
        self._position, self._stopped = position, item is None
        return item

    def _produce(self) -> None:
        last: BaseException | None = errors.CancelledError("the iterator was closed")
        position, count, size = None, 0, 0
        try:
            while not self._stopped and not self._workers.closed:
                full = count >= self._least_count and size >= self._least_bytes
                if full or size >= _MOST_BYTES or not self._taken.empty():
                    taken_count, taken_size = self._wait_for_room()
                    count, size = count - taken_count, size - taken_size
                    continue
                item, position = self._feed.take(MOST_ELEMENTS), self._feed.position()
                if item is None:
                    last = None
                    break
                # Each item weighs something, so that empty ones cannot pile up.
                weight = (item.count, item.nbytes + 4096) if isinstance(item, Chunk) else (1, 4096)
                count, size = count + weight[0], size + weight[1]
                self._made_bytes += weight[1]
                self._made.put((item, position, *weight))
        except BaseException as error:
            last = last if self._workers.closed else error
        try:
            self._feed.close()
        except Exception as error:
            last = error
            if self._stopped or self._workers.closed:
                raise  # Nobody reads on, so the thread has to report it.
        finally:
            self._made.put((last, position, 0, 0))

    def _wait_for_item(self) -> tuple[Any, State, int, int]:
        # A signal that comes just before a wait does not end it, so no wait is long.
        while True:
            with suppress(queue.Empty):
                return self._made.get(timeout=_SECONDS_BETWEEN_CHECKS)

    def _wait_for_room(self) -> tuple[int, int]:
        try:
            return self._taken.get(timeout=_SECONDS_BETWEEN_CHECKS)
        except queue.Empty:
            return 0, 0

    def held_bytes(self) -> int:
        return self._made_bytes - self._taken_bytes

    def state(self) -> State:
        return {PREFETCHED: self._position}

    def close(self) -> None:
        self._stopped = True
        self._taken.put((0, 0))
        if not self._started:
            self._feed.close()
