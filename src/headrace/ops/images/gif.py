"""GIF files, through Pillow."""

from __future__ import annotations

import io
import struct
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from headrace.kernels import _memory
from headrace.ops.images.picture import Picture, Wishes
from headrace.values.names import import_extra


class Gif(Picture):
    """A GIF file, as RGB frames. What no frame has painted is black."""

    name, magic = "GIF", b"GIF8"

    def __init__(self, data: memoryview, wishes: Wishes) -> None:
        channels = self.channels_among(wishes.channels or 3, (3,))
        with _damage_as_value_error():
            self._file = import_extra("PIL.GifImagePlugin", "image").GifImageFile(io.BytesIO(data))
            self.shape = self._file.n_frames, self._file.height, self._file.width, channels

    def decode(self, out: np.ndarray) -> None:
        _memory.charge(4 * out[0].nbytes)
        with _damage_as_value_error():
            for index, frame in enumerate(out):
                self._file.seek(index)
                pixels = np.asarray(self._file.convert("RGBA"))
                np.multiply(pixels[..., :3], pixels[..., 3:] > 0, out=frame)


@contextmanager
def _damage_as_value_error() -> Iterator[None]:
    too_large = import_extra("PIL.Image", "image").DecompressionBombError
    try:
        yield
    except (OSError, EOFError, SyntaxError, IndexError, struct.error, too_large) as error:
        raise ValueError(str(error)) from error
