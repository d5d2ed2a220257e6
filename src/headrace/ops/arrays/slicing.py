"""Ops that cut a box out of a tensor, and what `tensor[key]` does."""

from __future__ import annotations

import operator
from functools import cached_property
from typing import Any

import numpy as np

from headrace.graph import static
from headrace.graph.batching import element_rank, uniform_values
from headrace.graph.conversion import to_tensor
from headrace.graph.graph import executing_eagerly
from headrace.graph.mixed_sizes import HasLazyRule
from headrace.graph.op import Spec, eager_result
from headrace.graph.signature import Attr, In, Out, integer
from headrace.graph.tensor import Tensor
from headrace.kernels import _slicing
from headrace.ops.arrays.boxes import boxes, by_one_key, on_strings, with_axes
from headrace.ops.arrays.casting import Cast
from headrace.ops.arrays.common import ALL, index_input, moved_parts
from headrace.ops.arrays.selecting import BooleanMask
from headrace.values import dtypes, lazy
from headrace.values.arrays import Value
from headrace.values.columns import Column, Stacked
from headrace.values.shapes import UNKNOWN, of_rank

_NOT_KNOWN = object()


class StridedSlice(HasLazyRule):
    """NumPy's basic indexing. Bit i of each mask says how to read position i of the key."""

    input = In()
    begin = index_input("Index")
    end = index_input("Index")
    strides = index_input("Index")
    begin_mask = Attr(integer, 0)
    end_mask = Attr(integer, 0)
    ellipsis_mask = Attr(integer, 0)
    new_axis_mask = Attr(integer, 0)
    shrink_axis_mask = Attr(integer, 0)
    output = Out()

    @classmethod
    def as_operator(cls, tensor: Tensor, key: Any) -> Tensor:
        if _is_mask(key):
            mask = to_tensor(key)
            tensor.shape[: mask.shape.rank].assert_is_compatible_with(mask.shape)
            return BooleanMask.apply(tensor, mask)
        if (picked := _picked_at_once(tensor, key)) is not None:
            return picked
        bounds, masks = _encoded(key if isinstance(key, list | tuple) else [key])
        return cls.apply(tensor, *bounds, name="strided_slice", **masks)

    def _key(self, begin: list[Any], end: list[Any], strides: list[Any], rank: int) -> list[Any]:
        """A slice or an index for each of the input's axes, with None for each new one."""
        if not len(begin) == len(end) == len(strides):
            raise ValueError("begin, end and strides must have the same length")
        key: list[Any] = []
        ellipses = []
        for at, (start, stop, step) in enumerate(zip(begin, end, strides, strict=True)):
            bit = 1 << at
            if self.ellipsis_mask & bit:
                ellipses.append(len(key))
            elif self.new_axis_mask & bit:
                key.append(None)
            elif step == 0:
                raise ValueError("a stride must not be 0")
            elif self.shrink_axis_mask & bit:
                key.append(start)
            else:
                start = None if self.begin_mask & bit else start
                key.append(slice(start, None if self.end_mask & bit else stop, step))
        if len(ellipses) > 1:
            raise ValueError("an index may have only one ellipsis")
        named = sum(item is not None for item in key)
        if named > rank:
            raise ValueError(f"{named} indices are too many for a tensor with {rank} axes")
        at = ellipses[0] if ellipses else len(key)
        return [*key[:at], *[ALL] * (rank - named), *key[at:]]

    def infer(self, input: Tensor, *bounds: Tensor) -> Spec:
        self._is_one_row = self.shrink_axis_mask & ~(self.ellipsis_mask | self.new_axis_mask) & 1
        known: list[Any] = [static.known_ints(bound) for bound in bounds]
        for bound in bounds:
            bound.shape.with_rank(1)
        if input.shape.rank is None or None in known:
            return input.dtype, UNKNOWN
        begin, end, strides = ([_NOT_KNOWN if n is None else n for n in each] for each in known)
        sizes, shape = iter(input.shape), []
        for item in self._key(begin, end, strides, input.shape.rank):
            size = 1 if item is None else next(sizes)
            if item is None:
                shape.append(size)
            elif type(item) is slice:
                vague = size is None or _NOT_KNOWN in (item.start, item.stop, item.step)
                shape.append(None if vague else len(range(*item.indices(size or 0))))
            elif size is not None and item is not _NOT_KNOWN:
                _check_index(item, size)
        return input.dtype, shape

    def known_parts(self, input: Tensor, *bounds: Tensor) -> Any:
        return moved_parts(self, [input], bounds)

    def compute(self, input: Value, begin: Value, end: Value, strides: Value) -> Value:
        if self._is_one_row and begin.shape == end.shape == (1,) and strides.tolist() == [1]:
            return input[begin.item(), ...]
        return input[(*self._key(begin.tolist(), end.tolist(), strides.tolist(), input.ndim), ...)]

    def batch(self, input: Column, *bounds: Column) -> Any:
        rank = element_rank(input)
        if rank is not None and (values := uniform_values(bounds)) is not None:
            begin, end, strides = values
            key = self._key(begin.tolist(), end.tolist(), strides.tolist(), rank)
            if (picked := by_one_key(input, key)) is not None:
                return picked
        return on_strings(self.batch_lazily, input, *bounds)

    def batch_lazily(self, input: Column, *bounds: Column) -> Column | None:
        source = lazy.as_lazy(input)
        tables: list[Any] = [bound.stacked() for bound in bounds]
        if source is None or any(table is None or table.ndim != 2 for table in tables):
            return None
        places, order = self._layout(source.rank, *[table.shape[1] for table in tables])
        windows = _slicing.windows(source.shapes, places, *tables)
        return with_axes(boxes(source, *windows), order)

    @cached_property
    def _layouts(self) -> dict[tuple[int, ...], Any]:
        return {}

    def _layout(self, rank: int, *lengths: int) -> tuple[np.ndarray, list[Any]]:
        """Where each axis has its bounds, as the kernel takes that, and the result's axes."""
        if (found := self._layouts.get((rank, *lengths))) is None:
            # With positions in place of the bounds, the key says where each bound is.
            begin, end, strides = (list(range(1, length + 1)) for length in lengths)
            rows: list[list[int]] = []
            order: list[Any] = []
            for item in self._key(begin, end, strides, rank):
                if type(item) is int:
                    rows.append([item - 1, -1, item - 1, True])
                    continue
                order.append(item and len(rows))
                if item is not None:
                    rows.append([*[(at or 0) - 1 for at in (item.start, item.stop, item.step)], 0])
            found = np.array(rows, np.int64).reshape(rank, 4), order
            self._layouts[(rank, *lengths)] = found
        return found


def _check_index(index: int, size: int) -> None:
    if not -size <= index < size:
        raise ValueError(f"index {index} is outside an axis of size {size}")


def _picked_at_once(tensor: Tensor, key: Any) -> Tensor | None:
    """An eager tensor at a key of plain Python, without an op, which is left to name mistakes."""
    if not tensor.is_eager or not tensor.dtype.is_numpy_compatible or not executing_eagerly():
        return None
    items = key if type(key) is tuple else (key,)
    for item in items:
        parts = (item.start, item.stop, item.step) if type(item) is slice else (item,)
        if not {*map(type, parts)} <= {int, type(None)}:
            return None
    value: Value = tensor.known
    try:
        return eager_result(value[(*items, ...)])
    except (IndexError, ValueError, OverflowError):
        return None


def _is_mask(key: Any) -> bool:
    if isinstance(key, Tensor):
        return key.dtype is dtypes.bool
    return isinstance(key, bool) or (isinstance(key, np.ndarray) and key.dtype == bool)


def _encoded(key: Any) -> tuple[list[Any], dict[str, int]]:
    """A Python index as StridedSlice's three vectors and its masks."""
    rows: list[list[Any]] = []
    masks = dict.fromkeys(StridedSlice.signature.optional, 0)
    for at, item in enumerate(key):
        if item is None or item is Ellipsis:
            masks["new_axis_mask" if item is None else "ellipsis_mask"] |= 1 << at
            rows.append([0, 0, 1])
        elif type(item) is slice:
            masks["begin_mask"] |= (item.start is None) << at
            masks["end_mask"] |= (item.stop is None) << at
            given = zip((item.start, item.stop, item.step), (0, 0, 1), strict=True)
            rows.append([default if bound is None else _index(bound) for bound, default in given])
        else:
            masks["shrink_axis_mask"] |= 1 << at
            rows.append([_index(item), 0, 1])
    flat = [bound for row in rows for bound in row]
    wide = any(
        bound.dtype is dtypes.int64 if isinstance(bound, Tensor) else abs(bound) >= 2**31
        for bound in flat
    )
    dtype = dtypes.int64 if wide else dtypes.int32
    flat = [_as_dtype(bound, dtype) for bound in flat]
    return [to_tensor(flat[at::3], dtype) for at in range(3)], masks


def _index(item: Any) -> Any:
    if not isinstance(item, Tensor):
        if isinstance(item, int | np.integer | np.ndarray):
            return operator.index(item)
    elif item.dtype in (dtypes.int16, *dtypes.INDICES) and not item.shape.rank:
        return int(item) if item.is_eager else item
    raise TypeError(
        f"an index holds integers, integer scalar tensors, slices, ... and None, not {item!r}: "
        "to pick several positions, use gather"
    )


def _as_dtype(bound: Any, dtype: dtypes.DType) -> Any:
    other = isinstance(bound, Tensor) and bound.dtype is not dtype
    return Cast.apply(bound, dtype) if other else bound


class Slice(HasLazyRule):
    """The box that starts at `begin` and has `size`, in which -1 means all that is left."""

    input = In()
    begin = index_input("Index")
    size = index_input("Index")
    output = Out()

    def infer(self, input: Tensor, begin: Tensor, size: Tensor) -> Spec:
        rank = begin.shape.merge_with(size.shape).with_rank(1)[0]
        shape = input.shape.merge_with(of_rank(rank))
        if shape.rank is None:
            return input.dtype, UNKNOWN
        starts, lengths = (static.known_ints(each) or [None] * len(shape) for each in (begin, size))
        sizes = []
        for start, length, whole in zip(starts, lengths, shape, strict=True):
            if start is not None and length is not None and whole is not None:
                length = _length(start, length, whole)
            sizes.append(None if length == -1 else length)
        return input.dtype, sizes

    def known_parts(self, input: Tensor, begin: Tensor, size: Tensor) -> Any:
        return moved_parts(self, [input], [begin, size])

    def compute(self, input: Value, begin: Value, size: Value) -> Value:
        return input[(*_box(begin, size, input.shape), ...)]

    def batch(self, input: Column, begin: Column, size: Column) -> Any:
        if type(input) is Stacked and (values := uniform_values([begin, size])) is not None:
            return Stacked(input.array[(ALL, *_box(values[0], values[1], input.array.shape[1:]))])
        return on_strings(self.batch_lazily, input, begin, size)

    def batch_lazily(self, input: Column, begin: Column, size: Column) -> Column | None:
        source, starts, lengths = lazy.as_lazy(input), begin.stacked(), size.stacked()
        if source is None or starts is None or lengths is None:
            return None
        if not starts.shape == lengths.shape == source.shapes.shape:
            return None
        starts = starts.astype(np.int64)
        return boxes(source, starts, np.where(lengths == -1, source.shapes - starts, lengths))


def _box(begin: np.ndarray, size: np.ndarray, shape: tuple[int, ...]) -> list[slice]:
    if not begin.shape == size.shape == (len(shape),):
        raise ValueError(f"begin and size must each have {len(shape)} values, one for each axis")
    return [
        slice(start, start + _length(start, length, whole))
        for start, length, whole in zip(begin.tolist(), size.tolist(), shape, strict=True)
    ]


def _length(start: int, length: int, size: int) -> int:
    length = size - start if length == -1 else length
    if start < 0 or not 0 <= length <= size - start:
        raise ValueError(f"cannot take {length} values from {start} on, in an axis of size {size}")
    return length
