"""Ops that make several tensors of one."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from itertools import accumulate, pairwise
from typing import Any, TypeAlias

import numpy as np

from headrace.graph import static
from headrace.graph.batching import OverAxes
from headrace.graph.mixed_sizes import HasLazyRule
from headrace.graph.op import Spec
from headrace.graph.signature import Attr, In, Outs, integer
from headrace.graph.tensor import Tensor
from headrace.ops.arrays.boxes import along, by_one_key, on_strings, with_axes
from headrace.ops.arrays.common import (
    ALL,
    axis_in,
    each_position,
    index_input,
    known_axis,
    moved_parts,
    replaced,
)
from headrace.values import lazy
from headrace.values.arrays import Value
from headrace.values.columns import Column, Stacked, Varying
from headrace.values.shapes import UNKNOWN, of_rank

_Divide: TypeAlias = Callable[[Any], list[Any]]
"""Gives the lengths of the pieces from the size of the axis."""


class Unpack(OverAxes, HasLazyRule):
    """The `num` slices along an axis."""

    value = In()
    num = Attr(integer)
    axis = Attr(integer, 0)
    output = Outs()

    def infer(self, value: Tensor) -> list[Spec]:
        sizes = value.shape.sizes
        shape = UNKNOWN if sizes is None else replaced(sizes, self._checked_axis(sizes))
        return [(value.dtype, shape)] * self.num

    def _checked_axis(self, sizes: tuple[Any, ...]) -> int:
        at = axis_in(self.axis, len(sizes))
        if sizes[at] not in (None, self.num):
            raise ValueError(f"axis {at} of the shape {sizes} does not have {self.num} slices")
        return at

    def known_parts(self, value: Tensor) -> Any:
        return moved_parts(self, [value])

    def compute_each(self, stacked: Value) -> list[Value]:
        before = [ALL] * (1 + self._checked_axis(stacked.shape[1:]))
        return [stacked[(*before, index)] for index in range(self.num)]

    def keeps_rows(self, rank: int) -> bool:
        return axis_in(self.axis, rank) > 0

    def batch_lazily(self, value: Column) -> list[Column] | None:
        if (source := lazy.as_lazy(value)) is None:
            return None
        at = axis_in(self.axis, source.rank)
        if (source.shapes[:, at] != self.num).any():
            return None
        order = replaced(range(source.rank), at)
        return [with_axes(along(source, at, index, 1), order) for index in range(self.num)]


class Split(HasLazyRule):
    """`num_split` equal pieces along an axis."""

    axis = index_input()
    value = In()
    num_split = Attr(integer)
    output = Outs()

    def infer(self, axis: Tensor, value: Tensor) -> list[Spec]:
        if self.num_split < 1:
            raise ValueError(f"cannot split into {self.num_split} pieces")
        at = known_axis(axis, value.shape.rank)
        known = at is not None and value.shape[at] is not None
        unknown = [None] * self.num_split
        return _piece_specs(value, at, self._lengths(value.shape[at or 0]) if known else unknown)

    def _lengths(self, size: Any) -> list[Any]:
        if _some(size % self.num_split):
            raise ValueError(f"a size of {size} has no {self.num_split} equal pieces")
        return [size // self.num_split] * self.num_split

    def compute(self, axis: Value, value: Value) -> list[Value]:
        return _pieces(value, axis, self._lengths)

    def batch(self, axis: Column, value: Column) -> list[Column] | None:
        pieces = _viewed_pieces(value, axis, self._lengths)
        return pieces or on_strings(lambda spans: self.batch_lazily(axis, spans), value)

    def batch_lazily(self, axis: Column, value: Column) -> list[Column] | None:
        return _lazy_pieces(value, axis, self._lengths)


class SplitV(HasLazyRule):
    """Pieces of the given sizes along an axis. One size may be -1, for whatever is left."""

    value = In()
    size_splits = index_input()
    axis = index_input()
    num_split = Attr(integer)
    output = Outs()

    def infer(self, value: Tensor, size_splits: Tensor, axis: Tensor) -> list[Spec]:
        size_splits.shape.assert_is_compatible_with([self.num_split])
        at = known_axis(axis, value.shape.rank)
        lengths = static.known_ints(size_splits) or [None] * self.num_split
        if at is not None and None not in (value.shape[at], *lengths):
            lengths = [int(length) for length in self._lengths(lengths, value.shape[at])]
        return _piece_specs(value, at, [None if length == -1 else length for length in lengths])

    def _lengths(self, given: list[Any], size: Any) -> list[Any]:
        left = size - sum(length * (length > 0) for length in given)
        lengths = [length + (length == -1) * (left + 1) for length in given]
        wrong = (sum(lengths) != size) | (sum(length == -1 for length in given) > 1)
        if len(given) != self.num_split or _some(wrong) or any(_some(n < 0) for n in lengths):
            raise ValueError(f"cannot split a size of {size} into {given}")
        return lengths

    def compute(self, value: Value, size_splits: Value, axis: Value) -> list[Value]:
        return _pieces(value, axis, partial(self._lengths, size_splits.tolist()))

    def batch(self, value: Column, size_splits: Column, axis: Column) -> list[Column] | None:
        given = size_splits.uniform()
        if given is not None and given.ndim == 1:
            pieces = _viewed_pieces(value, axis, partial(self._lengths, given.tolist()))
            if pieces is not None:
                return pieces
        return on_strings(self.batch_lazily, value, size_splits, axis)

    def batch_lazily(self, value: Column, size_splits: Column, axis: Column) -> Any:
        given = each_position(size_splits)
        return None if given is None else _lazy_pieces(value, axis, partial(self._lengths, given))


def _some(flags: Any) -> bool:
    return bool(flags.any() if type(flags) is np.ndarray else flags)


def _piece_specs(value: Tensor, axis: int | None, lengths: list[Any]) -> list[Spec]:
    if axis is None:
        return [(value.dtype, of_rank(value.shape.rank))] * len(lengths)
    return [(value.dtype, replaced(value.shape, axis, length)) for length in lengths]


def _keys(shape: tuple[int, ...], axis: int, divide: _Divide) -> list[list[slice]]:
    bounds = pairwise(accumulate(divide(shape[axis]), initial=0))
    return [[*[ALL] * axis, slice(start, stop)] for start, stop in bounds]


def _pieces(value: Value, axis: Value, divide: _Divide) -> list[Value]:
    return [value[tuple(key)] for key in _keys(value.shape, axis_in(axis, value.ndim), divide)]


def _viewed_pieces(value: Column, axis: Column, divide: _Divide) -> list[Any] | None:
    """The pieces, if the axis has one size in all elements."""
    if type(value) not in (Stacked, Varying) or (given := axis.uniform()) is None:
        return None
    shape = value.at(0).shape
    at = axis_in(given, len(shape))
    if type(value) is Varying and at == 0:
        return None
    return [by_one_key(value, key) for key in _keys(shape, at, divide)]


def _lazy_pieces(value: Column, axis: Column, divide: _Divide) -> list[Column] | None:
    source, given = lazy.as_lazy(value), axis.uniform()
    if source is None or given is None:
        return None
    at = axis_in(given, source.rank)
    lengths = divide(source.shapes[:, at])
    return list(map(partial(along, source, at), accumulate(lengths, initial=0), lengths))
