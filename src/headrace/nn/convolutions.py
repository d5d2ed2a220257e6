"""Convolutions of batches of images, with which pipelines blur and sharpen."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, TypeAlias

from headrace import ops
from headrace.graph.op import Op
from headrace.graph.tensor import Tensor
from headrace.nn.layouts import Steps, axis_order, for_each_axis, with_channels_last
from headrace.typing import TensorLike

Padding: TypeAlias = str | Sequence[Sequence[int]]


def _convolved(
    op: type[Op],
    images: TensorLike,
    filters: TensorLike,
    steps: dict[str, Any],
    padding: Padding,
    data_format: str | None,
    name: str | None,
) -> Tensor:
    attrs: dict[str, Any] = {key: for_each_axis(key, steps[key], data_format) for key in steps}
    if not isinstance(padding, str | bytes):
        if len(padding) != 4 or any(len(pair) != 2 for pair in padding):
            raise ValueError(f"padding must be 'SAME', 'VALID' or 4 pairs, not {padding}")
        attrs["explicit_paddings"] = [
            zeros for axis in axis_order(data_format) for zeros in padding[axis]
        ]
        padding = "EXPLICIT"
    return with_channels_last(
        lambda x: op.apply(x, filters, padding=padding, name=name, **attrs), images, data_format
    )


def conv2d(
    input: TensorLike,
    filters: TensorLike,
    strides: Steps,
    padding: Padding,
    data_format: str | None = "NHWC",
    dilations: Steps = None,
    name: str | None = None,
) -> Tensor:
    """Each window weighed by filters of the axes (row, column, channel, result's channel).

    `padding` is "VALID" for none, "SAME" for as much as keeps the size, or a pair for each axis.
    """
    steps = {"strides": strides, "dilations": dilations}
    return _convolved(ops.Conv2D, input, filters, steps, padding, data_format, name)


def depthwise_conv2d(
    input: TensorLike,
    filter: TensorLike,
    strides: Steps,
    padding: Padding,
    data_format: str | None = None,
    dilations: Steps = None,
    name: str | None = None,
) -> Tensor:
    """Like `conv2d`, but each channel has its own filters: (row, column, channel, its results)."""
    steps = {"strides": strides, "dilations": dilations}
    return _convolved(ops.DepthwiseConv2dNative, input, filter, steps, padding, data_format, name)
