"""JPEG files. simplejpeg reads them with TensorFlow's pixels, and Pillow writes its bytes."""

from __future__ import annotations

import io
import re
from functools import cache
from types import ModuleType
from typing import Any

import numpy as np

from headrace.ops.images.picture import Picture, Wishes
from headrace.values.names import import_extra

_CHANNELS = {"Gray": 1, "CMYK": 4, "YCCK": 4}
_MARKER = re.compile(rb"\xff[\xc0-\xfe]")
_START_OF_SCAN, _END_OF_IMAGE, _ADOBE_MARK = b"\xff\xda", b"\xff\xd9", b"\xff\xee\x00\x0eAdobe"
_DENSITY_UNIT_AT = 13


@cache
def _simplejpeg() -> ModuleType:
    return import_extra("simplejpeg", "image")


class Jpeg(Picture):
    """A JPEG file. `stored_shape` is its shape before any wishes."""

    name, magic = "JPEG", b"\xff\xd8\xff"

    def __init__(self, data: memoryview, wishes: Wishes) -> None:
        self._data, self._wishes = data, wishes
        try:
            height, width, colours, _ = _simplejpeg().decode_jpeg_header(data, strict=False)
        except KeyError:
            raise ValueError("the header ends early, or states an unusual subsampling") from None
        stored = _CHANNELS.get(colours, 3)
        self.stored_shape = height, width, stored
        channels = self.channels_among(wishes.channels or min(stored, 3), (1, 3))
        if (stored, channels) == (4, 1):
            raise ValueError("CMYK cannot be made grey")
        self.shape = -(-height // wishes.ratio), -(-width // wishes.ratio), channels

    def decode(self, out: np.ndarray) -> None:
        if self.stored_shape[2] != 4:
            self._decode_as("RGB" if self.shape[2] == 3 else "GRAY", out)
            return
        inks = np.empty((*self.shape[:2], 4), np.uint8)
        self._decode_as("CMYK", inks)
        # Adobe's programs store how much of each ink is absent.
        absent = (inks if _ADOBE_MARK in bytes(self._data) else ~inks).astype(np.uint16)
        out[...] = absent[..., :3] * absent[..., 3:] // 255

    def _decode_as(self, colours: str, out: np.ndarray) -> None:
        wishes, decode = self._wishes, _simplejpeg().decode_jpeg
        options: dict[str, Any] = {
            "fastdct": wishes.fast_dct,
            "fastupsample": not wishes.fancy_upscaling,
            "buffer": out,
        }
        if wishes.ratio > 1:
            options.update(min_height=len(out), min_width=out.shape[1], min_factor=wishes.ratio)
        try:
            decode(self._data, colours, **options)
        except ValueError as flaw:
            # Many files in public data sets have flaws that cost no pixels, such as stray bytes.
            header, scans = _header_and_scans(self._data)
            if _END_OF_IMAGE not in scans and not wishes.accept_truncated:
                raise ValueError("the file ends early") from None
            # After a flaw simplejpeg also passes over a fatal error, which leaves rows unwritten.
            out[-1] = unwritten = np.random.default_rng(0).integers(256, size=out.shape[1:])
            decode(b"".join([*header, scans]), colours, strict=False, **options)
            if np.array_equal(out[-1], unwritten):
                raise flaw


def _header_and_scans(data: memoryview) -> tuple[list[bytes], bytes]:
    """The header's segments without any stray bytes between them, and the rest of the file."""
    segments, at = [bytes(data[:2])], 2
    while (marker := _MARKER.search(data, at)) and marker[0] != _START_OF_SCAN:
        at = marker.end() + int.from_bytes(data[marker.end() : marker.end() + 2])
        segments.append(bytes(data[marker.start() : at]))
    return segments, bytes(data[marker.start() :]) if marker else b""


def encoded(image: np.ndarray, density_unit: str, **options: Any) -> bytes:
    """A grey or RGB image as a JPEG file. The options are Pillow's."""
    pillow, file = import_extra("PIL.Image", "image"), io.BytesIO()
    pillow.fromarray(image[..., 0] if image.shape[2] == 1 else image).save(file, "JPEG", **options)
    if density_unit == "cm":
        file.getbuffer()[_DENSITY_UNIT_AT] = 2
    return file.getvalue()
