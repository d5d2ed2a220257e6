"""Ops that pick slices by their indices."""

from __future__ import annotations

from typing import Any

import numpy as np

from headrace.graph.batching import element_rank
from headrace.graph.mixed_sizes import HasLazyRule
from headrace.graph.op import Op, Spec
from headrace.graph.signature import Attr, In, Out, integer
from headrace.graph.tensor import Tensor
from headrace.kernels import _take, _views
from headrace.ops.arrays.common import (
    ALL,
    axis_in,
    check_indices,
    flat_coordinates,
    flat_rows,
    index_input,
    known_axis,
    moved_parts,
    runs_of,
)
from headrace.values import arrays, dtypes, lazy
from headrace.values.arrays import Value
from headrace.values.columns import Column, Shared, Stacked, Varying, counted_up
from headrace.values.lazy import Lazy
from headrace.values.shapes import UNKNOWN, of_rank

_INDEX_TYPES = (dtypes.int16, *dtypes.INDICES)
# A strided array is copied whole for the kernel, unless it is this many times what is picked.
_MOST_SPARE = 4


class GatherV2(HasLazyRule):
    """The slices at `indices` along `axis`. The first `batch_dims` axes of both go together."""

    params = In()
    indices = In(_INDEX_TYPES, prefer=dtypes.int32)
    axis = index_input()
    batch_dims = Attr(integer, 0)
    output = Out()
    touches_items = True

    def infer(self, params: Tensor, indices: Tensor, axis: Tensor) -> Spec:
        shape, index_rank = params.shape.with_rank_at_least(1), indices.shape.rank
        if shape.rank is None or index_rank is None:
            return params.dtype, UNKNOWN
        if known_axis(axis, shape.rank) is None:
            return params.dtype, of_rank(shape.rank + index_rank - 1 - self._paired(index_rank))
        at, paired = self._axes(axis.known, shape.rank, index_rank)
        return params.dtype, [*shape[:at], *indices.shape[paired:], *shape[at + 1 :]]

    def known_parts(self, params: Tensor, indices: Tensor, axis: Tensor) -> Any:
        try:
            return moved_parts(self, [params], [indices, axis])
        except IndexError:
            return None  # A bad index is an error of the run.

    def _paired(self, index_rank: int) -> int:
        if abs(self.batch_dims) > index_rank:
            raise ValueError(f"batch_dims is {self.batch_dims}, but indices has {index_rank} axes")
        return self.batch_dims + index_rank * (self.batch_dims < 0)

    def _axes(self, axis: Value, rank: int, index_rank: int) -> tuple[int, int]:
        at, paired = axis_in(axis, rank), self._paired(index_rank)
        if at < paired:
            raise ValueError(f"axis {at} is one of the {paired} batch axes")
        return at, paired

    def compute(self, params: Value, indices: Value, axis: Value) -> Value:
        return _gathered(params, indices, *self._axes(axis, params.ndim, indices.ndim))

    def batch(self, params: Column, indices: Column, axis: Column) -> Column | None:
        rank, index_rank, given = element_rank(params), element_rank(indices), axis.uniform()
        if rank is None or index_rank is None or given is None:
            return None
        at, paired = self._axes(given, rank, index_rank)
        if type(indices) is not Shared and (taken := self.batch_lazily(params, indices, axis)):
            return taken
        if type(params) is Shared and at == 0:
            return indices.changed(lambda picks: _gathered(params.value, picks, 0, 0))
        if type(indices) is Shared and paired == 0 and (type(params) is Stacked or at > 0):
            stored_axis = at + (type(params) is Stacked)
            return params.changed(lambda stored: _gathered(stored, indices.value, stored_axis, 0))
        if Varying not in (type(params), type(indices)):
            return Stacked(_gathered(params.stacked(), indices.stacked(), at + 1, paired + 1))
        return _picked_rows(params, indices, _rows_at) if at == 0 else None

    def batch_lazily(self, params: Column, indices: Column, axis: Column) -> Column | None:
        source, picks, given = lazy.as_lazy(params), lazy.as_lazy(indices), axis.uniform()
        if source is None or picks is None or given is None:
            return None
        at, paired = self._axes(given, source.rank, picks.rank)
        if paired:
            return None
        sizes = source.shapes
        shapes = np.concatenate([sizes[:, :at], picks.shapes, sizes[:, at + 1 :]], axis=1)
        is_strided = not source.cost and not source.views().is_packed(source.rank)
        if is_strided and _views.total_size(shapes) * _MOST_SPARE < _views.total_size(sizes):
            return None
        result, out = lazy.empty(shapes, source.dtype)
        _take.take(source.views(source.rank), _narrowest(picks).views(picks.rank), at, out)
        return result


def _narrowest(indices: Lazy) -> Lazy:
    """The bytes that the indices are still to be cast from, as for a table of colours."""
    operands: Any = getattr(indices.formula, "operands", ())
    from_bytes = len(operands) == 1 and operands[0].dtype == np.uint8
    return Lazy(operands[0], indices.shapes) if from_bytes else indices


def _gathered(params: Value, indices: Value, axis: int, paired: int) -> Value:
    if params.shape[:paired] != indices.shape[:paired]:
        raise ValueError(f"the batch axes of {params.shape} and {indices.shape} differ")
    check_indices(indices, params.shape[axis])
    if paired == 0:
        return arrays.rearranged(lambda array: _taken(array, indices, axis), params)
    grids = np.indices(indices.shape, sparse=True)[:paired]
    picked = params[(*grids, *[ALL] * (axis - paired), indices)]
    # NumPy puts all the axes of the indices first.
    skipped = range(indices.ndim, indices.ndim + axis - paired)
    return arrays.rearranged(lambda array: np.moveaxis(array, skipped, range(paired, axis)), picked)


def _taken(array: Value, indices: np.ndarray, axis: int) -> np.ndarray:
    # `take` is the faster, but it first copies all of an array that is not contiguous.
    if array.flags.c_contiguous and array.dtype != object:
        return array.take(indices, axis)
    return array[(*[ALL] * axis, indices, ...)]


def _picked_rows(params: Column, indices: Column, pick: Any) -> Column | None:
    """Indexing that starts at the first axis, as `pick(flat, indices, starts, lengths)` does it."""
    if (runs := runs_of(params)) is None:
        return None
    flat, starts, lengths = runs
    if type(indices) is Varying:
        starts, lengths = (counted_up(each, indices.lengths, 0) for each in (starts, lengths))
        return Varying(pick(flat, indices.flat, starts, lengths), indices.splits)
    return Stacked(pick(flat, indices.stacked(), starts, lengths))


def _rows_at(flat: Value, indices: np.ndarray, starts: np.ndarray, lengths: np.ndarray) -> Value:
    rows = flat_rows(indices, starts, lengths)
    return arrays.rearranged(lambda array: _taken(array, rows, 0), flat)


class GatherNd(Op):
    """The slices at the coordinates that lie along the last axis of `indices`.

    The first `batch_dims` axes of both inputs go together.
    """

    params = In()
    indices = In(_INDEX_TYPES, prefer=dtypes.int32)
    batch_dims = Attr(integer, 0)
    output = Out()

    def infer(self, params: Tensor, indices: Tensor) -> Spec:
        depth = indices.shape.with_rank_at_least(self.batch_dims + 1)[-1]
        if depth is None:
            return params.dtype, UNKNOWN
        indexed = self.batch_dims + depth
        shape = params.shape.with_rank_at_least(max(indexed, 1))
        return params.dtype, indices.shape[:-1] + shape[indexed:]

    def compute(self, params: Value, indices: Value) -> Value:
        return _gathered_nd(params, indices, self.batch_dims)

    def batch(self, params: Column, indices: Column) -> Column | None:
        index_rank = element_rank(indices)
        if not element_rank(params) or not index_rank:
            return None
        if Varying not in (type(params), type(indices)):
            return Stacked(_gathered_nd(params.stacked(), indices.stacked(), self.batch_dims + 1))
        uneven_depth = type(indices) is Varying and index_rank == 1
        if self.batch_dims or uneven_depth or indices.at(0).shape[-1] == 0:
            return None
        return _picked_rows(params, indices, _cells_at)


def _gathered_nd(params: Value, indices: Value, paired: int) -> Value:
    if indices.ndim <= paired or params.shape[:paired] != indices.shape[:paired]:
        raise ValueError(f"indices of shape {indices.shape} do not fit the shape {params.shape}")
    *outer, depth = indices.shape
    if paired + depth > params.ndim:
        raise ValueError(f"{depth} coordinates are too many for the shape {params.shape[paired:]}")
    check_indices(indices, np.array(params.shape[paired : paired + depth], np.int64))
    grids = np.indices(outer, sparse=True)[:paired]
    # The index into a new axis gives the result its shape even if there are no coordinates.
    return params[None][(np.zeros(outer, np.intp), *grids, *np.moveaxis(indices, -1, 0), ...)]


def _cells_at(flat: Value, indices: np.ndarray, starts: np.ndarray, lengths: np.ndarray) -> Value:
    return _gathered_nd(flat, flat_coordinates(indices, starts, lengths), 0)
