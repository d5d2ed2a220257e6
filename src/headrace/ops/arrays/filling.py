"""Ops that make a tensor from a few numbers."""

from __future__ import annotations

from typing import Any

import numpy as np

from headrace.graph import static
from headrace.graph.batching import OverAxes, uniform_values
from headrace.graph.mixed_sizes import HasLazyRule
from headrace.graph.op import Op, Spec
from headrace.graph.signature import Attr, In, Out, integer
from headrace.graph.tensor import Tensor
from headrace.kernels import _rows
from headrace.ops.arrays.common import axis_in, same_rows
from headrace.values import arrays, dtypes, lazy
from headrace.values.arrays import Value
from headrace.values.columns import (
    Column,
    Shared,
    counted_up,
    in_shapes,
    places_in_rows,
    splits_of,
    varying,
)
from headrace.values.shapes import UNKNOWN, TensorShape


class OneHot(OverAxes, HasLazyRule):
    """A new axis of size `depth`, with `on_value` at each index. One outside it sets nothing."""

    indices = In((dtypes.uint8, dtypes.int8, *dtypes.INDICES))
    depth = In(dtypes.int32)
    on_value = In(group="T")
    off_value = In(group="T")
    axis = Attr(integer, -1)
    output = Out()

    def infer(self, indices: Tensor, depth: Tensor, on_value: Tensor, off_value: Tensor) -> Spec:
        for scalar in (depth, on_value, off_value):
            scalar.shape.with_rank(0)
        if indices.shape.rank is None:
            return on_value.dtype, UNKNOWN
        shape, at = indices.shape, self._new_axis(indices.shape.rank)
        return on_value.dtype, TensorShape([*shape[:at], static.known_int(depth), *shape[at:]])

    def _new_axis(self, rank: int) -> int:
        if self.axis < -1:
            raise ValueError(f"axis must be -1 or more, but it is {self.axis}")
        return axis_in(self.axis, rank + 1)

    def compute_each(
        self, stacked: Value, depth: Value, on_value: Value, off_value: Value
    ) -> Value:
        size, at = depth.item(), 1 + self._new_axis(stacked.ndim - 1)
        indices = np.require(stacked, None, ["C", "A"]).ravel()

        def mark(on: np.ndarray, off: np.ndarray) -> np.ndarray:
            out = np.empty((*stacked.shape, size), off.dtype)
            _rows.one_hot(indices, on.tobytes(), off.tobytes(), out.reshape(-1).view(np.uint8))
            return np.moveaxis(out, -1, at)

        return arrays.rearranged(mark, on_value, off_value)

    def keeps_rows(self, rank: int, *settings: Value) -> bool:
        return self._new_axis(rank) > 0

    def batch_lazily(self, indices: Column, *settings: Column) -> Column | None:
        source, values = lazy.as_lazy(indices), uniform_values(settings)
        if source is None or values is None or self.axis != -1 or same_rows(source.shapes):
            return None
        rows = self.compute_each(source.flat(), *values)
        depths = np.full(source.count, rows.shape[1])
        return in_shapes(rows.reshape(-1), np.column_stack([source.shapes, depths]))


class Range(Op):
    """The numbers from `start` up to `limit`, which is left out, in steps of `delta`."""

    start = In(dtypes.REALS, group="Tidx")
    limit = In(dtypes.REALS, group="Tidx")
    delta = In(dtypes.REALS, group="Tidx")
    output = Out()

    def infer(self, *bounds: Tensor) -> Spec:
        for bound in bounds:
            if bound.shape.sizes != (1,):
                bound.shape.with_rank(0)
        values: list[Any] = [bound.known for bound in bounds]
        known = all(value is not None for value in values)
        return bounds[0].dtype, [_lengths(*values).item() if known else None]

    def compute(self, *bounds: Value) -> Value:
        start, limit, delta = (bound.reshape(()) for bound in bounds)
        return start + np.arange(int(_lengths(start, limit, delta))).astype(start.dtype) * delta

    def batch(self, *bounds: Column) -> Column | None:
        wholes: list[Any] = [bound.stacked() for bound in bounds]
        if any(whole is None or whole.ndim != 1 for whole in wholes):
            return None
        lengths = _lengths(*wholes)
        splits = splits_of(lengths)
        if wholes[0].dtype.kind == "i" and (step := bounds[2].uniform()) is not None:
            numbers = counted_up(wholes[0], lengths, step.item())
            return varying(numbers.astype(wholes[0].dtype, copy=False), splits)
        start, delta = (
            bound.value if type(bound) is Shared else np.repeat(whole, lengths)
            for bound, whole in zip(bounds[::2], wholes[::2], strict=True)
        )
        return varying(start + places_in_rows(splits).astype(start.dtype) * delta, splits)


def _lengths(start: np.ndarray, limit: np.ndarray, delta: np.ndarray) -> np.ndarray:
    if not np.all(np.where(delta > 0, start <= limit, (delta < 0) & (start >= limit))):
        raise ValueError(f"steps of {delta} do not lead from {start} to {limit}")
    if start.dtype.kind in "iu":
        lengths = -((start.astype(np.int64) - limit.astype(np.int64)) // delta.astype(np.int64))
    else:
        lengths = np.ceil(np.abs((limit - start) / delta)).astype(np.float64)
    if not np.all((lengths >= 0) & (lengths < 2**63)):
        raise ValueError(f"the range from {start} to {limit} is too long")
    return lengths.astype(np.int64)
