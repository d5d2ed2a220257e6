"""`tf.compat.v1.math`: `tf.math`, with the signatures of TensorFlow 1."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from headrace import math, ops
from headrace.composites.math import either
from headrace.graph.conversion import to_matching
from headrace.graph.tensor import Tensor
from headrace.values import dtypes
from headrace.values.names import names_from

__all__ = [
    "argmax",
    "argmin",
    "count_nonzero",
    "div",
    "reduce_all",
    "reduce_any",
    "reduce_max",
    "reduce_mean",
    "reduce_min",
    "reduce_prod",
    "reduce_sum",
]
__getattr__ = names_from(math, __name__)


def _reduction(current: Callable[..., Tensor]) -> Callable[..., Tensor]:
    def function(
        input_tensor: Any,
        axis: Any = None,
        keepdims: bool | None = None,
        name: str | None = None,
        reduction_indices: Any = None,
        keep_dims: bool | None = None,
    ) -> Tensor:
        axis = either(axis, reduction_indices, "axis", "reduction_indices")
        return current(
            input_tensor, axis, either(keepdims, keep_dims, "keepdims", "keep_dims"), name
        )

    function.__doc__ = current.__doc__
    return function


def _arg_reduction(current: Callable[..., Tensor]) -> Callable[..., Tensor]:
    def function(
        input: Any,
        axis: Any = None,
        name: str | None = None,
        dimension: Any = None,
        output_type: Any = dtypes.int64,
    ) -> Tensor:
        return current(input, either(axis, dimension, "axis", "dimension"), output_type, name)

    function.__doc__ = current.__doc__
    return function


reduce_all = _reduction(math.reduce_all)
reduce_any = _reduction(math.reduce_any)
reduce_max = _reduction(math.reduce_max)
reduce_mean = _reduction(math.reduce_mean)
reduce_min = _reduction(math.reduce_min)
reduce_prod = _reduction(math.reduce_prod)
reduce_sum = _reduction(math.reduce_sum)
argmax = _arg_reduction(math.argmax)
argmin = _arg_reduction(math.argmin)


def count_nonzero(
    input_tensor: Any = None,
    axis: Any = None,
    keepdims: bool | None = None,
    dtype: Any = dtypes.int64,
    name: str | None = None,
    reduction_indices: Any = None,
    keep_dims: bool | None = None,
    input: Any = None,
) -> Tensor:
    """How many elements are not zero, false or the empty string."""
    return math.count_nonzero(
        either(input, input_tensor, "input", "input_tensor"),
        either(axis, reduction_indices, "axis", "reduction_indices"),
        either(keepdims, keep_dims, "keepdims", "keep_dims"),
        dtype,
        name,
    )


def div(x: Any, y: Any, name: str | None = None) -> Tensor:
    """x / y as in Python 2: integers are rounded down."""
    x, y = to_matching([x, y])
    return (ops.FloorDiv if x.dtype.is_integer else ops.RealDiv).apply(x, y, name=name)


def softmax(logits: Any, axis: Any = None, name: str | None = None, dim: Any = None) -> Tensor:
    """`exp(logits)`, scaled to sum to 1 along `axis`, which is the last unless given."""
    return math.softmax(logits, either(axis, dim, "axis", "dim"), name)
