"""`bucket_by_sequence_length`: padded batches of elements of similar length."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np

from headrace import errors
from headrace.data.engine import origins
from headrace.data.engine.chunk import MOST_ELEMENTS, Chunk, Deferred, Failure, Item
from headrace.data.engine.feed import Feed, Passing
from headrace.data.engine.padding import Padder
from headrace.data.engine.stacking import Stacker
from headrace.data.engine.stage import INFINITE, UNKNOWN, Context, Cursor, Stage, State
from headrace.data.engine.traits import Trait
from headrace.data.stages.measure import Measure


def bucket_stackers(stacker: Stacker, boundaries: list[int], to_boundary: bool) -> list[Stacker]:
    """How each bucket makes its batches. The last has no boundary to be padded to."""
    if to_boundary and isinstance(stacker, Padder):
        return [stacker.with_unknown_sizes(boundary - 1) for boundary in boundaries]
    return [stacker] * (len(boundaries) + 1)


class Bucket(Stage):
    """Gives a bucket's batch when it is full, and at the end what is left in each.

    `stackers` has one for each bucket. Without one for the last, its elements are errors.
    """

    name = "bucket_by_sequence_length"
    traits = Trait.IGNORES_POSITIONS

    def __init__(
        self,
        input: Measure,
        boundaries: list[int],
        sizes: list[int],
        stackers: list[Stacker],
        drop_remainder: bool,
    ) -> None:
        if len(sizes) != len(boundaries) + 1 or min(sizes) < 1:
            raise ValueError("there must be one more batch size than boundaries, each at least 1")
        element = stackers[0].layout
        for stacker in stackers:
            element = element.joined_with(stacker.layout)
        super().__init__(element.changed(lambda spec: spec.batched(None)), input)
        self.boundaries, self.sizes, self.stackers = boundaries, sizes, stackers
        self.drop_remainder = drop_remainder

    def cardinality(self) -> int:
        return INFINITE if self.inputs[0].cardinality() == INFINITE else UNKNOWN

    def settings(self) -> dict[str, Any]:
        sizes = {"bucket_boundaries": self.boundaries, "bucket_batch_sizes": self.sizes}
        return {**sizes, "drop_remainder": self.drop_remainder}

    def details(self) -> list[Any]:
        return [[stacker.settings(), stacker.details()] for stacker in self.stackers]

    def open(self, context: Context, state: State) -> Cursor:
        return _Cursor(self, context, state)


class _Held(NamedTuple):
    """Elements in a bucket, and the place of the chunk that they came in."""

    elements: Chunk
    consumed: int
    position: State


class _Cursor(Passing):
    """Its state holds no elements: a resumed cursor reads again from the oldest one held."""

    def __init__(self, stage: Bucket, context: Context, state: State) -> None:
        super().__init__(Feed.of(stage.inputs[0], context, state and state["input"]))
        self._stage = stage
        self._buckets: list[list[_Held]] = [[] for _ in stage.sizes]
        self._counts = [0] * len(stage.sizes)
        self._consumed: int = state["from"] if state else 0
        while state and self._consumed < state["consumed"]:
            if self._read(state["consumed"] - self._consumed) is None:
                break
            for bucket, kept in enumerate(state["held"]):
                self._removed(bucket, max(self._counts[bucket] - kept, 0))

    def next(self, limit: int) -> Item | None:
        while isinstance(arrivals := self._read(min(limit, MOST_ELEMENTS)), list):
            full = []
            for bucket, places in enumerate(arrivals):
                size = self._size(bucket)
                ends = places[size - 1 - (self._counts[bucket] - len(places)) :: size]
                full += [(end, bucket) for end in ends.tolist()]
            if full:
                return self._batches([(bucket, self._size(bucket)) for _, bucket in sorted(full)])
        if arrivals is not None or self._stage.drop_remainder or not any(self._counts):
            return arrivals
        return self._batches([(bucket, n) for bucket, n in enumerate(self._counts) if n])

    def _size(self, bucket: int) -> int:
        return self._stage.sizes[bucket] if bucket < len(self._stage.stackers) else 1

    def _read(self, limit: int) -> list[np.ndarray] | Failure | None:
        """Share a chunk out among the buckets, and say which of its elements went to each."""
        place = self._consumed, self.input.position()
        item = self.input.take(limit)
        if not isinstance(item, Chunk):
            self._consumed += item is not None
            return item
        self._consumed += item.count
        elements = Chunk(item.columns[:-1], item.origins)
        lengths = np.asarray(item.columns[-1].stacked())
        chosen = np.searchsorted(self._stage.boundaries, lengths, "right")
        arrivals = [np.flatnonzero(chosen == bucket) for bucket in range(len(self._buckets))]
        for bucket, places in enumerate(arrivals):
            if len(places):
                self._buckets[bucket].append(_Held(elements.take(places).compacted(), *place))
                self._counts[bucket] += len(places)
        return arrivals

    def _removed(self, bucket: int, count: int) -> list[Chunk]:
        held, pieces = self._buckets[bucket], []
        self._counts[bucket] -= count
        while count:
            elements = held[0].elements
            pieces.append(elements.cut(0, min(count, elements.count)))
            if count < elements.count:
                held[0] = held[0]._replace(elements=elements.cut(count, elements.count))
            else:
                del held[0]
            count -= pieces[-1].count
        return pieces

    def _batches(self, wanted: list[tuple[int, int]]) -> Deferred:
        later: list[Item] = [
            Deferred(partial(self._batch, bucket, self._removed(bucket, count)))
            for bucket, count in wanted
        ]
        return Deferred(lambda: later)

    def _batch(self, bucket: int, pieces: list[Chunk]) -> list[Item]:
        if bucket < len(self._stage.stackers):
            return [self._stage.stackers[bucket].one_batch(pieces)]
        error = errors.InvalidArgumentError(
            "with pad_to_bucket_boundary, each element must be shorter than the last boundary"
        )
        return [Failure(origins.located(error, pieces[0].origins.at(0)))]

    def held_bytes(self) -> int:
        return sum(held.elements.nbytes for bucket in self._buckets for held in list(bucket))

    def state(self) -> State:
        firsts = [held[0] for held in self._buckets if held]
        oldest = min(firsts, key=lambda held: held.consumed, default=None)
        start, position = oldest[1:] if oldest else (self._consumed, self.input.position())
        held = list(self._counts)
        return {"input": position, "from": start, "consumed": self._consumed, "held": held}
