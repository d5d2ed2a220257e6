"""Line splitting, and the text reader with its marks and encodings."""

from collections.abc import Iterator
from random import Random
from typing import Any

import numpy as np
from inputs import compressed, exact, mutated, size, text
from outcomes import blocks_and_errors, on_disk

from headrace.kernels import _lines
from headrace.records import TextFormat

_PIECES = [b"\n", b"\r\n", b"\r", b"a", b"\0", b"\x8a", "水".encode(), b"x" * 15, b"y" * 64]
_MARKS = [b""] * 8 + [b"\xef\xbb\xbf", b"\xef\xbb", b"\xff\xfe", b"\xfe\xff", b"\x1f"]


def generate(rng: Random) -> dict[str, Any]:
    data = mutated(rng, rng.choice(_MARKS) + text(rng, _PIECES, 512))
    if rng.random() < 0.002:
        data += b"z" * rng.randint(1 << 16, 1 << 19) + data
    if rng.random() < 0.1:
        data = mutated(rng, compressed(rng, data, "GZIP"))
    return {
        "data": data,
        "encoding": rng.choice([None, None, None, "utf-8", "utf-16", "cp1252"]),
        "room": size(rng, 512),
    }


def run(data: bytes, encoding: str | None, room: int) -> Iterator:
    ends, lengths = np.empty(room, np.int64), np.empty(room, np.int64)
    count = _lines.split(exact(data), len(data), ends, lengths)
    expected = [len(line.removesuffix(b"\r")) for line in data.split(b"\n")[:-1]]
    assert lengths[:count].tolist() == expected[:room]
    yield ends[:count]
    with on_disk(data) as path:
        yield from blocks_and_errors(TextFormat(None, encoding), path, 32 + room)
