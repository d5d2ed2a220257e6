"""Ops that work along one axis and keep the shape: running totals and sorting."""

from __future__ import annotations

from typing import Any, ClassVar

import numpy as np
from numpy.lib.array_utils import normalize_axis_index

from headrace.graph import static
from headrace.graph.batching import OverAxes
from headrace.graph.op import Spec
from headrace.graph.signature import Attr, In, Out
from headrace.graph.tensor import Tensor
from headrace.values import dtypes
from headrace.values.arrays import Value
from headrace.values.columns import Column, Varying
from headrace.values.dtypes import INDICES, NUMBERS, REALS

__all__ = ["Cumprod", "Cumsum", "Sort"]


class _AlongAxis(OverAxes, abstract=True):
    x = In(NUMBERS, group="T")
    axis = In(INDICES, prefer=dtypes.int32)

    def along(self, array: np.ndarray, axis: int) -> Any:
        """The outputs for an array and an axis that is not negative."""
        raise NotImplementedError

    def along_rows(self, column: Varying) -> Any:
        """The output columns where the axis is the one whose size varies."""
        raise NotImplementedError

    def infer(self, x: Tensor, axis: Tensor) -> Any:
        axis.shape.assert_has_rank(0)
        if x.shape.rank is not None and (known := static.known_int(axis)) is not None:
            normalize_axis_index(known, x.shape.rank)
        return x.dtype, x.shape

    def compute_each(self, stacked: np.ndarray, axis: Value) -> Any:
        return self.along(stacked, normalize_axis_index(axis.item(), stacked.ndim - 1) + 1)

    def keeps_rows(self, rank: int, axis: Value) -> bool:
        return normalize_axis_index(axis.item(), rank) != 0

    def batch(self, column: Column, *settings: Column) -> Any:
        (axis,) = settings
        same = axis.uniform()
        if type(column) is not Varying or same is None or self.keeps_rows(column.flat.ndim, same):
            return super().batch(column, axis)
        return self.along_rows(column)


class _Scan(_AlongAxis, abstract=True):
    """With `exclusive`, each total leaves out its own element. `reverse` starts from the end."""

    exclusive = Attr(bool, False)
    reverse = Attr(bool, False)
    out = Out()
    combine: ClassVar[np.ufunc]

    def along(self, array: np.ndarray, axis: int) -> np.ndarray:
        totals = np.empty(array.shape, array.dtype)
        step = -1 if self.reverse else 1
        source, target = (np.moveaxis(each, axis, 0)[::step] for each in (array, totals))
        if self.exclusive:
            target[:1] = self.combine.identity
            source, target = source[:-1], target[1:]
        self.combine.accumulate(source, 0, array.dtype, target)
        return totals

    def along_rows(self, column: Varying) -> Column:
        # Rows of like length are padded to one, at the end from which no total reads.
        flat, lengths = column.flat, column.lengths
        totals = np.empty(flat.shape, flat.dtype)
        _, size_classes = np.frexp(lengths)
        for size_class in np.unique(size_classes[lengths > 0]):
            rows = np.flatnonzero(size_classes == size_class)
            steps = np.arange(lengths[rows].max())
            starts, stops = column.splits[rows, None], column.splits[rows + 1, None]
            places = stops - 1 - steps[::-1] if self.reverse else starts + steps
            inside = (starts <= places) & (places < stops)
            totals[places[inside]] = self.along(flat.take(places, 0, mode="clip"), 1)[inside]
        return Varying(totals, column.splits)


class Cumsum(_Scan):
    """Running sums."""

    combine = np.add


class Cumprod(_Scan):
    """Running products."""

    combine = np.multiply


class Sort(_AlongAxis):
    """The elements in order, and where each was. Equal ones keep their order; NaN comes last."""

    x = In(REALS, group="T")
    descending = Attr(bool, False)
    values = Out()
    indices = Out()

    def infer(self, x: Tensor, axis: Tensor) -> list[Spec]:
        return [super().infer(x, axis), (dtypes.int32, x.shape)]

    def _keys(self, array: np.ndarray) -> np.ndarray:
        if array.dtype.kind in "iu":
            return ~array if self.descending else array
        array = array.astype(np.promote_types(array.dtype, np.float32), copy=False)
        return -array if self.descending else array

    def along(self, array: np.ndarray, axis: int) -> list[np.ndarray]:
        order = np.argsort(self._keys(array), axis, kind="stable")
        return [np.take_along_axis(array, order, axis), order.astype(np.int32)]

    def along_rows(self, column: Varying) -> list[Column] | None:
        if column.flat.ndim > 1:
            return None
        starts = np.repeat(column.splits[:-1], column.lengths)
        order = np.lexsort((self._keys(column.flat), starts))
        results = (column.flat[order], (order - starts).astype(np.int32))
        return [Varying(flat, column.splits) for flat in results]
