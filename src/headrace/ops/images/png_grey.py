"""The grey of a PNG file's colours, with libpng's rounding. A gamma is given in 100,000ths."""

from __future__ import annotations

import math

import numpy as np

LINEAR = 100_000
_WEIGHTS = np.array([9797, 19234, 3737], np.uint32)  # in 32768ths
_HALF = 16384
_NARROWED_BITS = 11


def to_grey(colours: np.ndarray, gamma: int, kept_bytes: int) -> np.ndarray:
    """The colours, mixed as amounts of light. `kept_bytes` of each result will be used."""
    if not _matters(gamma) and not _matters(_inverse(gamma)):
        rounding = _HALF if colours.itemsize == 2 else 0
        return ((colours @ _WEIGHTS + rounding) >> 15).astype(colours.dtype)
    narrowed = colours.itemsize > kept_bytes
    bits = _NARROWED_BITS if narrowed else 8 * colours.itemsize
    unused = 8 * colours.itemsize - bits
    light = _powers(_inverse(gamma), bits, colours.dtype)[colours >> unused]
    mixed = (light @ _WEIGHTS + _HALF) >> 15
    grey = _powers(_inverse(_inverse(gamma)), bits, colours.dtype)[mixed >> unused]
    red, green, blue = np.moveaxis(colours, -1, 0)
    return np.where(
        (red == green) & (red == blue), _to_nearest_byte(red) if narrowed else red, grey
    )


def _matters(gamma: int) -> bool:
    return abs(gamma - LINEAR) > 5000


def _inverse(gamma: int) -> int:
    return math.floor(LINEAR**2 / gamma + 0.5)


def _powers(gamma: int, bits: int, dtype: np.dtype) -> np.ndarray:
    """Each fraction of this many bits, to the power of `gamma`, over the range of the dtype."""
    fractions = np.arange(1 << bits) / ((1 << bits) - 1)
    power = gamma / LINEAR if _matters(gamma) else 1
    return np.floor(np.iinfo(dtype).max * fractions**power + 0.5).astype(dtype)


def _to_nearest_byte(samples: np.ndarray) -> np.ndarray:
    """16-bit samples as multiples of 257, as judged by their first 11 bits."""
    halfway = np.arange(255) * 257 + 128
    bounds = (halfway * ((1 << _NARROWED_BITS) - 1) + 32768) // 65535
    return (bounds.searchsorted(samples >> (16 - _NARROWED_BITS)) * 257).astype(samples.dtype)
