"""Rows of CSV, and numbers in text."""

from collections.abc import Iterator
from random import Random
from typing import Any

import numpy as np
from inputs import columns, mutated, size, text
from outcomes import attempt

from headrace import ops
from headrace.ops.strings.numbers import READABLE, read_numbers

_DIGITS = [b"0", b"1", b"5", b"9", b"00000000", b"99999999"]
_NUMBER_PIECES = [*_DIGITS, b".", b"-", b"+", b"e", b"E-", b" ", b"\t", b"inf", b"nan", b"0x", b"p"]
_TEXT_PIECES = [b"a", b'""', b",", b";", b"\n", b"\r", b"\0", b"NA", b"\xef\xbb\xbf"]


def _field(rng: Random, dtype: str) -> bytes:
    if dtype == "string":
        return b'"%b"' % text(rng, _TEXT_PIECES, 32) if rng.random() < 0.5 else b"a" * size(rng, 64)
    match rng.randrange(8):
        case 0:
            return text(rng, _NUMBER_PIECES, 16)
        case 1:
            return b"%d" % (rng.choice([-1, 1]) * 2 ** rng.choice([31, 32, 63, 64]) - size(rng, 1))
    whole = rng.choice([b"", b"-"]) + rng.choice(_DIGITS) + text(rng, _DIGITS, 2)
    return whole + b"." + text(rng, _DIGITS, 8) if dtype.startswith("float") else whole


def generate(rng: Random) -> dict[str, Any]:
    kinds = rng.choices(["string", "int32", "int64", "float32", "float64"], k=1 + size(rng, 6))
    delimiter = rng.choice([",", ",", "\t", '"', "\0"])
    rows = [[_field(rng, kind) for kind in kinds] for _ in range(rng.randint(1, 2))]
    selected = [at for at in range(len(kinds)) if rng.random() < 0.5] * rng.randint(0, 1)
    return {
        "rows": [mutated(rng, delimiter.encode().join(row), 0.3) for row in rows],
        "numbers": [mutated(rng, field, 0.1) for field in rows[0][:2]],
        "kinds": [kinds[at] for at in selected] or kinds,
        "options": {
            "field_delim": delimiter,
            "use_quote_delim": rng.random() < 0.8,
            "na_value": rng.choice(["", "NA", "0"]),
            "select_cols": selected,
        },
    }


def run(rows: list[bytes], numbers: list[bytes], kinds: list[str], options: dict) -> Iterator:
    defaults = [[b"none"] if kind == "string" else np.ones(1, kind) for kind in kinds]
    for column in columns(rows):
        yield attempt(ops.DecodeCSV.apply, column, defaults, **options)
    for column in columns(numbers):
        for dtype in READABLE:
            yield attempt(read_numbers, column, dtype)
