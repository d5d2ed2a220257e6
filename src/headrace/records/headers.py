"""Walks a plain TFRecord file by its headers, without checking or needing the payloads."""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from headrace import errors
from headrace.kernels import _framing
from headrace.records import sniff
from headrace.records.files import open_source
from headrace.records.record_file import START, Position
from headrace.records.resync import FRAMING_BYTES, HEADER_BYTES
from headrace.records.tfrecord import TFRecordFile, guess_compression, record_bounds
from headrace.records.window import Window

_READ_BYTES = 1 << 20
# Copying a payload of this size costs more than one more system call.
_WORTH_HOPPING_BYTES = 16 << 10


def detect_compression(path: str) -> str:
    """The compression of a TFRecord file, or "" for none."""
    with open_source(path) as source:
        return guess_compression(source)


def record_ends(path: str, start: Position = START) -> Iterator[np.ndarray]:
    """The offset after each record, some at a time. A bad header or a cut raises."""
    offset, number = start
    with open_source(path) as source:
        window, want = Window(source), _READ_BYTES
        while True:
            data = window.load(offset, HEADER_BYTES, want)
            length = _framing.stated_length(data)
            if length is None:
                break
            size = length + FRAMING_BYTES
            if source.available(offset, size) < size:
                break
            hop = size > _WORTH_HOPPING_BYTES and not source.slow
            want = HEADER_BYTES if hop else _READ_BYTES
            if size > len(data):
                ends = np.array([offset + size])
            else:
                ends = record_bounds(data, len(data), check_payloads=False)[1:] + offset
            yield ends
            offset, number = int(ends[-1]), number + len(ends)
        if offset == source.size and window.failure is None:
            return
    # The reader knows how to describe the damage, and where to go on.
    with TFRecordFile(path, "", Position(offset, number), None, None) as file:
        file.read(1, 1)
    raise errors.DataLossError(f"{path}: the file changed while it was read")


def first_record_sizes(path: str, most: int) -> list[int]:
    """The framed sizes of the first records, from their headers. Any other file has none."""
    sizes: list[int] = []
    with suppress(errors.OpError), open_source(path) as source:
        while len(sizes) < most and source.seekable:
            length = _framing.stated_length(source.read(sum(sizes), HEADER_BYTES))
            if length is None:
                break
            sizes.append(length + FRAMING_BYTES)
    return sizes


def scan_offsets(path: str) -> np.ndarray:
    """The offset of each record in an uncompressed TFRecord file, and then that of its end."""
    return np.concatenate([np.zeros(1, np.int64), *record_ends(path)])


def count_records(path: str, compression: str | None = None) -> int:
    """The number of records in a TFRecord file: from the headers alone if it is uncompressed."""
    compression = sniff.compression_named(compression)
    with TFRecordFile(path, compression, START, None, None) as file:
        if file.splittable:
            return sum(map(len, record_ends(path)))
        while file.read(_READ_BYTES, _READ_BYTES):
            pass
        return file.position.number
