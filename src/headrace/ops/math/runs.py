"""The one form in which reductions see their input, whether its rows are even or not."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from headrace.kernels import _extremes, _sums

_SHORT_RUN = 8
_MANY_RUNS = 256
_COMPARED = (np.uint8, np.int32, np.int64, np.uint64, np.float32, np.float64)


class Runs(NamedTuple):
    """Runs of rows in a matrix. A reduction makes one row of each run."""

    values: np.ndarray
    splits: np.ndarray
    even: bool

    @classmethod
    def of_stacked(cls, array: np.ndarray, axes: Sequence[int]) -> Runs:
        """A run for each index of the axes before `axes`, which are sorted."""
        count, length = math.prod(array.shape[: axes[0]]), math.prod([array.shape[a] for a in axes])
        return cls(_as_matrix(array, axes), np.arange(count + 1) * length, even=True)

    @classmethod
    def of_varying(cls, flat: np.ndarray, splits: np.ndarray, axes: Sequence[int]) -> Runs:
        """A run for each element of a Varying column. `axes` are sorted and start with 0."""
        each = math.prod(flat.shape[axis] for axis in axes[1:])
        return cls(_as_matrix(flat, axes), splits * each, even=False)

    @property
    def lengths(self) -> np.ndarray:
        """The number of rows in each run."""
        return self.splits[1:] - self.splits[:-1]

    def blocks(self) -> np.ndarray:
        """Even runs, stacked."""
        count = len(self.splits) - 1
        return self.values.reshape((count, len(self.values) // max(count, 1), self.values.shape[1]))

    def holding(self, values: np.ndarray) -> Runs:
        """The same runs over other values."""
        return self._replace(values=values)

    def reduce(self, combine: np.ufunc, initial: Any, dtype: Any = None) -> np.ndarray:
        """Each run combined into a row. An empty one gives `initial`."""
        dtype = dtype or self.values.dtype
        if self.even:
            return _reduced_blocks(self.blocks(), combine, initial, dtype)
        filled = self.lengths > 0
        out = np.full((len(filled), self.values.shape[1]), initial, dtype)
        out[filled] = combine.reduceat(self.values, self.splits[:-1][filled], 0, dtype)
        return out

    def float_sums(self) -> np.ndarray:
        """The sum of each run, in at least float32."""
        values = _packed(self.values, np.promote_types(self.values.dtype, np.float32))
        out = np.empty((len(self.splits) - 1, values.shape[1]), values.dtype)
        part = values.real.dtype
        _sums.sum_runs(values.view(part), self.splits, out.view(part))
        return out

    def extremes(self, highest: bool) -> np.ndarray:
        """The greatest or the least of each run, or NaN if it has one. -0.0 is less than 0.0."""
        dtype, values = self.values.dtype, self._comparable()
        out = np.empty((len(self.splits) - 1, values.shape[1]), values.dtype)
        out.fill(_worst(dtype, highest))
        _extremes.improve(values, self.splits, highest, out)
        return out.astype(dtype, copy=False)

    def places_of_extremes(self, highest: bool) -> np.ndarray:
        """Where each run, which is not empty, first has its extreme. NaN is never the better."""
        values = self._comparable()
        out = np.empty((len(self.splits) - 1, values.shape[1]), np.int64)
        _extremes.find(values, self.splits, highest, out)
        return out

    def _comparable(self) -> np.ndarray:
        """The values in a dtype that the kernels take, and that holds them exactly."""
        return _packed(self.values, _compared_as(self.values.dtype))


@cache
def _compared_as(dtype: np.dtype) -> np.dtype:
    return np.dtype(next(each for each in _COMPARED if np.can_cast(dtype, each)))


@cache
def _worst(dtype: np.dtype, highest: bool) -> float:
    if dtype.kind in "iu":
        return np.iinfo(dtype).min if highest else np.iinfo(dtype).max
    return -np.inf if highest else np.inf


def _packed(values: np.ndarray, dtype: np.dtype) -> np.ndarray:
    return values.astype(dtype, order="C", copy=not values.flags.aligned)


def _reduced_blocks(blocks: np.ndarray, combine: np.ufunc, initial: Any, dtype: Any) -> np.ndarray:
    count, length, width = blocks.shape
    if length > _SHORT_RUN or count < _MANY_RUNS:
        return combine.reduce(blocks, 1, dtype, initial=initial)
    # NumPy starts its loop anew for each run, which for an image's channels is most of the cost.
    out = np.full((count, width), initial, dtype)
    for step in range(length):
        combine(out, blocks[:, step], out=out)
    return out


def _as_matrix(array: np.ndarray, axes: Sequence[int]) -> np.ndarray:
    """The array with `axes` moved together, and a column for each index of the axes after them."""
    end = axes[0] + len(axes)
    if axes[-1] != end - 1:
        array = np.moveaxis(array, axes, range(axes[0], end))
    return array.reshape((math.prod(array.shape[:end]), math.prod(array.shape[end:])))
