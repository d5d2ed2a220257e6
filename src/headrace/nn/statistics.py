"""The statistics by which pipelines normalize their features."""

from __future__ import annotations

from headrace import math
from headrace.graph.tensor import Tensor
from headrace.typing import TensorLike


def moments(
    x: TensorLike,
    axes: TensorLike,
    shift: TensorLike | None = None,
    keepdims: bool = False,
    name: str | None = None,
) -> tuple[Tensor, Tensor]:
    """The mean and the variance over `axes`. As in TensorFlow, `shift` changes neither."""
    squares = math.squared_difference(x, math.reduce_mean(x, axes, keepdims=True))
    return math.reduce_mean(x, axes, keepdims), math.reduce_mean(squares, axes, keepdims, name)
