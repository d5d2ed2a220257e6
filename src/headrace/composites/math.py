"""Math that is built from several ops."""

from __future__ import annotations

import math
from typing import Any

from headrace import ops
from headrace.graph.conversion import to_tensor
from headrace.graph.op import Op
from headrace.graph.specs import as_leaf
from headrace.graph.tensor import Tensor
from headrace.values import dtypes
from headrace.values.names import unsupported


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


def clip_by_value(
    t: Any, clip_value_min: Any, clip_value_max: Any, name: str | None = None
) -> Tensor:
    """`t`, with each element held between the bounds. The bounds must not enlarge its shape."""
    t = as_leaf(t)
    clipped = ops.Maximum.apply(ops.Minimum.apply(t, clip_value_max), clip_value_min, name=name)
    t.shape.assert_is_compatible_with(clipped.shape)
    return clipped


def count_nonzero(
    input: Any,
    axis: Any = None,
    keepdims: bool | None = None,
    dtype: Any = dtypes.int64,
    name: str | None = None,
) -> Tensor:
    """How many elements are not zero, false or the empty string."""
    input = to_tensor(input)
    zero = {dtypes.string: b"", dtypes.bool: False}.get(input.dtype, 0)
    ones = ops.Cast.apply(ops.NotEqual.apply(input, zero), dtypes.int64)
    return ops.Cast.apply(reduce(ops.Sum, ones, axis, keepdims), dtype, name=name)


def reduce_variance(
    input_tensor: Any, axis: Any = None, keepdims: bool = False, name: str | None = None
) -> Tensor:
    """The mean squared distance from the mean."""
    x = to_tensor(input_tensor)
    if x.dtype.is_integer:
        raise TypeError(f"a variance needs floats, but the tensor is {x.dtype.name}: use cast")
    distances = x - reduce(ops.Mean, x, axis, keepdims=True)
    return reduce(ops.Mean, _squared_magnitude(distances), axis, keepdims, name)


def reduce_std(
    input_tensor: Any, axis: Any = None, keepdims: bool = False, name: str | None = None
) -> Tensor:
    """The square root of the variance."""
    return ops.Sqrt.apply(reduce_variance(input_tensor, axis, keepdims), name=name)


def _squared_magnitude(x: Tensor) -> Tensor:
    return ops.Square.apply(abs(x) if x.dtype.is_complex else x)


def norm(
    tensor: Any,
    ord: Any = "euclidean",
    axis: Any = None,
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
        result = ops.Sqrt.apply(reduce(ops.Sum, _squared_magnitude(x), axis, keepdims))
    elif ord in (1, math.inf):
        result = reduce(ops.Sum if ord == 1 else ops.Max, abs(x), axis, keepdims)
    else:
        result = reduce(ops.Sum, abs(x) ** ord, axis, keepdims) ** (1 / ord)
    return ops.Cast.apply(result, x.dtype, name=name)


def l2_normalize(
    x: Any, axis: Any = None, epsilon: float = 1e-12, name: str | None = None, dim: Any = None
) -> Tensor:
    """`x` over its Euclidean norm along `axis`, or over `sqrt(epsilon)` where that is greater."""
    x = to_tensor(x)
    squares = reduce(ops.Sum, ops.Square.apply(x), either(axis, dim, "axis", "dim"), keepdims=True)
    return ops.Mul.apply(x, ops.Rsqrt.apply(ops.Maximum.apply(squares, epsilon)), name=name)


def softmax(logits: Any, axis: Any = None, name: str | None = None) -> Tensor:
    """`exp(logits)`, scaled to sum to 1 along `axis`, which is the last unless given."""
    logits, axis = to_tensor(logits), -1 if axis is None else axis
    powers = ops.Exp.apply(logits - reduce(ops.Max, logits, axis, keepdims=True))
    scale = ops.Reciprocal.apply(reduce(ops.Sum, powers, axis, keepdims=True))
    return ops.Mul.apply(powers, scale, name=name)


def either(new: Any, old: Any, new_name: str, old_name: str) -> Any:
    """The value of an argument that also has an older name."""
    if new is not None and old is not None:
        raise ValueError(f"give {new_name} or {old_name}, but not both")
    return old if new is None else new
