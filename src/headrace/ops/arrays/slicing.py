"""Ops that cut a box out of a tensor, and what `tensor[key]` does."""

from __future__ import annotations

import operator
from typing import Any

import numpy as np

from headrace.graph import static
from headrace.graph.batching import uniform_values
from headrace.graph.conversion import to_tensor
from headrace.graph.mixed_sizes import HasLazyRule
from headrace.graph.op import Spec
from headrace.graph.signature import Attr, In, Out, integer
from headrace.graph.tensor import Tensor
from headrace.ops.arrays.casting import Cast
from headrace.ops.arrays.common import ALL, all_fixed, each_position, index_input, moved_parts
from headrace.ops.arrays.selecting import BooleanMask
from headrace.ops.arrays.windows import Window, cut, sizes_of
from headrace.values import dtypes, lazy
from headrace.values.arrays import Value
from headrace.values.columns import Column, Stacked, Varying
from headrace.values.lazy import Lazy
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
                Window.of_index(item, size)
        return input.dtype, shape

    def known_parts(self, input: Tensor, *bounds: Tensor) -> Any:
        return moved_parts(self, [input], bounds)

    def compute(self, input: Value, begin: Value, end: Value, strides: Value) -> Value:
        return input[(*self._key(begin.tolist(), end.tolist(), strides.tolist(), input.ndim), ...)]

    def batch(self, input: Column, *bounds: Column) -> Column | None:
        if type(input) is Stacked and (values := uniform_values(bounds)) is not None:
            begin, end, strides = (value.tolist() for value in values)
            key = self._key(begin, end, strides, input.array.ndim - 1)
            return Stacked(input.array[(ALL, *key)])
        begin, end, strides = map(each_position, bounds)
        sizes = sizes_of(input)
        if None in (sizes, begin, end, strides) or not all_fixed(strides):
            return None
        return _indexed(input, self._key(begin, end, strides, len(sizes or [])), sizes)

    def batch_lazily(self, input: Column, *bounds: Column) -> Column | None:
        source = lazy.as_lazy(input)
        return source and self.batch(source, *bounds)


def _indexed(input: Column, key: list[Any], sizes: Any) -> Column | None:
    windows = [
        Window.of_slice(item, size) if type(item) is slice else Window.of_index(item, size)
        for item, size in zip([item for item in key if item is not None], sizes, strict=True)
    ]
    boxes = cut(input, windows)
    axes = [None if item is None else ALL if type(item) is slice else 0 for item in key]
    if type(boxes) is Lazy:
        old = iter(range(boxes.rank))
        places = [None if axis is None else next(old) for axis in axes]
        order = [place for place, axis in zip(places, axes, strict=True) if axis != 0]
        return boxes.viewed(lambda views: views.with_axes(order))
    if type(boxes) is Stacked:
        return Stacked(boxes.array[(ALL, *axes)])
    if type(boxes) is Varying and axes[0] is ALL:
        return Varying(boxes.flat[tuple(axes)], boxes.splits)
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
    touches_items = True

    def infer(self, input: Tensor, begin: Tensor, size: Tensor) -> Spec:
        rank = begin.shape.merge_with(size.shape).with_rank(1)[0]
        shape = input.shape.merge_with(of_rank(rank))
        if shape.rank is None:
            return input.dtype, UNKNOWN
        starts, lengths = (static.known_ints(each) or [None] * len(shape) for each in (begin, size))
        sizes = []
        for start, length, whole in zip(starts, lengths, shape, strict=True):
            if None not in (start, length, whole):
                length = int(_window(start, length, whole).length)
            sizes.append(None if length == -1 else length)
        return input.dtype, sizes

    def known_parts(self, input: Tensor, begin: Tensor, size: Tensor) -> Any:
        return moved_parts(self, [input], [begin, size])

    def compute(self, input: Value, begin: Value, size: Value) -> Value:
        windows = _windows(begin.tolist(), size.tolist(), input.shape)
        return input[(*[window.as_slice() for window in windows], ...)]

    def batch(self, input: Column, begin: Column, size: Column) -> Column | None:
        starts, lengths, sizes = each_position(begin), each_position(size), sizes_of(input)
        return (
            None
            if None in (starts, lengths, sizes)
            else cut(input, _windows(starts, lengths, sizes))
        )

    def batch_lazily(self, input: Column, begin: Column, size: Column) -> Column | None:
        source, starts, lengths = lazy.as_lazy(input), begin.stacked(), size.stacked()
        if source is None or starts is None or lengths is None:
            return None
        if not starts.shape == lengths.shape == source.shapes.shape:
            return None
        starts = starts.astype(np.int64)
        lengths = np.where(lengths == -1, source.shapes - starts, lengths)
        return source.viewed(lambda views: views.boxes(starts, lengths))


def _windows(starts: list[Any], lengths: list[Any], sizes: Any) -> list[Window]:
    if not len(starts) == len(lengths) == len(sizes):
        raise ValueError(f"begin and size must each have {len(sizes)} values, one for each axis")
    return list(map(_window, starts, lengths, sizes))


def _window(start: Any, length: Any, size: Any) -> Window:
    length = np.where(length == -1, size - start, length)
    if np.any((start < 0) | (length < 0) | (length > size - start)):
        raise ValueError(f"cannot take {length} values from {start} on, in an axis of size {size}")
    return Window(start, length)
