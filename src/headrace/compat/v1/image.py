"""`tf.compat.v1.image`. Its resizing lines up the first pixels, and not the images' edges."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Any

from headrace import image, ops
from headrace.graph import static
from headrace.graph.tensor import Tensor
from headrace.image.boxes import crop_and_resize as cropped_boxes
from headrace.image.resizing import fitted, images_and_size, plain_resizer
from headrace.typing import TensorLike
from headrace.values.names import either, offer_over

__all__ = [
    "ResizeMethod",
    "crop_and_resize",
    "draw_bounding_boxes",
    "extract_image_patches",
    "resize",
    "resize_area",
    "resize_bicubic",
    "resize_bilinear",
    "resize_image_with_crop_or_pad",
    "resize_image_with_pad",
    "resize_images",
    "resize_nearest_neighbor",
    "sample_distorted_bounding_box",
    "transpose_image",
]


class ResizeMethod:
    """The values of `method` in `resize`."""

    BILINEAR = 0
    NEAREST_NEIGHBOR = 1
    BICUBIC = 2
    AREA = 3


_METHOD_NAMES = dict(enumerate(["bilinear", "nearest", "bicubic", "area"]))


def resize(
    images: TensorLike,
    size: TensorLike,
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
    image: TensorLike,
    target_height: TensorLike,
    target_width: TensorLike,
    method: Any = ResizeMethod.BILINEAR,
    align_corners: bool = False,
) -> Tensor:
    """The image resized to fit the target without distortion, and padded with zeros."""
    resizer = partial(resize, method=method, align_corners=align_corners)
    return fitted(image, target_height, target_width, resizer)


def resize_bilinear(
    images: TensorLike,
    size: TensorLike,
    align_corners: bool = False,
    name: str | None = None,
    half_pixel_centers: bool = False,
) -> Tensor:
    """Each new pixel is interpolated between the four around it."""
    grid = {"align_corners": align_corners, "half_pixel_centers": half_pixel_centers}
    return ops.ResizeBilinear.apply(images, size, name=name, **grid)


def resize_bicubic(
    images: TensorLike,
    size: TensorLike,
    align_corners: bool = False,
    name: str | None = None,
    half_pixel_centers: bool = False,
) -> Tensor:
    """Each new pixel is interpolated between the sixteen around it."""
    grid = {"align_corners": align_corners, "half_pixel_centers": half_pixel_centers}
    return ops.ResizeBicubic.apply(images, size, name=name, **grid)


def resize_nearest_neighbor(
    images: TensorLike,
    size: TensorLike,
    align_corners: bool = False,
    name: str | None = None,
    half_pixel_centers: bool = False,
) -> Tensor:
    """Each new pixel is a copy of the nearest one."""
    grid = {"align_corners": align_corners, "half_pixel_centers": half_pixel_centers}
    return ops.ResizeNearestNeighbor.apply(images, size, name=name, **grid)


def resize_area(
    images: TensorLike, size: TensorLike, align_corners: bool = False, name: str | None = None
) -> Tensor:
    """Each new pixel is the mean of the area that it covers."""
    return ops.ResizeArea.apply(images, size, align_corners=align_corners, name=name)


def sample_distorted_bounding_box(
    image_size: TensorLike,
    bounding_boxes: TensorLike,
    seed: int | None = None,
    seed2: int | None = None,
    min_object_covered: TensorLike = 0.1,
    aspect_ratio_range: Sequence[float] | None = None,
    area_range: Sequence[float] | None = None,
    max_attempts: int | None = None,
    use_image_if_no_bounding_boxes: bool | None = None,
    name: str | None = None,
) -> tuple[Tensor, Tensor, Tensor]:
    """A random crop that covers enough of one of the boxes: `begin`, `size` and its own box."""
    return ops.SampleDistortedBoundingBoxV2.apply(
        image_size,
        bounding_boxes,
        min_object_covered,
        seed=seed,
        seed2=seed2,
        aspect_ratio_range=aspect_ratio_range,
        area_range=area_range,
        max_attempts=max_attempts,
        use_image_if_no_bounding_boxes=use_image_if_no_bounding_boxes,
        name=name,
    )


def crop_and_resize(
    image: TensorLike,
    boxes: TensorLike,
    box_ind: TensorLike | None = None,
    crop_size: Any = None,
    method: str = "bilinear",
    extrapolation_value: float = 0,
    name: str | None = None,
    box_indices: TensorLike | None = None,
) -> Tensor:
    """Each box, taken from the image of the batch that its index names, at `crop_size`."""
    indices = either(box_indices, box_ind, "box_indices", "box_ind")
    return cropped_boxes(image, boxes, indices, crop_size, method, extrapolation_value, name)


def draw_bounding_boxes(
    images: TensorLike, boxes: TensorLike, name: str | None = None, colors: TensorLike | None = None
) -> Tensor:
    """A batch of float images with the outlines of their boxes."""
    return image.draw_bounding_boxes(images, boxes, colors, name)


def extract_image_patches(
    images: TensorLike,
    ksizes: Sequence[int] | None = None,
    strides: Any = None,
    rates: Any = None,
    padding: Any = None,
    name: str | None = None,
    sizes: Sequence[int] | None = None,
) -> Tensor:
    """The pixels in each place of a window over a batch, row by row, as one pixel's channels."""
    sides = either(sizes, ksizes, "sizes", "ksizes")
    return image.extract_patches(images, sides, strides, rates, padding, name)


resize_images = resize
resize_image_with_crop_or_pad = image.resize_with_crop_or_pad
transpose_image = image.transpose


__getattr__ = offer_over("headrace.image", __name__)
