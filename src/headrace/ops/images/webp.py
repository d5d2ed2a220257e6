"""WebP files, through the libwebp that Pillow has loaded."""

from __future__ import annotations

import ctypes
import io
from functools import cache
from typing import Any

import numpy as np

from headrace.kernels import _memory
from headrace.ops.images.picture import Picture, Wishes, unfit_pillow
from headrace.values.names import import_extra

_DECODER_VERSION = 0x0200  # The library compares only the first byte with its own.


@cache
def _libwebp() -> Any:
    """Unlike Pillow's reader, a call through ctypes drops the GIL and fills our own array."""
    library = ctypes.CDLL(import_extra("PIL._webp", "image").__file__)
    if not hasattr(library, "WebPDecodeRGBInto"):
        raise unfit_pillow("WebP", "libwebp", "WebPDecodeRGBInto")
    pointer, size = ctypes.c_void_p, ctypes.c_size_t
    library.WebPGetFeaturesInternal.argtypes = pointer, size, pointer, ctypes.c_int
    for decode in (library.WebPDecodeRGBInto, library.WebPDecodeRGBAInto):
        decode.argtypes, decode.restype = (pointer, size, pointer, size, ctypes.c_int), pointer
    return library


class WebP(Picture):
    """A WebP file, as frames. An animation has an alpha channel of its own."""

    name, magic, magic_at = "WebP", b"WEBP", 8

    def __init__(self, data: memoryview, wishes: Wishes) -> None:
        self._data, features = np.frombuffer(data, np.uint8), (ctypes.c_int * 10)()
        self._span = self._data.ctypes.data, len(data)
        if _libwebp().WebPGetFeaturesInternal(*self._span, features, _DECODER_VERSION):
            raise ValueError("the header is damaged or ends early")
        width, height, has_alpha, self._animated = features[:4]
        own = 4 if has_alpha or self._animated else 3
        count = self._frame_count() if self._animated else 1
        self.shape = count, height, width, self.channels_among(wishes.channels or own, (3, 4))

    def _frame_count(self) -> int:
        """Counted here, since Pillow takes memory for the canvas as it opens a file."""
        data, at, count = self._data.data, 12, 0
        while at + 8 <= min(len(data), 8 + int.from_bytes(data[4:8], "little")):
            count += data[at : at + 4] == b"ANMF"
            at += 8 + (int.from_bytes(data[at + 4 : at + 8], "little") + 1) // 2 * 2
        if not count:
            raise ValueError("the animation has no frame")
        return count

    def decode(self, out: np.ndarray) -> None:
        _, height, width, channels = out.shape
        _memory.charge(12 * height * width)
        if self._animated:
            self._decode_animation(out)
            return
        decode = _libwebp().WebPDecodeRGBInto if channels == 3 else _libwebp().WebPDecodeRGBAInto
        if not decode(*self._span, out.ctypes.data, out.nbytes, width * channels):
            raise ValueError("the pixels are damaged or end early")

    def _decode_animation(self, out: np.ndarray) -> None:
        plugin = import_extra("PIL.WebPImagePlugin", "image")
        try:
            animation = plugin.WebPImageFile(io.BytesIO(self._data.data))
            for index, frame in enumerate(out):
                animation.seek(index)
                frame[...] = np.asarray(animation.convert("RGBA"))[..., : out.shape[3]]
        except (OSError, EOFError, SyntaxError) as error:
            raise ValueError(str(error)) from error
