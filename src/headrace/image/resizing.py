"""Resizing images."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

from headrace import ops
from headrace.arrays import cast
from headrace.graph.conversion import convert_to_tensor, to_tensor
from headrace.graph.tensor import Tensor
from headrace.image.geometry import pad_to_bounding_box
from headrace.image.sizes import as_images, at_least_zero, require, sides_of
from headrace.typing import TensorLike
from headrace.values.dtypes import float32, int32


class ResizeMethod:
    """The values of `method` in `resize`."""

    AREA = "area"
    BICUBIC = "bicubic"
    BILINEAR = "bilinear"
    GAUSSIAN = "gaussian"
    LANCZOS3 = "lanczos3"
    LANCZOS5 = "lanczos5"
    MITCHELLCUBIC = "mitchellcubic"
    NEAREST_NEIGHBOR = "nearest"


def _resizer(method: str, antialias: bool) -> Callable[..., Tensor]:
    if antialias:
        method = {"bilinear": "triangle", "bicubic": "keyscubic"}.get(method, method)
    if method in ops.ResizeFiltered.signature.attrs["kernel_type"].choices:
        return partial(ops.ResizeFiltered.apply, kernel_type=method, antialias=antialias)
    return plain_resizer(method, half_pixel_centers=True)


def plain_resizer(method: str, **grid: Any) -> Callable[..., Tensor]:
    """The op for one of the four methods that TensorFlow 1 has too."""
    if method == "area":
        return partial(ops.ResizeArea.apply, align_corners=grid.get("align_corners"))
    known = {
        "bilinear": ops.ResizeBilinear,
        "nearest": ops.ResizeNearestNeighbor,
        "bicubic": ops.ResizeBicubic,
    }
    if method not in known:
        raise ValueError(f"there is no resize method {method!r}: see image.ResizeMethod")
    return partial(known[method].apply, **grid)


def images_and_size(images: Any, size: Any, preserve_aspect_ratio: bool) -> tuple[Tensor, Tensor]:
    """The arguments of `resize`, checked, and with the size that the result will have."""
    images = to_tensor(images)
    if images.shape.rank is None:
        raise ValueError(
            "resize needs images of a known rank: use set_shape, or give decode_image "
            "expand_animations=False"
        )
    try:
        size = convert_to_tensor(size, int32)
        size.shape.assert_is_compatible_with([2])
    except (TypeError, ValueError):
        raise ValueError(f"size must be a height and a width as int32, not {size!r}") from None
    images = as_images(images)
    if preserve_aspect_ratio:
        sides = cast(sides_of(images), float32)
        scale = ops.Min.apply(cast(size, float32) / sides, 0)
        size = cast(ops.Round.apply(scale * sides), int32)
    return images, size


def resize(
    images: TensorLike,
    size: TensorLike,
    method: str = ResizeMethod.BILINEAR,
    preserve_aspect_ratio: bool = False,
    antialias: bool = False,
    name: str | None = None,
) -> Tensor:
    """The images at `size`, a height and a width. All methods but "nearest" give float32.

    With `preserve_aspect_ratio`, the result is the largest of the same proportions that fits.
    """
    resizer = _resizer(method, antialias)
    return resizer(*images_and_size(images, size, preserve_aspect_ratio), name=name)


def fitted(image: Any, height: Any, width: Any, resizer: Callable[..., Tensor]) -> Tensor:
    """The image as large as fits in the target, in the middle of zeros."""
    image = as_images(image)
    for target in (height, width):
        require(target > 0, "the target height and width must be positive")
    sides, targets = cast(sides_of(image), float32), cast([height, width], float32)
    exact = sides / ops.Max.apply(sides / targets, 0)
    margins = at_least_zero(cast((targets - exact) / 2, int32))
    resized = resizer(image, cast(exact, int32))
    return pad_to_bounding_box(resized, margins[0], margins[1], height, width)


def resize_with_pad(
    image: TensorLike,
    target_height: TensorLike,
    target_width: TensorLike,
    method: str = ResizeMethod.BILINEAR,
    antialias: bool = False,
) -> Tensor:
    """The image resized to fit the target without distortion, and padded with zeros."""
    return fitted(image, target_height, target_width, _resizer(method, antialias))
