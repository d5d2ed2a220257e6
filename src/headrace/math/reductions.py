"""Sums, extremes and other summaries along axes."""

from __future__ import annotations

from typing import Any

from headrace import ops
from headrace.graph.conversion import to_tensor
from headrace.graph.op import Op
from headrace.graph.specs import as_leaf
from headrace.graph.tensor import Tensor
from headrace.typing import DTypeLike, TensorLike
from headrace.values import dtypes


def reduce(
    op: type[Op], x: Any, axis: Any = None, keepdims: Any = False, name: str | None = None
) -> Tensor:
    """A reduction op over some axes, or over all of them if `axis` is None."""
    x = as_leaf(x)
    if axis is not None or not isinstance(x, Tensor):
        return op.apply(x, axis, keep_dims=keepdims, name=name)
    rank = x.shape.rank
    axes = ops.Range.apply(0, ops.Rank.apply(x), 1) if rank is None else list(range(rank))
    result = op.apply(x, axes, keep_dims=keepdims, name=name)
    if not keepdims:
        result.set_shape(())
    return result


def reduce_sum(
    input_tensor: TensorLike,
    axis: TensorLike | None = None,
    keepdims: bool = False,
    name: str | None = None,
) -> Tensor:
    """The sum along some axes, or all of them. `keepdims` leaves those at size 1."""
    return reduce(ops.Sum, input_tensor, axis, keepdims, name)


def reduce_prod(
    input_tensor: TensorLike,
    axis: TensorLike | None = None,
    keepdims: bool = False,
    name: str | None = None,
) -> Tensor:
    """The product along some axes, or all of them. `keepdims` leaves those at size 1."""
    return reduce(ops.Prod, input_tensor, axis, keepdims, name)


def reduce_mean(
    input_tensor: TensorLike,
    axis: TensorLike | None = None,
    keepdims: bool = False,
    name: str | None = None,
) -> Tensor:
    """The mean along some axes, or all of them. `keepdims` leaves those at size 1."""
    return reduce(ops.Mean, input_tensor, axis, keepdims, name)


def reduce_max(
    input_tensor: TensorLike,
    axis: TensorLike | None = None,
    keepdims: bool = False,
    name: str | None = None,
) -> Tensor:
    """The greatest element along some axes, or all of them. `keepdims` leaves those at size 1."""
    return reduce(ops.Max, input_tensor, axis, keepdims, name)


def reduce_min(
    input_tensor: TensorLike,
    axis: TensorLike | None = None,
    keepdims: bool = False,
    name: str | None = None,
) -> Tensor:
    """The least element along some axes, or all of them. `keepdims` leaves those at size 1."""
    return reduce(ops.Min, input_tensor, axis, keepdims, name)


def reduce_all(
    input_tensor: TensorLike,
    axis: TensorLike | None = None,
    keepdims: bool = False,
    name: str | None = None,
) -> Tensor:
    """Whether every element is true along some axes, or all of them."""
    return reduce(ops.All, input_tensor, axis, keepdims, name)


def reduce_any(
    input_tensor: TensorLike,
    axis: TensorLike | None = None,
    keepdims: bool = False,
    name: str | None = None,
) -> Tensor:
    """Whether some element is true along some axes, or all of them."""
    return reduce(ops.Any, input_tensor, axis, keepdims, name)


def argmax(
    input: TensorLike,
    axis: TensorLike | None = None,
    output_type: DTypeLike = dtypes.int64,
    name: str | None = None,
) -> Tensor:
    """The index of the first greatest element along an axis, which is 0 unless given."""
    return ops.ArgMax.apply(input, 0 if axis is None else axis, output_type=output_type, name=name)


def argmin(
    input: TensorLike,
    axis: TensorLike | None = None,
    output_type: DTypeLike = dtypes.int64,
    name: str | None = None,
) -> Tensor:
    """The index of the first least element along an axis, which is 0 unless given."""
    return ops.ArgMin.apply(input, 0 if axis is None else axis, output_type=output_type, name=name)


def count_nonzero(
    input: TensorLike,
    axis: TensorLike | None = None,
    keepdims: bool | None = None,
    dtype: DTypeLike = dtypes.int64,
    name: str | None = None,
) -> Tensor:
    """How many elements are not zero, false or the empty string."""
    input = to_tensor(input)
    zero = {dtypes.string: b"", dtypes.bool: False}.get(input.dtype, 0)
    ones = ops.Cast.apply(ops.NotEqual.apply(input, zero), dtypes.int64)
    return ops.Cast.apply(reduce(ops.Sum, ones, axis, keepdims), dtype, name=name)


def reduce_variance(
    input_tensor: TensorLike,
    axis: TensorLike | None = None,
    keepdims: bool = False,
    name: str | None = None,
) -> Tensor:
    """The mean squared distance from the mean."""
    x = as_leaf(input_tensor)
    if not isinstance(x, Tensor):
        # A mean along a ragged tensor's outer axis does not broadcast back to it.
        means, squares = (reduce(ops.Mean, each, axis, keepdims) for each in (x, x * x))
        return ops.Maximum.apply(squares - means * means, 0, name=name)
    if x.dtype.is_integer:
        raise TypeError(f"a variance needs floats, but the tensor is {x.dtype.name}: use cast")
    distances = x - reduce(ops.Mean, x, axis, keepdims=True)
    return reduce(ops.Mean, squared_magnitude(distances), axis, keepdims, name)


def reduce_std(
    input_tensor: TensorLike,
    axis: TensorLike | None = None,
    keepdims: bool = False,
    name: str | None = None,
) -> Tensor:
    """The square root of the variance."""
    return ops.Sqrt.apply(reduce_variance(input_tensor, axis, keepdims), name=name)


def reduce_euclidean_norm(
    input_tensor: TensorLike,
    axis: TensorLike | None = None,
    keepdims: bool = False,
    name: str | None = None,
) -> Tensor:
    """The square root of the sum of the squares."""
    squares = squared_magnitude(to_tensor(input_tensor))
    return ops.Sqrt.apply(reduce(ops.Sum, squares, axis, keepdims), name=name)


def reduce_logsumexp(
    input_tensor: TensorLike,
    axis: TensorLike | None = None,
    keepdims: bool = False,
    name: str | None = None,
) -> Tensor:
    """log(sum(exp(x))), without overflow."""
    x = to_tensor(input_tensor)
    peak = reduce(ops.Max, x, axis, keepdims=True)
    peak = ops.SelectV2.apply(ops.IsFinite.apply(peak), peak, 0)
    logs = ops.Log.apply(reduce(ops.Sum, ops.Exp.apply(x - peak), axis, keepdims))
    return ops.AddV2.apply(logs, ops.Reshape.apply(peak, ops.Shape.apply(logs)), name=name)


def squared_magnitude(x: Tensor) -> Tensor:
    """The square of each element's distance from 0."""
    return ops.Square.apply(abs(x) if x.dtype.is_complex else x)
