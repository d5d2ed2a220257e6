"""Cropping, padding, flipping and turning images."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from headrace import arrays, ops
from headrace.control import cond
from headrace.graph import static
from headrace.graph.tensor import Tensor
from headrace.image.sizes import as_images, as_sizes, at_least_zero, require, sides_of, with_pixels
from headrace.typing import TensorLike
from headrace.values import dtypes

ROWS, COLUMNS = -3, -2


def _on_sides(image: Tensor, values: Sequence[Any], elsewhere: Any) -> list[Any]:
    """A value for each axis, given those for the height and the width."""
    return [*[elsewhere] * (len(image.shape) - 3), *values, elsewhere]


def _with_sides(result: Tensor, image: Tensor, sides: Sequence[Any]) -> Tensor:
    """`result`, with the static shape of `image` at another height and width."""
    known = [static.known_int(side) if isinstance(side, Tensor) else side for side in sides]
    result.set_shape(image.shape[:-3] + known + image.shape[-1:])
    return result


def _cropped(image: Tensor, offsets: Sequence[Any], sides: Sequence[Any]) -> Tensor:
    box = arrays.slice(image, _on_sides(image, offsets, 0), _on_sides(image, sides, -1))
    return _with_sides(box, image, sides)


def crop_to_bounding_box(
    image: TensorLike,
    offset_height: TensorLike,
    offset_width: TensorLike,
    target_height: TensorLike,
    target_width: TensorLike,
) -> Tensor:
    """The box of the target size whose top left corner is at the offsets."""
    image = as_images(image)
    offsets, targets = as_sizes(offset_height, offset_width), as_sizes(target_height, target_width)
    for side, offset, target in zip(sides_of(image), offsets, targets, strict=True):
        require(offset >= 0, "the offsets must not be negative")
        require(target > 0, "the target height and width must be positive")
        require(offset + target <= side, "the box must lie inside the image")
    return _cropped(image, offsets, targets)


def pad_to_bounding_box(
    image: TensorLike,
    offset_height: TensorLike,
    offset_width: TensorLike,
    target_height: TensorLike,
    target_width: TensorLike,
) -> Tensor:
    """Zeros of the target size, with the image's top left corner at the offsets."""
    image = as_images(image)
    offsets, targets = as_sizes(offset_height, offset_width), as_sizes(target_height, target_width)
    margins = []
    for side, offset, target in zip(sides_of(image), offsets, targets, strict=True):
        require(offset >= 0, "the offsets must not be negative")
        require(offset + side <= target, "the image must lie inside the target")
        margins.append([offset, target - offset - side])
    return _with_sides(arrays.pad(image, _on_sides(image, margins, [0, 0])), image, targets)


def resize_with_crop_or_pad(
    image: TensorLike, target_height: TensorLike, target_width: TensorLike
) -> Tensor:
    """The image at the target size, cropped or padded with zeros evenly on both sides."""
    image, targets = as_images(image), as_sizes(target_height, target_width)
    cuts, kept, margins = [], [], []
    for side, target in zip(sides_of(image), targets, strict=True):
        surplus = at_least_zero(side - target)
        cuts.append(surplus // 2)
        kept.append(side - surplus)
        margins.append(at_least_zero(target - side) // 2)
    cropped = crop_to_bounding_box(image, cuts[0], cuts[1], kept[0], kept[1])
    return pad_to_bounding_box(cropped, margins[0], margins[1], target_height, target_width)


def central_crop(image: TensorLike, central_fraction: float | Tensor) -> Tensor:
    """The middle of the image: this fraction of its height and of its width."""
    fraction = central_fraction
    if isinstance(fraction, Tensor) and fraction.known is not None:
        fraction = float(fraction.known)
    require((fraction > 0) & (fraction <= 1), "central_fraction must be above 0 and at most 1")
    image = as_images(image)
    sides = sides_of(image)
    cuts = [_margin(side, fraction) for side in sides]
    return _cropped(image, cuts, [side - 2 * cut for side, cut in zip(sides, cuts, strict=True)])


def _margin(side: Any, fraction: Any) -> Any:
    if not isinstance(side, Tensor) and not isinstance(fraction, Tensor):
        return int((side - side * fraction) / 2)
    side, fraction = (arrays.cast(number, dtypes.float64) for number in (side, fraction))
    return arrays.cast((side - side * fraction) / 2, dtypes.int32)


def flip_left_right(image: TensorLike) -> Tensor:
    """The image with its columns in reverse order."""
    return ops.FlipImages.apply(with_pixels(image), True, COLUMNS)


def flip_up_down(image: TensorLike) -> Tensor:
    """The image with its rows in reverse order."""
    return ops.FlipImages.apply(with_pixels(image), True, ROWS)


def transpose(image: TensorLike, name: str | None = None) -> Tensor:
    """The image with its rows as columns."""
    image = as_images(image)
    return arrays.transpose(image, [1, 0, 2] if image.ndim == 3 else [0, 2, 1, 3], name=name)


def rot90(image: TensorLike, k: TensorLike = 1, name: str | None = None) -> Tensor:
    """The image after `k` quarter turns counterclockwise."""
    image, turns = as_images(image), arrays.cast(k, dtypes.int32) % 4
    turns.shape.assert_has_rank(0)
    image = ops.FlipImages.apply(image, (turns > 0) & (turns < 3), COLUMNS)
    image = ops.FlipImages.apply(image, turns >= 2, ROWS, name=name)
    if turns.known is not None:
        return transpose(image) if turns.known % 2 else image
    return cond(turns % 2 > 0, lambda: transpose(image), lambda: image)


def extract_patches(
    images: TensorLike,
    sizes: Sequence[int],
    strides: Sequence[int],
    rates: Sequence[int],
    padding: str,
    name: str | None = None,
) -> Tensor:
    """The pixels in each place of a window over a batch, row by row, as one pixel's channels.

    `sizes`, `strides` and `rates` (the steps within a window) are each `[1, rows, columns, 1]`.
    """
    return ops.ExtractImagePatches.apply(images, sizes, strides, rates, padding, name=name)
