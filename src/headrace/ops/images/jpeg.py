"""JPEG files, through the libjpeg-turbo that Pillow has loaded."""

from __future__ import annotations

import io
import os
from functools import cache
from typing import Any

import numpy as np

from headrace.kernels import _jpeg, _memory, _views
from headrace.kernels._views import Views
from headrace.ops.images.picture import Picture, Wishes, unfit_pillow
from headrace.ops.sizes import check_size
from headrace.values.names import import_extra
from headrace.values.strings import Strings

_DENSITY_UNIT_AT = 13


@cache
def _bind() -> None:
    try:
        _jpeg.bind(os.fsencode(import_extra("PIL._imaging", "image").__file__ or ""))
    except LookupError as error:
        raise unfit_pillow("JPEG", "libjpeg-turbo", str(error)) from None


def stored_shapes(files: Strings) -> np.ndarray:
    """The height, width and components that each file's header states."""
    _bind()
    return _jpeg.headers(*files.spans())[:, :3]


class Jpegs:
    """A vector of JPEG files, or a window (top, left, height, width) of each.

    A file at fault raises `ValueError(message, index)`.
    """

    def __init__(self, files: Strings, wishes: Wishes, windows: np.ndarray | None = None) -> None:
        _bind()
        self._spans, self._wishes = files.spans(), wishes
        headers = _jpeg.headers(*self._spans)
        components, sides = headers[:, 2], -(-headers[:, :2] // wishes.ratio)
        channels = np.where(wishes.channels, wishes.channels, np.minimum(components, 3))
        _require(channels % 2 == 1, "a JPEG file gives 1 or 3 channels")
        _require((components < 4) | (channels == 3), "CMYK cannot be made grey")
        self._corners = np.zeros_like(sides)
        if windows is not None:
            self._corners, wanted = windows[:, :2].astype(np.int64, "C"), windows[:, 2:]
            inside = (self._corners >= 0) & (wanted > 0) & (self._corners + wanted <= sides)
            if not inside.all():
                at = int(inside.all(1).argmin())
                raise ValueError(f"the crop window {windows[at]} is not within {sides[at]}", at)
            sides = np.ascontiguousarray(wanted)
        self.shapes = np.column_stack([sides, channels])
        # Several scans are gathered as 2-byte coefficients, however little of the image is wanted.
        held = headers.prod(1)
        self._held_bytes, largest = 2 * int(held.max()), int(held.argmax())
        if self._held_bytes:
            check_size("a progressive JPEG", headers[largest, :3].tolist(), 2, largest)

    def decode(self, images: Views) -> None:
        """Fill a contiguous uint8 array for each file, in one call without the GIL."""
        wishes = self._wishes
        _memory.charge(self._held_bytes)
        options = {
            "ratio": wishes.ratio,
            "fast_dct": wishes.fast_dct,
            "fancy_upsampling": wishes.fancy_upscaling,
            "recover_truncated": wishes.accept_truncated,
            "acceptable_fraction": wishes.acceptable_fraction,
        }
        _jpeg.decode(*self._spans, self._corners, images, options)


def _require(holds: np.ndarray, message: str) -> None:
    if not holds.all():
        raise ValueError(message, int(holds.argmin()))


class Jpeg(Picture):
    """One JPEG file among files of other formats."""

    name, magic = "JPEG", b"\xff\xd8\xff"

    def __init__(self, data: memoryview, wishes: Wishes) -> None:
        self._file = Jpegs(Strings.from_bytes([bytes(data)]), wishes)
        self.shape = tuple(self._file.shapes[0].tolist())

    def decode(self, out: np.ndarray) -> None:
        self._file.decode(_views.of_stacked(out.reshape((1, *self.shape))))


def encoded(image: np.ndarray, density_unit: str, **options: Any) -> bytes:
    """A grey or RGB image as a JPEG file. The options are Pillow's."""
    pillow, file = import_extra("PIL.Image", "image"), io.BytesIO()
    pillow.fromarray(image[..., 0] if image.shape[2] == 1 else image).save(file, "JPEG", **options)
    if density_unit == "cm":
        file.getbuffer()[_DENSITY_UNIT_AT] = 2
    return file.getvalue()


def encoded_at_qualities(images: Views, qualities: np.ndarray) -> Strings:
    """Grey or RGB images as JPEG files, in one call without the GIL."""
    _bind()
    return Strings.end_to_end(*_jpeg.encode(images, qualities.astype(np.int64)))
