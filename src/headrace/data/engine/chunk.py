"""What passes between stages: chunks of elements, failures, and work that is still to do."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from headrace import errors
from headrace.data.engine import origins
from headrace.values import arrays, columns
from headrace.values.arrays import Value
from headrace.values.columns import Column, Shared

MOST_ELEMENTS = 1 << 18
"""The most elements that a stage asks for at once."""


class Chunk:
    """One or more elements, as a column for each of their plain tensors."""

    __slots__ = ("_nbytes", "columns", "count", "origins")

    def __init__(self, columns: list[Column], origins: Column) -> None:
        self.columns = columns
        self.origins = origins
        self.count = origins.count
        self._nbytes = -1

    @classmethod
    def of_one(cls, values: Sequence[Value], origin: Column | None = None) -> Chunk:
        """The chunk of one element."""
        parts = [columns.from_values([value]) for value in values]
        return cls(parts, origin or origins.unknown(1))

    @property
    def nbytes(self) -> int:
        """The memory that the values need."""
        if self._nbytes < 0:
            self._nbytes = sum([column.nbytes for column in self.columns])
        return self._nbytes

    def at(self, index: int) -> list[Value]:
        """One element's values."""
        return [column.at(index) for column in self.columns]

    def cut(self, start: int, stop: int) -> Chunk:
        """A run of the elements, without a copy."""
        if stop - start == self.count:
            return self
        return self._each(lambda column: column.cut(start, stop))

    def take(self, indices: np.ndarray) -> Chunk:
        """The elements at these indices."""
        return self._each(lambda column: column.take(indices))

    def repeated(self, times: int) -> Chunk:
        """The elements, so many times over."""
        if self.count == 1:
            return self._each(lambda column: Shared(column.at(0), times))
        return self.take(np.tile(np.arange(self.count), times))

    def compacted(self) -> Chunk:
        """The same elements, copied out of any buffer that is much larger than they are."""
        return self._each(lambda column: column.changed(arrays.compacted))

    def frozen(self) -> Chunk:
        """The same elements, read-only, for a stage that gives them more than once."""
        return self._each(lambda column: column.changed(arrays.frozen))

    def _each(self, change: Callable[[Column], Column]) -> Chunk:
        return Chunk([change(column) for column in self.columns], change(self.origins))


def joined(chunks: Sequence[Chunk]) -> Chunk:
    """The elements of all the chunks, in order."""
    if len(chunks) == 1:
        return chunks[0]
    parts = zip(*[chunk.columns for chunk in chunks], strict=True)
    places = columns.concatenate([chunk.origins for chunk in chunks])
    return Chunk([columns.concatenate(part) for part in parts], places)


class Failure:
    """An error in the place of an element. `lost` counts good elements that went down with it."""

    __slots__ = ("error", "lost")

    def __init__(self, error: Exception, lost: int = 0) -> None:
        if isinstance(error, errors.OutOfRangeError):  # A reader would take it for the end.
            cause, error = error, errors.InvalidArgumentError(error.message)
            error.__cause__ = cause.__cause__
        self.error = error
        self.lost = lost
        # The frames of a traceback would keep whole chunks alive, and the iterator's threads.
        earlier: BaseException | None = error
        while earlier is not None:
            earlier.__traceback__ = None
            earlier = earlier.__cause__ or earlier.__context__


class Deferred(NamedTuple):
    """Work that depends on no cursor, so that any thread may do it at any time."""

    run: Callable[[], list[Item]]


Item: TypeAlias = Chunk | Failure | Deferred
Work: TypeAlias = Callable[[Chunk], list[Item]]


def as_one(results: list[Item]) -> Item:
    """Results that are at hand, as one item."""
    return results[0] if len(results) == 1 else Deferred(lambda: results)


def bytes_in(items: Sequence[Item]) -> int:
    """The memory of the chunks among the items."""
    return sum([item.nbytes for item in items if type(item) is Chunk])


def then(item: Item, work: Work) -> Item:
    """The item with `work` still to do on its chunks. Chained work stays on one thread."""
    if isinstance(item, Failure):
        return item
    if isinstance(item, Chunk):
        return Deferred(lambda: work(item))

    def run() -> list[Item]:
        results = item.run()
        # Only the first is worked on now, which bounds what one task can produce.
        later = [then(result, work) for result in results[1:]]
        if results and isinstance(results[0], Chunk):
            return work(results[0]) + later
        return [then(result, work) for result in results[:1]] + later

    return Deferred(run)
