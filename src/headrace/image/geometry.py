"""Cropping, padding, flipping and turning images."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from headrace import arrays, ops, random
from headrace.control import cond
from headrace.graph import static
from headrace.graph.conversion import convert_to_tensor, to_tensor
from headrace.graph.tensor import Tensor
from headrace.image.sizes import as_images, as_sizes, at_least_zero, require, sides_of
from headrace.math.reductions import reduce
from headrace.typing import TensorLike
from headrace.values import dtypes

_ROWS, _COLUMNS = -3, -2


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


def random_crop(
    value: TensorLike, size: TensorLike, seed: int | None = None, name: str | None = None
) -> Tensor:
    """A box of `size`, which has a number for each axis, from a random place in `value`."""
    value, size = to_tensor(value), convert_to_tensor(size, dtypes.int32)
    room = arrays.shape(value) - size
    ops.Assert.apply(reduce(ops.All, room >= 0), ["the crop", size, "is larger than the tensor"])
    draws = random.uniform(arrays.shape(room), 0, dtypes.int32.max, dtypes.int32, seed)
    box = arrays.slice(value, draws % (room + 1), size, name)
    box.set_shape(static.shape_in(size))
    return box


def _flipped(image: Any, axis: int) -> Tensor:
    image = to_tensor(image)
    image.shape.with_rank_at_least(3)
    return ops.FlipImages.apply(image, True, axis)


def flip_left_right(image: TensorLike) -> Tensor:
    """The image with its columns in reverse order."""
    return _flipped(image, _COLUMNS)


def flip_up_down(image: TensorLike) -> Tensor:
    """The image with its rows in reverse order."""
    return _flipped(image, _ROWS)


def _flipped_by_chance(image: Any, axis: int, seed: int | None) -> Tensor:
    image = to_tensor(image)
    single = image.shape.with_rank_at_least(3).rank == 3
    chosen = random.uniform([] if single else arrays.shape(image)[:-3], seed=seed) < 0.5
    return ops.FlipImages.apply(image, chosen, axis)


def random_flip_left_right(image: TensorLike, seed: int | None = None) -> Tensor:
    """Each image, with its columns reversed half of the time."""
    return _flipped_by_chance(image, _COLUMNS, seed)


def random_flip_up_down(image: TensorLike, seed: int | None = None) -> Tensor:
    """Each image, with its rows reversed half of the time."""
    return _flipped_by_chance(image, _ROWS, seed)


def transpose(image: TensorLike, name: str | None = None) -> Tensor:
    """The image with its rows as columns."""
    image = as_images(image)
    return arrays.transpose(image, [1, 0, 2] if image.ndim == 3 else [0, 2, 1, 3], name=name)


def rot90(image: TensorLike, k: TensorLike = 1, name: str | None = None) -> Tensor:
    """The image after `k` quarter turns counterclockwise."""
    image, turns = as_images(image), arrays.cast(k, dtypes.int32) % 4
    turns.shape.assert_has_rank(0)
    image = ops.FlipImages.apply(image, (turns > 0) & (turns < 3), _COLUMNS)
    image = ops.FlipImages.apply(image, turns >= 2, _ROWS, name=name)
    if turns.known is not None:
        return transpose(image) if turns.known % 2 else image
    return cond(turns % 2 > 0, lambda: transpose(image), lambda: image)
