"""`tf.compat.v1.sparse`: `tf.sparse`, with TensorFlow 1's signatures and its few more names."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from headrace import sparse
from headrace.compat.v1.sparse_tensors import sparse_placeholder as placeholder
from headrace.graph.tensor import Tensor
from headrace.sparse import SparseTensor, sparse_dense_matmul as matmul
from headrace.sparse.functions import merge
from headrace.typing import TensorLike
from headrace.values.names import either, offer_over

__all__ = [
    "add",
    "concat",
    "matmul",
    "merge",
    "placeholder",
    "reduce_max",
    "reduce_max_sparse",
    "reduce_sum",
    "reduce_sum_sparse",
    "segment_mean",
    "segment_sqrt_n",
    "segment_sum",
    "split",
]


def add(
    a: TensorLike,
    b: TensorLike,
    threshold: TensorLike | None = None,
    thresh: TensorLike | None = None,
) -> Any:
    """`sparse.add`, in which `threshold` is also called `thresh`."""
    least = either(threshold, thresh, "threshold", "thresh")
    return sparse.add(a, b, 0 if least is None else least)


def concat(
    axis: int,
    sp_inputs: Sequence[SparseTensor],
    name: str | None = None,
    expand_nonconcat_dim: bool = False,
    concat_dim: int | None = None,
    expand_nonconcat_dims: bool | None = None,
) -> SparseTensor:
    """`sparse.concat`, with the older names of its arguments."""
    axis = either(axis, concat_dim, "axis", "concat_dim")
    return sparse.concat(axis, sp_inputs, expand_nonconcat_dims or expand_nonconcat_dim, name)


def split(
    *,
    sp_input: SparseTensor,
    num_split: int,
    axis: int | None = None,
    name: str | None = None,
    split_dim: int | None = None,
) -> list[SparseTensor]:
    """`sparse.split`, in which `axis` is also called `split_dim`."""
    return sparse.split(sp_input, num_split, either(axis, split_dim, "axis", "split_dim"), name)


def _axes(axis: Any, keepdims: Any, reduction_axes: Any, keep_dims: Any) -> tuple[Any, Any]:
    return (
        either(axis, reduction_axes, "axis", "reduction_axes"),
        either(keepdims, keep_dims, "keepdims", "keep_dims"),
    )


def reduce_sum(
    sp_input: SparseTensor,
    axis: TensorLike | None = None,
    keepdims: bool | None = None,
    reduction_axes: TensorLike | None = None,
    keep_dims: bool | None = None,
) -> Tensor:
    """`sparse.reduce_sum`, with the older names of its arguments."""
    return sparse.reduce_sum(sp_input, *_axes(axis, keepdims, reduction_axes, keep_dims))


def reduce_sum_sparse(
    sp_input: SparseTensor,
    axis: TensorLike | None = None,
    keepdims: bool | None = None,
    reduction_axes: TensorLike | None = None,
    keep_dims: bool | None = None,
) -> SparseTensor:
    """`sparse.reduce_sum`, whose result stays sparse."""
    return sparse.reduce_sum(sp_input, *_axes(axis, keepdims, reduction_axes, keep_dims), True)


def reduce_max(
    sp_input: SparseTensor,
    axis: TensorLike | None = None,
    keepdims: bool | None = None,
    reduction_axes: TensorLike | None = None,
    keep_dims: bool | None = None,
) -> Tensor:
    """`sparse.reduce_max`, with the older names of its arguments."""
    return sparse.reduce_max(sp_input, *_axes(axis, keepdims, reduction_axes, keep_dims))


def reduce_max_sparse(
    sp_input: SparseTensor,
    axis: TensorLike | None = None,
    keepdims: bool | None = None,
    reduction_axes: TensorLike | None = None,
    keep_dims: bool | None = None,
) -> SparseTensor:
    """`sparse.reduce_max`, whose result stays sparse."""
    return sparse.reduce_max(sp_input, *_axes(axis, keepdims, reduction_axes, keep_dims), True)


def segment_sum(
    data: TensorLike,
    indices: TensorLike,
    segment_ids: TensorLike,
    name: str | None = None,
    num_segments: TensorLike | None = None,
    sparse_gradient: bool = False,
) -> Tensor:
    """`sparse.segment_sum`, with `name` before `num_segments`."""
    return sparse.segment_sum(data, indices, segment_ids, num_segments, name)


def segment_mean(
    data: TensorLike,
    indices: TensorLike,
    segment_ids: TensorLike,
    name: str | None = None,
    num_segments: TensorLike | None = None,
    sparse_gradient: bool = False,
) -> Tensor:
    """`sparse.segment_mean`, with `name` before `num_segments`."""
    return sparse.segment_mean(data, indices, segment_ids, num_segments, name)


def segment_sqrt_n(
    data: TensorLike,
    indices: TensorLike,
    segment_ids: TensorLike,
    name: str | None = None,
    num_segments: TensorLike | None = None,
    sparse_gradient: bool = False,
) -> Tensor:
    """`sparse.segment_sqrt_n`, with `name` before `num_segments`."""
    return sparse.segment_sqrt_n(data, indices, segment_ids, num_segments, name)


__getattr__ = offer_over("headrace.sparse", __name__)
