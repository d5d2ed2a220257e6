"""GIF files, composed as TensorFlow composes them."""

from __future__ import annotations

import io
import struct
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from headrace.kernels import _lzw
from headrace.ops.images.picture import Picture, Wishes

_IMAGE, _EXTENSION, _GRAPHIC_CONTROL = b",", b"!", b"\xf9"
_HAS_COLOURS, _INTERLACED = 0x80, 0x40
_INTERLACED_PASSES = ((0, 8), (4, 8), (2, 4), (1, 2))


class _Frame(NamedTuple):
    left: int
    top: int
    width: int
    height: int
    interlaced: bool
    colours: bytes
    transparent: int
    index_bits: int
    packed: bytes

    def indices(self) -> np.ndarray:
        """Each pixel's place among the colours."""
        rows = np.empty((self.height, self.width), np.uint8)
        if _lzw.expand(self.packed, self.index_bits, rows.ravel()) < rows.size:
            raise ValueError("the pixels of a frame are damaged or too few")
        if not self.interlaced:
            return rows
        places = [np.arange(first, self.height, step) for first, step in _INTERLACED_PASSES]
        return rows[np.concatenate(places).argsort()]

    def paint(self, canvas: np.ndarray) -> None:
        """Draw the part of the frame that lies on the canvas."""
        area = canvas[self.top : self.top + self.height, self.left : self.left + self.width]
        indices = self.indices()[: area.shape[0], : area.shape[1]]
        colours, opaque = np.frombuffer(self.colours, np.uint8), indices != self.transparent
        if not self.colours or indices.max(initial=0, where=opaque) >= len(colours) // 3:
            raise ValueError("a pixel has a colour that the palette lacks")
        pixels = colours.reshape((-1, 3)).take(indices, 0, mode="clip")
        np.copyto(area, pixels, where=opaque.all() or opaque[..., None])


class Gif(Picture):
    """A GIF file, as RGB frames of the largest height and width that any frame has.

    Each frame is drawn over the one before, and the first over black.
    """

    name, magic = "GIF", b"GIF8"

    def __init__(self, data: memoryview, wishes: Wishes) -> None:
        channels = self.channels_among(wishes.channels or 3, (3,))
        self._frames = frames = list(_frames_in(io.BytesIO(data)))
        if not frames or not all(frame.height and frame.width for frame in frames):
            raise ValueError("the file has no frame, or an empty one")
        sides = max(frame.height for frame in frames), max(frame.width for frame in frames)
        self.shape = len(frames), *sides, channels

    def decode(self, out: np.ndarray) -> None:
        for index, canvas in enumerate(out):
            canvas[...] = out[index - 1] if index else 0
            self._frames[index].paint(canvas)


def _frames_in(file: io.BytesIO) -> Iterator[_Frame]:
    shared_colours, transparent = _colours(file, _read(file, 13)[10]), -1
    while (kind := file.read(1)) in (_IMAGE, _EXTENSION):
        if kind == _EXTENSION:
            label, content = _read(file, 1), _blocks(file)
            if label == _GRAPHIC_CONTROL and len(content) == 4 and content[0] & 1:
                transparent = content[3]
            continue
        left, top, width, height, flags = struct.unpack("<4HB", _read(file, 9))
        colours = _colours(file, flags) or shared_colours
        interlaced, index_bits, packed = bool(flags & _INTERLACED), _read(file, 1)[0], _blocks(file)
        yield _Frame(left, top, width, height, interlaced, colours, transparent, index_bits, packed)
        transparent = -1


def _read(file: io.BytesIO, size: int) -> bytes:
    if len(content := file.read(size)) < size:
        raise ValueError("the file ends early")
    return content


def _colours(file: io.BytesIO, flags: int) -> bytes:
    return _read(file, 6 << (flags & 7)) if flags & _HAS_COLOURS else b""


def _blocks(file: io.BytesIO) -> bytes:
    """The content of blocks that each start with their size, up to an empty one."""
    parts = []
    while size := _read(file, 1)[0]:
        parts.append(_read(file, size))
    return b"".join(parts)
