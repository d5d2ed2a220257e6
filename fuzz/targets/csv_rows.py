"""Text cut into rows of CSV, whose line ends may stand in quotes."""

from collections.abc import Iterator
from random import Random
from typing import Any

import numpy as np
from inputs import mutated, size, text

from headrace.kernels import _csv_rows

_PIECES = [b"a", b"12", b'"', b'""', b'",', b',"', b",", b";", b"\n", b"\r", b"\r\n", b"\0"]


def generate(rng: Random) -> dict[str, Any]:
    return {
        "data": mutated(rng, text(rng, _PIECES, 200), 0.2),
        "delimiter": rng.choice(b',,,;"\n\0'),
        "flags": [rng.random() < chance for chance in (0.8, 0.3, 0.5)],
        "room": size(rng, 64),
    }


def run(data: bytes, delimiter: int, flags: list[bool], room: int) -> Iterator:
    starts, lengths = np.empty(room, np.int64), np.empty(room, np.int64)
    exact = np.frombuffer(data, np.uint8).copy()  # A read past its end meets no spare byte.
    count, end = _csv_rows.split(exact, delimiter, *flags, starts, lengths)
    starts, ends = starts[:count], starts[:count] + lengths[:count]
    assert 0 <= end <= len(data)
    assert (starts <= ends).all() and (ends <= end).all() and (ends[:-1] < starts[1:]).all()
    yield count
