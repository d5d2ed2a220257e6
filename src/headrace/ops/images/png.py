"""PNG files.

Pillow inflates and unfilters the rows. The chunks are read here, since Pillow's own reader skips
the checksum of the pixels and keeps only 8 bits of colour samples.
"""

from __future__ import annotations

import struct
import zlib
from collections import defaultdict

import numpy as np

from headrace.kernels import _memory
from headrace.ops.images.picture import Picture, Wishes
from headrace.ops.images.png_grey import LINEAR, to_grey
from headrace.values.names import import_extra

_HEADER = struct.Struct(">IIBBBBB")
_GREY, _RGB, _PALETTE, _GREY_ALPHA, _RGBA = 0, 2, 3, 4, 6
_COLOUR_TYPES = {1: _GREY, 2: _GREY_ALPHA, 3: _RGB, 4: _RGBA}
_SRGB_GAMMA = 45455

# For a colour type and bit depth: Pillow's mode, and the layouts that give each sample's bytes.
_LAYOUTS = {
    **{(kind, bits): ("P", [f"P;{bits}"]) for kind in (_GREY, _PALETTE) for bits in (1, 2, 4)},
    (_GREY, 8): ("L", ["L"]),
    (_PALETTE, 8): ("L", ["L"]),
    (_GREY_ALPHA, 8): ("LA", ["LA"]),
    (_RGB, 8): ("RGB", ["RGB"]),
    (_RGBA, 8): ("RGBA", ["RGBA"]),
    (_GREY, 16): ("LA", ["LA"]),
    (_GREY_ALPHA, 16): ("RGBA", ["RGBA"]),
    (_RGB, 16): ("RGB", ["RGB;16B", "RGB;16L"]),
    (_RGBA, 16): ("RGBA", ["RGBA;16B", "RGBA;16L"]),
}


class Png(Picture):
    """A PNG file."""

    name, magic = "PNG", b"\x89PNG\r\n\x1a\n"

    def __init__(self, data: memoryview, wishes: Wishes) -> None:
        self._chunks = chunks = _chunks_in(data)
        if len(chunks[b"IHDR"]) != _HEADER.size:
            raise ValueError("the header is missing")
        width, height, self._bits, self._kind, _, _, self._interlace = _HEADER.unpack(
            chunks[b"IHDR"]
        )
        if (self._kind, self._bits) not in _LAYOUTS or not width or not height:
            raise ValueError("the header is not valid")
        stored = {kind: count for count, kind in _COLOUR_TYPES.items()}
        own = stored.get(self._kind, 4 if chunks[b"tRNS"] else 3)
        self.shape = height, width, wishes.channels or own
        self.dtype = np.dtype(np.uint16 if wishes.wide else np.uint8)

    def decode(self, out: np.ndarray) -> None:
        pixels = _with_channels(self._pixels(), self.shape[2], self._gamma(), out.itemsize)
        if pixels.itemsize == out.itemsize:
            out[...] = pixels
        else:
            out[...] = pixels >> 8 if out.itemsize == 1 else pixels * np.uint16(257)

    def _gamma(self) -> int:
        """The power to which the file has raised the light, in 100,000ths."""
        if len(self._chunks[b"sRGB"]) == 1:
            return _SRGB_GAMMA
        stated = int.from_bytes(self._chunks[b"gAMA"][:4])
        return stated if 16 <= stated <= 625_000_000 else LINEAR

    def _samples(self) -> np.ndarray:
        """The numbers that the file stores for each pixel."""
        pillow, (height, width, _) = import_extra("PIL.Image", "image"), self.shape
        mode, layouts = _LAYOUTS[self._kind, self._bits]
        _memory.charge(8 * height * width * len(layouts))
        rows, parts = self._chunks[b"IDAT"], []
        for layout in layouts:
            image = pillow.frombytes(mode, (width, height), rows, "zip", layout, self._interlace)
            parts.append(np.frombuffer(image.tobytes(), np.uint8))
        if self._bits < 16:
            return parts[0].reshape((height, width, -1))
        return np.stack(parts, -1).reshape((height, width, -1)).view(">u2").astype(np.uint16)

    def _pixels(self) -> np.ndarray:
        """Grey or RGB over the whole range of the dtype, with alpha if the file has any."""
        samples, clear = self._samples(), self._chunks[b"tRNS"]
        if self._kind == _PALETTE:
            return _palette(self._chunks[b"PLTE"], clear).take(samples[..., 0], 0)
        pixels = samples * np.uint8(255 // (2**self._bits - 1)) if self._bits < 8 else samples
        if self._kind not in (_GREY, _RGB) or len(clear) != 2 * samples.shape[2]:
            return pixels
        opaque = (samples != np.frombuffer(clear, ">u2")).any(-1, keepdims=True)
        return np.dstack([pixels, opaque * pixels.dtype.type(np.iinfo(pixels.dtype).max)])


def _chunks_in(data: memoryview) -> dict[bytes, bytes]:
    """The content of the chunks of each type, joined. A type that is absent gives `b""`."""
    found, at = defaultdict(list), len(Png.magic)
    while b"IEND" not in found:
        end = at + 8 + int.from_bytes(data[at : at + 4])
        if end + 4 > len(data):
            raise ValueError("the file ends early")
        kind = bytes(data[at + 4 : at + 8])
        if zlib.crc32(data[at + 4 : end]) == int.from_bytes(data[end : end + 4]):
            found[kind].append(data[at + 8 : end])
        elif kind[:1].isupper():  # The others are optional, and may be left out.
            raise ValueError(f"the checksum of the chunk at byte {at} is wrong")
        at = end + 4
    return defaultdict(bytes, {kind: b"".join(parts) for kind, parts in found.items()})


def _palette(colours: bytes, alphas: bytes) -> np.ndarray:
    if not colours:
        raise ValueError("the palette is missing")
    table = np.frombuffer(colours[:768].ljust(768, b"\0"), np.uint8).reshape((256, 3))
    if not alphas:
        return table
    return np.column_stack([table, np.frombuffer(alphas[:256].ljust(256, b"\xff"), np.uint8)])


def _with_channels(pixels: np.ndarray, wanted: int, gamma: int, kept_bytes: int) -> np.ndarray:
    """Grey for 1 or 2 channels and RGB for 3 or 4, with alpha for 2 and 4."""
    have = pixels.shape[2]
    if have == wanted:
        return pixels
    colour = pixels[..., : 1 if have < 3 else 3]
    if have < 3 <= wanted:
        colour = colour.repeat(3, -1)
    elif wanted < 3 <= have:
        colour = to_grey(colour, gamma, kept_bytes)[..., None]
    if wanted % 2:
        return colour
    opaque = np.full(pixels.shape[:2], np.iinfo(pixels.dtype).max, pixels.dtype)
    return np.dstack([colour, opaque if have % 2 else pixels[..., -1]])


def encoded(image: np.ndarray, level: int) -> bytes:
    """An image of uint8 or uint16 with 1 to 4 channels, as a PNG file."""
    height, width, channels = image.shape
    rows = image.astype(image.dtype.newbyteorder(">"), "C").reshape((height, -1)).view(np.uint8)
    # Filter 2 stores how each row differs from the one above.
    filtered = np.insert(np.diff(rows, axis=0, prepend=np.uint8(0)), 0, 2, axis=1)
    header = _HEADER.pack(width, height, 8 * image.itemsize, _COLOUR_TYPES[channels], 0, 0, 0)
    chunks = [b"IHDR" + header, b"IDAT" + zlib.compress(filtered.tobytes(), level), b"IEND"]
    return Png.magic + b"".join(
        (len(chunk) - 4).to_bytes(4) + chunk + zlib.crc32(chunk).to_bytes(4) for chunk in chunks
    )
