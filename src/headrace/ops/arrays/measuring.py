"""Ops that read or check a tensor's shape."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from headrace.graph.batching import element_rank
from headrace.graph.mixed_sizes import HasLazyRule
from headrace.graph.op import Spec
from headrace.graph.signature import Attr, In, Out
from headrace.graph.tensor import Tensor
from headrace.ops.arrays.common import same_rows
from headrace.values import dtypes, lazy
from headrace.values.arrays import Value
from headrace.values.columns import Column, Listed, Shared, Stacked, Varying
from headrace.values.dtypes import as_dtype
from headrace.values.shapes import SCALAR, as_shape


class Shape(HasLazyRule):
    """The size of each axis."""

    input = In()
    out_type = Attr(as_dtype, dtypes.int32, dtypes.INDICES)
    output = Out()
    reads_items = False

    def infer(self, input: Tensor) -> Spec:
        return self.out_type, [input.shape.rank]

    def known_parts(self, input: Tensor) -> Any:
        return None if input.shape.sizes is None else np.array(input.shape.sizes, object)

    def compute(self, input: Value) -> Value:
        return np.array(input.shape, self.out_type.numpy)

    def batch(self, input: Column) -> Column | None:
        if type(input) is Varying:
            shapes = np.empty((input.count, input.flat.ndim), self.out_type.numpy)
            shapes[:, 0], shapes[:, 1:] = input.lengths, input.flat.shape[1:]
            return Stacked(shapes)
        if type(input) is Listed and len({item.ndim for item in input.items}) == 1:
            return _numbers(np.array([item.shape for item in input.items], self.out_type.numpy))
        return Shared(self.compute(input.at(0)), input.count) if type(input) is Stacked else None

    def batch_lazily(self, input: Column) -> Column | None:
        source = lazy.as_lazy(input)
        return source and _numbers(source.shapes.astype(self.out_type.numpy))


class Size(HasLazyRule):
    """The number of elements."""

    input = In()
    out_type = Attr(as_dtype, dtypes.int32, dtypes.INDICES)
    output = Out()
    reads_items = False

    def infer(self, input: Tensor) -> Spec:
        return self.out_type, SCALAR

    def known_parts(self, input: Tensor) -> Any:
        return input.shape.num_elements()

    def compute(self, input: Value) -> Value:
        return np.array(input.size, self.out_type.numpy)

    def batch(self, input: Column) -> Column | None:
        if type(input) is Varying:
            sizes = input.lengths * math.prod(input.flat.shape[1:])
            return Stacked(sizes.astype(self.out_type.numpy))
        return Shared(self.compute(input.at(0)), input.count) if type(input) is Stacked else None

    def batch_lazily(self, input: Column) -> Column | None:
        source = lazy.as_lazy(input)
        return source and _numbers(source.shapes.prod(axis=1).astype(self.out_type.numpy))


def _numbers(each: np.ndarray) -> Column:
    """A column of sizes: Shared where it can be, so that what follows is worked out once."""
    return Shared(each[0, ...], len(each)) if same_rows(each) else Stacked(each)


class Rank(HasLazyRule):
    """The number of axes."""

    input = In()
    output = Out()
    reads_items = False

    def infer(self, input: Tensor) -> Spec:
        return dtypes.int32, SCALAR

    def known_parts(self, input: Tensor) -> Any:
        return input.shape.rank

    def compute(self, input: Value) -> Value:
        return np.array(input.ndim, np.int32)

    def batch(self, input: Column) -> Column | None:
        rank = element_rank(input)
        return None if rank is None else Shared(np.array(rank, np.int32), input.count)

    def batch_lazily(self, input: Column) -> Column | None:
        source = lazy.as_lazy(input)
        return source and Shared(np.array(source.rank, np.int32), source.count)


class EnsureShape(HasLazyRule):
    """Its input, which must have this shape."""

    input = In()
    shape = Attr(as_shape)
    output = Out()

    def infer(self, input: Tensor) -> Spec:
        return input.dtype, input.shape.merge_with(self.shape)

    def compute(self, input: Value) -> Value:
        if not self.shape.is_compatible_with(input.shape):
            raise ValueError(f"expected the shape {self.shape}, but found {input.shape}")
        return input

    def batch(self, input: Column) -> Column | None:
        if type(input) is Varying:
            checked = [int(input.lengths.argmin()), int(input.lengths.argmax())]
        elif type(input) is Stacked:
            checked = [0]
        else:
            return None
        for index in checked:
            self.compute(input.at(index))
        return input

    def batch_lazily(self, input: Column) -> Column | None:
        if (source := lazy.as_lazy(input)) is None:
            return None
        extremes = source.shapes.min(axis=0).tolist(), source.shapes.max(axis=0).tolist()
        return input if all(map(self.shape.is_compatible_with, extremes)) else None
