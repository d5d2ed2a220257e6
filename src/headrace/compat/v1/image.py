"""`tf.compat.v1.image`. Its resizing lines up the first pixels, and not the images' edges."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

from headrace import image, ops
from headrace.composites.images.resizing import fitted, images_and_size, plain_resizer
from headrace.graph import static
from headrace.graph.op import Op
from headrace.graph.tensor import Tensor
from headrace.values.names import names_from

__all__ = [
    "ResizeMethod",
    "resize",
    "resize_area",
    "resize_bicubic",
    "resize_bilinear",
    "resize_image_with_crop_or_pad",
    "resize_image_with_pad",
    "resize_images",
    "resize_nearest_neighbor",
    "transpose_image",
]
__getattr__ = names_from(image, __name__)


class ResizeMethod:
    """The values of `method` in `resize`."""

    BILINEAR = 0
    NEAREST_NEIGHBOR = 1
    BICUBIC = 2
    AREA = 3


_METHOD_NAMES = dict(enumerate(["bilinear", "nearest", "bicubic", "area"]))


def resize(
    images: Any,
    size: Any,
    method: Any = ResizeMethod.BILINEAR,
    align_corners: bool = False,
    preserve_aspect_ratio: bool = False,
    name: str | None = None,
) -> Tensor:
    """The images at `size`. Those that are known to have it already keep their dtype too."""
    resizer = plain_resizer(_METHOD_NAMES.get(method, method), align_corners=align_corners)
    images, size = images_and_size(images, size, preserve_aspect_ratio)
    sides = images.shape[-3:-1]
    if sides.is_fully_defined() and sides.as_list() == static.known_ints(size):
        return images
    return resizer(images, size, name=name)


def resize_image_with_pad(
    image: Any,
    target_height: Any,
    target_width: Any,
    method: Any = ResizeMethod.BILINEAR,
    align_corners: bool = False,
) -> Tensor:
    """The image resized to fit the target without distortion, and padded with zeros."""
    resizer = partial(resize, method=method, align_corners=align_corners)
    return fitted(image, target_height, target_width, resizer)


def _resizing(op: type[Op]) -> Callable[..., Tensor]:
    def function(
        images: Any,
        size: Any,
        align_corners: bool = False,
        name: str | None = None,
        half_pixel_centers: bool = False,
    ) -> Tensor:
        grid = {"align_corners": align_corners, "half_pixel_centers": half_pixel_centers}
        return op.apply(images, size, name=name, **grid)

    function.__doc__ = op.__doc__
    return function


def resize_area(
    images: Any, size: Any, align_corners: bool = False, name: str | None = None
) -> Tensor:
    """Each new pixel is the mean of the area that it covers."""
    return ops.ResizeArea.apply(images, size, align_corners=align_corners, name=name)


resize_bicubic = _resizing(ops.ResizeBicubic)
resize_bilinear = _resizing(ops.ResizeBilinear)
resize_nearest_neighbor = _resizing(ops.ResizeNearestNeighbor)
resize_images = resize
resize_image_with_crop_or_pad = image.resize_with_crop_or_pad
transpose_image = image.transpose
