"""Ops that put slices at coordinates, which lie along the last axis of `indices`."""

from __future__ import annotations

from typing import ClassVar

import numpy as np

from headrace.graph import static
from headrace.graph.batching import element_rank
from headrace.graph.op import Op, Spec
from headrace.graph.signature import In, Out
from headrace.graph.tensor import Tensor
from headrace.ops.arrays.common import (
    check_indices,
    common_rows,
    each_position,
    flat_coordinates,
    index_input,
)
from headrace.ops.arrays.repeating import broadcast_each
from headrace.values import arrays, dtypes
from headrace.values.arrays import Value
from headrace.values.columns import Column, Shared, varying
from headrace.values.shapes import TensorShape

_ADDABLE = (dtypes.bool, *dtypes.NUMBERS)


class TensorScatterUpdate(Op):
    """The tensor with slices replaced. Of two for one place, the later stays."""

    tensor = In(group="T")
    indices = index_input()
    updates = In(group="T")
    output = Out()
    combine: ClassVar[np.ufunc | None] = None

    def infer(self, tensor: Tensor, indices: Tensor, updates: Tensor) -> Spec:
        _check_shapes(tensor.shape, indices.shape, updates.shape)
        return tensor.dtype, tensor.shape

    def compute(self, tensor: Value, indices: Value, updates: Value) -> Value:
        return _scattered(tensor, indices, updates, self.combine)

    def batch(self, tensor: Column, indices: Column, updates: Column) -> Column | None:
        return _scattered_each(tensor, indices, updates, self.combine)


class TensorScatterAdd(TensorScatterUpdate):
    """The tensor with slices added to it."""

    tensor = In(_ADDABLE, group="T")
    combine = np.add


class TensorScatterMax(TensorScatterUpdate):
    """The tensor with slices raised to the updates."""

    tensor = In(dtypes.REALS, group="T")
    combine: ClassVar[np.ufunc] = np.maximum


class TensorScatterMin(TensorScatterMax):
    """The tensor with slices lowered to the updates."""

    combine = np.minimum


class ScatterNd(Op):
    """Zeros with slices added to them."""

    indices = index_input("Tindices")
    updates = In(_ADDABLE)
    shape = index_input("Tindices")
    output = Out()

    def infer(self, indices: Tensor, updates: Tensor, shape: Tensor) -> Spec:
        shape.shape.with_rank(1)
        target = TensorShape(static.known_ints(shape))
        _check_shapes(target, indices.shape, updates.shape)
        return updates.dtype, target

    def compute(self, indices: Value, updates: Value, shape: Value) -> Value:
        return _scattered(np.zeros(shape, updates.dtype), indices, updates, np.add)

    def batch(self, indices: Column, updates: Column, shape: Column) -> Column | None:
        zero = Shared(np.zeros((), updates.at(0).dtype), shape.count)
        zeros = broadcast_each(zero, each_position(shape))
        return None if zeros is None else _scattered_each(zeros, indices, updates, np.add)


def _check_shapes(target: TensorShape, indices: TensorShape, updates: TensorShape) -> None:
    depth = indices.with_rank_at_least(2)[-1]
    if depth is not None:
        wanted = indices[:-1] + target.with_rank_at_least(max(depth, 1))[depth:]
        if not updates.is_compatible_with(wanted):
            raise ValueError(f"the updates must have the shape {wanted}, and not {updates}")


def _scattered(
    tensor: Value, indices: np.ndarray, updates: Value, combine: np.ufunc | None
) -> Value:
    _check_shapes(*[TensorShape(each.shape) for each in (tensor, indices, updates)])
    check_indices(indices, np.array(tensor.shape[: indices.shape[-1]], np.int64))
    places = tuple(np.moveaxis(indices, -1, 0))

    def scatter(target: np.ndarray, slices: np.ndarray) -> np.ndarray:
        out = target.copy()
        if combine:
            combine.at(out, places, slices)
        else:
            out[places] = slices
        return out

    return arrays.rearranged(scatter, tensor, updates)


def _scattered_each(
    tensor: Column, indices: Column, updates: Column, combine: np.ufunc | None
) -> Column | None:
    target, changes = tensor.rows(), common_rows([indices, updates])
    if target is None or changes is None or element_rank(indices) == 1:
        return None
    (flat, splits), ((places, slices), change_splits) = target, changes
    if places.shape[-1] == 0:
        return None
    counts = np.diff(change_splits)
    starts, lengths = np.repeat(splits[:-1], counts), np.repeat(np.diff(splits), counts)
    return varying(
        _scattered(flat, flat_coordinates(places, starts, lengths), slices, combine), splits
    )
