"""Makes batches out of elements that agree in shape."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from headrace import errors
from headrace.data.engine import origins
from headrace.data.engine.chunk import Chunk, Deferred, Failure, Item
from headrace.graph.specs import Layout, TensorSpec
from headrace.values import arrays, columns
from headrace.values.arrays import Value
from headrace.values.columns import Column, Listed, Shared, Stacked


class Stacker:
    """Stacks elements whose tensors agree in shape."""

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        """The layout of one element, as it is in a batch."""
        self._dense = all(isinstance(spec, TensorSpec) for spec, _ in layout.leaves)
        self.makes_views = self._dense and all(
            s.shape.is_fully_defined() for s in layout.components
        )

    @property
    def row_bytes(self) -> int:
        """The size of an element's largest tensor, as far as the static shapes tell."""
        specs = self.layout.components
        sizes = [(spec.shape.num_elements() or 0) * spec.dtype.numpy.itemsize for spec in specs]
        return max(sizes, default=0)

    def settings(self) -> dict[str, Any]:
        """What a saved state must agree on."""
        return {}

    def details(self) -> list[Any]:
        """What else decides the batches, as in `Stage.details`."""
        return []

    def stack(self, pieces: Sequence[Chunk]) -> list[Value]:
        """The values of the one batch that holds all these elements."""
        parts = zip(*[piece.columns for piece in pieces], strict=True)
        whole = [columns.concatenate(part) for part in parts]
        return [value for spec, at in self.layout.leaves for value in spec.stack(whole[at])]

    def batcher(self, chunk: Chunk, size: int) -> Callable[[int], list[Value]]:
        """A function from a place in the chunk to the values of the batch that starts there."""
        return lambda start: self.stack([chunk.cut(start, start + size)])

    def fits_as_it_is(self, chunk: Chunk) -> bool:
        """Whether batches of the chunk are no more than another view of its columns."""
        return self._dense and all(type(column) in (Stacked, Shared) for column in chunk.columns)

    def one_batch(self, pieces: Sequence[Chunk]) -> Chunk | Failure:
        """The batch that holds all these elements."""
        places = origins.grouped(columns.concatenate([piece.origins for piece in pieces]), 1)
        try:
            return Chunk.of_one(self.stack(pieces), places)
        except errors.OpError as error:
            lost = sum(piece.count for piece in pieces) - 1
            return Failure(origins.located(error, places.at(0)), lost)

    def batches(self, chunk: Chunk, size: int, budget: int) -> list[Item]:
        """The chunk as whole batches. Past `budget` bytes, the rest is left for later."""
        count = chunk.count // size
        if self.fits_as_it_is(chunk):
            parts = [_regrouped(column, count, size) for column in chunk.columns]
            return [Chunk(parts, origins.grouped(chunk.origins, count))]
        made: list[list[Value]] = []
        after: list[Item] = []
        batch_at, room = self.batcher(chunk, size), budget
        while len(made) < count and room > 0 and not after:
            start = len(made) * size
            try:
                made.append(batch_at(start))
                room -= sum([value.nbytes for value in made[-1]])
            except errors.OpError:
                after.append(self.one_batch([chunk.cut(start, start + size)]))
        if (done := (len(made) + len(after)) * size) < chunk.count:
            after.append(
                Deferred(partial(self.batches, chunk.cut(done, chunk.count), size, budget))
            )
        if not made:
            return after
        places = origins.grouped(chunk.origins.cut(0, len(made) * size), len(made))
        return [Chunk([Listed(list(part)) for part in zip(*made, strict=True)], places), *after]


def _regrouped(column: Any, count: int, size: int) -> Column:
    if type(column) is Shared:
        return Shared(arrays.broadcast_to(column.value, (size, *column.value.shape)), count)
    return Stacked(column.array.reshape((count, size, *column.array.shape[1:])))
