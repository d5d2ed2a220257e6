"""Inflating elements: the kernel around ISA-L, and the general path for what it passes over."""

import zlib
from collections.abc import Iterator
from random import Random
from typing import Any

from inputs import WINDOW_BITS, columns, compressed, mutated, size, text
from outcomes import attempt

from headrace import errors
from headrace.records import inflate_elements

_GZIP_HEADER_BYTES = 10
_GZIP_OPTIONS = {0x04: b"\x03\x00abc", 0x08: b"name\0", 0x10: b"remark\0", 0x02: b"\0\0"}


def _element(rng: Random, kind: str) -> bytes:
    content = text(rng, [b"\0" * 100, b"abc", rng.randbytes(1), rng.randbytes(20)], 64)
    if rng.random() < 0.02:  # More than the first buffer holds, and at times over the limit.
        content += bytes(size(rng, 1 << 19))
    packed = compressed(rng, content, kind)
    if kind == "GZIP" and rng.random() < 0.1:
        flag, option = rng.choice([*_GZIP_OPTIONS.items()])
        header, rest = packed[:_GZIP_HEADER_BYTES], packed[_GZIP_HEADER_BYTES:]
        packed = header[:3] + bytes([flag]) + header[4:] + option + rest
    if rng.random() < 0.1:
        packed += _element(rng, kind)
    return mutated(rng, packed, 0.4)


def generate(rng: Random) -> dict[str, Any]:
    kind = rng.choice([*WINDOW_BITS])
    return {"elements": [_element(rng, kind) for _ in range(rng.randint(1, 3))], "kind": kind}


def run(elements: list[bytes], kind: str) -> Iterator:
    for column in columns(elements):
        contents = attempt(inflate_elements, column, kind)
        if not isinstance(contents, errors.OpError):
            for packed, content in zip(column.to_bytes(), contents.to_bytes(), strict=True):
                _check_first_member(packed, content, kind)
        yield contents


def _check_first_member(packed: bytes, content: bytes, kind: str) -> None:
    try:
        expected = zlib.decompressobj(WINDOW_BITS[kind]).decompress(packed)
    except zlib.error as error:
        # zlib also refuses flaws that leave the content intact, such as reserved header bits.
        assert "incorrect data check" not in str(error)
    else:
        assert content.startswith(expected)
