"""Shares out the records of one file between readers."""

from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate

import numpy as np

from headrace import errors, limits
from headrace.records.files import open_source
from headrace.records.headers import record_ends
from headrace.records.index import saved_offsets
from headrace.records.record_file import ENDED, MAX_RUN, START, Position, RecordFile

Split = tuple[Position, int]
"""The `start` and `stop` for a format's `open`."""

Parts = int | Sequence[int]
"""A number of equal parts, or the relative size of each part."""

_Marks = Iterator[tuple[np.ndarray, int]]
"""Runs of offsets at which a reader can start, each with the number of its first record."""

_MARKS_FOR_EACH_PART = 4096


def first_numbers(count: int, parts: Parts) -> list[int]:
    """Where each of the parts of `count` starts."""
    *starts, total = accumulate(_sizes(parts), initial=0)
    return [count * start // total for start in starts]


def _sizes(parts: Parts) -> Sequence[int]:
    return parts if isinstance(parts, Sequence) else [1] * parts


def between(starts: list[Position]) -> list[Split]:
    """Each start with the next as its stop. The last part runs on, and meets any damaged end."""
    return list(zip(starts, [start.offset for start in starts[1:]] + [ENDED], strict=True))


def seekable_size(path: str) -> int | None:
    """The size of the file, if it can be read from any offset."""
    with open_source(path) as source:
        return source.size if source.seekable else None


def by_headers(file: RecordFile, parts: Parts) -> list[Split] | None:
    """The splits of a TFRecord file."""
    return _splits(file, parts, _header_marks)


def by_reading(file: RecordFile, parts: Parts) -> list[Split] | None:
    """The splits of a file of any format, found by reading it."""
    return _splits(file, parts, _record_marks)


def _header_marks(file: RecordFile) -> _Marks:
    if (saved := saved_offsets(file.path)) is not None:
        yield saved[:-1], 0
        return
    start = START
    while start.offset < ENDED:
        try:
            for ends in record_ends(file.path, start):
                yield np.concatenate([[start.offset], ends[:-1]]), start.number
                start = Position(int(ends[-1]), start.number + len(ends))
            return
        except errors.DataLossError as damage:
            if damage.position is None:
                raise
            start = Position(start.offset + damage.skipped_bytes, start.number + 1)
            if not damage.skipped_bytes:
                return


def _record_marks(file: RecordFile) -> _Marks:
    while True:
        try:
            block = file.read(MAX_RUN, limits.chunk_bytes)
        except errors.OpError:
            continue  # The part that holds the damage will report it.
        if block is None:
            return
        yield block.offsets, block.first_number


def _splits(
    file: RecordFile, parts: Parts, marks: Callable[[RecordFile], _Marks]
) -> list[Split] | None:
    with file:
        if not file.splittable:
            return None
        # To bound memory, only each `stride`-th record is kept as a place to start.
        offsets = numbers = np.zeros(1, np.int64)
        stride, count = 1, 0
        for run, first in marks(file):
            count, skipped = first + len(run), -first % stride
            offsets = np.concatenate([offsets, run[skipped::stride]])
            numbers = np.concatenate([numbers, np.arange(first + skipped, count, stride)])
            while len(numbers) > _MARKS_FOR_EACH_PART * len(_sizes(parts)):
                stride *= 2
                kept = numbers % stride == 0
                offsets, numbers = offsets[kept], numbers[kept]
    chosen = numbers.searchsorted(first_numbers(count, parts)).clip(max=len(numbers) - 1)
    return between([Position(int(offsets[i]), int(numbers[i])) for i in chosen])
