"""Inverses, determinants and factors of the matrices in the last two axes."""

from __future__ import annotations

from typing import ClassVar

import numpy as np

from headrace.graph.batching import OverAxes
from headrace.graph.op import Spec
from headrace.graph.signature import In, Out
from headrace.graph.tensor import Tensor
from headrace.values import dtypes

__all__ = ["Cholesky", "MatrixDeterminant", "MatrixInverse"]


class _OfSquareMatrices(OverAxes, abstract=True):
    input = In((dtypes.float32, dtypes.float64, *dtypes.COMPLEX), group="T")
    output = Out()
    in_numpy: ClassVar[str]

    def infer(self, input: Tensor) -> Spec:
        shape = input.shape.with_rank_at_least(2)
        shape[-1:].assert_is_compatible_with(shape[-2:-1])
        return input.dtype, shape

    def keeps_rows(self, rank: int) -> bool:
        return rank > 2

    def compute_each(self, stacked: np.ndarray) -> np.ndarray:
        if stacked.ndim < 3:
            raise ValueError(f"expected matrices, but got the shape {stacked.shape[1:]}")
        return getattr(np.linalg, self.in_numpy)(stacked)


class MatrixInverse(_OfSquareMatrices):
    """The inverse, which must exist."""

    in_numpy = "inv"


class Cholesky(_OfSquareMatrices):
    """The lower triangle whose product with its adjoint is the positive definite input."""

    in_numpy = "cholesky"


class MatrixDeterminant(_OfSquareMatrices):
    """The determinant."""

    in_numpy = "det"

    def infer(self, input: Tensor) -> Spec:
        return input.dtype, super().infer(input)[1][:-2]
