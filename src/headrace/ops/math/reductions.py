"""Ops that combine the elements along some axes into one."""

from __future__ import annotations

import typing
from functools import lru_cache
from typing import ClassVar

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple

from headrace.graph.batching import OverAxes
from headrace.graph.mixed_sizes import HasLazyRule
from headrace.graph.op import Spec
from headrace.graph.signature import Attr, In, Out
from headrace.graph.tensor import Tensor
from headrace.ops.arrays.boxes import with_axes
from headrace.ops.arrays.common import same_rows
from headrace.ops.math.runs import Runs
from headrace.values import dtypes, lazy
from headrace.values.arrays import Value
from headrace.values.columns import Column, Stacked, Varying, in_shapes, splits_of
from headrace.values.dtypes import INDICES, INTEGERS, NUMBERS, REALS, as_dtype
from headrace.values.shapes import UNKNOWN, of_rank

__all__ = ["All", "Any", "ArgMax", "ArgMin", "Max", "Mean", "Min", "Prod", "Sum"]


class _OverRuns(OverAxes, HasLazyRule, abstract=True):
    """Takes a tensor and its axes. A subclass writes `reduce`."""

    keep_dims: typing.Any = False

    def reduce(self, runs: Runs) -> np.ndarray:
        """A row for each run."""
        raise NotImplementedError

    def infer(self, input: Tensor, axes: Tensor) -> Spec:
        axes.shape.with_rank_at_most(1)
        if input.shape.sizes is None:
            return input.dtype, UNKNOWN
        if axes.known is None:
            return input.dtype, of_rank(input.shape.rank if self.keep_dims else None)
        return input.dtype, self._reduced(input.shape.sizes, _sorted(axes.known, len(input.shape)))

    def _reduced(self, shape: tuple, axes: list[int]) -> list:
        if self.keep_dims:
            return [1 if axis in axes else size for axis, size in enumerate(shape)]
        return [size for axis, size in enumerate(shape) if axis not in axes]

    def compute_each(self, stacked: np.ndarray, named: Value) -> np.ndarray:
        axes = [axis + 1 for axis in _sorted(named, stacked.ndim - 1)]
        if not axes:
            return stacked
        return self.reduce(Runs.of_stacked(stacked, axes)).reshape(
            self._reduced(stacked.shape, axes)
        )

    def keeps_rows(self, rank: int, named: Value) -> bool:
        return 0 not in _sorted(named, rank)

    def batch(self, column: Column, *settings: Column) -> typing.Any:
        (named,) = settings
        same = named.uniform()
        if type(column) is not Varying or same is None or self.keeps_rows(column.flat.ndim, same):
            return super().batch(column, named)
        axes = _sorted(same, column.flat.ndim)
        rows = self.reduce(Runs.of_varying(column.flat, column.splits, axes))
        return Stacked(rows.reshape((column.count, *self._reduced(column.flat.shape, axes))))

    def batch_lazily(self, column: Column, named: Column) -> Column | None:
        source, same = lazy.as_lazy(column), named.uniform()
        if source is None or same is None or same_rows(shapes := source.shapes):
            return None
        if not (axes := _sorted(same, source.rank)):
            return source
        later = [axis for axis in range(axes[0], source.rank) if axis not in axes]
        widths = shapes[:, later].prod(axis=1)
        if not same_rows(widths) or not widths[0]:
            return None
        lengths = shapes[:, axes].prod(axis=1).repeat(shapes[:, : axes[0]].prod(axis=1))
        flat = with_axes(source, [*range(axes[0]), *axes, *later]).flat()
        rows = self.reduce(Runs(flat.reshape(-1, widths[0]), splits_of(lengths), even=False))
        if self.keep_dims:
            shapes = shapes.copy()
            shapes[:, axes] = 1
            return in_shapes(rows.ravel(), shapes)
        return in_shapes(rows.ravel(), shapes[:, [*range(axes[0]), *later]])


def _sorted(axes: np.ndarray, rank: int) -> list[int]:
    return _normalized(tuple(axes.ravel().tolist()), rank)


@lru_cache(256)
def _normalized(axes: tuple[int, ...], rank: int) -> list[int]:
    return sorted(normalize_axis_tuple(axes, rank))


class _Reduction(_OverRuns, abstract=True):
    input = In(NUMBERS, group="T")
    reduction_indices = In(INDICES, prefer=dtypes.int32)
    keep_dims = Attr(bool, False)
    output = Out()


class Sum(_Reduction):
    """The sum. Integers wrap around, and 16-bit floats are added as float32."""

    def reduce(self, runs: Runs) -> np.ndarray:
        if runs.values.dtype.kind in "iu":
            return runs.reduce(np.add, 0)
        return runs.float_sums().astype(runs.values.dtype, copy=False)


class Mean(_Reduction):
    """The mean, which for integers is rounded towards zero."""

    def reduce(self, runs: Runs) -> np.ndarray:
        dtype, counts = runs.values.dtype, runs.lengths[:, None]
        if dtype.kind not in "iu":
            sums = runs.float_sums()
            return (sums / counts.astype(sums.dtype)).astype(dtype, copy=False)
        sums = runs.reduce(np.add, 0, np.dtype(f"{dtype.kind}8"))
        counts = np.maximum(counts, 1).astype(sums.dtype)
        return ((sums - np.fmod(sums, counts)) // counts).astype(dtype)


class Prod(_Reduction):
    """The product."""

    def reduce(self, runs: Runs) -> np.ndarray:
        dtype = runs.values.dtype
        wide = dtype if dtype.kind in "iu" else np.promote_types(dtype, np.float32)
        products = runs.holding(runs.values.astype(wide, copy=False)).reduce(np.multiply, 1)
        return products.astype(dtype, copy=False)


class _Extreme(_Reduction, abstract=True):
    input = In(REALS, group="T")
    highest: ClassVar[bool]

    def reduce(self, runs: Runs) -> np.ndarray:
        return runs.extremes(self.highest)


class Max(_Extreme):
    """The greatest element, or NaN if there is one."""

    highest = True


class Min(_Extreme):
    """The least element, or NaN if there is one."""

    highest = False


class All(_Reduction):
    """Whether every element is true."""

    input = In(dtypes.bool)

    def reduce(self, runs: Runs) -> np.ndarray:
        return runs.reduce(np.logical_and, True)


class Any(_Reduction):
    """Whether some element is true."""

    input = In(dtypes.bool)

    def reduce(self, runs: Runs) -> np.ndarray:
        return runs.reduce(np.logical_or, False)


class _ArgExtreme(_OverRuns, abstract=True):
    input = In((*REALS, dtypes.bool), group="T")
    dimension = In(INDICES, prefer=dtypes.int32)
    output_type = Attr(as_dtype, dtypes.int64, INTEGERS)
    output = Out()
    highest: ClassVar[bool]

    def infer(self, input: Tensor, axes: Tensor) -> Spec:
        axes.shape.assert_has_rank(0)
        _, shape = super().infer(input, axes)
        if axes.known is None and input.shape.rank:
            shape = of_rank(input.shape.rank - 1)
        return self.output_type, shape

    def reduce(self, runs: Runs) -> np.ndarray:
        if not runs.lengths.all():
            raise ValueError("the axis is empty")
        return runs.places_of_extremes(self.highest).astype(self.output_type.numpy, copy=False)


class ArgMax(_ArgExtreme):
    """The index of the first greatest element. NaN counts as the least."""

    highest = True


class ArgMin(_ArgExtreme):
    """The index of the first least element. NaN counts as the greatest."""

    highest = False
