"""`window`: runs of consecutive elements, each as a dataset."""

from bisect import bisect_right
from typing import Any

import numpy as np

from headrace.data.engine import origins
from headrace.data.engine.chunk import MOST_ELEMENTS, Chunk, Failure, Item, joined
from headrace.data.engine.feed import Feed, Passing
from headrace.data.engine.sizing import ChunkSizer
from headrace.data.engine.stage import UNKNOWN, Context, Cursor, Stage, State, require_at_least
from headrace.data.nested.spec import DatasetSpec
from headrace.data.nested.values import Held, Runs
from headrace.graph.specs import Layout
from headrace.graph.static import known_int
from headrace.values.columns import Column


def spec_of_held(layout: Layout) -> DatasetSpec:
    """The spec of datasets whose elements a stage collects."""
    return DatasetSpec.of_stage(Held(layout, Chunk([], origins.unknown(0))))


class Window(Stage):
    """Each window has `size` elements, `stride` apart, and starts `shift` after the one before.

    Each leaf of the input becomes a dataset of its own. An error takes the place of the windows
    that it falls in. One that no window reports is given as the windows pass it.
    """

    name = "window"

    def __init__(self, input: Stage, size: Any, shift: Any, stride: Any, drop: Any) -> None:
        super().__init__(input.layout.changed(lambda spec: spec_of_held(Layout(spec))), input)
        given = {"size": size, "shift": size if shift is None else shift, "stride": stride}
        self.numbers = {name: self.integer(name, each, least=1) for name, each in given.items()}
        self.drop_remainder = bool(drop)
        self._leaves = [(Layout(spec), at) for spec, at in input.layout.leaves]

    def cardinality(self) -> int:
        total = self.inputs[0].cardinality()
        size, shift, stride = map(known_int, self.numbers.values())
        if total < 0:
            return total
        return (
            int(self.count_in(total, size, shift, stride)) if size and shift and stride else UNKNOWN
        )

    def settings(self) -> dict[str, Any]:
        return {**self.numbers, "drop_remainder": self.drop_remainder}

    def count_in(self, total: Any, size: int, shift: int, stride: int) -> Any:
        """How many windows an input of `total` elements has. That may be an array."""
        needed = (size - 1) * stride + 1 if self.drop_remainder else 1
        return np.maximum((total - needed) // shift + 1, 0)

    def windows(
        self, parts: list[Column], starts: np.ndarray, lengths: np.ndarray, stride: int
    ) -> list[Column]:
        """The columns of some windows over the input's columns."""
        return [Runs(leaf, parts[at], starts, lengths, stride) for leaf, at in self._leaves]

    def open(self, context: Context, state: State) -> Cursor:
        return _Cursor(self, context, state)


class _Cursor(Passing):
    """Places count the input's elements and errors. A resumed cursor reads its window again."""

    def __init__(self, stage: Window, context: Context, state: State) -> None:
        self._size, self._shift, self._stride = (
            require_at_least(name, context.number(each), 1) for name, each in stage.numbers.items()
        )
        super().__init__(Feed.of(stage.inputs[0], context, state and state["input"]))
        self._stage, self._sizer = stage, ChunkSizer(context, stage)
        self._span = (self._size - 1) * self._stride + 1
        self._read: int = state["from"] if state else 0
        self._start: int = state["start"] if state else 0
        """The place at which the next window starts."""
        self._settled: int = state["settled"] if state else 0
        """All errors before this place are dealt with."""
        self._reported: set[int] = set(state["reported"] if state else ())
        self._failures: dict[int, Failure] = {}
        self._marks: list[tuple[int, State]] = []
        self._pieces: list[Chunk] = []
        """The last good elements that were read, back to the next window or further."""
        self._ended = False

    def next(self, limit: int) -> Item | None:
        while True:
            if (passed := self._passed_failure()) is not None:
                return passed
            if self._ended or self._read >= self._start + self._span:
                if count := self._windows_ready():
                    return self._one_window() if self._failures else self._windows(count, limit)
                if not self._failures:
                    return None
                self._start = self._read
            else:
                self._read_more(limit)

    def _passed_failure(self) -> Failure | None:
        while self._failures and (place := next(iter(self._failures))) < self._start:
            failure, self._settled = self._failures.pop(place), place + 1
            if place not in self._reported:
                return failure
            self._reported.remove(place)
        return None

    def _read_more(self, limit: int) -> None:
        wanted = self._start + self._span - self._read
        if not self._stage.on_demand:
            wanted += (limit - 1) * self._shift
        if self._read <= self._start:
            self._pieces = []
        oldest = bisect_right(self._marks, self._oldest_place(), key=lambda mark: mark[0])
        self._marks[: max(oldest - 1, 0)] = []
        self._marks.append((self._read, self.input.position()))
        item = self.input.take(min(wanted, MOST_ELEMENTS))
        if isinstance(item, Chunk):
            self._pieces.append(item)
        elif item is not None and self._read >= self._settled:
            self._failures[self._read] = item
        self._ended = item is None
        self._read += item.count if isinstance(item, Chunk) else item is not None

    def _oldest_place(self) -> int:
        return min(self._start, next(iter(self._failures), self._start))

    def _windows_ready(self) -> int:
        held = self._read - self._start
        if self._ended:
            return int(self._stage.count_in(held, self._size, self._shift, self._stride))
        return (held - self._span) // self._shift + 1

    def _held(self) -> Chunk:
        """The good elements from the start of the next window on."""
        whole = joined(self._pieces)
        good = self._read - self._start - len(self._failures)
        self._pieces = [whole.cut(whole.count - good, whole.count)]
        return self._pieces[0]

    def _windows(self, ready: int, limit: int) -> Chunk:
        held = self._held()
        self._sizer.learn(1, min(self._size, held.count) * held.nbytes // held.count)
        starts = self._shift * np.arange(self._sizer.count(min(ready, limit)))
        self._sizer.advance(len(starts))
        lengths = np.minimum(-((starts - held.count) // self._stride), self._size)
        self._start += len(starts) * self._shift
        windows = self._stage.windows(held.columns, starts, lengths, self._stride)
        return Chunk(windows, held.origins.take(starts))

    def _one_window(self) -> Chunk | Failure:
        """The next window, while there is an error among the elements held."""
        places = np.arange(self._start, min(self._start + self._span, self._read), self._stride)
        failed = np.array(list(self._failures))
        if len(inside := np.intersect1d(places, failed)):
            self._start += self._shift
            self._reported.add(int(inside[0]))
            return self._failures[int(inside[0])]
        own = self._held().take(places - self._start - np.searchsorted(failed, places))
        self._start += self._shift
        windows = self._stage.windows(own.columns, np.array([0]), np.array([own.count]), 1)
        return Chunk(windows, own.origins.cut(0, 1))

    def state(self) -> State:
        oldest = bisect_right(self._marks, self._oldest_place(), key=lambda mark: mark[0])
        place, position = self._marks[oldest - 1] if oldest else (self._read, self.input.position())
        own = {"start": self._start, "settled": self._settled, "reported": sorted(self._reported)}
        return {"input": position, "from": place, **own}
