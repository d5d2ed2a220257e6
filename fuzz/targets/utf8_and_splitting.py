"""Counting and skipping UTF-8 characters, and cutting strings into pieces."""

from collections.abc import Iterator
from random import Random
from typing import Any

import numpy as np
from inputs import columns, mutated, size, text
from outcomes import attempt

from headrace import ops
from headrace.ops.strings.splitting import SplitAtBytes, split_at
from headrace.ops.strings.unicode import DecodeUtf8

_PIECES = [
    *(piece.encode() for piece in ["a", "ab", " ", "\t\n", "\0", "é", "水", "🌊", "\ufffd"]),
    *[b"\x80", b"\xc3", b"\xe6\xb0", b"\xf0\x9f\x8c", b"\xed\xa0\x80", b"\xff", b"x" * 31],
]


def _place(rng: Random) -> int:
    return rng.choice([size(rng, 64), -size(rng, 64), size(rng, 8), 2**63 - 1, -(2**63)])


def generate(rng: Random) -> dict[str, Any]:
    return {
        "items": [mutated(rng, text(rng, _PIECES, 128), 0.2) for _ in range(rng.randint(1, 2))],
        "separator": text(rng, _PIECES, 2),
        "max_splits": rng.choice([-1, 1 + size(rng, 4)]),
        "part": (_place(rng), _place(rng)),
    }


def run(items: list[bytes], separator: bytes, max_splits: int, part: tuple[int, int]) -> Iterator:
    pos, length = map(np.int64, part)
    for column in columns(items):
        pieces, _ = split_at(column, separator, max_splits)
        if separator or max_splits < 0:  # In the other case, TensorFlow's rule is not Python's.
            expected = [item.split(separator or None, max_splits) for item in column.to_bytes()]
            assert pieces.to_bytes() == [piece for each in expected for piece in each]
        yield SplitAtBytes.apply(column, separator, skip_empty=max_splits < 0)
        yield ops.StringStrip.apply(column)
        yield ops.StringLength.apply(column, unit="UTF8_CHAR")
        yield attempt(ops.Substr.apply, column, pos, length, unit="UTF8_CHAR")
        yield DecodeUtf8.apply(column)
