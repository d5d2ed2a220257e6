"""Matrix products."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from headrace.graph.batching import aligned
from headrace.graph.op import Op, Spec
from headrace.graph.signature import Attr, In, Out
from headrace.graph.tensor import Tensor
from headrace.kernels import _products
from headrace.ops.math.base import INEXACT
from headrace.values.arrays import Value
from headrace.values.columns import Column, Shared, Stacked, Varying
from headrace.values.dtypes import INDICES
from headrace.values.shapes import TensorShape, broadcast_shapes

__all__ = ["MatMul"]

# Past these, sums in order lose precision, and the matrix outgrows the cache.
_LONGEST_SUM = 4096
_MOST_FACTORS = 1 << 18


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
        left, right = a.mT if self.transpose_a else a, b.mT if self.transpose_b else b
        if _suits_kernel(right):
            return _by_kernel(left, right)
        # The order of the additions depends on the strides.
        product = np.matmul(np.ascontiguousarray(left), np.ascontiguousarray(right))
        return product.astype(a.dtype, copy=False)

    def batch(self, *columns: Column) -> Any:
        a, b = columns
        if type(a) is Varying and type(b) is Shared and b.value.ndim == 2 and not self.transpose_a:
            by_rows = _suits_kernel(b.value.T if self.transpose_b else b.value)
            return Varying(self.compute(a.flat, b.value), a.splits) if by_rows else None
        if any(
            type(column) not in (Shared, Stacked) or column.at(0).ndim < 2 for column in columns
        ):
            return None
        rank = max(column.at(0).ndim for column in columns)
        return Stacked(self.compute(*[aligned(column, rank) for column in columns]))


def _suits_kernel(right: np.ndarray) -> bool:
    depth, width = right.shape[-2:]
    return right.dtype == np.float32 and depth <= _LONGEST_SUM and depth * width <= _MOST_FACTORS


def _by_kernel(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    outer = np.broadcast_shapes(left.shape[:-2], right.shape[:-2])
    (height, depth), width = left.shape[-2:], right.shape[-1]
    if right.shape[-2] != depth:
        raise ValueError(f"cannot multiply matrices of shapes {left.shape} and {right.shape}")
    out = np.empty((*outer, height, width), np.float32)
    if math.prod(right.shape[:-2]) == 1:
        count, height = 1, math.prod(outer) * height
    else:
        count = math.prod(outer)
        left, right = (np.broadcast_to(each, outer + each.shape[-2:]) for each in (left, right))
    rows = np.require(left, None, ["C", "A"]).reshape((count, height, depth))
    matrices = np.require(right, None, "A").reshape((count, depth, width))
    _products.multiply(rows, matrices, out.reshape((count, height, width)))
    return out


def _matrix_sizes(shape: TensorShape, transposed: bool) -> tuple[int | None, int | None]:
    shape.with_rank_at_least(2)
    return (shape[-1], shape[-2]) if transposed else (shape[-2], shape[-1])
