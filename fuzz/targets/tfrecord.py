"""TFRecord framing, finding the next record after damage, and the saved index."""

import struct
from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
from inputs import compressed, exact, mutated, size
from outcomes import attempt, blocks_and_errors, on_disk

from headrace import errors
from headrace.kernels import _framing
from headrace.records import TFRecordFormat, count_records, index
from headrace.records.indexed_files import IndexedFiles
from headrace.records.tfrecord import record_bounds


def _header(length: int) -> bytes:
    """A header with a valid checksum, for any length."""
    stated = struct.pack("<Q", length)
    return stated + _framing.frame(stated)[-4:]


def _records(rng: Random, most: int) -> bytes:
    parts = []
    for _ in range(size(rng, most)):
        match rng.randrange(30):
            case 0:
                parts.append(_header(rng.choice([size(rng, 64), 1 << 20, 1 << 40, 2**64 - 16])))
            case 1:
                parts.append(_framing.frame(_records(rng, 3)))
            case 2:
                parts.append(_framing.frame(rng.randbytes(size(rng, 1 << 15))))
            case _:
                parts.append(_framing.frame(rng.randbytes(size(rng, 300))))
    return b"".join(parts)


def generate(rng: Random) -> dict[str, Any]:
    data, kind = mutated(rng, _records(rng, 16)), rng.choice(["", "", "", "GZIP", "ZLIB"])
    return {
        "data": mutated(rng, compressed(rng, data, kind)) if kind else data,
        "compression": rng.choice([kind, None]),
        "max_records": 1 + size(rng, 16),
        "index_seed": rng.getrandbits(32) if rng.random() < 0.2 else None,
    }


def run(data: bytes, compression: str | None, max_records: int, index_seed: int | None) -> Iterator:
    buffer = exact(data)
    yield _framing.crc32c(buffer), _framing.stated_length(buffer)
    yield _framing.find_header(buffer), _framing.find_end(buffer)
    yield record_bounds(buffer, 2**64 - 1, check_payloads=False)
    with on_disk(data) as path:
        for block in blocks_and_errors(TFRecordFormat(compression), path, max_records):
            if not isinstance(block, errors.OpError) and compression == "":
                for offset, record in zip(block.offsets, block.records.to_bytes(), strict=True):
                    assert data.startswith(_framing.frame(record), offset)
            yield block
        yield attempt(count_records, path, compression)
        if index_seed is not None:
            yield attempt(_read_by_damaged_index, path, Random(index_seed))


def _read_by_damaged_index(path: str, rng: Random) -> Any:
    saved = Path(index.save_index(path))
    offsets = index.offsets_of(path)
    saved.write_bytes(mutated(rng, saved.read_bytes(), 0.8))
    assert np.array_equal(index.offsets_of(path), offsets)
    files = IndexedFiles([path])
    return files.read(files.places(np.arange(files.count)[::-1]))
