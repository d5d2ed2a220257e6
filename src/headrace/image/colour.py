"""Changing the samples of images: their dtype, channels, brightness, contrast and colour."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from headrace import arrays, ops
from headrace.arrays import cast, saturate_cast
from headrace.graph.conversion import convert_to_tensor, to_tensor
from headrace.graph.graph import executing_eagerly
from headrace.graph.tensor import Tensor
from headrace.image.sizes import require, with_pixels
from headrace.math.reductions import reduce
from headrace.typing import DTypeLike, TensorLike
from headrace.values.dtypes import REALS, as_dtype, float16, float32

_IMAGE_AXES = [-3, -2, -1]


def convert_image_dtype(
    image: TensorLike, dtype: DTypeLike, saturate: bool = False, name: str | None = None
) -> Tensor:
    """The image in another dtype. Floats run from 0 to 1, and integers up to their highest value.

    With `saturate`, a sample that does not fit becomes the nearest that does.
    """
    image, dtype = to_tensor(image), as_dtype(dtype)
    source, convert = image.dtype, saturate_cast if saturate else cast
    if source not in REALS or dtype not in REALS:
        raise AttributeError(f"cannot convert an image from {source.name} to {dtype.name}")
    if source is dtype or (source.is_floating and dtype.is_floating):
        return cast(image, dtype, name)
    if dtype.is_floating:
        return ops.Mul.apply(cast(image, dtype), 1 / source.max, name=name)
    if source.is_floating:
        return convert(image * (dtype.max + 0.5), dtype, name)
    if source.max > dtype.max:
        return convert(image // ((source.max + 1) // (dtype.max + 1)), dtype, name)
    return ops.Mul.apply(convert(image, dtype), (dtype.max + 1) // (source.max + 1), name=name)


def per_image_standardization(image: TensorLike) -> Tensor:
    """Each image as float32 of mean 0 and variance 1. An image of one colour becomes zeros."""
    image = cast(with_pixels(image), float32)
    centred = image - reduce(ops.Mean, image, _IMAGE_AXES, keepdims=True)
    spread = ops.Sqrt.apply(reduce(ops.Mean, centred * centred, _IMAGE_AXES, keepdims=True))
    count = cast(reduce(ops.Prod, arrays.shape(image)[-3:]), float32)
    return centred / ops.Maximum.apply(spread, ops.Rsqrt.apply(count))


def with_channels(images: Any, channels: int) -> Tensor:
    """The images, after a check of their last axis."""
    images = to_tensor(images)
    if images.shape.rank == 0 or images.shape[-1] not in (None, channels):
        raise ValueError(
            f"the last axis must have size {channels}, but the shape is {images.shape}"
        )
    if images.shape[-1] is None:
        found = arrays.shape(images)[-1]
        message = f"the last axis must have size {channels}, but has"
        ops.Assert.apply(ops.Equal.apply(found, channels), [message, found])
    return images


def rgb_to_grayscale(images: TensorLike, name: str | None = None) -> Tensor:
    """The brightness of RGB images, in one channel of the same dtype."""
    images = with_channels(images, 3)
    samples = convert_image_dtype(images, float32)
    red, green, blue = (samples[..., channel] for channel in range(3))
    grey = arrays.expand_dims(red * 0.2989 + green * 0.587 + blue * 0.114, -1)
    return convert_image_dtype(grey, images.dtype, name=name)


def grayscale_to_rgb(images: TensorLike, name: str | None = None) -> Tensor:
    """Images of one channel, with three copies of it."""
    grey = with_channels(images, 1)[..., 0]
    return ops.Pack.apply([grey] * 3, axis=-1, name=name)


def _adjusted(image: Any, change: Callable[[Tensor], Tensor]) -> Tensor:
    """The image after a change that works on floats from 0 to 1."""
    image = to_tensor(image)
    samples = convert_image_dtype(image, float16 if image.dtype is float16 else float32)
    return convert_image_dtype(change(samples), image.dtype, saturate=True)


def adjust_brightness(image: TensorLike, delta: TensorLike) -> Tensor:
    """The image with `delta` added, on a scale where 1 is white."""
    return _adjusted(image, lambda samples: samples + cast(delta, samples.dtype))


def adjust_contrast(images: TensorLike, contrast_factor: TensorLike) -> Tensor:
    """The images with each sample's distance from its channel's mean scaled by the factor."""
    return _adjusted(images, lambda samples: ops.AdjustContrastv2.apply(samples, contrast_factor))


def adjust_gamma(image: TensorLike, gamma: TensorLike = 1, gain: TensorLike = 1) -> Tensor:
    """`gain * sample ** gamma`, on a scale where 1 is white."""
    exponent: Any = gamma
    require(exponent >= 0, "gamma must not be negative")
    return _adjusted(image, lambda samples: samples**gamma * gain)


def adjust_hue(image: TensorLike, delta: TensorLike, name: str | None = None) -> Tensor:
    """The RGB image with its hues turned by `delta`, from -1 to 1, of which 1 is a whole turn."""
    turn = convert_to_tensor(delta, float32)
    if executing_eagerly() and (abs(turn.numpy()) > 1).any():
        raise ValueError(f"delta must be from -1 to 1, but is {turn.numpy()}")
    return _adjusted(image, lambda samples: ops.AdjustHue.apply(samples, turn, name=name))


def adjust_saturation(
    image: TensorLike, saturation_factor: TensorLike, name: str | None = None
) -> Tensor:
    """The RGB image with each pixel's saturation scaled by the factor, up to full."""
    return _adjusted(
        image, lambda samples: ops.AdjustSaturation.apply(samples, saturation_factor, name=name)
    )
