"""`shuffle`: a sliding buffer from which elements leave in random order."""

import sys
from collections import deque
from functools import partial
from typing import Any

import numpy as np

from headrace.data.engine.chunk import Chunk, Deferred, Failure, Item, joined
from headrace.data.engine.element_store import ElementStore
from headrace.data.engine.feed import Feed, Passing
from headrace.data.engine.sizing import ChunkSizer
from headrace.data.engine.stage import UNKNOWN, Context, Cursor, Stage, State, require_at_least
from headrace.data.engine.traits import Trait
from headrace.graph.randomness import mix, random_bits
from headrace.graph.static import known_int
from headrace.kernels import _shuffle

_SHARE_READ_AHEAD = 8
_LEAST_PASSING = 64
_LEAST_BYTES_BETWEEN_TIDYING = 256 << 10


class Shuffle(Stage):
    """Each element given is drawn from the next `size` of the input. UNKNOWN means all."""

    name = "shuffle"
    traits = Trait.IGNORES_POSITIONS | Trait.IGNORES_VALUES | Trait.KEEPS_ELEMENTS

    def __init__(self, input: Stage, size: Any, seed: Any, reshuffle: bool) -> None:
        super().__init__(input.layout, input)
        self.size = self.integer("buffer_size", size)
        if (known := known_int(self.size)) is not None:
            _capacity(known)
        self.reshuffle = reshuffle
        self.draw_seed(seed)
        if seed is None:
            self.traits |= Trait.SHUFFLES_UNSEEDED
        if not reshuffle:
            self.traits |= Trait.SAME_IN_EACH_PASS
        if seed is None and not reshuffle:
            self.traits |= Trait.FIXED_BY_CHANCE

    def cardinality(self) -> int:
        return self.inputs[0].cardinality()

    def settings(self) -> dict[str, Any]:
        return {"buffer_size": self.size, "reshuffle_each_iteration": self.reshuffle}

    def open(self, context: Context, state: State) -> Cursor:
        unsaved = self.seed.drawn if self.seed and self.seed.given else context.branch
        key = self.key(context) if self.reshuffle else context.seeds.get(id(self), unsaved)
        return _Cursor(self, context, state, _capacity(context.number(self.size)), key)


def _capacity(size: int) -> int:
    return sys.maxsize if size == UNKNOWN else require_at_least("buffer_size", size, 1)


class _Cursor(Passing):
    """The element that arrives n-th takes the place of a held one that depends only on n.

    So the state needs no elements: a resumed cursor reads again from the oldest one held, and
    drops what leaves until it has caught up.
    """

    def __init__(self, stage: Stage, context: Context, state: State, size: int, key: int) -> None:
        (input,) = stage.inputs
        super().__init__(
            Feed.of(input, context._replace(batch_size=1), state and state["mark"]["input"])
        )
        self._size, self._key, self._on_demand = size, key, input.on_demand
        self._sizer = ChunkSizer(context, stage)
        self._chunk_bytes, self._bytes_read = context.chunk_bytes, 0
        # Closing the gaps holds up all other copies, so with more threads it is done less often.
        self._tidy_every = max(2, context.lookahead // 4)
        self._tidy_after = 0
        self._store = ElementStore(context.workers, size)
        self._arrived: int = state["mark"]["arrived"] if state else 0
        self._consumed: int = state["mark"]["consumed"] if state else 0
        self._marks = deque([self._mark()])
        # For each slot: where its element is in the store, and when it arrived.
        self._places = np.zeros(0, np.int64)
        self._arrivals = np.zeros(0, np.int64)
        self._filling_from = self._arrived
        self._last_order: np.ndarray | None = None
        self._drained: int = state["drained"] if state else 0
        while state and self._consumed < state["consumed"]:
            self._tidy()
            if self._read(state["consumed"] - self._consumed) is None:
                break

    def next(self, limit: int) -> Item | None:
        if self._last_order is None and (item := self._exchanged(limit)):
            return item
        if self._last_order is None:
            self._last_order = self._final_order()
        leaving = self._last_order[self._drained : self._drained + self._sizer.count(limit)]
        self._drained += len(leaving)
        return self._given(leaving) if len(leaving) else None

    def _exchanged(self, limit: int) -> Item | None:
        """What leaves the buffer as more arrives, or None once the input has ended."""
        self._tidy()
        parts: list[np.ndarray] = []
        missing = 1 if self._on_demand else self._sizer.count(limit)
        most_bytes = self._bytes_read + 2 * self._chunk_bytes
        while not parts or (missing > 0 and self._bytes_read < most_bytes and self.input.ready()):
            if passing := self._passing(missing):
                return self._given(np.concatenate(parts)) if parts else self._passed(passing)
            leaving = self._read(max(self._size - 1 - self._arrived, 0) + missing)
            if not isinstance(leaving, np.ndarray):
                return leaving
            if len(leaving):
                parts.append(leaving)
                missing -= len(leaving)
        return self._given(np.concatenate(parts))

    def _given(self, places: np.ndarray) -> Item:
        picked, size = self._store.remove(places)
        self._sizer.note(len(places), size)
        return picked

    def _passing(self, limit: int) -> int:
        """The size of the next chunk if most of it will leave at once, and otherwise 0."""
        if self._arrived < self._size - 1:
            return 0
        count = min(self._ready(limit) or 0, limit)
        return count if count >= max(2 * self._size, _LEAST_PASSING) else 0

    def _passed(self, count: int) -> Item:
        """What leaves for the next chunk, of which only the elements that stay are stored."""
        chunk, first = self.input.take_chunk(count), self._store.count
        leaving = self._leaving_for(count, first)
        self._consumed += count
        stays, was_held = self._places >= first, leaving < first
        held = self._store.remove(leaving[was_held])[0] if was_held.any() else None
        if stays.any():
            self._add(chunk.take(self._places[stays] - first))
            self._places[stays] = np.arange(first, self._store.count)
        leaving -= first
        leaving[was_held] = count + np.arange(np.count_nonzero(was_held))
        self._sizer.note(count, chunk.nbytes)
        return Deferred(partial(_picked, chunk, held, leaving))

    def _ready(self, limit: int) -> int | None:
        # Asking for no more than is needed would break the input into small chunks.
        ahead = 0 if self._on_demand else self._consumed // _SHARE_READ_AHEAD
        return self.input.ready(max(limit, ahead))

    def _add(self, chunk: Chunk) -> None:
        self._store.add(chunk)
        self._bytes_read += chunk.nbytes + chunk.origins.nbytes

    def _read(self, limit: int) -> np.ndarray | Failure | None:
        """Take in a chunk, and return where in the store the elements are that leave for it."""
        self._ready(limit)
        item = self.input.take(limit)
        if not isinstance(item, Chunk):
            self._consumed += item is not None
            return item
        filling = min(max(self._size - 1 - self._arrived, 0), item.count)
        place = self._store.count + filling
        self._add(item)
        self._arrived, self._consumed = self._arrived + filling, self._consumed + item.count
        return self._leaving_for(item.count - filling, place)

    def _leaving_for(self, count: int, place: int) -> np.ndarray:
        """The places of the elements that leave for `count` more, with places from `place` on."""
        leaving, arrival = np.empty(count, np.int64), self._arrived
        if count:
            self._arrived += count
            self._lay_out_slots()
            bits = random_bits(self._key, np.arange(arrival, self._arrived))
            picks = (bits % np.uint64(self._size)).view(np.int64)
            _shuffle.exchange(self._arrivals, picks, arrival, leaving)
            _shuffle.exchange(self._places, picks, place, leaving)
        return leaving

    def _lay_out_slots(self) -> None:
        """Once the buffer is full. Slots filled before a resume get stand-ins, never to be seen."""
        if not len(self._places):
            held = min(self._arrived, self._size - 1)
            self._arrivals = np.maximum(np.arange(held), self._filling_from)
            self._places = self._arrivals - self._filling_from

    def _tidy(self) -> None:
        if self._arrived < self._size:
            return
        gaps = self._store.count - len(self._places)
        if 2 * gaps > len(self._places) and self._bytes_read > self._tidy_after:
            step = min(self._sizer.element_bytes * self._size, self._chunk_bytes)
            step = max(step, min(_LEAST_BYTES_BETWEEN_TIDYING, self._chunk_bytes))
            self._tidy_after = self._bytes_read + self._tidy_every * int(step)
            self._places = self._store.keep(self._places)
        if self._arrived - self._marks[-1]["arrived"] > self._size // 8:
            self._marks.append(self._mark())
            oldest = self._arrivals.min(initial=self._arrived)
            while len(self._marks) > 1 and self._marks[1]["arrived"] <= oldest:
                self._marks.popleft()

    def _final_order(self) -> np.ndarray:
        self._lay_out_slots()
        bits = random_bits(mix(self._key), np.arange(len(self._places)))
        return self._places[np.argsort(bits, kind="stable")]

    def _mark(self) -> State:
        counts = {"arrived": self._arrived, "consumed": self._consumed}
        return {"input": self.input.position(), **counts}

    def held_bytes(self) -> int:
        return self._store.nbytes

    def state(self) -> State:
        return {"mark": self._marks[0], "consumed": self._consumed, "drained": self._drained}


def _picked(chunk: Chunk, held: Deferred | None, indices: np.ndarray) -> list[Item]:
    """The elements at these indices, where the held ones follow those of the chunk."""
    earlier: list[Any] = held.run() if held else []
    return [joined([chunk, *earlier]).take(indices)]
