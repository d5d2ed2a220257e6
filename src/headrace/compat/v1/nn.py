"""`tf.compat.v1.nn`: `tf.nn`, with the signatures of TensorFlow 1."""

from __future__ import annotations

from typing import Any

from headrace import nn
from headrace.compat.v1.math import in_top_k, softmax
from headrace.graph.tensor import Tensor
from headrace.nn.convolutions import Padding, Steps
from headrace.typing import TensorLike
from headrace.values.names import either, offer_over

__all__ = ["conv2d", "depthwise_conv2d", "in_top_k", "softmax"]


def conv2d(
    input: TensorLike,
    filter: TensorLike | None = None,
    strides: Steps = None,
    padding: Any = None,
    use_cudnn_on_gpu: bool = True,
    data_format: str = "NHWC",
    dilations: Steps = (1, 1, 1, 1),
    name: str | None = None,
    filters: TensorLike | None = None,
) -> Tensor:
    """Each window weighed by filters of the axes (row, column, channel, result's channel)."""
    weights = either(filters, filter, "filters", "filter")
    return nn.conv2d(input, weights, strides, padding, data_format, dilations, name)


def depthwise_conv2d(
    input: TensorLike,
    filter: TensorLike,
    strides: Steps,
    padding: Padding,
    rate: Steps = None,
    name: str | None = None,
    data_format: str | None = None,
    dilations: Steps = None,
) -> Tensor:
    """Like `conv2d`, but each channel has its own filters: (row, column, channel, its results)."""
    steps = either(dilations, rate, "dilations", "rate")
    return nn.depthwise_conv2d(input, filter, strides, padding, data_format, steps, name)


__getattr__ = offer_over("headrace.nn", __name__)
