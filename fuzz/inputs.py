"""Makes and damages bytes, and puts them where a read past their end is seen."""

import zlib
from collections.abc import Iterator, Sequence
from random import Random

import numpy as np

from headrace.values.strings import Strings

WINDOW_BITS = {"GZIP": 31, "ZLIB": 15}

_EDGE_BYTES = b"\x00\x01\x02\x7f\x80\xfe\xff"


def size(rng: Random, most: int) -> int:
    """Mostly small, and often next to a power of two, where loops over words and vectors end."""
    power = 1 << rng.randrange(most.bit_length())
    return min(most, rng.choice([rng.randint(0, power), power + rng.randint(-1, 1)]))


def text(rng: Random, pieces: Sequence[bytes], most: int) -> bytes:
    """Up to `most` pieces, in proportions that change from call to call."""
    weights = [rng.random() ** 4 for _ in pieces]
    return b"".join(rng.choices(pieces, weights, k=size(rng, most)))


def mutated(rng: Random, data: bytes, chance: float = 0.5) -> bytes:
    """The data, with some faults if it is out of luck."""
    changed = bytearray(data)
    while rng.random() < chance:
        at, count = rng.randint(0, len(changed)), 1 + size(rng, 16)
        match rng.randrange(8):
            case 0:
                del changed[at:]
            case 1:
                del changed[-count:]
            case 2:
                del changed[at : at + count]
            case 3:
                changed[at:at] = rng.randbytes(count)
            case 4:
                changed[at:at] = data[rng.randint(0, len(data)) :][: 4 * count]
            case 5:
                changed[at : at + count] = bytes([rng.choice(_EDGE_BYTES)]) * count
            case 6 if at < len(changed):
                changed[at] ^= 1 << rng.randrange(8)
            case 7 if at < len(changed):
                changed[at] = (changed[at] + rng.choice([-1, 1])) % 256
    return bytes(changed)


def compressed(rng: Random, data: bytes, kind: str) -> bytes:
    strategy = rng.choice([zlib.Z_DEFAULT_STRATEGY, zlib.Z_FIXED, zlib.Z_HUFFMAN_ONLY])
    packer = zlib.compressobj(rng.choice([0, 1, 6]), wbits=WINDOW_BITS[kind], strategy=strategy)
    return packer.compress(data) + packer.flush()


def exact(data: bytes) -> np.ndarray:
    """A heap block of just this size. In a bytes object, a header and a NUL would hide a slip."""
    return np.frombuffer(data, np.uint8).copy()


def columns(items: list[bytes]) -> Iterator[Strings]:
    """All the items in one exact buffer, and then each in its own."""
    for some in [items, *([item] for item in items if len(items) > 1)]:
        yield Strings.end_to_end(exact(b"".join(some)), np.array([len(item) for item in some]))
