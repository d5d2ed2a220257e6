"""Which source pixels make each resized one along an axis, and with what weights.

All of it is in float32 and in TensorFlow's order of operations, which decides the last bits.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

import numpy as np

_CUBIC_STEPS = 1024
_cached = lru_cache(maxsize=256)


class Axis(NamedTuple):
    """An axis before and after resizing, and how the two grids of pixels line up."""

    before: int
    after: int
    align_corners: bool = False
    half_pixel_centers: bool = False

    @property
    def scale(self) -> np.float32:
        """The distance between new pixels, in old ones."""
        ends = int(self.align_corners and self.after > 1)
        return np.float32(self.before - ends) / np.float32(self.after - ends)

    def steps(self) -> np.ndarray:
        """The index of each new pixel."""
        return np.arange(self.after, dtype=np.float32)

    def places(self) -> np.ndarray:
        """Where each new pixel lies among the old ones."""
        offset = 0.5 if self.half_pixel_centers else 0
        return (self.steps() + offset) * self.scale - offset

    def clamped(self, indices: np.ndarray) -> np.ndarray:
        """Whole numbers as indices that lie inside the old axis."""
        return np.clip(indices, 0, self.before - 1).astype(np.int64)


class Taps(NamedTuple):
    """A row of indices and a row of weights for each new pixel."""

    indices: np.ndarray
    weights: np.ndarray


@_cached
def nearest(axis: Axis) -> np.ndarray:
    """The index of the old pixel that each new one copies."""
    places = (axis.steps() + (0.5 if axis.half_pixel_centers else 0)) * axis.scale
    return axis.clamped(np.floor(places.astype(np.float64) + (0.5 if axis.align_corners else 0)))


@_cached
def linear(axis: Axis) -> tuple[np.ndarray, np.ndarray]:
    """The indices below and above each new pixel, and the share of the one above."""
    places = axis.places()
    below = np.floor(places)
    return axis.clamped(np.stack([below, np.ceil(places)])), places - below


@_cached
def cubic(axis: Axis) -> Taps:
    """Cubic convolution, with places rounded to 1/1024 of a pixel."""
    places = axis.places()[:, None]
    below, around = np.floor(places), np.arange(-1, 3)
    x = np.abs(np.rint((places - below) * _CUBIC_STEPS) / _CUBIC_STEPS - around)
    a = -0.5 if axis.half_pixel_centers else -0.75
    near, far = ((a + 2) * x - (a + 3)) * x * x + 1, ((a * x - 5 * a) * x + 8 * a) * x - 4 * a
    weights, indices = np.where(x <= 1, near, far).astype(np.float32), axis.clamped(below + around)
    if axis.half_pixel_centers:
        weights = _normalized(weights * (indices == below + around))
    return Taps(indices, weights)


@_cached
def area(axis: Axis) -> Taps:
    """How much of each old pixel a new one covers."""
    start, stop = ((axis.steps()[:, None] + side) * axis.scale for side in (0, 1))
    first = np.floor(start)
    cells = first + np.arange((np.ceil(stop) - first).max(), dtype=np.float32)
    covered = np.maximum(np.minimum(cells + 1, stop) - np.maximum(cells, start), 0)
    return Taps(
        axis.clamped(cells), np.where((cells < start) & (cells + 1 > stop), axis.scale, covered)
    )


def _lanczos(radius: int) -> Callable[[np.ndarray], np.ndarray]:
    def weight(x: np.ndarray) -> np.ndarray:
        pi = np.float32(np.pi)
        wave = radius * np.sin(pi * x) * np.sin(pi * x / radius) / (pi * pi * x * x)
        return np.where(x <= 1e-3, 1, wave)

    return weight


def _keys_cubic(x: np.ndarray) -> np.ndarray:
    return np.where(x >= 1, ((-0.5 * x + 2.5) * x - 4) * x + 2, (1.5 * x - 2.5) * x * x + 1)


def _mitchell_cubic(x: np.ndarray) -> np.ndarray:
    far = ((-7 / 18 * x + 2) * x - 10 / 3) * x + 16 / 9
    return np.where(x >= 1, far, (7 / 6 * x - 2) * x * x + 8 / 9)


FILTERS: dict[str, tuple[float, Callable[[np.ndarray], np.ndarray]]] = {
    "triangle": (1, lambda x: 1 - x),
    "gaussian": (1.5, lambda x: np.exp(-2 * x * x)),
    "keyscubic": (2, _keys_cubic),
    "mitchellcubic": (2, _mitchell_cubic),
    "lanczos3": (3, _lanczos(3)),
    "lanczos5": (5, _lanczos(5)),
}
"""Each filter's radius, and its weight at a distance below that."""


@_cached
def filtered(axis: Axis, name: str, antialias: bool) -> Taps:
    """A filter around each new pixel. With `antialias` it widens as the image shrinks."""
    radius, weight = FILTERS[name]
    scale = np.float32(1 / np.float64(np.float32(axis.after) / np.float32(axis.before)))
    spread = max(scale, np.float32(1)) if antialias else np.float32(1)
    centres = (axis.steps()[:, None] + 0.5) * scale
    first = np.maximum(np.ceil(centres - radius * spread - 0.5), 0)
    last = np.minimum(np.floor(centres + radius * spread - 0.5), axis.before - 1)
    cells = first + np.arange((last - first).max() + 1, dtype=np.float32)
    distances = np.abs((cells + 0.5 - centres) * (1 / spread))
    weights = np.where((cells <= last) & (distances < radius), weight(distances), 0)
    return Taps(axis.clamped(cells), _normalized(weights))


def _normalized(weights: np.ndarray) -> np.ndarray:
    # The last of the running sums, since `sum` does not add from left to right.
    return weights * (1 / weights.cumsum(1)[:, -1:])
