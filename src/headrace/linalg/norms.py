"""Norms of vectors and matrices."""

from __future__ import annotations

import math
from typing import Any

from headrace import ops
from headrace.graph.conversion import to_tensor
from headrace.graph.tensor import Tensor
from headrace.math.reductions import reduce, squared_magnitude
from headrace.typing import TensorLike
from headrace.values.names import unsupported


def norm(
    tensor: TensorLike,
    ord: Any = "euclidean",
    axis: TensorLike | None = None,
    keepdims: bool | None = None,
    name: str | None = None,
) -> Tensor:
    """The p-norm along one axis or of all elements, or the Frobenius norm over two axes."""
    x = to_tensor(tensor)
    if isinstance(axis, tuple | list) and len(axis) == 2:
        if ord not in ("euclidean", "fro"):
            raise unsupported("norm", f"ord={ord!r} over two axes")
    elif ord != "euclidean" and (isinstance(ord, str) or ord <= 0):
        raise ValueError(f"ord must be 'euclidean' or a positive number, not {ord!r}")
    if ord in ("euclidean", "fro", 2):
        result = ops.Sqrt.apply(reduce(ops.Sum, squared_magnitude(x), axis, keepdims))
    elif ord in (1, math.inf):
        result = reduce(ops.Sum if ord == 1 else ops.Max, abs(x), axis, keepdims)
    else:
        result = reduce(ops.Sum, abs(x) ** ord, axis, keepdims) ** (1 / ord)
    return ops.Cast.apply(result, x.dtype, name=name)


def normalize(
    tensor: TensorLike,
    ord: Any = "euclidean",
    axis: TensorLike | None = None,
    name: str | None = None,
) -> tuple[Tensor, Tensor]:
    """The tensor over its `norm`, and that norm, with the size 1 on each of its axes."""
    norms = norm(tensor, ord, axis, keepdims=True)
    return ops.RealDiv.apply(tensor, norms, name=name), norms
