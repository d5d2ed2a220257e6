"""Ops that look for values."""

from __future__ import annotations

import math
from typing import Any, ClassVar

import numpy as np

from headrace.graph.batching import element_rank
from headrace.graph.op import Op, Spec
from headrace.graph.signature import Attr, In, Out
from headrace.graph.tensor import Tensor
from headrace.ops.arrays.common import runs_of
from headrace.values import dtypes
from headrace.values.arrays import Value
from headrace.values.columns import Column, Stacked, Varying, row_ids, varying
from headrace.values.dtypes import as_dtype
from headrace.values.shapes import VECTOR
from headrace.values.strings import Strings


class Unique(Op):
    """A vector's distinct values in the order they appear, and each element's index among them."""

    x = In()
    out_idx = Attr(as_dtype, dtypes.int32, dtypes.INDICES)
    y = Out()
    idx = Out()

    def infer(self, x: Tensor) -> list[Spec]:
        specs = [(x.dtype, VECTOR), (self.out_idx, x.shape.with_rank(1)), (self.out_idx, VECTOR)]
        return specs[: len(self.signature.outputs)]

    def compute(self, x: Value) -> list[Value]:
        if x.ndim != 1:
            raise ValueError(f"x must be a vector, but its shape is {x.shape}")
        return [column.at(0) for column in self._distinct(x, np.array([0, len(x)]))]

    def batch(self, x: Column) -> list[Column] | None:
        rows = x.rows() if element_rank(x) == 1 else None
        return None if rows is None else self._distinct(*rows)

    def _distinct(self, flat: Value, splits: np.ndarray) -> list[Column]:
        comparable = flat.to_numpy() if type(flat) is Strings else flat
        _, codes = np.unique(comparable, return_inverse=True, equal_nan=False)
        owners = row_ids(np.diff(splits))
        _, firsts, groups, counts = np.unique_all(owners * len(flat) + codes)
        order = np.argsort(firsts)
        found_splits = np.searchsorted(firsts[order], splits)
        indices = np.argsort(order)[groups] - found_splits[owners]
        results = [
            varying(flat[firsts[order]], found_splits),
            varying(indices.astype(self.out_idx.numpy), splits),
            varying(counts[order].astype(self.out_idx.numpy), found_splits),
        ]
        return results[: len(self.signature.outputs)]


class UniqueWithCounts(Unique):
    """Like Unique, and also how often each value appears."""

    count = Out()


class _Bound(Op, abstract=True):
    sorted_inputs = In(dtypes.REALS, group="T")
    values = In(dtypes.REALS, group="T")
    out_type = Attr(as_dtype, dtypes.int32, dtypes.INDICES)
    output = Out()
    past_equals: ClassVar[bool]

    def infer(self, sorted_inputs: Tensor, values: Tensor) -> Spec:
        sorted_inputs.shape.with_rank_at_least(1)
        return self.out_type, values.shape.with_rank_at_least(1)

    def compute(self, sorted_inputs: Value, values: Value) -> Value:
        return self._in_stacks(sorted_inputs[None], values[None])[0]

    def batch(self, sorted_inputs: Column, values: Column) -> Column | None:
        if Varying not in (type(sorted_inputs), type(values)):
            wholes: list[Value] = [sorted_inputs.stacked(), values.stacked()]
            if any(whole is None for whole in wholes):
                return None
            return Stacked(self._in_stacks(*wholes))
        if element_rank(sorted_inputs) != 1 or element_rank(values) != 1:
            return None
        runs: Any = runs_of(sorted_inputs)
        rows: Any = values.rows()
        (flat, starts, lengths), (sought, splits) = runs, rows
        starts, lengths = np.repeat(starts, np.diff(splits)), np.repeat(lengths, np.diff(splits))
        return varying(self._bisected(flat, starts, lengths, sought), splits)

    def _in_stacks(self, sorted_inputs: np.ndarray, values: np.ndarray) -> np.ndarray:
        rows, length = math.prod(values.shape[:-1]), sorted_inputs.shape[-1]
        if min(sorted_inputs.ndim, values.ndim) < 2 or math.prod(sorted_inputs.shape[:-1]) != rows:
            shapes = f"{sorted_inputs.shape[1:]} and {values.shape[1:]}"
            raise ValueError(f"the shapes {shapes} do not have the same number of rows")
        starts = np.repeat(np.arange(rows) * length, values.shape[-1])
        found = self._bisected(
            sorted_inputs.ravel(), starts, np.full_like(starts, length), values.ravel()
        )
        return found.reshape(values.shape)

    def _bisected(
        self, flat: np.ndarray, starts: np.ndarray, lengths: np.ndarray, sought: np.ndarray
    ) -> np.ndarray:
        """A binary search for each value in its own run of `flat`, all in step."""
        low, high = starts, starts + lengths
        while (searching := low < high).any():
            middle = (low + high) // 2
            found = flat.take(middle, mode="clip")
            later = searching & (~(sought < found) if self.past_equals else found < sought)
            low, high = np.where(later, middle + 1, low), np.where(later, high, middle)
        return (low - starts).astype(self.out_type.numpy)


class LowerBound(_Bound):
    """For each value, the first place in its sorted row where it could be put in."""

    past_equals = False


class UpperBound(_Bound):
    """For each value, the last place in its sorted row where it could be put in."""

    past_equals = True
