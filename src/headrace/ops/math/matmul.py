"""Matrix products."""

from __future__ import annotations

from typing import Any

import numpy as np

from headrace.graph.batching import aligned
from headrace.graph.op import Op, Spec
from headrace.graph.signature import Attr, In, Out
from headrace.graph.tensor import Tensor
from headrace.ops.math.base import INEXACT
from headrace.values.arrays import Value
from headrace.values.columns import Column, Shared, Stacked
from headrace.values.dtypes import INDICES
from headrace.values.shapes import TensorShape, broadcast_shapes

__all__ = ["MatMul"]


class MatMul(Op):
    """The product of the matrices in the last two axes. Any axes before those broadcast."""

    a = b = In((*INDICES, *INEXACT), group="T")
    transpose_a = Attr(bool, False)
    transpose_b = Attr(bool, False)
    product = Out()

    def infer(self, a: Tensor, b: Tensor) -> Spec:
        rows, inner = _matrix_sizes(a.shape, self.transpose_a)
        other_inner, width = _matrix_sizes(b.shape, self.transpose_b)
        if None not in (inner, other_inner) and inner != other_inner:
            raise ValueError(f"cannot multiply matrices of shapes {a.shape} and {b.shape}")
        return a.dtype, broadcast_shapes(a.shape[:-2], b.shape[:-2]).concatenate([rows, width])

    def compute(self, a: Value, b: Value) -> Value:
        if min(a.ndim, b.ndim) < 2:
            raise ValueError(f"expected matrices, but got shapes {a.shape} and {b.shape}")
        # The order of the additions depends on the strides.
        left = np.ascontiguousarray(a.mT if self.transpose_a else a)
        right = np.ascontiguousarray(b.mT if self.transpose_b else b)
        return np.matmul(left, right).astype(a.dtype, copy=False)

    def batch(self, *columns: Column) -> Any:
        if any(
            type(column) not in (Shared, Stacked) or column.at(0).ndim < 2 for column in columns
        ):
            return None
        rank = max(column.at(0).ndim for column in columns)
        return Stacked(self.compute(*[aligned(column, rank) for column in columns]))


def _matrix_sizes(shape: TensorShape, transposed: bool) -> tuple[int | None, int | None]:
    shape.with_rank_at_least(2)
    return (shape[-1], shape[-2]) if transposed else (shape[-2], shape[-1])
