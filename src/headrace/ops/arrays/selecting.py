"""Ops that choose elements by a condition."""

from __future__ import annotations

from functools import partial, reduce

import numpy as np

from headrace.graph.batching import Elementwise, element_rank
from headrace.graph.mixed_sizes import HasLazyRule
from headrace.graph.op import Op, Spec
from headrace.graph.signature import Attr, In, Out, integer
from headrace.graph.tensor import Tensor
from headrace.ops.arrays.common import ALL, axis_in, common_rows
from headrace.values import arrays, dtypes, lazy
from headrace.values.arrays import Value
from headrace.values.columns import Column, Shared, Stacked, Varying, varying
from headrace.values.shapes import UNKNOWN, broadcast_shapes


class SelectV2(Elementwise):
    """`t` where the condition holds and `e` elsewhere, all three broadcast."""

    condition = In(dtypes.bool)
    t = In(group="T")
    e = In(group="T")
    output = Out()

    def infer(self, condition: Tensor, t: Tensor, e: Tensor) -> Spec:
        return t.dtype, reduce(broadcast_shapes, [condition.shape, t.shape, e.shape])

    def compute(self, condition: Value, t: Value, e: Value) -> Value:
        return arrays.rearranged(partial(np.where, condition), t, e)


class Select(HasLazyRule):
    """`t` or `e`, which have one shape, chosen whole, by row or by element."""

    condition = In(dtypes.bool)
    x = In(group="T")
    y = In(group="T")
    output = Out()
    touches_items = True

    def infer(self, condition: Tensor, x: Tensor, y: Tensor) -> Spec:
        shape = x.shape.merge_with(y.shape)
        if condition.shape.rank == 1 and shape.rank:
            shape = shape.merge_with(condition.shape + [None] * (shape.rank - 1))
        elif condition.shape.rank and (shape or condition.shape.rank > 1):
            shape = shape.merge_with(condition.shape)
        return x.dtype, shape

    def compute(self, condition: Value, x: Value, y: Value) -> Value:
        return _selected(condition[None], x[None], y[None])[0, ...]

    def batch(self, *columns: Column) -> Column | None:
        wholes: list[Value] = [column.stacked() for column in columns]
        if all(whole is not None for whole in wholes):
            return Stacked(_selected(*wholes))
        if (rows := common_rows(columns)) is None:
            return None
        flats, splits = rows
        return Varying(self.compute(*flats), splits)

    def batch_lazily(self, *columns: Column) -> Column | None:
        if (operands := lazy.all_lazy(columns)) is None:
            return None
        condition, x, y = operands
        rank = condition.rank
        fits = rank in (0, 1, x.rank) and np.array_equal(condition.shapes, x.shapes[:, :rank])
        if not fits or not np.array_equal(x.shapes, y.shapes):
            return None
        order = [*range(rank), *[None] * (x.rank - rank)]
        aligned = lazy.broadcast([condition.viewed(lambda views: views.with_axes(order)), x, y])
        return lazy.applied("SelectV2", aligned) if aligned else None


def _selected(conditions: np.ndarray, xs: Value, ys: Value) -> Value:
    if xs.shape != ys.shape or conditions.shape not in (xs.shape[:1], xs.shape[:2], xs.shape):
        shapes = ", ".join(str(each.shape[1:]) for each in (conditions, xs, ys))
        raise ValueError(f"the shapes of the condition, x and y do not fit: {shapes}")
    aligned = conditions[(..., *[None] * (xs.ndim - conditions.ndim))]
    return arrays.rearranged(lambda yes, no: np.where(aligned, yes, no), xs, ys)


class Where(Op):
    """The coordinates of the elements that are not zero, one to a row."""

    condition = In((dtypes.bool, *dtypes.NUMBERS))
    index = Out()

    def infer(self, condition: Tensor) -> Spec:
        return dtypes.int64, [None, condition.shape.rank]

    def compute(self, condition: Value) -> Value:
        return np.argwhere(condition)

    def batch(self, condition: Column) -> Column | None:
        if (rows := condition.rows()) is None:
            return None
        flat, splits = rows
        found = np.argwhere(flat)
        found_splits = np.searchsorted(found[:, 0], splits)
        found[:, 0] -= np.repeat(splits[:-1], np.diff(found_splits))
        return varying(found, found_splits)


class BooleanMask(Op):
    """The slices where the mask is true. It covers the axes from `axis` on, which become one."""

    tensor = In()
    mask = In(dtypes.bool)
    axis = Attr(integer, 0)
    output = Out()

    def infer(self, tensor: Tensor, mask: Tensor) -> Spec:
        shape, covered = tensor.shape, mask.shape.with_rank_at_least(1).rank
        if shape.rank is None or covered is None:
            return tensor.dtype, UNKNOWN
        at = axis_in(self.axis, shape.rank)
        shape[at : at + covered].assert_is_compatible_with(mask.shape)
        return tensor.dtype, [*shape[:at], None, *shape[at + covered :]]

    def compute(self, tensor: Value, mask: Value) -> Value:
        return _masked(tensor, mask, axis_in(self.axis, tensor.ndim))

    def batch(self, tensor: Column, mask: Column) -> Column | None:
        if (rank := element_rank(tensor)) is None:
            return None
        at = axis_in(self.axis, rank)
        if type(mask) is Shared and type(tensor) is Stacked:
            return Stacked(_masked(tensor.array, mask.value, at + 1))
        if type(mask) is Shared and at > 0:
            return tensor.changed(lambda flat: _masked(flat, mask.value, at))
        if at > 0 or (rows := common_rows([tensor, mask])) is None:
            return None
        (flat, keep), splits = rows
        kept_splits = np.searchsorted(np.flatnonzero(keep), splits * keep[:1].size)
        return varying(_masked(flat, keep, 0), kept_splits)


def _masked(tensor: Value, mask: np.ndarray, axis: int) -> Value:
    if mask.ndim == 0 or tensor.shape[axis : axis + mask.ndim] != mask.shape:
        raise ValueError(f"a mask of shape {mask.shape} does not fit the shape {tensor.shape}")
    if mask.ndim == 1:
        # Several times as fast as indexing with the mask.
        return arrays.rearranged(lambda array: array.compress(mask, axis), tensor)
    return tensor[(*[ALL] * axis, mask)]
