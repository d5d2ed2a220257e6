"""`tf.compat.v1.math`: `tf.math`, with the signatures of TensorFlow 1."""

from __future__ import annotations

from typing import Any

from headrace import math, ops
from headrace.graph.conversion import to_matching
from headrace.graph.op import Op
from headrace.graph.tensor import Tensor
from headrace.math.reductions import reduce
from headrace.typing import DTypeLike, TensorLike
from headrace.values import dtypes
from headrace.values.names import either, offer_over

__all__ = [
    "argmax",
    "argmin",
    "count_nonzero",
    "div",
    "reduce_all",
    "reduce_any",
    "reduce_logsumexp",
    "reduce_max",
    "reduce_mean",
    "reduce_min",
    "reduce_prod",
    "reduce_sum",
]


def _reduce(
    op: type[Op],
    x: Any,
    axis: Any,
    keepdims: bool | None,
    name: str | None,
    reduction_indices: Any,
    keep_dims: bool | None,
) -> Tensor:
    axis = either(axis, reduction_indices, "axis", "reduction_indices")
    return reduce(op, x, axis, either(keepdims, keep_dims, "keepdims", "keep_dims"), name)


def reduce_sum(
    input_tensor: TensorLike,
    axis: TensorLike | None = None,
    keepdims: bool | None = None,
    name: str | None = None,
    reduction_indices: TensorLike | None = None,
    keep_dims: bool | None = None,
) -> Tensor:
    """The sum along some axes, or all of them."""
    return _reduce(ops.Sum, input_tensor, axis, keepdims, name, reduction_indices, keep_dims)


def reduce_prod(
    input_tensor: TensorLike,
    axis: TensorLike | None = None,
    keepdims: bool | None = None,
    name: str | None = None,
    reduction_indices: TensorLike | None = None,
    keep_dims: bool | None = None,
) -> Tensor:
    """The product along some axes, or all of them."""
    return _reduce(ops.Prod, input_tensor, axis, keepdims, name, reduction_indices, keep_dims)


def reduce_mean(
    input_tensor: TensorLike,
    axis: TensorLike | None = None,
    keepdims: bool | None = None,
    name: str | None = None,
    reduction_indices: TensorLike | None = None,
    keep_dims: bool | None = None,
) -> Tensor:
    """The mean along some axes, or all of them."""
    return _reduce(ops.Mean, input_tensor, axis, keepdims, name, reduction_indices, keep_dims)


def reduce_max(
    input_tensor: TensorLike,
    axis: TensorLike | None = None,
    keepdims: bool | None = None,
    name: str | None = None,
    reduction_indices: TensorLike | None = None,
    keep_dims: bool | None = None,
) -> Tensor:
    """The greatest element along some axes, or all of them."""
    return _reduce(ops.Max, input_tensor, axis, keepdims, name, reduction_indices, keep_dims)


def reduce_min(
    input_tensor: TensorLike,
    axis: TensorLike | None = None,
    keepdims: bool | None = None,
    name: str | None = None,
    reduction_indices: TensorLike | None = None,
    keep_dims: bool | None = None,
) -> Tensor:
    """The least element along some axes, or all of them."""
    return _reduce(ops.Min, input_tensor, axis, keepdims, name, reduction_indices, keep_dims)


def reduce_all(
    input_tensor: TensorLike,
    axis: TensorLike | None = None,
    keepdims: bool | None = None,
    name: str | None = None,
    reduction_indices: TensorLike | None = None,
    keep_dims: bool | None = None,
) -> Tensor:
    """Whether every element is true along some axes, or all of them."""
    return _reduce(ops.All, input_tensor, axis, keepdims, name, reduction_indices, keep_dims)


def reduce_any(
    input_tensor: TensorLike,
    axis: TensorLike | None = None,
    keepdims: bool | None = None,
    name: str | None = None,
    reduction_indices: TensorLike | None = None,
    keep_dims: bool | None = None,
) -> Tensor:
    """Whether some element is true along some axes, or all of them."""
    return _reduce(ops.Any, input_tensor, axis, keepdims, name, reduction_indices, keep_dims)


def argmax(
    input: TensorLike,
    axis: TensorLike | None = None,
    name: str | None = None,
    dimension: Any = None,
    output_type: DTypeLike = dtypes.int64,
) -> Tensor:
    """The index of the first greatest element along an axis, which is 0 unless given."""
    return math.argmax(input, either(axis, dimension, "axis", "dimension"), output_type, name)


def argmin(
    input: TensorLike,
    axis: TensorLike | None = None,
    name: str | None = None,
    dimension: Any = None,
    output_type: DTypeLike = dtypes.int64,
) -> Tensor:
    """The index of the first least element along an axis, which is 0 unless given."""
    return math.argmin(input, either(axis, dimension, "axis", "dimension"), output_type, name)


def count_nonzero(
    input_tensor: TensorLike | None = None,
    axis: TensorLike | None = None,
    keepdims: bool | None = None,
    dtype: DTypeLike = dtypes.int64,
    name: str | None = None,
    reduction_indices: TensorLike | None = None,
    keep_dims: bool | None = None,
    input: TensorLike | None = None,
) -> Tensor:
    """How many elements are not zero, false or the empty string."""
    return math.count_nonzero(
        either(input, input_tensor, "input", "input_tensor"),
        either(axis, reduction_indices, "axis", "reduction_indices"),
        either(keepdims, keep_dims, "keepdims", "keep_dims"),
        dtype,
        name,
    )


def div(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    """x / y as in Python 2: integers are rounded down."""
    x, y = to_matching([x, y])
    return (ops.FloorDiv if x.dtype.is_integer else ops.RealDiv).apply(x, y, name=name)


def softmax(
    logits: TensorLike,
    axis: TensorLike | None = None,
    name: str | None = None,
    dim: TensorLike | None = None,
) -> Tensor:
    """`exp(logits)`, scaled to sum to 1 along `axis`, which is the last unless given."""
    return math.softmax(logits, either(axis, dim, "axis", "dim"), name)


def reduce_logsumexp(
    input_tensor: TensorLike,
    axis: TensorLike | None = None,
    keepdims: bool | None = None,
    name: str | None = None,
    reduction_indices: TensorLike | None = None,
    keep_dims: bool | None = None,
) -> Tensor:
    """log(sum(exp(x))) along some axes, or all of them."""
    axis = either(axis, reduction_indices, "axis", "reduction_indices")
    keepdims = either(keepdims, keep_dims, "keepdims", "keep_dims")
    return math.reduce_logsumexp(input_tensor, axis, bool(keepdims), name)


def in_top_k(
    predictions: TensorLike, targets: TensorLike, k: TensorLike, name: str | None = None
) -> Tensor:
    """`math.in_top_k`, with the predictions first."""
    return math.in_top_k(targets, predictions, k, name)


__getattr__ = offer_over("headrace.math", __name__)
