"""`tf.compat.v1.nn`: `tf.nn`, with the signatures of TensorFlow 1."""

from __future__ import annotations

from typing import Any

from headrace import nn
from headrace.compat.v1.math import in_top_k, softmax
from headrace.graph.tensor import Tensor
from headrace.nn.convolutions import Padding
from headrace.nn.layouts import Steps
from headrace.typing import TensorLike
from headrace.values.names import either, offer_over

__all__ = [
    "avg_pool",
    "conv2d",
    "depth_to_space",
    "depthwise_conv2d",
    "in_top_k",
    "max_pool",
    "moments",
    "softmax",
    "space_to_depth",
]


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


def max_pool(
    value: TensorLike | None,
    ksize: Steps,
    strides: Steps,
    padding: str,
    data_format: str = "NHWC",
    name: str | None = None,
    input: TensorLike | None = None,
) -> Tensor:
    """The greatest value of each channel in each window over a batch of images."""
    images = either(input, value, "input", "value")
    return nn.max_pool(images, ksize, strides, padding, data_format, name)


def avg_pool(
    value: TensorLike | None,
    ksize: Steps,
    strides: Steps,
    padding: str,
    data_format: str = "NHWC",
    name: str | None = None,
    input: TensorLike | None = None,
) -> Tensor:
    """The mean of each channel in each window over a batch of images."""
    images = either(input, value, "input", "value")
    return nn.avg_pool(images, ksize, strides, padding, data_format, name)


def space_to_depth(
    input: TensorLike, block_size: int, name: str | None = None, data_format: str = "NHWC"
) -> Tensor:
    """Each square of pixels in a batch of images as the channels of one pixel."""
    return nn.space_to_depth(input, block_size, data_format, name)


def depth_to_space(
    input: TensorLike, block_size: int, name: str | None = None, data_format: str = "NHWC"
) -> Tensor:
    """The inverse of `space_to_depth`."""
    return nn.depth_to_space(input, block_size, data_format, name)


def moments(
    x: TensorLike,
    axes: TensorLike,
    shift: TensorLike | None = None,
    name: str | None = None,
    keep_dims: bool | None = None,
    keepdims: bool | None = None,
) -> tuple[Tensor, Tensor]:
    """The mean and the variance over `axes`."""
    return nn.moments(
        x, axes, shift, bool(either(keepdims, keep_dims, "keepdims", "keep_dims")), name
    )


__getattr__ = offer_over("headrace.nn", __name__)
