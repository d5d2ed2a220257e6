"""Scaling a tensor to a length or a sum of 1."""

from __future__ import annotations

from headrace import ops
from headrace.graph.conversion import to_tensor
from headrace.graph.tensor import Tensor
from headrace.math.reductions import reduce
from headrace.typing import TensorLike
from headrace.values.names import either


def l2_normalize(
    x: TensorLike,
    axis: TensorLike | None = None,
    epsilon: float = 1e-12,
    name: str | None = None,
    dim: TensorLike | None = None,
) -> Tensor:
    """`x` over its Euclidean norm along `axis`, or over `sqrt(epsilon)` where that is greater."""
    x = to_tensor(x)
    squares = reduce(ops.Sum, ops.Square.apply(x), either(axis, dim, "axis", "dim"), keepdims=True)
    return ops.Mul.apply(x, ops.Rsqrt.apply(ops.Maximum.apply(squares, epsilon)), name=name)


def softmax(logits: TensorLike, axis: TensorLike | None = None, name: str | None = None) -> Tensor:
    """`exp(logits)`, scaled to sum to 1 along `axis`, which is the last unless given."""
    logits, axis = to_tensor(logits), -1 if axis is None else axis
    powers = ops.Exp.apply(logits - reduce(ops.Max, logits, axis, keepdims=True))
    scale = ops.Reciprocal.apply(reduce(ops.Sum, powers, axis, keepdims=True))
    return ops.Mul.apply(powers, scale, name=name)


def log_softmax(
    logits: TensorLike, axis: TensorLike | None = None, name: str | None = None
) -> Tensor:
    """The logarithm of `softmax`, without underflow."""
    logits, axis = to_tensor(logits), -1 if axis is None else axis
    shifted = logits - reduce(ops.Max, logits, axis, keepdims=True)
    total = reduce(ops.Sum, ops.Exp.apply(shifted), axis, keepdims=True)
    return ops.Sub.apply(shifted, ops.Log.apply(total), name=name)


def clip_by_norm(
    t: TensorLike, clip_norm: TensorLike, axes: TensorLike | None = None, name: str | None = None
) -> Tensor:
    """`t`, scaled down where its Euclidean norm along `axes` is over `clip_norm`."""
    t = to_tensor(t)
    norms = ops.Sqrt.apply(reduce(ops.Sum, t * t, axes, keepdims=True))
    return ops.RealDiv.apply(t * clip_norm, ops.Maximum.apply(norms, clip_norm), name=name)
