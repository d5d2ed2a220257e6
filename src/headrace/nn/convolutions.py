"""Convolutions of batches of images, with which pipelines blur and sharpen."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, TypeAlias

from headrace import arrays, ops
from headrace.graph.op import Op
from headrace.graph.tensor import Tensor
from headrace.typing import TensorLike

Steps: TypeAlias = int | Sequence[int] | None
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
    if data_format not in (None, "NHWC", "NCHW"):
        raise ValueError(f"data_format must be 'NHWC' or 'NCHW', not {data_format!r}")
    order = [0, 2, 3, 1] if data_format == "NCHW" else [0, 1, 2, 3]
    attrs: dict[str, Any] = {key: _for_each_axis(key, each, order) for key, each in steps.items()}
    if not isinstance(padding, str | bytes):
        if len(padding) != 4 or any(len(pair) != 2 for pair in padding):
            raise ValueError(f"padding must be 'SAME', 'VALID' or 4 pairs, not {padding}")
        attrs["explicit_paddings"] = [zeros for axis in order for zeros in padding[axis]]
        padding = "EXPLICIT"
    if data_format != "NCHW":
        return op.apply(images, filters, padding=padding, name=name, **attrs)
    result = op.apply(arrays.transpose(images, order), filters, padding=padding, **attrs)
    return arrays.transpose(result, [0, 3, 1, 2], name=name)


def _for_each_axis(name: str, steps: Any, order: list[int]) -> list[int]:
    given = [1] if steps is None else list(steps) if hasattr(steps, "__len__") else [steps]
    if len(given) not in (1, 2, 4):
        raise ValueError(f"{name} must have 1, 2 or 4 numbers, not {given}")
    return [given[axis] for axis in order] if len(given) == 4 else [1, given[0], given[-1], 1]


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
