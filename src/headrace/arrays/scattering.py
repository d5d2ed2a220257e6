"""Writing values at coordinates."""

from __future__ import annotations

from headrace import ops
from headrace.graph.conversion import to_matching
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


def tensor_scatter_nd_sub(
    tensor: TensorLike, indices: TensorLike, updates: TensorLike, name: str | None = None
) -> Tensor:
    """`tensor` with the updates subtracted at the coordinates in `indices`."""
    tensor, updates = to_matching([tensor, updates])
    return ops.TensorScatterAdd.apply(tensor, indices, 0 - updates, name=name)


def tensor_scatter_nd_max(
    tensor: TensorLike, indices: TensorLike, updates: TensorLike, name: str | None = None
) -> Tensor:
    """`tensor`, raised to the updates at the coordinates in `indices`."""
    return ops.TensorScatterMax.apply(tensor, indices, updates, name=name)


def tensor_scatter_nd_min(
    tensor: TensorLike, indices: TensorLike, updates: TensorLike, name: str | None = None
) -> Tensor:
    """`tensor`, lowered to the updates at the coordinates in `indices`."""
    return ops.TensorScatterMin.apply(tensor, indices, updates, name=name)
