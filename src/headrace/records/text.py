"""Reads text files a line to a record."""

from __future__ import annotations

import codecs
import io
import warnings
from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from headrace import errors, limits
from headrace.kernels import _lines
from headrace.records import sniff
from headrace.records.ahead import Framing
from headrace.records.inflate import chunks_of
from headrace.records.record_file import MAX_RUN, Position, RecordFile
from headrace.records.runs import Run
from headrace.records.sources import BrokenStreamError, Source, over_limit
from headrace.records.streams import Pieces, Stream
from headrace.values.workers import Workers

if TYPE_CHECKING:
    from headrace.records.formats import TextFormat

_CR = ord("\r")
_SHORT_LINE_BYTES = 64 << 10
# A line that gets longer than this is measured before more memory is taken for it.
_LONG_LINE_BYTES = 16 << 20
_WIDE_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}


class TextFile(RecordFile):
    """An open text file. With an encoding, offsets count the bytes of the text as UTF-8."""

    def __init__(
        self,
        path: str,
        layout: TextFormat,
        start: Position,
        stop: int | None,
        workers: Workers | None,
    ) -> None:
        super().__init__(path, layout.compression, start, stop, workers)
        self._layout = layout
        if type(self) is TextFile:  # In a format built on lines, a record may have several.
            self._range_framing = Framing(_first_start, _lines_in)

    def _guess_compression(self) -> str:
        # Asking a pipe for more than one byte could wait on a short first line.
        first = self._stored.head(1)
        if first == b"\x1f" and sniff.is_gzip(self._stored.head(3)):
            return "GZIP"
        return "ZSTD" if not self._stored.live and sniff.is_zstd(self._stored.head(4)) else ""

    def _decoded(self, source: Source) -> Source:
        encoding = self._layout.encoding
        if encoding is None:
            return source
        return Stream(source.name, lambda offset: _as_utf8(source, encoding), source)

    def _frame(self, want: int) -> Run | None:
        if self._offset == 0:
            self._pass_start(want)
        need = 1
        while True:
            data = self._window.load(self._offset, need, max(need, want))
            if run := self._whole_lines(data):
                return run
            if len(data) > limits.max_record_bytes + 1:
                raise self._too_long(self._line_end())
            if len(data) < need:
                return self._last_line(data)
            if len(data) < _SHORT_LINE_BYTES:
                need = len(data) + 1
            elif len(data) < _LONG_LINE_BYTES or self._stored.live:
                need = min(2 * len(data), limits.max_record_bytes + 2)
            else:
                end = self._line_end()
                if end - self._offset > limits.max_record_bytes + 2:
                    raise self._too_long(end)
                need = end - self._offset + 1

    def _pass_start(self, want: int) -> None:
        """Drop a UTF-8 byte-order mark, and refuse what would be garbled as lines."""
        data = self._window.load(0, 1, want)
        if len(data) and data[0] >= codecs.BOM_UTF8[0]:
            data = self._window.load(0, len(codecs.BOM_UTF8), want)
        head = data[: sniff.HEAD_BYTES].tobytes()
        for mark, encoding in _WIDE_MARKS.items():
            if head.startswith(mark):
                self._needs_encoding(f"the text has a {encoding.upper()} mark", f'"{encoding}"')
                break
        if self._layout.compression != "" and (kind := sniff.never_text(head)):
            raise self._give_up(errors.DataLossError, f"the file looks like {kind}")
        if head.startswith(codecs.BOM_UTF8):
            self._offset = len(codecs.BOM_UTF8)

    def _needs_encoding(self, sign: str, encoding: str) -> None:
        if self._layout.strict:
            raise self._give_up(errors.InvalidArgumentError, f"{sign}; pass encoding={encoding}")
        message = f"{self.path}: {sign}; use TextLineDataset with encoding={encoding}"
        warnings.warn(message, errors.DataLossWarning, stacklevel=1)

    def _whole_lines(self, data: np.ndarray) -> Run | None:
        return _lines_in(data, self._offset)

    def _last_line(self, data: np.ndarray) -> Run | None:
        """What comes after the last LF."""
        if not len(data) or self._window.failure is not None:
            self._check_clean_end()
            return None
        length, end = len(data) - int(data[-1] == _CR), self._offset + len(data)
        if self._number == 0 and _CR in data[:length]:
            self._needs_encoding("the lines end in CR alone", '"utf-8", or whichever the text has')
        if not length:
            return None
        if length > limits.max_record_bytes:
            raise self._too_long(end)
        return Run(data, np.zeros(1, np.int64), np.array([length]), np.array([self._offset, end]))

    def _line_end(self) -> int:
        """The offset after the line at the position, found without keeping the line."""
        offset, end, length = self._offset, np.empty(1, np.int64), np.empty(1, np.int64)
        while len(data := self._window.load(offset, 1, 16 * _SHORT_LINE_BYTES)):
            if _lines.split(data, len(data), end, length):
                return offset + int(end[0])
            offset += len(data)
        return offset

    def _too_long(self, end: int) -> errors.OpError:
        cause = over_limit(f"a line of {end - self._offset} bytes")
        return self._skip(errors.ResourceExhaustedError, cause, end)


def _lines_in(data: np.ndarray, offset: int) -> Run | None:
    bounds = np.empty(min(len(data), MAX_RUN) + 1, np.int64)
    lengths = np.empty(len(bounds) - 1, np.int64)
    count = _lines.split(data, limits.max_record_bytes, bounds[1:], lengths)
    if not count:
        return None
    bounds[0] = 0
    return Run(data, bounds[:count], lengths[:count], bounds[: count + 1] + offset)


def _first_start(data: np.ndarray) -> int:
    end, length = np.empty(1, np.int64), np.empty(1, np.int64)
    return int(end[0]) if _lines.split(data, len(data), end, length) else len(data)


def _as_utf8(source: Source, encoding: str) -> Pieces:
    """The text as Python's reader gives it, with each kind of line end as LF."""
    decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(encoding)(), translate=True)
    made = 0
    try:
        for chunk in chunks_of(source):
            for text in _decode(decoder, chunk.tobytes()):
                piece = text.encode()
                yield made, piece
                made += len(piece)
        piece = decoder.decode(b"", final=True).encode()
    except UnicodeError as error:
        cause = getattr(error, "reason", error)
        raise BrokenStreamError(f"the text is not valid {encoding} ({cause})") from None
    yield made, piece
    return made + len(piece)


def _decode(decoder: io.IncrementalNewlineDecoder, data: bytes) -> Iterator[str]:
    """Decode by halves if need be, so that all the text before a fault comes out."""
    state = decoder.getstate()
    try:
        yield decoder.decode(data)
    except UnicodeError:
        if len(data) == 1:
            raise
        decoder.setstate(state)
        yield from _decode(decoder, data[: len(data) // 2])
        yield from _decode(decoder, data[len(data) // 2 :])
