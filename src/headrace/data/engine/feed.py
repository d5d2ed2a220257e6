"""How a stage reads its input: any number of elements at a time, with work done ahead."""

from __future__ import annotations

import math
import time
from collections import deque
from collections.abc import Callable
from functools import partial
from typing import Any

from headrace import errors
from headrace.data.engine.chunk import (
    MOST_ELEMENTS,
    Chunk,
    Deferred,
    Failure,
    Item,
    Work,
    joined,
    then,
)
from headrace.data.engine.stage import Context, Cursor, Stage, State
from headrace.values.workers import Job

_WORTH_A_THREAD = 150e-6
_SMALL_CHUNK = 256


class Feed:
    """Wraps a cursor. Its position is the cursor's state before some chunk, and a count to skip.

    All cursors run on the thread that reads the feed. Only deferred work goes to other threads,
    and only once it has proved long enough to pay for that.
    """

    def __init__(
        self,
        open_cursor: Callable[[State], Cursor],
        context: Context,
        position: State,
        on_demand: bool,
    ) -> None:
        self._context = context
        self._may_look_ahead = not on_demand and context.workers.count > 1
        self._mark: State = position and position["state"]
        skip = position["skip"] if position else 0
        self._cursor: Cursor | None = _opened(open_cursor, self._mark)
        self._ahead: deque[tuple[State, Item | Job[list[Item]]]] = deque()
        self._items: deque[Item] = deque()
        self._given = 0
        self._used = 0
        self._end = self._mark
        self._depth = 0
        self._seconds = 0.0
        self.finish: Work | None = None
        """Work that changes no element, to be done right after any deferred work."""
        while skip and (item := self.take(skip)) is not None:
            skip -= item.count if isinstance(item, Chunk) else 1

    @classmethod
    def of(cls, stage: Stage, context: Context, position: State) -> Feed:
        """A feed of the stage's elements."""
        return cls(partial(stage.open, context), context, position, stage.on_demand)

    def ready(self, limit: int = MOST_ELEMENTS) -> int | None:
        """How many elements `take` can give at once: 0 if a failure is next, None at the end."""
        while self._items or self._refill(min(limit, MOST_ELEMENTS)):
            if not self._items:
                continue
            head = self._items[0]
            if isinstance(head, Chunk):
                return head.count - self._used
            if isinstance(head, Failure):
                return 0
            results = self._timed(head)
            self._items.popleft()
            self._items.extendleft(reversed(results))
        return None

    def take(self, limit: int) -> Chunk | Failure | None:
        """At most `limit` elements, or one failure, or None at the end."""
        available = self.ready(limit)
        if available is None:
            return None
        head: Any = self._items[0]
        start, count = self._used, min(available, limit)
        self._given += count or 1
        if count == 0 or start + count == head.count:
            self._items.popleft()
            self._used = 0
        else:
            self._used += count
        return head.cut(start, start + count) if count else head

    def take_chunk(self, count: int) -> Chunk:
        """Elements that `ready` has promised."""
        chunk = self.take(count)
        assert isinstance(chunk, Chunk)
        return chunk

    def pull(self, limit: int) -> Item | None:
        """Like `take`, but hands on deferred work undone, so that the caller can add its own."""
        fresh = not self._items and not self._ahead and self._request(limit)
        if fresh and isinstance(work := self._ahead[0][1], Deferred):
            self._ahead.clear()
            return work
        return self.take(limit)

    def position(self) -> State:
        """The place after all that has been taken."""
        if self._items:
            return {"state": self._mark, "skip": self._given}
        if self._ahead:
            return {"state": self._ahead[0][0], "skip": 0}
        return {"state": self._cursor.state() if self._cursor else self._end, "skip": 0}

    def close(self) -> None:
        """Release the cursor. What it has given stays available."""
        cursor, self._cursor = self._cursor, None
        if cursor is not None:
            self._end = cursor.state()
            cursor.close()

    def _request(self, limit: int) -> bool:
        if self._context.workers.closed:
            raise errors.CancelledError("the iterator was closed")
        if self._cursor is None:
            return False
        mark, item = self._cursor.state(), self._cursor.next(limit)
        if self.finish and isinstance(item, Deferred):
            item = then(item, self.finish)
        if item is None:
            self.close()
        elif self._depth and isinstance(item, Deferred):
            self._ahead.append((mark, self._context.workers.submit(partial(self._timed, item))))
        else:
            self._ahead.append((mark, item))
        return item is not None

    def _refill(self, limit: int) -> bool:
        while len(self._ahead) <= self._depth and self._request(limit):
            pass
        if not self._ahead:
            return False
        self._mark, entry = self._ahead.popleft()
        self._given = 0
        self._items.extend(entry.result() if isinstance(entry, Job) else [entry])
        return True

    def _timed(self, work: Deferred) -> list[Item]:
        """Do the work, and learn from it how far ahead to go."""
        if not self._may_look_ahead:
            return work.run()
        start = time.perf_counter()
        results = work.run()
        self._seconds += (time.perf_counter() - start - self._seconds) / 4
        if self._seconds < _WORTH_A_THREAD:
            self._depth = 0
            return results
        size = sum([result.nbytes for result in results if isinstance(result, Chunk)])
        most = self._context.lookahead
        fitting = (most + 1) * self._context.chunk_bytes / (size + 1)
        self._depth = min(most, math.ceil(fitting))
        return results


class Refused(Cursor):
    """Stands for a cursor that could not be opened: one failure, and then the end."""

    def __init__(self, error: errors.OpError, state: State) -> None:
        self._failure = None if state else Failure(error)

    def next(self, limit: int) -> Item | None:
        failure, self._failure = self._failure, None
        return failure

    def state(self) -> State:
        return self._failure is None


def _opened(open_cursor: Callable[[State], Cursor], state: State) -> Cursor:
    """Arguments that are only known now, such as a batch size of 0, fail as an element does."""
    try:
        return open_cursor(state)
    except errors.InvalidArgumentError as error:
        return Refused(error, state)


class Passing(Cursor):
    """A cursor with one input, which it passes on. It is the base of those that do more."""

    def __init__(self, feed: Feed) -> None:
        self.input = feed

    def next(self, limit: int) -> Item | None:
        return self.input.pull(limit)

    def state(self) -> State:
        return self.input.position()

    def close(self) -> None:
        self.input.close()


class Counting(Passing):
    """A cursor with one input, whose own state is one number."""

    def __init__(self, stage: Stage, context: Context, state: State) -> None:
        super().__init__(Feed.of(stage, context, state and state["input"]))
        self.count: int = state["count"] if state else 0

    def state(self) -> State:
        return {"input": self.input.position(), "count": self.count}


class Merging(Passing):
    """Joins the small chunks of another cursor, so that later stages have less to do."""

    def __init__(
        self, open_cursor: Callable[[State], Cursor], context: Context, state: State, stage: Stage
    ) -> None:
        super().__init__(Feed(open_cursor, context, state, stage.on_demand))
        self._enough_bytes = 0 if stage.on_demand else context.chunk_bytes // 8

    def next(self, limit: int) -> Item | None:
        first = self.input.take(limit)
        if not isinstance(first, Chunk):
            return first
        pieces, count, size = [first], first.count, first.nbytes
        while count < min(limit, _SMALL_CHUNK) and size < self._enough_bytes:
            available = self.input.ready(limit - count)
            if not available or available >= _SMALL_CHUNK:
                break
            pieces[-1] = pieces[-1].compacted()
            pieces.append(self.input.take_chunk(limit - count))
            count, size = count + pieces[-1].count, size + pieces[-1].nbytes
        return joined(pieces)


class Several(Cursor):
    """A cursor whose inputs are all open at once."""

    def __init__(self, inputs: tuple[Stage, ...], context: Context, positions: State) -> None:
        each = context.divided(len(inputs))
        self.feeds = [
            Feed.of(stage, each.branched(index), positions and positions[index])
            for index, stage in enumerate(inputs)
        ]

    def state(self) -> State:
        return [feed.position() for feed in self.feeds]

    def close(self) -> None:
        for feed in self.feeds:
            feed.close()
