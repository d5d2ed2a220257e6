"""The headers, chunks and segments of BMP, PNG, JPEG, GIF and WebP files."""

import io
import struct
import warnings
import zlib
from collections.abc import Iterator
from random import Random
from typing import Any

from inputs import columns, mutated, size
from outcomes import attempt
from PIL import Image

from headrace import ops
from headrace.ops.images.png import Png

_SAMPLES_BY_COLOUR_TYPE = {0: 1, 2: 3, 3: 1, 4: 2, 6: 4}

warnings.simplefilter("ignore", Image.DecompressionBombWarning)


def _stated(rng: Random, true_size: int) -> int:
    wild = [0, 1, -true_size, true_size + 1, 1 << 16, 2**31 - 1, -(2**31)]
    return rng.choice(wild) if rng.random() < 0.1 else true_size


def _bmp(rng: Random, width: int, height: int) -> bytes:
    bits, start = rng.choice([1, 8, 24, 32]), 54
    sizes = _stated(rng, start), 40, _stated(rng, width), _stated(rng, height)
    header = struct.pack("<2s8x4iHHI", b"BM", *sizes, 1, bits, rng.choice([0, 0, 1, 3]))
    return header.ljust(start, b"\0") + rng.randbytes(-(-width * bits // 32) * 4 * height)


def _png(rng: Random, width: int, height: int) -> bytes:
    """Its chunks are damaged before they get their checksums, so that the damage gets through."""
    kind, samples = rng.choice([*_SAMPLES_BY_COLOUR_TYPE.items()])
    bits = rng.choice([1, 2, 4, 8, 8, 8, 16, 16])
    row_bytes = -(-width * samples * bits // 8)
    rows = b"".join(bytes([rng.randrange(5)]) + rng.randbytes(row_bytes) for _ in range(height))
    sizes = _stated(rng, width), _stated(rng, height)
    chunks = [
        b"IHDR" + struct.pack(">iiBBBBB", *sizes, bits, kind, 0, 0, rng.random() < 0.1),
        b"PLTE" + rng.randbytes(size(rng, 1024)),
        b"tRNS" + rng.randbytes(rng.choice([0, 2, 6, size(rng, 512)])),
        b"gAMA" + rng.choice([rng.randbytes(4), (45455).to_bytes(4), bytes(4), b""]),
        b"IDAT" + zlib.compress(mutated(rng, rows, 0.1)),
        b"IEND",
    ]
    return Png.magic + b"".join(
        len(chunk[4:]).to_bytes(4) + chunk + zlib.crc32(chunk).to_bytes(4)
        for chunk in (mutated(rng, chunk, 0.05) for chunk in chunks)
    )


def _jpeg(rng: Random, width: int, height: int) -> bytes:
    mode = rng.choice(["L", "RGB", "CMYK"])
    image = Image.frombytes(mode, (width, height), rng.randbytes(width * height * len(mode)))
    file = io.BytesIO()
    image.save(file, "JPEG", progressive=rng.random() < 0.3)
    return file.getvalue()


def _animation(rng: Random, width: int, height: int) -> bytes:
    mode = rng.choice(["RGB", "RGBA"])
    first, *rest = (
        Image.frombytes(mode, (width, height), rng.randbytes(width * height * len(mode)))
        for _ in range(rng.randint(1, 3))
    )
    options = {"lossless": rng.random() < 0.5, "interlace": rng.random() < 0.5, "method": 0}
    file = io.BytesIO()
    first.save(file, rng.choice(["GIF", "WEBP"]), save_all=True, append_images=rest, **options)
    return file.getvalue()


def generate(rng: Random) -> dict[str, Any]:
    make = rng.choice([_bmp, _png, _png, _jpeg, _animation])
    return {
        "data": mutated(rng, make(rng, 1 + size(rng, 20), 1 + size(rng, 20))),
        "channels": rng.choice([0, 0, 1, 3, 4]),
        "dtype": rng.choice(["uint8", "uint16", "float32"]),
        "ratio": rng.choice([1, 2, 8]),
    }


def run(data: bytes, channels: int, dtype: str, ratio: int) -> Iterator:
    (column,) = columns([data])
    file = column.reshape(())
    yield attempt(ops.DecodeImage.apply, file, channels=channels, dtype=dtype)
    yield attempt(ops.DecodeJpeg.apply, file, ratio=ratio, try_recover_truncated=True)
    yield attempt(ops.ExtractJpegShape.apply, file)
