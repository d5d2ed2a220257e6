"""What the ops that fill a shape with random numbers have in common."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from headrace.graph import static
from headrace.graph.batching import element_rank
from headrace.graph.op import Op, Spec
from headrace.graph.signature import In, Out
from headrace.graph.tensor import Tensor
from headrace.values import dtypes
from headrace.values.arrays import Value
from headrace.values.columns import Column, Shared, Stacked, in_shapes
from headrace.values.dtypes import INDICES, DType

_FRACTION_BITS = {dtypes.bfloat16: 7, dtypes.float16: 10, dtypes.float32: 23, dtypes.float64: 52}


class Sampler(Op, abstract=True):
    """Fills a shape with random numbers, which may lie between two scalar bounds."""

    shape = In(INDICES, prefer=dtypes.int32)
    output = Out()
    dtype: Any

    def drawn(self, sources: np.ndarray, counts: np.ndarray, *bounds: np.ndarray) -> np.ndarray:
        """So many numbers from each element's source, end to end. A bound has one for each."""
        raise NotImplementedError

    def result_spec(self, shape: Tensor, bounds: tuple[Tensor, ...]) -> Spec:
        """What `infer` returns."""
        shape.shape.assert_has_rank(1)
        for bound in bounds:
            bound.shape.assert_has_rank(0)
        return bounds[0].dtype if bounds else self.dtype, static.known_ints(shape)

    def sample(self, sources: np.ndarray, shapes: Column, *bounds: Column) -> Column | None:
        """The numbers of each element, unless their ranks differ."""
        if any(element_rank(bound) != 0 for bound in bounds):
            raise ValueError("minval and maxval must be scalars")
        limits = [np.asarray(bound.stacked()) for bound in bounds]
        if (shape := shapes.uniform()) is not None:
            sizes = _checked(shape)
            counts = np.empty(shapes.count, np.int64)
            counts.fill(count := math.prod(sizes))
            limits = limits if count == 1 else [limit.repeat(count) for limit in limits]
            return Stacked(self.drawn(sources, counts, *limits).reshape((shapes.count, *sizes)))
        table = shapes.stacked()
        if table is None:
            return None
        _checked(table.min(axis=0))
        counts = table.prod(1, np.int64)
        numbers = self.drawn(sources, counts, *[limit.repeat(counts) for limit in limits])
        return in_shapes(numbers, table.astype(np.int64))

    def compute(self, *values: Value) -> Value:
        return self.batch(*[Shared(value, 1) for value in values]).at(0)


def _checked(shape: Any) -> list[int]:
    sizes = shape.tolist()
    if shape.ndim != 1 or min(sizes, default=0) < 0:
        raise ValueError(f"shape must be a vector of sizes, but is {shape}")
    return sizes


def fraction_bits(dtype: DType) -> int:
    """The bits of a uniform float. With more, some numbers would round up to 1."""
    return _FRACTION_BITS[dtype]


def as_fractions(numerators: np.ndarray, dtype: DType) -> np.ndarray:
    """Signed integers of `fraction_bits`, as floats from 0 up to 1."""
    wide = np.promote_types(dtype.numpy, np.float32)
    return (numerators.astype(wide) * 2.0 ** -fraction_bits(dtype)).astype(dtype.numpy, copy=False)


def between(bits: np.ndarray, low: np.ndarray, high: np.ndarray) -> np.ndarray:
    """Unsigned integers, as integers from `low` up to `high`."""
    if (empty := low >= high).any():
        raise ValueError(f"need minval < maxval, but got {low[empty][0]} and {high[empty][0]}")
    start = low.astype(bits.dtype)
    return (start + bits % (high.astype(bits.dtype) - start)).astype(low.dtype)
