"""A dataset as the value of a tensor, and the forms of a column of them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import as_strided

from headrace.data.engine import origins
from headrace.data.engine.chunk import Chunk, joined
from headrace.data.engine.stage import Context, Cursor, Stage, State
from headrace.data.stages.slices import ChunkCursor
from headrace.graph.specs import Layout
from headrace.values import arrays, columns, dtypes
from headrace.values.arrays import Handle, Value
from headrace.values.columns import Column, Shared, Stacked


class DatasetValue(Handle):
    """A stage, with a value for each of its symbolic parameters."""

    dtype = dtypes.variant

    def __init__(self, stage: Stage, values: Sequence[Value] = ()) -> None:
        self.stage = stage
        self.values = list(map(arrays.frozen, values))
        held = stage.chunk.nbytes if isinstance(stage, Held) else 0
        self.nbytes = held + sum([value.nbytes for value in values])

    def bindings(self) -> dict[int, Any]:
        """The values, as a Context holds them."""
        return dict(zip(map(id, self.stage.symbolic), self.values, strict=True))

    def copy(self) -> DatasetValue:
        """Itself, since it cannot change."""
        return self

    def __repr__(self) -> str:
        return f"<dataset of {self.stage.layout.structure}>"


class DatasetBatch(Handle):
    """Several datasets, or batches of them, as one value."""

    dtype = dtypes.variant

    def __init__(self, column: Column) -> None:
        self.column = column
        self.nbytes = column.nbytes


class Held(Stage):
    """Elements that another stage has collected, such as those of one window."""

    name = "held"

    def __init__(self, layout: Layout, chunk: Chunk) -> None:
        super().__init__(layout)
        self.chunk = chunk

    def cardinality(self) -> int:
        return self.chunk.count

    def open(self, context: Context, state: State) -> Cursor:
        return ChunkCursor(self.chunk.frozen(), context, state)


class Instances(Column):
    """Datasets that are one stage, with a column for each of its symbolic parameters."""

    __slots__ = ("parameters", "stage")

    def __init__(self, stage: Stage, parameters: Sequence[Column], count: int) -> None:
        self.stage, self.parameters, self.count = stage, parameters, count

    def at(self, index: int) -> Value:
        values = [arrays.compacted(column.at(index)) for column in self.parameters]
        return DatasetValue(self.stage, values)

    def cut(self, start: int, stop: int) -> Column:
        return self._each(lambda column: column.cut(start, stop), stop - start)

    def take(self, indices: np.ndarray) -> Column:
        return self._each(lambda column: column.take(indices), len(indices))

    def changed(self, change: Callable[[Value], Value]) -> Column:
        return self._each(lambda column: column.changed(change), self.count)

    def _each(self, change: Callable[[Column], Column], count: int) -> Column:
        return Instances(self.stage, list(map(change, self.parameters)), count)

    @property
    def nbytes(self) -> int:
        return sum([column.nbytes for column in self.parameters])


class Runs(Column):
    """Datasets that are runs of the elements in `parts`. They may overlap, and cost no copy.

    Dataset i has `lengths[i]` elements, from `starts[i]` on and `stride` apart.
    """

    __slots__ = ("layout", "lengths", "parts", "starts", "stride")

    def __init__(
        self,
        layout: Layout,
        parts: Sequence[Column],
        starts: np.ndarray,
        lengths: np.ndarray,
        stride: int = 1,
    ) -> None:
        self.layout, self.parts = layout, parts
        self.starts, self.lengths, self.stride = starts, lengths, stride
        self.count = len(starts)

    def indices(self) -> np.ndarray:
        """Where in `parts` the elements of all the datasets are, one dataset after another."""
        return run_indices(self.starts, self.lengths, self.stride)

    def as_views(self) -> list[Column] | None:
        """The elements of each, stacked with no copy, if these are sliding windows of numbers."""
        stacked = [part.array for part in self.parts if type(part) is Stacked]
        numeric = [array for array in stacked if type(array) is np.ndarray]
        length, shifts = int(self.lengths[0]), np.diff(self.starts)
        sliding = len(shifts) and 0 < shifts[0] <= length and not np.ptp(shifts)
        if not sliding or np.ptp(self.lengths) or len(numeric) < len(self.parts):
            return None

        def windows(array: np.ndarray) -> Column:
            step, *inner = array.strides
            shape = self.count, length, *array.shape[1:]
            strides = int(shifts[0]) * step, self.stride * step, *inner
            return Stacked(as_strided(array[self.starts[0] :], shape, strides, writeable=False))

        return list(map(windows, numeric))

    def at(self, index: int) -> Value:
        start, length = int(self.starts[index]), int(self.lengths[index])
        if self.stride == 1:
            parts = [part.cut(start, start + length) for part in self.parts]
        else:
            parts = [part.take(start + self.stride * np.arange(length)) for part in self.parts]
        return DatasetValue(Held(self.layout, Chunk(parts, origins.unknown(length)).compacted()))

    def cut(self, start: int, stop: int) -> Column:
        return self._picked(slice(start, stop))

    def take(self, indices: np.ndarray) -> Column:
        return self._picked(indices)

    def _picked(self, which: slice | np.ndarray) -> Column:
        return Runs(self.layout, self.parts, self.starts[which], self.lengths[which], self.stride)

    def changed(self, change: Callable[[Value], Value]) -> Column:
        parts = [part.changed(change) for part in self.parts]
        return Runs(self.layout, parts, self.starts, self.lengths, self.stride)

    @property
    def nbytes(self) -> int:
        rows = int(self.lengths.sum())
        return sum([part.nbytes * rows // max(part.count, 1) for part in self.parts])


def run_indices(starts: np.ndarray, lengths: np.ndarray, stride: int = 1) -> np.ndarray:
    """The indices in some runs, one run after another."""
    if len(lengths) and (lengths == lengths[0]).all():
        return (starts[:, None] + stride * np.arange(lengths[0])).ravel()
    return np.repeat(starts, lengths) + stride * columns.places_in_rows(columns.splits_of(lengths))


def regular(column: Column) -> Instances | Runs | None:
    """A column of datasets in one of its own forms, unless they are made in different ways."""
    if isinstance(column, Instances | Runs):
        return column
    if type(column) is Shared:
        shared = [Shared(value, column.count) for value in column.value.values]
        return Instances(column.value.stage, shared, column.count)
    values = column.values()
    stages = [value.stage for value in values]
    if all(stage is stages[0] for stage in stages):
        each = zip(*[value.values for value in values], strict=True)
        return Instances(stages[0], [columns.from_values(list(part)) for part in each], len(stages))
    if not all(isinstance(stage, Held) for stage in stages):
        return None
    splits = columns.splits_of([stage.chunk.count for stage in stages])
    whole = joined([stage.chunk for stage in stages])
    return Runs(stages[0].layout, whole.columns, splits[:-1], np.diff(splits))
