"""Descriptions of the file formats: immutable, picklable, and checked when they are made."""

from __future__ import annotations

import operator
from typing import NamedTuple, Self

from headrace import errors
from headrace.records import splits
from headrace.records.fixed import FixedFile
from headrace.records.record_file import START, Position, RecordFile
from headrace.records.sniff import compression_named
from headrace.records.splits import Parts, Split
from headrace.records.text import TextFile
from headrace.records.tfrecord import TFRecordFile
from headrace.values.workers import Workers


class _TFRecordFields(NamedTuple):
    compression: str | None


class TFRecordFormat(_TFRecordFields):
    """TFRecord files. With `compression=None`, any compression is recognised."""

    __slots__ = ()

    def __new__(cls, compression: str | bytes | None = None) -> Self:
        return super().__new__(cls, compression_named(compression))

    def open(
        self,
        path: str,
        start: Position = START,
        stop: int | None = None,
        workers: Workers | None = None,
    ) -> RecordFile:
        """The records from `start` on that begin before the offset `stop`."""
        return TFRecordFile(path, self.compression, start, stop, workers)

    def splits(self, path: str, parts: Parts) -> list[Split] | None:
        """A `start` and a `stop` for each part of the records; None if compressed."""
        return splits.by_headers(self.open(path), parts)


class _TextFields(NamedTuple):
    compression: str | None
    encoding: str | None
    strict: bool


class TextFormat(_TextFields):
    """Lines of text. With `compression=None`, gzip and Zstandard are recognised.

    With an `encoding`, the text is decoded, CR also ends a line, and the records are UTF-8.
    Text that needs one and has none is refused, or without `strict` read as it is, with a warning.
    """

    __slots__ = ()

    def __new__(
        cls,
        compression: str | bytes | None = None,
        encoding: str | None = None,
        strict: bool = True,
    ) -> Self:
        if encoding is not None:
            try:
                "".encode(encoding)
            except LookupError as error:
                raise errors.InvalidArgumentError(f"cannot read text: {error}") from None
        return super().__new__(cls, compression_named(compression), encoding, strict)

    def open(
        self,
        path: str,
        start: Position = START,
        stop: int | None = None,
        workers: Workers | None = None,
    ) -> RecordFile:
        """The lines from `start` on that begin before the offset `stop`."""
        return TextFile(path, self, start, stop, workers)

    def splits(self, path: str, parts: Parts) -> list[Split] | None:
        """A `start` and a `stop` for each part of the lines; None if not plain."""
        return splits.by_reading(self.open(path), parts)


class _FixedFields(NamedTuple):
    record_bytes: int
    header_bytes: int
    footer_bytes: int
    hop_bytes: int
    compression: str
    leftover_is_invalid: bool


class FixedFormat(_FixedFields):
    """Records of one length, between a header and a footer. Compression is never guessed.

    Bytes left over are an error unless there is a hop. With `leftover_is_invalid`, a plain file
    then raises InvalidArgumentError, as FixedLengthRecordDataset does; all else is DataLossError.
    """

    __slots__ = ()

    def __new__(
        cls,
        record_bytes: int,
        header_bytes: int = 0,
        footer_bytes: int = 0,
        hop_bytes: int = 0,
        compression: str | bytes | None = "",
        leftover_is_invalid: bool = True,
    ) -> Self:
        return super().__new__(
            cls,
            _at_least(1, "record_bytes", record_bytes),
            _at_least(0, "header_bytes", header_bytes),
            _at_least(0, "footer_bytes", footer_bytes),
            _at_least(0, "hop_bytes", hop_bytes),
            compression_named(compression) or "",
            leftover_is_invalid,
        )

    @property
    def step(self) -> int:
        """The distance from the start of one record to the start of the next."""
        return self.hop_bytes or self.record_bytes

    def records_in(self, size: int) -> int:
        """How many records fit in the bytes from the start of one to the end of the file."""
        return max(0, (size - self.footer_bytes - self.record_bytes) // self.step + 1)

    def open(
        self,
        path: str,
        start: Position = START,
        stop: int | None = None,
        workers: Workers | None = None,
    ) -> RecordFile:
        """The records from `start` on that begin before the offset `stop`."""
        return FixedFile(path, self, start, stop, workers)

    def splits(self, path: str, parts: Parts) -> list[Split] | None:
        """A `start` and a `stop` for each part of the records; None if compressed."""
        size = None if self.compression else splits.seekable_size(path)
        if size is None:
            return None
        numbers = splits.first_numbers(self.records_in(size - self.header_bytes), parts)
        return splits.between([Position(self.header_bytes + n * self.step, n) for n in numbers])


Format = TFRecordFormat | TextFormat | FixedFormat


def _at_least(least: int, name: str, value: int) -> int:
    if value < least:
        raise errors.InvalidArgumentError(f"{name} must be at least {least}, not {value}")
    return operator.index(value)
