"""Ops that make a tensor from a few numbers."""

from __future__ import annotations

from typing import Any

import numpy as np

from headrace.graph import static
from headrace.graph.batching import PerItem
from headrace.graph.op import Op, Spec
from headrace.graph.signature import In, Out
from headrace.graph.tensor import Tensor
from headrace.ops.arrays.common import index_input, same_rows
from headrace.values import arrays, dtypes
from headrace.values.arrays import Value
from headrace.values.columns import Column, Shared, Stacked, places_in_rows, splits_of, varying
from headrace.values.shapes import TensorShape


class Fill(Op):
    """A tensor of the shape `dims` that has one value everywhere."""

    dims = index_input()
    value = In()
    output = Out()

    def infer(self, dims: Tensor, value: Tensor) -> Spec:
        dims.shape.with_rank_at_most(1)
        if value.shape.num_elements() != 1:
            value.shape.with_rank(0)
        return value.dtype, TensorShape(static.known_ints(dims))

    def compute(self, dims: Value, value: Value) -> Value:
        return arrays.broadcast_to(value.reshape(()), dims.ravel().tolist())

    def batch(self, dims: Column, value: Column) -> Column | None:
        shapes, values = dims.stacked(), value.stacked()
        if shapes is None or values is None:
            return None
        count = dims.count
        shapes, rank = shapes.reshape(count, shapes[0].size), shapes[0].size
        values = values.reshape((count, *[1] * rank))
        if same_rows(shapes):
            return Stacked(arrays.broadcast_to(values, (count, *shapes[0])))
        if not same_rows(shapes[:, 1:]) or (shapes < 0).any():
            return None
        splits = splits_of(shapes[:, 0])
        owners = 0 if type(value) is Shared else np.repeat(np.arange(count), shapes[:, 0])
        return varying(
            arrays.broadcast_to(values[owners, 0, ...], (splits[-1], *shapes[0, 1:])), splits
        )


class _FilledLike(PerItem, abstract=True):
    x = In()
    y = Out()

    def infer(self, x: Tensor) -> Spec:
        return x.dtype, x.shape


class ZerosLike(_FilledLike):
    """Zeros, or empty strings, in the shape and dtype of the input."""

    def compute(self, x: Value) -> Value:
        return arrays.broadcast_to(arrays.zeros((), arrays.dtype_of(x)), x.shape)


class OnesLike(_FilledLike):
    """Ones in the shape and dtype of the input."""

    x = In((dtypes.bool, *dtypes.NUMBERS))

    def compute(self, x: Value) -> Value:
        return np.broadcast_to(np.ones((), x.dtype), x.shape)


class Range(Op):
    """The numbers from `start` up to `limit`, which is left out, in steps of `delta`."""

    start = In(dtypes.REALS, group="Tidx")
    limit = In(dtypes.REALS, group="Tidx")
    delta = In(dtypes.REALS, group="Tidx")
    output = Out()

    def infer(self, *bounds: Tensor) -> Spec:
        for bound in bounds:
            if bound.shape.dims != (1,):
                bound.shape.with_rank(0)
        values: list[Any] = [bound.known for bound in bounds]
        known = all(value is not None for value in values)
        return bounds[0].dtype, [_lengths(*values).item() if known else None]

    def compute(self, *bounds: Value) -> Value:
        start, limit, delta = (bound.reshape(()) for bound in bounds)
        return start + np.arange(_lengths(start, limit, delta)).astype(start.dtype) * delta

    def batch(self, *bounds: Column) -> Column | None:
        wholes: list[Any] = [bound.stacked() for bound in bounds]
        if any(whole is None or whole.ndim != 1 for whole in wholes):
            return None
        lengths = _lengths(*wholes)
        splits = splits_of(lengths)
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
