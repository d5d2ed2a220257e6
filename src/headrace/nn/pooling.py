"""Pooling, with which pipelines thicken masks and shrink images."""

from __future__ import annotations

from collections.abc import Callable

from headrace import arrays, math, ops
from headrace.graph.tensor import Tensor
from headrace.nn.layouts import Steps, for_each_axis, with_channels_last
from headrace.typing import TensorLike

_WINDOW = 3


def _pooled(
    combine: Callable[[Tensor, Tensor], Tensor],
    images: TensorLike,
    ksize: Steps,
    strides: Steps,
    padding: str,
    data_format: str | None,
    name: str | None,
) -> Tensor:
    """`combine` gets each window's pixels, and which of them lie inside the image."""
    sizes = for_each_axis("ksize", ksize, data_format)
    steps = for_each_axis("strides", strides, data_format)

    def windows(values: Tensor) -> Tensor:
        patches = ops.ExtractImagePatches.apply(values, sizes, steps, [1] * 4, padding)
        places = arrays.unstack(arrays.shape(patches)[:_WINDOW], _WINDOW)
        return arrays.reshape(patches, [*places, sizes[1] * sizes[2], arrays.shape(values)[3]])

    def pool(images: TensorLike) -> Tensor:
        values = arrays.identity(images)
        return combine(windows(values), windows(arrays.ones_like(values[:1, :, :, :1])))

    return arrays.identity(with_channels_last(pool, images, data_format), name)


def max_pool2d(
    input: TensorLike,
    ksize: Steps,
    strides: Steps,
    padding: str,
    data_format: str | None = "NHWC",
    name: str | None = None,
) -> Tensor:
    """The greatest value of each channel in each window over a batch of images."""

    def greatest(pixels: Tensor, inside: Tensor) -> Tensor:
        return math.reduce_max(arrays.where(inside > 0, pixels, pixels.dtype.min), _WINDOW)

    return _pooled(greatest, input, ksize, strides, padding, data_format, name)


def avg_pool2d(
    input: TensorLike,
    ksize: Steps,
    strides: Steps,
    padding: str,
    data_format: str | None = "NHWC",
    name: str | None = None,
) -> Tensor:
    """The mean of each channel in each window over a batch of images. Padding does not count."""

    def mean(pixels: Tensor, inside: Tensor) -> Tensor:
        return math.reduce_sum(pixels, _WINDOW) / math.reduce_sum(inside, _WINDOW)

    return _pooled(mean, input, ksize, strides, padding, data_format, name)


def max_pool(
    input: TensorLike,
    ksize: Steps,
    strides: Steps,
    padding: str,
    data_format: str | None = None,
    name: str | None = None,
) -> Tensor:
    """`max_pool2d`. Inputs with another number of spatial axes are refused."""
    return max_pool2d(input, ksize, strides, padding, data_format, name)


def avg_pool(
    input: TensorLike,
    ksize: Steps,
    strides: Steps,
    padding: str,
    data_format: str | None = None,
    name: str | None = None,
) -> Tensor:
    """`avg_pool2d`. Inputs with another number of spatial axes are refused."""
    return avg_pool2d(input, ksize, strides, padding, data_format, name)
