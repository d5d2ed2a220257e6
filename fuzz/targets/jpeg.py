"""Windows of JPEG files. The vector path is our own decoder, and the portable one libjpeg-turbo."""

import io
from collections.abc import Iterator
from random import Random
from typing import Any

from inputs import columns, mutated, size
from outcomes import attempt
from PIL import Image

from headrace import ops


def _file(rng: Random, height: int, width: int) -> bytes:
    mode = rng.choice(["L", "RGB", "RGB", "RGB"])
    coarse = [1 + size(rng, side - 1 or 1) for side in (width, height)]
    image = Image.frombytes(mode, coarse, rng.randbytes(coarse[0] * coarse[1] * len(mode)))
    file = io.BytesIO()
    image.resize((width, height)).save(
        file,
        "JPEG",
        quality=rng.randint(1, 100),
        subsampling=rng.randrange(3),
        optimize=rng.random() < 0.7,
        restart_marker_blocks=rng.choice([0, 0, 1, 5]),
    )
    return file.getvalue()


def generate(rng: Random) -> dict[str, Any]:
    height, width = 1 + size(rng, 70), 1 + size(rng, 150)
    top, left = size(rng, height) % height, size(rng, width) % width
    return {
        "data": mutated(rng, _file(rng, height, width)),
        "window": [top, left, rng.randint(1, height - top), rng.randint(1, width - left)],
        "channels": rng.choice([0, 1, 3]),
    }


def run(data: bytes, window: list[int], channels: int) -> Iterator:
    (column,) = columns([data])
    yield attempt(ops.DecodeJpeg.apply, column.reshape(()), channels=channels)
    yield attempt(ops.DecodeAndCropJpeg.apply, column.reshape(()), window, channels=channels)
