"""Uncompressed BMP files, whose pixels are a view of their bytes."""

from __future__ import annotations

import struct

import numpy as np

from headrace.ops.images.picture import Picture, Wishes

_HEADER = struct.Struct("<10xI4xii2xHI")
_UNCOMPRESSED = (0, 3)


class Bmp(Picture):
    """A BMP file of 8, 24 or 32 bits for each pixel. As in TensorFlow, 8 bits mean grey."""

    name, magic = "BMP", b"BM"

    def __init__(self, data: memoryview, wishes: Wishes) -> None:
        if len(data) < _HEADER.size:
            raise ValueError("the file ends early")
        start, width, height, bits, compression = _HEADER.unpack_from(data)
        if bits not in (8, 24, 32) or compression not in _UNCOMPRESSED or width <= 0 or not height:
            raise ValueError("only uncompressed pixels of 8, 24 or 32 bits can be read")
        stored = bits // 8
        stride = -(-width * stored // 4) * 4
        if start + stride * (abs(height) - 1) + width * stored > len(data):
            raise ValueError("the file ends early")
        rows = np.ndarray((abs(height), width, stored), np.uint8, data, start, (stride, stored, 1))
        self._pixels = rows[::-1] if height > 0 else rows
        allowed = (1, 3, 4) if stored == 1 else (3, 4)
        self.shape = abs(height), width, self.channels_among(wishes.channels or stored, allowed)

    def decode(self, out: np.ndarray) -> None:
        out[..., :3] = self._pixels[..., 2::-1]
        out[..., 3:] = self._pixels[..., 3:] if self._pixels.shape[2] == 4 else 255
