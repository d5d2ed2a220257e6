"""How a stage reads its input: any number of elements at a time, with work done ahead."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable
from functools import partial
from itertools import islice
from typing import Any

from headrace import errors
from headrace.data.engine.chunk import (
    MOST_ELEMENTS,
    Chunk,
    Deferred,
    Failure,
    Item,
    Work,
    bytes_in,
    joined,
    then,
)
from headrace.data.engine.lookahead import Lookahead
from headrace.data.engine.stage import Context, Cursor, Stage, State
from headrace.values.meters import Meter
from headrace.values.workers import Job

_UNKNOWN = object()
_SMALL_CHUNK = 256
_FIRST_MERGED = 8
_REQUESTS_WHILE_WAITED_FOR = 2


class Feed:
    """Wraps a cursor. Its position is the cursor's state before some chunk, and a count to skip.

    All cursors run on the thread that reads the feed. Only deferred work goes to other threads,
    and only to as many as it has proved long enough to pay for. `stage` is the one that the
    cursor belongs to: its meter is charged, and its other feeds share what this one learns.
    """

    def __init__(
        self,
        open_cursor: Callable[[State], Cursor],
        context: Context,
        position: State,
        on_demand: bool,
        stage: Stage | None = None,
    ) -> None:
        self._context = context
        self._meter = context.meters.get(id(stage))
        self._lookahead: Lookahead | None = None
        if not on_demand and context.workers.count > 1:
            self._lookahead = context.remembered(stage, Lookahead) if stage else Lookahead()
        self._mark: State = position and position["state"]
        skip = position["skip"] if position else 0
        self._cursor: Cursor | None = _opened(open_cursor, self._mark)
        self._ahead: deque[tuple[State, Item | Job[list[Item]]]] = deque()
        self._items: deque[Item | Job[list[Item]]] = deque()
        self._given = 0
        self._used = 0
        # The cursor's state, kept until it moves: each stage after it would ask for it again.
        self._state: State = _UNKNOWN
        self.finish: Work | None = None
        """Work that changes no element, to be done right after any deferred work."""
        if self._meter:
            self._meter.watch(self)
        while skip and (item := self.take(skip)) is not None:
            skip -= item.count if isinstance(item, Chunk) else 1

    @classmethod
    def of(cls, stage: Stage, context: Context, position: State) -> Feed:
        """A feed of the stage's elements."""
        return cls(partial(stage.open, context), context, position, stage.on_demand, stage)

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
            self._start_parts()
            results = self._results_of(self._items[0])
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

    def peek(self, limit: int) -> Chunk | None:
        """The elements that `take` would give, left in place. None if it would give none."""
        if not (available := self.ready(limit)):
            return None
        head: Any = self._items[0]
        return head.cut(self._used, self._used + min(available, limit))

    def take_chunk(self, count: int) -> Chunk:
        """Elements that `ready` has promised."""
        chunk = self.take(count)
        assert isinstance(chunk, Chunk)
        return chunk

    def pull(self, limit: int) -> Item | None:
        """Like `take`, but hands on deferred work undone, so that the caller can add its own."""
        fresh = not self._items and not self._ahead and self._request(limit, False)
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
        return {"state": self._cursor_state(), "skip": 0}

    def close(self) -> None:
        """Release the cursor. What it has given stays available."""
        if (cursor := self._cursor) is not None:
            try:
                self._cursor_state()
            finally:
                self._cursor = None
                cursor.close()

    def held_bytes(self) -> int:
        """The memory of the chunks that wait here, and of those that the cursor keeps."""
        size = cursor.held_bytes() if (cursor := self._cursor) else 0
        for entry in [*self._items, *[entry for _, entry in list(self._ahead)]]:
            size += bytes_in(entry.peek() or [] if isinstance(entry, Job) else [entry])
        return size

    def _cursor_state(self) -> State:
        if self._state is _UNKNOWN and self._cursor:
            self._state = self._cursor.state()
        return self._state

    def _depth(self) -> int:
        return self._lookahead.depth(self._context) if self._lookahead else 0

    def _request(self, limit: int, start_work: bool) -> bool:
        if self._context.workers.closed:
            raise errors.CancelledError("the iterator was closed")
        cursor, meter = self._cursor, self._meter
        if cursor is None:
            return False
        mark, self._state = self._cursor_state(), _UNKNOWN
        item = meter.run(cursor.next, limit) if meter else cursor.next(limit)
        if item is None:
            self.close()
            return False
        if isinstance(item, Deferred):
            item = _metered(item, meter) if meter else item
            item = then(item, self.finish) if self.finish else item
        self._ahead.append((mark, self._started(item) if start_work else item))
        return True

    def _refill(self, limit: int) -> bool:
        depth, ahead = self._depth(), self._ahead
        enough = len(ahead) + _REQUESTS_WHILE_WAITED_FOR
        while len(ahead) <= depth and self._request(limit, depth > 0):
            # What is ready is not held back while the whole line fills.
            if len(ahead) >= enough and getattr(ahead[0][1], "done", True):
                break
        if not ahead:
            return False
        self._mark, entry = ahead.popleft()
        self._given = 0
        self._items.append(entry)
        return True

    def _start_parts(self) -> None:
        """Work may give more work, as when a chunk proves too large. That is spread too."""
        if len(self._items) > 1 and (depth := self._depth()):
            for at, item in enumerate(list(islice(self._items, depth + 1))):
                self._items[at] = self._started(item)

    def _started(self, item: Item | Job[list[Item]]) -> Item | Job[list[Item]]:
        if isinstance(item, Deferred) and self._lookahead:
            return self._context.workers.submit(partial(self._lookahead.timed, item, False))
        return item

    def _results_of(self, work: Any) -> list[Item]:
        if self._lookahead is None:
            return work.run()
        if isinstance(work, Deferred):
            return self._lookahead.timed(work, True)
        self._lookahead.note_taken(work.done, self._context)
        return work.result()


def _metered(work: Deferred, meter: Meter) -> Deferred:
    """The work, and any more that it gives, charged to the meter."""

    def run() -> list[Item]:
        results = meter.run(work.run)
        return [_metered(each, meter) if type(each) is Deferred else each for each in results]

    return Deferred(run)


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
        self._given = 0

    def next(self, limit: int) -> Item | None:
        first = self.input.take(limit)
        if not isinstance(first, Chunk):
            return first
        pieces, count, size = [first], first.count, first.nbytes
        # Each piece may cost a file, and the reader may want only a few elements.
        enough = min(limit, _SMALL_CHUNK, max(self._given, _FIRST_MERGED))
        while count < enough and size < self._enough_bytes:
            available = self.input.ready(limit - count)
            if not available or available >= _SMALL_CHUNK:
                break
            pieces[-1] = pieces[-1].compacted()
            pieces.append(self.input.take_chunk(limit - count))
            count, size = count + pieces[-1].count, size + pieces[-1].nbytes
        self._given += count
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
