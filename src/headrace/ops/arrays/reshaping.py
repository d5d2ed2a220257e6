"""Ops that give the same elements under other axes, mostly as views."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from headrace.graph import static
from headrace.graph.batching import OverAxes, uniform_values
from headrace.graph.mixed_sizes import HasLazyRule
from headrace.graph.op import Spec
from headrace.graph.signature import Attr, In, Out, integer, tuple_of
from headrace.graph.tensor import Tensor
from headrace.ops.arrays.common import (
    ALL,
    axis_in,
    index_input,
    known_axis,
    moved_parts,
    same_rows,
)
from headrace.values import arrays, lazy
from headrace.values.arrays import Value
from headrace.values.columns import Column, Stacked, Varying, splits_of, varying
from headrace.values.lazy import Lazy
from headrace.values.shapes import UNKNOWN, of_rank


class Reshape(HasLazyRule):
    """The same elements in another shape. One size may be -1, for whatever is left."""

    tensor = In()
    shape = index_input()
    output = Out()

    def infer(self, tensor: Tensor, shape: Tensor) -> Spec:
        shape.shape.with_rank_at_most(1)
        sizes, total = static.known_ints(shape), tensor.shape.num_elements()
        if sizes is None:
            return tensor.dtype, UNKNOWN
        open_sizes = sizes.count(None) + sizes.count(-1)
        if total is not None and open_sizes <= 1 and not (open_sizes and 0 in sizes):
            return tensor.dtype, _completed([-1 if n is None else n for n in sizes], total)
        return tensor.dtype, [None if size == -1 else size for size in sizes]

    def known_parts(self, tensor: Tensor, shape: Tensor) -> Any:
        return moved_parts(self, [tensor], [shape])

    def compute(self, tensor: Value, shape: Value) -> Value:
        return tensor.reshape(_target(tensor.shape, shape))

    def batch(self, tensor: Column, shape: Column) -> Column | None:
        if type(tensor) is Varying:
            return _reshaped_rows(tensor, shape.stacked())
        whole, sizes = tensor.stacked(), shape.uniform()
        if whole is None or sizes is None:
            return None
        return Stacked(whole.reshape((len(whole), *_target(whole.shape[1:], sizes))))

    def batch_lazily(self, tensor: Column, shape: Column) -> Column | None:
        source = lazy.as_lazy(tensor)
        if source is None:
            return None
        shapes = _each_completed(shape.stacked(), source.shapes.prod(axis=1))
        if shapes is None:
            return None
        if np.array_equal(shapes, source.shapes):
            return source
        return Lazy(source.views(source.rank).reshaped(shapes))


def _target(old: tuple[int, ...], shape: np.ndarray) -> list[int]:
    if shape.ndim > 1:
        raise ValueError(f"the shape must be a vector, but it has {shape.ndim} axes")
    sizes = shape.ravel().tolist()
    if 0 in sizes and sizes.count(-1) == 1 and 0 in old:
        # Beside a size of 0, the -1 is worked out from the sizes that are not 0.
        left = math.prod(filter(None, old)) // -math.prod(filter(None, sizes))
        sizes[sizes.index(-1)] = left
    return _completed(sizes, math.prod(old))


def _completed(sizes: list[int], total: int) -> list[int]:
    if sizes.count(-1) > 1 or min(sizes, default=0) < -1:
        raise ValueError(f"a shape may have one -1 and no other negative size, but it is {sizes}")
    stated = abs(math.prod(sizes))
    completed = [total // max(stated, 1) if size == -1 else size for size in sizes]
    if math.prod(completed) != total:
        raise ValueError(f"cannot give {total} values the shape {sizes}")
    return completed


def _each_completed(shapes: np.ndarray | None, totals: np.ndarray) -> np.ndarray | None:
    """Each element's shape with any -1 worked out, or None for the cases that `_target` is for."""
    if shapes is None or shapes.ndim > 2 or shapes.size == 0:
        return None
    shapes = shapes.reshape(len(totals), -1).astype(np.int64)
    left_open = shapes == -1
    if (shapes < -1).any() or (left_open.sum(1) > 1).any():
        return None
    stated = np.abs(shapes.prod(1))
    if left_open.any():
        if not stated.all():
            return None
        shapes = np.where(left_open, (totals // stated)[:, None], shapes)
    if (shapes.prod(1) != totals).any():
        raise ValueError("the values do not fit the shape")
    return shapes


def _reshaped_rows(tensor: Varying, given: np.ndarray | None) -> Column | None:
    """Covers shapes that differ in their first size only, once any -1 is worked out."""
    shapes = _each_completed(given, tensor.lengths * math.prod(tensor.flat.shape[1:]))
    if shapes is None or not same_rows(shapes[:, 1:]):
        return None
    splits = splits_of(shapes[:, 0])
    return varying(tensor.flat.reshape((splits[-1], *shapes[0, 1:])), splits)


class _MovesAxes(OverAxes, HasLazyRule, abstract=True):
    """Only adds, drops or reorders axes."""

    def order(self, shapes: np.ndarray, *settings: Value) -> list[Any] | None:
        """The input's axis for each of the result's, with None for a new one, if all agree."""
        raise NotImplementedError

    def batch_lazily(self, input: Column, *settings: Column) -> Column | None:
        source, values = lazy.as_lazy(input), uniform_values(settings)
        if source is None or values is None:
            return None
        order = self.order(source.shapes, *values)
        return None if order is None else source.viewed(lambda views: views.with_axes(order))


class ExpandDims(_MovesAxes):
    """Adds an axis of size 1."""

    input = In()
    axis = index_input()
    output = Out()

    def infer(self, input: Tensor, axis: Tensor) -> Spec:
        rank = input.shape.rank
        at = known_axis(axis, None if rank is None else rank + 1)
        if at is None:
            return input.dtype, UNKNOWN
        return input.dtype, [*input.shape[:at], 1, *input.shape[at:]]

    def known_parts(self, input: Tensor, axis: Tensor) -> Any:
        return moved_parts(self, [input], [axis])

    def compute_each(self, stacked: Value, axis: Value) -> Value:
        return stacked[(*[ALL] * (1 + axis_in(axis, stacked.ndim)), None)]

    def keeps_rows(self, rank: int, axis: Value) -> bool:
        return axis_in(axis, rank + 1) > 0

    def order(self, shapes: np.ndarray, axis: Value) -> list[Any]:
        rank = shapes.shape[1]
        at = axis_in(axis, rank + 1)
        return [*range(at), None, *range(at, rank)]


class Squeeze(_MovesAxes):
    """Drops these axes, which must have size 1, or else all that have."""

    input = In()
    axis = Attr(tuple_of(integer), ())
    output = Out()

    def infer(self, input: Tensor) -> Spec:
        sizes = input.shape.sizes
        if sizes is None or (not self.axis and None in sizes):
            return input.dtype, UNKNOWN
        return input.dtype, self._kept(sizes)

    def _kept(self, sizes: tuple[Any, ...]) -> list[Any]:
        if not self.axis:
            return [size for size in sizes if size != 1]
        dropped = {axis_in(axis, len(sizes)) for axis in self.axis}
        for axis in dropped:
            if sizes[axis] not in (1, None):
                raise ValueError(f"cannot drop axis {axis} of the shape {sizes}: it is not 1")
        return [size for axis, size in enumerate(sizes) if axis not in dropped]

    def compute_each(self, stacked: Value) -> Value:
        return stacked.reshape((len(stacked), *self._kept(stacked.shape[1:])))

    def keeps_rows(self, rank: int) -> bool:
        return bool(self.axis) and all(axis_in(axis, rank) for axis in self.axis)

    def order(self, shapes: np.ndarray) -> list[Any] | None:
        rank, ones = shapes.shape[1], shapes == 1
        if self.axis:
            return sorted(set(range(rank)) - {axis_in(axis, rank) for axis in self.axis})
        return np.flatnonzero(~ones[0]).tolist() if same_rows(ones) else None


class Transpose(_MovesAxes):
    """Puts the axes in the order `perm`."""

    x = In()
    perm = index_input()
    y = Out()

    def infer(self, x: Tensor, perm: Tensor) -> Spec:
        length = perm.shape.with_rank(1)[0]
        shape = x.shape.merge_with(of_rank(length))
        if perm.known is None:
            return x.dtype, of_rank(shape.rank)
        return x.dtype, [shape[axis] for axis in _permutation(perm.known, len(shape))]

    def compute_each(self, stacked: Value, perm: Value) -> Value:
        order = [0, *[axis + 1 for axis in _permutation(perm, stacked.ndim - 1)]]
        return arrays.rearranged(lambda array: array.transpose(order), stacked)

    def keeps_rows(self, rank: int, perm: Value) -> bool:
        return _permutation(perm, rank)[0] == 0

    def order(self, shapes: np.ndarray, perm: Value) -> list[Any]:
        return _permutation(perm, shapes.shape[1])


def _permutation(perm: np.ndarray, rank: int) -> list[int]:
    order = [axis_in(axis, rank) for axis in perm.ravel().tolist()]
    if sorted(order) != list(range(rank)):
        raise ValueError(f"{perm.tolist()} is not an order of {rank} axes")
    return order
