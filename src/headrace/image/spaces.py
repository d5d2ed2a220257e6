"""Other colour spaces than RGB, for floats with three channels along the last axis."""

from __future__ import annotations

from headrace import arrays, ops
from headrace.graph.conversion import convert_to_tensor
from headrace.graph.tensor import Tensor
from headrace.image.colour import with_channels
from headrace.typing import TensorLike

# Each row says what one channel adds to each channel of the result.
_TO_YUV = [
    [0.299, -0.14714119, 0.61497538],
    [0.587, -0.28886916, -0.51496512],
    [0.114, 0.43601035, -0.10001026],
]
_FROM_YUV = [[1, 1, 1], [0, -0.394642334, 2.03206185], [1.13988303, -0.58062185, 0]]
_TO_YIQ = [
    [0.299, 0.59590059, 0.2115],
    [0.587, -0.27455667, -0.52273617],
    [0.114, -0.32134392, 0.31119955],
]
_FROM_YIQ = [
    [1, 1, 1],
    [0.95598634, -0.27201283, -1.10674021],
    [0.6208248, -0.64720424, 1.70423049],
]


def rgb_to_hsv(images: TensorLike, name: str | None = None) -> Tensor:
    """Each pixel's hue, saturation and value. All run from 0 to 1 if red, green and blue do."""
    return ops.RGBToHSV.apply(images, name=name)


def hsv_to_rgb(images: TensorLike, name: str | None = None) -> Tensor:
    """The inverse of `rgb_to_hsv`."""
    return ops.HSVToRGB.apply(images, name=name)


def _mixed(images: TensorLike, matrix: TensorLike) -> Tensor:
    images = with_channels(images, 3)
    pixels, weights = arrays.reshape(images, [1, 1, -1, 3]), convert_to_tensor(matrix, images.dtype)
    mixed = ops.Conv2D.apply(pixels, weights[None, None], [1, 1, 1, 1], "VALID")
    result = arrays.reshape(mixed, arrays.shape(images))
    result.set_shape(images.shape)
    return result


def rgb_to_yuv(images: TensorLike) -> Tensor:
    """Each pixel's brightness, and its differences towards blue and towards red."""
    return _mixed(images, _TO_YUV)


def yuv_to_rgb(images: TensorLike) -> Tensor:
    """The inverse of `rgb_to_yuv`."""
    return _mixed(images, _FROM_YUV)


def rgb_to_yiq(images: TensorLike) -> Tensor:
    """Each pixel's brightness, and its differences towards orange and towards purple."""
    return _mixed(images, _TO_YIQ)


def yiq_to_rgb(images: TensorLike) -> Tensor:
    """The inverse of `rgb_to_yiq`."""
    return _mixed(images, _FROM_YIQ)
