"""Writing values at coordinates."""

from __future__ import annotations

from headrace import ops
from headrace.graph.tensor import Tensor
from headrace.typing import TensorLike


def scatter_nd(
    indices: TensorLike, updates: TensorLike, shape: TensorLike, name: str | None = None
) -> Tensor:
    """Zeros of `shape`, with the updates added at the coordinates in `indices`."""
    return ops.ScatterNd.apply(indices, updates, shape, name=name)


def tensor_scatter_nd_update(
    tensor: TensorLike, indices: TensorLike, updates: TensorLike, name: str | None = None
) -> Tensor:
    """`tensor` with the updates put at the coordinates in `indices`."""
    return ops.TensorScatterUpdate.apply(tensor, indices, updates, name=name)


def tensor_scatter_nd_add(
    tensor: TensorLike, indices: TensorLike, updates: TensorLike, name: str | None = None
) -> Tensor:
    """`tensor` with the updates added at the coordinates in `indices`."""
    return ops.TensorScatterAdd.apply(tensor, indices, updates, name=name)
