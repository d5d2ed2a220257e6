"""TFRecord files in which each element takes a fixed number of consecutive records."""

from __future__ import annotations

from typing import NamedTuple

from headrace import errors
from headrace.records import splits
from headrace.records.record_file import ENDED, START, Block, Position, RecordFile, placed
from headrace.records.splits import Parts, Split
from headrace.records.tfrecord import TFRecordFile
from headrace.values import arrays
from headrace.values.workers import Workers


class GroupedFormat(NamedTuple):
    """Groups of `width` records, up to the offset `end`. Positions count groups."""

    width: int
    compression: str | None = None
    end: int = ENDED

    def open(
        self,
        path: str,
        start: Position = START,
        stop: int | None = None,
        workers: Workers | None = None,
    ) -> RecordFile:
        """The groups from `start` on that begin before the offset `stop`, a row for each."""
        stop = self.end if stop is None else min(stop, self.end)
        return _GroupedFile(path, self, start, stop, workers)

    def splits(self, path: str, parts: Parts) -> list[Split] | None:
        """A `start` and a `stop` for each part of the groups; None if compressed."""
        find = splits.by_headers if self.width == 1 else splits.by_reading
        return find(self.open(path), parts)


class _GroupedFile(TFRecordFile):
    def __init__(
        self, path: str, layout: GroupedFormat, start: Position, stop: int, workers: Workers | None
    ) -> None:
        first = Position(start.offset, start.number * layout.width)
        super().__init__(path, layout.compression, first, stop, workers)
        self._width = layout.width
        self._begun: Block | None = None

    @property
    def position(self) -> Position:
        if (begun := self._begun) is None:
            return Position(self._offset, self._number // self._width)
        return Position(int(begun.offsets[0]), begun.first_number // self._width)

    def read(self, max_records: int, max_bytes: int) -> Block | None:
        try:
            block = self._whole_groups(max_records, max_bytes)
        except errors.OpError as error:
            if self._width > 1 and self._offset < ENDED:
                # Damage may hide any number of records, and later groups would be mixed up.
                error.args = (f"{error.message}; the rest of the file cannot be read",)
                self._offset = ENDED
            self._begun = None
            raise
        if block is None:
            return None
        records, offsets, first = block
        width = self._width
        return Block(records.reshape((-1, width)), offsets[::width].copy(), first // width)

    def _whole_groups(self, count: int, size: int) -> Block | None:
        if self._begun is None:
            block = super().read(count * self._width, size)
            if block is None or (extra := len(block.records) % self._width) == 0:
                return block
            records, offsets, first = block
            whole = len(records) - extra
            self._begun = Block(records[whole:], offsets[whole:], first + whole)
            if whole:
                return Block(records[:whole], offsets[:whole], first)
        begun, pieces = self._begun, [self._begun.records]
        while missing := self._width - sum(map(len, pieces)):
            if (more := super().read(missing, size)) is None:
                place, self._offset = self.position, ENDED
                cause = "the file ends inside this element"
                raise placed(errors.DataLossError, self.path, place, cause, 0)
            pieces.append(more.records)
        self._begun = None
        records = arrays.concatenate([piece.copy() for piece in pieces])
        return Block(records, begun.offsets, begun.first_number)
