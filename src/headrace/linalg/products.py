"""Products of matrices."""

from __future__ import annotations

from headrace import ops
from headrace.arrays import expand_dims, squeeze
from headrace.graph.tensor import Tensor
from headrace.typing import TensorLike


def matmul(
    a: TensorLike,
    b: TensorLike,
    transpose_a: bool = False,
    transpose_b: bool = False,
    *,
    name: str | None = None,
) -> Tensor:
    """The product of the matrices in the last two axes. Any axes before those broadcast."""
    return ops.MatMul.apply(a, b, transpose_a=transpose_a, transpose_b=transpose_b, name=name)


def matvec(
    a: TensorLike, b: TensorLike, transpose_a: bool = False, *, name: str | None = None
) -> Tensor:
    """The product of the matrices in the last two axes of `a` and the vectors in `b`."""
    return squeeze(matmul(a, expand_dims(b, -1), transpose_a), -1, name)
