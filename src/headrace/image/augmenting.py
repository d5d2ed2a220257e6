"""Changes of images by a random amount.

Each `stateless_` form takes a pair of integers as its seed, and draws what TensorFlow draws.
"""

from __future__ import annotations

from typing import Any

from headrace import arrays, ops, random
from headrace.graph import static
from headrace.graph.conversion import convert_to_tensor, to_tensor
from headrace.graph.tensor import Tensor
from headrace.image.colour import (
    adjust_brightness,
    adjust_contrast,
    adjust_hue,
    adjust_saturation,
)
from headrace.image.files import adjust_jpeg_quality
from headrace.image.geometry import COLUMNS, ROWS
from headrace.image.sizes import with_pixels
from headrace.math.reductions import reduce
from headrace.typing import TensorLike
from headrace.values.dtypes import int32


def _around_zero(max_delta: Any, most: float = float("inf")) -> tuple[Any, Any]:
    if not 0 <= max_delta <= most:
        raise ValueError(f"max_delta must be from 0 to {most}, but is {max_delta}")
    return -max_delta, max_delta


def _rising(lower: Any, upper: Any, most: float = float("inf")) -> tuple[Any, Any]:
    if not 0 <= lower < upper <= most:
        raise ValueError(f"need 0 <= lower < upper <= {most}, but got {lower} and {upper}")
    return lower, upper


def random_brightness(image: TensorLike, max_delta: float, seed: int | None = None) -> Tensor:
    """`adjust_brightness` by a random amount between `-max_delta` and `max_delta`."""
    return adjust_brightness(image, random.uniform([], *_around_zero(max_delta), seed=seed))


def stateless_random_brightness(image: TensorLike, max_delta: float, seed: TensorLike) -> Tensor:
    """Like `random_brightness`, but the same for the same `seed`."""
    return adjust_brightness(image, random.stateless_uniform([], seed, *_around_zero(max_delta)))


def random_contrast(
    image: TensorLike, lower: float, upper: float, seed: int | None = None
) -> Tensor:
    """`adjust_contrast` by a random factor between `lower` and `upper`."""
    return adjust_contrast(image, random.uniform([], *_rising(lower, upper), seed=seed))


def stateless_random_contrast(
    image: TensorLike, lower: float, upper: float, seed: TensorLike
) -> Tensor:
    """Like `random_contrast`, but the same for the same `seed`."""
    return adjust_contrast(image, random.stateless_uniform([], seed, *_rising(lower, upper)))


def random_hue(image: TensorLike, max_delta: float, seed: int | None = None) -> Tensor:
    """`adjust_hue` by a random amount between `-max_delta` and `max_delta`, at most 0.5."""
    return adjust_hue(image, random.uniform([], *_around_zero(max_delta, 0.5), seed=seed))


def stateless_random_hue(image: TensorLike, max_delta: float, seed: TensorLike) -> Tensor:
    """Like `random_hue`, but the same for the same `seed`."""
    return adjust_hue(image, random.stateless_uniform([], seed, *_around_zero(max_delta, 0.5)))


def random_saturation(
    image: TensorLike, lower: float, upper: float, seed: int | None = None
) -> Tensor:
    """`adjust_saturation` by a random factor between `lower` and `upper`."""
    return adjust_saturation(image, random.uniform([], *_rising(lower, upper), seed=seed))


def stateless_random_saturation(
    image: TensorLike, lower: float, upper: float, seed: TensorLike | None = None
) -> Tensor:
    """Like `random_saturation`, but the same for the same `seed`, which must be given."""
    if seed is None:
        raise ValueError("seed must be a pair of integers, not None")
    return adjust_saturation(image, random.stateless_uniform([], seed, *_rising(lower, upper)))


def random_jpeg_quality(
    image: TensorLike, min_jpeg_quality: int, max_jpeg_quality: int, seed: int | None = None
) -> Tensor:
    """`adjust_jpeg_quality` at a random quality, which is below `max_jpeg_quality`."""
    bounds = _rising(min_jpeg_quality, max_jpeg_quality, 100)
    return adjust_jpeg_quality(image, random.uniform([], *bounds, int32, seed))


def stateless_random_jpeg_quality(
    image: TensorLike, min_jpeg_quality: int, max_jpeg_quality: int, seed: TensorLike
) -> Tensor:
    """Like `random_jpeg_quality`, but the same for the same `seed`."""
    bounds = _rising(min_jpeg_quality, max_jpeg_quality, 100)
    return adjust_jpeg_quality(image, random.stateless_uniform([], seed, *bounds, int32))


def _cropped(value: TensorLike, size: TensorLike, draw: Any, seed: Any, name: str | None) -> Tensor:
    value, size = to_tensor(value), convert_to_tensor(size, int32)
    room = arrays.shape(value) - size
    ops.Assert.apply(reduce(ops.All, room >= 0), ["the crop", size, "is larger than the tensor"])
    numbers = draw(arrays.shape(room), minval=0, maxval=int32.max, dtype=int32, seed=seed)
    box = arrays.slice(value, numbers % (room + 1), size, name)
    box.set_shape(static.shape_in(size))
    return box


def random_crop(
    value: TensorLike, size: TensorLike, seed: int | None = None, name: str | None = None
) -> Tensor:
    """A box of `size`, which has a number for each axis, from a random place in `value`."""
    return _cropped(value, size, random.uniform, seed, name)


def stateless_random_crop(
    value: TensorLike, size: TensorLike, seed: TensorLike, name: str | None = None
) -> Tensor:
    """Like `random_crop`, but the same for the same `seed`."""
    return _cropped(value, size, random.stateless_uniform, seed, name)


def _flipped(image: TensorLike, axis: int, seed: int | None) -> Tensor:
    image = with_pixels(image)
    shape: Any = [] if image.shape.rank == 3 else arrays.shape(image)[:-3]
    return ops.FlipImages.apply(image, random.uniform(shape, seed=seed) < 0.5, axis)


def random_flip_left_right(image: TensorLike, seed: int | None = None) -> Tensor:
    """Each image, with its columns reversed half of the time."""
    return _flipped(image, COLUMNS, seed)


def random_flip_up_down(image: TensorLike, seed: int | None = None) -> Tensor:
    """Each image, with its rows reversed half of the time."""
    return _flipped(image, ROWS, seed)


def _flipped_by_seed(image: TensorLike, axis: int, seed: TensorLike) -> Tensor:
    image = with_pixels(image)
    numbers = random.stateless_uniform(arrays.shape(image)[:-3], seed)
    # TensorFlow flips a single image on a low number, and those of a batch on high ones.
    chosen = arrays.where(ops.Equal.apply(arrays.rank(image), 3), numbers < 0.5, numbers > 0.5)
    return ops.FlipImages.apply(image, chosen, axis)


def stateless_random_flip_left_right(image: TensorLike, seed: TensorLike) -> Tensor:
    """Like `random_flip_left_right`, but the same for the same `seed`."""
    return _flipped_by_seed(image, COLUMNS, seed)


def stateless_random_flip_up_down(image: TensorLike, seed: TensorLike) -> Tensor:
    """Like `random_flip_up_down`, but the same for the same `seed`."""
    return _flipped_by_seed(image, ROWS, seed)
