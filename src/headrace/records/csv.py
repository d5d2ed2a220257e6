"""Reads CSV files a row to a record. A row may have line ends within quotes."""

from __future__ import annotations

import os
import re
from typing import NamedTuple, Self

import numpy as np

from headrace import errors, limits
from headrace.kernels import _csv_rows
from headrace.records.formats import TextFormat
from headrace.records.line_numbers import note_text_file
from headrace.records.record_file import MAX_RUN, START, Position, RecordFile, Run
from headrace.records.sources import over_limit
from headrace.records.splits import Parts, Split, by_reading
from headrace.records.text import TextFile
from headrace.values.workers import Workers

# How a spreadsheet declares its delimiter, in a first line of its own.
_DECLARATION = re.compile(rb'"?sep=(.)"?', re.IGNORECASE)
_SHORT_ROW_BYTES = 64 << 10

DELIMITERS = (b";", b"\t", b",", b"|")


def outside_quotes(row: bytes) -> bytes:
    """The row without its quoted parts."""
    return re.sub(rb'"[^"]*"', b"", row)


def other_delimiter(header: bytes, delimiter: bytes, quotes: bool) -> bytes | None:
    """The usual delimiter that a header has, if it lacks the expected one."""
    bare = outside_quotes(header) if quotes else header
    return None if delimiter in bare else next(filter(bare.__contains__, DELIMITERS), None)


class CsvFormat(NamedTuple):
    """Rows of CSV. With `header`, each file's first row is passed over.

    So are blank lines, unless `one_column` is all that a row needs, which makes them empty fields.
    """

    text: TextFormat
    header: bool
    delimiter: bytes
    quotes: bool
    one_column: bool

    @classmethod
    def of(
        cls,
        compression: str | bytes | None = None,
        header: bool = False,
        delimiter: str | bytes = ",",
        quotes: bool = True,
        encoding: str | None = None,
        one_column: bool = False,
    ) -> Self:
        """The format, once its settings are checked."""
        if len(mark := os.fsencode(delimiter)) != 1:
            raise errors.InvalidArgumentError(f"field_delim must be one byte, not {delimiter!r}")
        return cls(TextFormat(compression, encoding), header, mark, quotes, one_column)

    @property
    def compression(self) -> str | None:
        """The stated compression. Without one, gzip is recognised."""
        return self.text.compression

    def open(
        self,
        path: str,
        start: Position = START,
        stop: int | None = None,
        workers: Workers | None = None,
    ) -> RecordFile:
        """The rows from `start` on that begin before the offset `stop`."""
        return CsvFile(path, self, start, stop, workers)

    def splits(self, path: str, parts: Parts) -> list[Split] | None:
        """A `start` and a `stop` for each part of the rows; None if not plain."""
        return by_reading(self.open(path), parts)


class CsvFile(TextFile):
    """An open CSV file. Its header, and any blank lines that it passes over, are no records."""

    def __init__(
        self,
        path: str,
        layout: CsvFormat,
        start: Position,
        stop: int | None,
        workers: Workers | None,
    ) -> None:
        super().__init__(path, layout.text, start, stop, workers)
        self._dialect = layout
        self._is_noted = False

    def _frame(self, want: int) -> Run | None:
        if not self._is_noted:
            note_text_file(self.path, self._window.source is self._stored)
            self._is_noted = True
        if self._offset == 0:
            self._pass_start(want)
            self._pass_preamble(want)
        return self._rows(want, MAX_RUN)

    def _pass_preamble(self, want: int) -> None:
        row, after = self._next_row(want)
        if row and (declared := _DECLARATION.fullmatch(row)):
            self._expect(declared[1], "the file declares another delimiter")
            self._offset = after
            row, after = self._next_row(want)
        if not self._dialect.header:
            return
        if row is None:
            raise self._give_up(errors.InvalidArgumentError, "the file is empty: no header")
        # Decimal commas can make the rows of such a file pass for sound ones.
        if not self._dialect.one_column and (
            other := other_delimiter(row, self._dialect.delimiter, self._dialect.quotes)
        ):
            self._expect(other, f"the header {row[:200]!r} has another delimiter")
        self._offset = after

    def _next_row(self, want: int) -> tuple[bytes | None, int]:
        """The row at the position, and the offset after it."""
        if (run := self._rows(want, 1)) is None:
            return None, self._offset
        return run.data[run.starts[0] :][: run.lengths[0]].tobytes(), int(run.bounds[1])

    def _expect(self, delimiter: bytes, sign: str) -> None:
        if delimiter != self._dialect.delimiter:
            cause = f"{sign}; pass field_delim={delimiter.decode('latin-1')!r}"
            raise self._give_up(errors.InvalidArgumentError, cause)

    def _rows(self, want: int, most: int) -> Run | None:
        need = 1
        while True:
            data = self._window.load(self._offset, need, max(need, want))
            is_last = len(data) < need and self._window.failure is None
            run = self._split(data, is_last, most)
            if len(run.starts):
                return self._within_limit(run)
            if run.bounds[0] > self._offset:  # There were only blank lines.
                self._offset, need = int(run.bounds[0]), 1
            elif len(data) < need:
                self._check_clean_end()
                return None
            elif len(data) > limits.max_record_bytes + 1:
                cause = over_limit("a row, or a quote that is never closed,")
                raise self._give_up(errors.ResourceExhaustedError, cause)
            else:
                need = len(data) + (1 if len(data) < _SHORT_ROW_BYTES else len(data))
                need = min(need, limits.max_record_bytes + 2)

    def _split(self, data: np.ndarray, is_last: bool, most: int) -> Run:
        dialect, room = self._dialect, min(len(data), most)
        bounds, lengths = np.empty(room + 1, np.int64), np.empty(room, np.int64)
        settings = dialect.delimiter[0], dialect.quotes, dialect.one_column, is_last
        count, end = _csv_rows.split(data, *settings, bounds, lengths)
        bounds[count] = end
        return Run(data, bounds[:count], lengths[:count], bounds[: count + 1] + self._offset)

    def _within_limit(self, run: Run) -> Run:
        too_long = run.lengths > limits.max_record_bytes
        if not too_long.any():
            return run
        if (count := int(too_long.argmax())) == 0:
            raise self._too_long(int(run.bounds[1]))
        return Run(run.data, run.starts[:count], run.lengths[:count], run.bounds[: count + 1])
