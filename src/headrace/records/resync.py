"""Finds the record that follows a damaged header.

A payload may itself hold TFRecord data, so the next valid header is not always the next record.
"""

import numpy as np

from headrace.kernels import _framing
from headrace.records.sniff import is_tfrecord
from headrace.records.window import Window

HEADER_BYTES = 12
FOOTER_BYTES = 4
FRAMING_BYTES = HEADER_BYTES + FOOTER_BYTES

UNFINISHED_MARK = bytes(HEADER_BYTES)
"""What a file ends in until its writer is flushed or closed: a header that is wrong."""

_LOOK_AHEAD_BYTES = 8 << 20


def mended_length(head: bytes) -> int | None:
    """The true length in a header that has one flipped bit; None if its fault is another."""
    if len(head) < HEADER_BYTES:
        return None
    header = int.from_bytes(head[:HEADER_BYTES], "little")
    for bit in range(8 * HEADER_BYTES):
        length = _framing.stated_length((header ^ 1 << bit).to_bytes(HEADER_BYTES, "little"))
        if length is not None:
            return length
    return None


def next_record(window: Window, damage: int) -> int:
    """The offset of the first record after the one at `damage`, or else of the end."""
    if (end := _framing.find_end(_ahead(window, damage))) is not None:
        return damage + end
    offset = damage + 1
    while True:
        data = _ahead(window, offset)
        found, last = _framing.find_header(data), len(data) < _LOOK_AHEAD_BYTES
        if found < len(data):
            return offset + found + _nested_bytes(data[found:], last)
        if last:
            return offset + len(data)
        offset += len(data) - HEADER_BYTES


def end_of_damaged(data: np.ndarray, size: int) -> int:
    """Where a record ends whose data is damaged, and whose header gives it `size` bytes.

    That is sooner if it has lost bytes, as when a cut file was joined to another. Then records
    that begin within it run right up to its stated end or past it, which nested ones do not.
    """
    first = end = HEADER_BYTES + _framing.find_header(data[HEADER_BYTES : size + HEADER_BYTES])
    while end < size and (length := _framing.stated_length(data[end:])) is not None:
        end += length + FRAMING_BYTES
    if first >= size or end < size:
        return size
    following = data[size : size + HEADER_BYTES].tobytes()
    is_followed = is_tfrecord(following) or mended_length(following) is not None
    return size if is_followed and end > size else first


def _ahead(window: Window, offset: int) -> np.ndarray:
    """Always the same bytes, however many are in memory, so that every reader finds one place."""
    return window.load(offset, _LOOK_AHEAD_BYTES, 2 * _LOOK_AHEAD_BYTES)[:_LOOK_AHEAD_BYTES]


def _nested_bytes(data: np.ndarray, last: bool) -> int:
    """How much of `data` is the tail of a payload made of records, with its checksum.

    Such records stop just that checksum short of another header or of the file's end.
    """
    ends = np.empty(len(data) // FRAMING_BYTES, np.int64)
    count = _framing.split(data, len(data), False, ends)
    if not count:
        return 0
    after = int(ends[count - 1]) + FOOTER_BYTES
    follows = _framing.stated_length(data[after:]) is not None
    return after if follows or (last and after == len(data)) else 0
