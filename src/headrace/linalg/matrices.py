"""Diagonals, bands, inverses and factors of the matrices in the last two axes."""

from __future__ import annotations

from typing import Any

from headrace import arrays, math, ops
from headrace.arrays.checks import provided
from headrace.graph.conversion import to_matching, to_tensor
from headrace.graph.tensor import Tensor
from headrace.math.arithmetic import clip_by_value
from headrace.typing import TensorLike
from headrace.values import dtypes
from headrace.values.names import unsupported


def matrix_transpose(
    a: TensorLike, name: str | None = "matrix_transpose", conjugate: bool = False
) -> Tensor:
    """The tensor with its last two axes swapped."""
    a = to_tensor(a)
    *outer, rows, columns = range(len(a.shape.with_rank_at_least(2)))
    return arrays.transpose(a, [*outer, columns, rows], conjugate, name)


def adjoint(matrix: TensorLike, name: str | None = None) -> Tensor:
    """The conjugate transpose."""
    return matrix_transpose(matrix, name, conjugate=True)


def _heights(rows: TensorLike, columns: TensorLike) -> Tensor:
    """For each place in a matrix, how far it lies above the diagonal."""
    return arrays.range(columns) - arrays.range(rows)[:, None]


def _one_diagonal(function: str, k: Any) -> int:
    if not isinstance(k, int):
        raise unsupported(function, "a k that is not one integer")
    return k


def band_part(
    input: TensorLike, num_lower: TensorLike, num_upper: TensorLike, name: str | None = None
) -> Tensor:
    """Zeros, but for the diagonal and so many below and above it. A negative number keeps all."""
    x = to_tensor(input)
    heights = _heights(arrays.shape(x)[-2], arrays.shape(x)[-1])
    lower, upper = (arrays.cast(each, dtypes.int32) for each in (num_lower, num_upper))
    inside = ((lower < 0) | (heights >= -lower)) & ((upper < 0) | (heights <= upper))
    return arrays.where(inside, x, arrays.zeros([], x.dtype), name)


def diag(
    diagonal: TensorLike,
    name: str | None = "diag",
    k: int = 0,
    num_rows: int = -1,
    num_cols: int = -1,
    padding_value: TensorLike = 0,
    align: str = "RIGHT_LEFT",
) -> Tensor:
    """Matrices that have the vectors of the last axis `k` above their diagonal."""
    vectors, k = to_tensor(diagonal), _one_diagonal("diag", k)
    length = arrays.shape(vectors)[-1]
    least = length + max(-k, 0), length + max(k, 0)
    if num_rows == num_cols == -1:
        least = length + abs(k), length + abs(k)
    sizes = [
        own if given == -1 else given
        for own, given in zip(least, (num_rows, num_cols), strict=True)
    ]
    filler = arrays.cast(padding_value, vectors.dtype)
    blank = arrays.fill(arrays.concat([arrays.shape(vectors)[:-1], sizes], 0), filler)
    return set_diag(blank, vectors, name, k)


def set_diag(
    input: TensorLike,
    diagonal: TensorLike,
    name: str | None = "set_diag",
    k: int = 0,
    align: str = "RIGHT_LEFT",
) -> Tensor:
    """The matrices with other values `k` above their diagonal."""
    (x, vectors), k = to_matching([input, diagonal]), _one_diagonal("set_diag", k)
    fits = math.equal(arrays.shape(vectors), arrays.shape(diag_part(x, k=k)))
    vectors = provided(fits, "the diagonal does not fit the matrices", vectors)
    rows, columns = arrays.shape(x)[-2], arrays.shape(x)[-1]
    places = clip_by_value(arrays.range(columns) - max(k, 0), 0, arrays.shape(vectors)[-1] - 1)
    by_column = arrays.gather(vectors, places, axis=-1)[..., None, :]
    return arrays.where(math.equal(_heights(rows, columns), k), by_column, x, name)


def diag_part(
    input: TensorLike,
    name: str | None = "diag_part",
    k: int = 0,
    padding_value: TensorLike = 0,
    align: str = "RIGHT_LEFT",
) -> Tensor:
    """The values `k` above each matrix's diagonal. One diagonal needs no padding or alignment."""
    k = _one_diagonal("diag_part", k)
    x = to_tensor(input)[..., max(-k, 0) :, max(k, 0) :]
    outer, rows, columns = arrays.shape(x)[:-2], arrays.shape(x)[-2], arrays.shape(x)[-1]
    flat = arrays.reshape(x, arrays.concat([outer, [rows * columns]], 0))
    places = arrays.range(math.minimum(rows, columns)) * (columns + 1)
    return arrays.gather(flat, places, axis=-1, name=name)


def trace(x: TensorLike, name: str | None = None) -> Tensor:
    """The sum of the diagonal."""
    return math.reduce_sum(diag_part(x), -1, name=name)


def cross(a: TensorLike, b: TensorLike, name: str | None = None) -> Tensor:
    """The cross product of the vectors of three numbers in the last axis."""
    (ax, ay, az), (bx, by, bz) = (arrays.unstack(each, 3, -1) for each in to_matching([a, b]))
    return arrays.stack([ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx], -1, name)


def inv(input: TensorLike, adjoint: bool = False, name: str | None = None) -> Tensor:
    """The inverse of each matrix, or of its adjoint."""
    matrices = matrix_transpose(input, conjugate=True) if adjoint else input
    return ops.MatrixInverse.apply(matrices, name=name)


def solve(
    matrix: TensorLike, rhs: TensorLike, adjoint: bool = False, name: str | None = None
) -> Tensor:
    """The x for which `matrix @ x` is `rhs`. It is found in double precision."""
    left, right = to_matching([matrix, rhs])
    wide = dtypes.complex128 if left.dtype.is_complex else dtypes.float64
    solution = inv(arrays.cast(left, wide), adjoint) @ arrays.cast(right, wide)
    return arrays.cast(solution, left.dtype, name)


def det(input: TensorLike, name: str | None = None) -> Tensor:
    """The determinant."""
    return ops.MatrixDeterminant.apply(input, name=name)


def cholesky(input: TensorLike, name: str | None = None) -> Tensor:
    """The lower triangle whose product with its adjoint is the positive definite input."""
    return ops.Cholesky.apply(input, name=name)
