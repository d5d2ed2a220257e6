"""One tensor's values over all the elements of a chunk, in the most regular form that fits."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence

import numpy as np

from headrace.kernels import _rows, _views
from headrace.values import arrays
from headrace.values.arrays import Handle, Value
from headrace.values.strings import Strings


class Column(ABC):
    """A value for each of `count` elements."""

    __slots__ = ("count",)

    count: int

    @abstractmethod
    def at(self, index: int) -> Value:
        """One element's value."""

    @abstractmethod
    def cut(self, start: int, stop: int) -> Column:
        """A run of the elements, without a copy."""

    @abstractmethod
    def take(self, indices: np.ndarray) -> Column:
        """The elements at these indices."""

    @abstractmethod
    def changed(self, change: Callable[[Value], Value]) -> Column:
        """A column of the same form, after a change that keeps the first axis of what is stored."""

    @property
    @abstractmethod
    def nbytes(self) -> int:
        """The memory that the values need."""

    def values(self) -> list[Value]:
        """Each element's value."""
        return [self.at(index) for index in range(self.count)]

    def stacked(self) -> Value | None:
        """All values along a new first axis, if that takes no copy."""
        return None

    def rows(self) -> tuple[Value, np.ndarray] | None:
        """All values joined along their first axis, and the splits, if the form allows it."""
        whole = self.stacked()
        if whole is None or whole.ndim < 2:
            return None
        count, each = whole.shape[:2]
        return whole.reshape((count * each, *whole.shape[2:])), np.arange(count + 1) * each

    def uniform(self) -> Value | None:
        """The value that every element has, if they all have the same."""
        return None

    def detached(self) -> Column:
        """A copy that keeps no larger buffer alive."""
        return self.changed(lambda value: value if isinstance(value, Handle) else value.copy())


class Shared(Column):
    """The same value for every element."""

    __slots__ = ("value",)

    def __init__(self, value: Value, count: int) -> None:
        self.value = value
        self.count = count

    def at(self, index: int) -> Value:
        return arrays.frozen(self.value)

    def cut(self, start: int, stop: int) -> Column:
        return Shared(self.value, stop - start)

    def take(self, indices: np.ndarray) -> Column:
        return Shared(self.value, len(indices))

    def changed(self, change: Callable[[Value], Value]) -> Column:
        return Shared(change(self.value), self.count)

    @property
    def nbytes(self) -> int:
        return self.value.nbytes * self.count

    def stacked(self) -> Value | None:
        if type(self.value) is np.ndarray:
            return _views.repeated(self.value, self.count)
        if type(self.value) is Strings:
            return self.value.moved(lambda array: _views.repeated(array, self.count))
        return None

    def uniform(self) -> Value:
        return self.value


class Stacked(Column):
    """Values of one shape, along the first axis of `array`."""

    __slots__ = ("array",)

    def __init__(self, array: Value) -> None:
        self.array = array
        self.count = len(array)

    def at(self, index: int) -> Value:
        return self.array[index, ...]

    def cut(self, start: int, stop: int) -> Column:
        return Stacked(self.array[start:stop])

    def take(self, indices: np.ndarray) -> Column:
        if type(self.array) is np.ndarray and self.array.flags.c_contiguous:
            return Stacked(self.array.take(indices, axis=0))  # Several times as fast on short rows.
        return Stacked(self.array[indices])

    def changed(self, change: Callable[[Value], Value]) -> Column:
        return Stacked(change(self.array))

    @property
    def nbytes(self) -> int:
        return self.array.nbytes

    def stacked(self) -> Value:
        return self.array

    def uniform(self) -> Value | None:
        if self.count == 1:
            return self.at(0)
        # Only integers: floats that compare equal may differ in their bits.
        whole = type(self.array) is np.ndarray and self.array.dtype.kind in "biu"
        return self.at(0) if whole and self.count and _rows.all_same(self.array) else None


class Scattered:
    """A matrix of numbers whose rows still lie apart, as equally long strings.

    Padding can take the rows straight from there, which saves a copy.
    """

    __slots__ = ("dtype", "nbytes", "rows", "shape")

    def __init__(self, rows: Strings, dtype: np.dtype, width: int) -> None:
        self.rows = rows
        self.dtype = dtype
        self.shape = len(rows), width
        self.nbytes = len(rows) * width * dtype.itemsize

    def __len__(self) -> int:
        return self.shape[0]

    def __getitem__(self, rows: slice) -> Scattered:
        return Scattered(self.rows[rows], self.dtype, self.shape[1])

    def reshape(self, shape: Sequence[int]) -> np.ndarray:
        """The numbers in a new array."""
        return self.rows.joined().view(self.dtype).reshape(shape)


class Varying(Column):
    """Values that differ only in their first size: element i is `flat[splits[i]:splits[i + 1]]`.

    `splits` is int64, starts at 0 and ends at `len(flat)`. Build one with `varying`.
    """

    __slots__ = ("splits", "stored")

    def __init__(self, flat: Value | Scattered, splits: np.ndarray) -> None:
        self.stored = flat
        self.splits = splits
        self.count = len(splits) - 1

    @property
    def flat(self) -> Value:
        """All values, joined along their first axis."""
        if type(stored := self.stored) is Scattered:
            self.stored = stored.reshape(stored.shape)
        return self.stored

    @property
    def lengths(self) -> np.ndarray:
        """Each element's first size."""
        return self.splits[1:] - self.splits[:-1]

    def at(self, index: int) -> Value:
        return self.flat[self.splits[index] : self.splits[index + 1]]

    def cut(self, start: int, stop: int) -> Column:
        splits = self.splits[start : stop + 1]
        return varying(self.stored[splits[0] : splits[-1]], splits - splits[0])

    def take(self, indices: np.ndarray) -> Column:
        starts = self.splits[indices]
        return from_runs(self.flat, starts, self.splits[1:][indices] - starts)

    def changed(self, change: Callable[[Value], Value]) -> Column:
        return Varying(change(self.flat), self.splits)

    @property
    def nbytes(self) -> int:
        return self.stored.nbytes + self.splits.nbytes

    def rows(self) -> tuple[Value, np.ndarray]:
        return self.flat, self.splits


class Listed(Column):
    """Values with nothing in common, each on its own."""

    __slots__ = ("items",)

    def __init__(self, items: list[Value]) -> None:
        self.items = items
        self.count = len(items)

    def at(self, index: int) -> Value:
        return self.items[index]

    def cut(self, start: int, stop: int) -> Column:
        return Listed(self.items[start:stop])

    def take(self, indices: np.ndarray) -> Column:
        return Listed([self.items[index] for index in indices.tolist()])

    def changed(self, change: Callable[[Value], Value]) -> Column:
        return Listed([change(item) for item in self.items])

    @property
    def nbytes(self) -> int:
        return sum(item.nbytes for item in self.items)


def splits_of(lengths: np.ndarray | Sequence[int]) -> np.ndarray:
    """Row splits from row lengths."""
    splits = np.zeros(len(lengths) + 1, np.int64)
    np.add.accumulate(lengths, out=splits[1:], dtype=np.int64)
    return splits


def row_ids(lengths: np.ndarray) -> np.ndarray:
    """For each flat value, the index of its row."""
    return counted_up(np.arange(len(lengths)), lengths, 0)


def places_in_rows(splits: np.ndarray) -> np.ndarray:
    """For each flat value, its index within its row."""
    return counted_up(np.zeros(len(splits) - 1, np.int64), splits[1:] - splits[:-1])


def counted_up(starts: np.ndarray, lengths: np.ndarray, step: int = 1) -> np.ndarray:
    """For each row in turn, `lengths[i]` integers from `starts[i]` on, as int64."""
    return _rows.counted_up(np.asarray(starts, np.int64), np.asarray(lengths, np.int64), step)


def varying(flat: Value, splits: np.ndarray) -> Column:
    """A Varying column, or a Stacked one where all the lengths turn out equal."""
    count = len(splits) - 1
    each = int(splits[1]) if count else 0
    if each * count == len(flat) and (splits[1:] - splits[:-1] == each).all():
        return Stacked(flat.reshape((count, each, *flat.shape[1:])))
    return Varying(flat, splits)


def as_spans(flat: np.ndarray, starts: np.ndarray, lengths: np.ndarray) -> Strings:
    """Runs along the first axis of a numeric array, as byte strings that kernels can move."""
    row_bytes = flat.nbytes // max(len(flat), 1)
    return Strings(flat.ravel().view(np.uint8), starts * row_bytes, lengths * row_bytes)


def from_runs(flat: Value, starts: np.ndarray, lengths: np.ndarray) -> Column:
    """The column whose element i is `flat[starts[i]:starts[i] + lengths[i]]`."""
    splits = splits_of(lengths)
    if type(flat) is Strings:
        return varying(flat[counted_up(starts, lengths)], splits)
    joined = as_spans(flat, starts, lengths).joined().view(flat.dtype)
    return varying(joined.reshape((splits[-1], *flat.shape[1:])), splits)


def in_shapes(flat: Value, shapes: np.ndarray) -> Column:
    """The column whose elements take up a vector in turn, each with its row of `shapes`."""
    varies = _views.last_varying_axis(shapes)
    if varies < 0:
        return Stacked(flat.reshape((len(shapes), *shapes[0].tolist())))
    if varies == 0:
        splits = splits_of(shapes[:, 0])
        return Varying(flat.reshape((splits[-1], *shapes[0, 1:].tolist())), splits)
    if type(flat) is np.ndarray:
        return Listed(_views.of_flat(np.ascontiguousarray(flat), shapes).tolist())
    ends = splits_of(shapes.prod(axis=1)).tolist()
    return Listed(
        [flat[ends[at] : ends[at + 1]].reshape(shape) for at, shape in enumerate(shapes.tolist())]
    )


def from_values(values: list[Value]) -> Column:
    """The most regular column that holds these values."""
    first = values[0]
    if isinstance(first, Handle):
        same = all(value is first for value in values)
        return Shared(first, len(values)) if same else Listed(values)
    if len(values) == 1:
        return Stacked(first[None])
    shapes = {value.shape for value in values}
    if len(shapes) == 1:
        return Stacked(arrays.stack(values))
    if () not in shapes and len({shape[1:] for shape in shapes}) == 1:
        return Varying(arrays.concatenate(values), splits_of([len(value) for value in values]))
    return Listed(values)


def concatenate(columns: Sequence[Column]) -> Column:
    """The elements of all the columns, in order."""
    first = columns[0]
    if len(columns) == 1:
        return first
    if type(first) is Shared and all(
        type(column) is Shared and column.value is first.value for column in columns
    ):
        return Shared(first.value, sum(column.count for column in columns))
    wholes = [whole for column in columns if (whole := column.stacked()) is not None]
    if len(wholes) == len(columns) and len({whole.shape[1:] for whole in wholes}) == 1:
        return Stacked(arrays.concatenate(wholes))
    parts = [rows for column in columns if (rows := column.rows()) is not None]
    if len(parts) == len(columns) and len({flat.shape[1:] for flat, _ in parts}) == 1:
        lengths = np.concatenate([splits[1:] - splits[:-1] for _, splits in parts])
        return Varying(arrays.concatenate([flat for flat, _ in parts]), splits_of(lengths))
    return Listed([value for column in columns for value in column.values()])
