"""Reads TFRecord files, with both checksums of every record."""

from __future__ import annotations

import numpy as np

from headrace import errors, limits
from headrace.kernels import _framing
from headrace.records import sniff
from headrace.records.ahead import Framing
from headrace.records.record_file import MAX_RUN, RecordFile
from headrace.records.resync import (
    FRAMING_BYTES,
    HEADER_BYTES,
    UNFINISHED_MARK,
    end_of_damaged,
    mended_length,
    next_record,
)
from headrace.records.runs import Run
from headrace.records.sources import Source, over_limit


def record_bounds(data: np.ndarray, max_length: int, check_payloads: bool) -> np.ndarray:
    """0, and then the end of each whole, intact record at the start of `data`."""
    bounds = np.empty(min(len(data) // FRAMING_BYTES, MAX_RUN) + 1, np.int64)
    bounds[0] = 0
    return bounds[: _framing.split(data, max_length, check_payloads, bounds[1:]) + 1]


def _whole_records(data: np.ndarray, offset: int) -> Run | None:
    bounds = record_bounds(data, limits.max_record_bytes, check_payloads=True)
    if len(bounds) == 1:
        return None
    lengths = bounds[1:] - bounds[:-1]
    lengths -= FRAMING_BYTES
    return Run(data, bounds[:-1] + HEADER_BYTES, lengths, bounds + offset)


def _first_start(data: np.ndarray) -> int:
    return 1 + _framing.find_header(data[1:])


def guess_compression(source: Source) -> str:
    """The compression of a TFRecord file."""
    head = source.head(HEADER_BYTES)
    compression = sniff.compression_of(head)
    # One flipped bit can make a plain header resemble that of a compressed stream.
    return compression if compression and mended_length(head) is None else ""


class TFRecordFile(RecordFile):
    """An open TFRecord file."""

    _has_checksums = True
    _range_framing = Framing(_first_start, _whole_records)

    def _guess_compression(self) -> str:
        return guess_compression(self._stored)

    def _frame(self, want: int) -> Run | None:
        window, offset = self._window, self._offset
        data = window.load(offset, HEADER_BYTES, want)
        if not len(data):
            self._check_clean_end()
            return None
        size = self._checked_length(data) + FRAMING_BYTES
        # Records tend to be alike, so this leaves little to be copied to the next buffer.
        data = window.load(offset, size, max(want - want % size, min(size, want)) + HEADER_BYTES)
        if len(data) < size:
            raise self._cut_in_record(len(data), size)
        run = _whole_records(data, offset)
        if run is None:
            cause = "the record's data does not match its checksum"
            if not window.source.live:
                size = end_of_damaged(window.load(offset, size + HEADER_BYTES, want), size)
            raise self._skip(errors.DataLossError, cause, offset + size)
        return run

    def _checked_length(self, data: np.ndarray) -> int:
        """The length that the header states, if it is one to take memory for."""
        if len(data) < HEADER_BYTES:
            raise self._cut_short(f"the file ends {len(data)} bytes into the record's header")
        length = _framing.stated_length(data)
        if length is None:
            raise self._bad_header(data[: sniff.HEAD_BYTES].tobytes())
        size, too_long = length + FRAMING_BYTES, length > limits.max_record_bytes
        source = self._window.source
        there = source.available(self._offset, size) if source.seekable else size
        if there < size and too_long:
            cause = f"the header states {length} bytes, but the file has only {there} more"
            raise self._skip(errors.DataLossError, cause, next_record(self._window, self._offset))
        if there < size:
            raise self._cut_in_record(there, size)
        if too_long:
            cause = over_limit(f"a record of {length} bytes")
            raise self._skip(errors.ResourceExhaustedError, cause, self._offset + size)
        return length

    def _cut_in_record(self, there: int, size: int) -> errors.OpError:
        return self._cut_short(f"the file ends {there} bytes into a record that takes {size}")

    def _is_last_header(self) -> bool:
        return (
            len(self._window.load(self._offset, HEADER_BYTES + 1, sniff.HEAD_BYTES)) == HEADER_BYTES
        )

    def _bad_header(self, head: bytes) -> errors.OpError:
        if head == UNFINISHED_MARK and self._is_last_header():
            cause = "the file ends in zeros, as it does until its writer is flushed or closed"
            return self._give_up(errors.DataLossError, cause)
        cause = "the record's length does not match its checksum"
        length = mended_length(head)
        if length is not None:
            return self._skip(errors.DataLossError, cause, self._offset + length + FRAMING_BYTES)
        if self._offset == 0 and (kind := sniff.looks_like(head)):
            inside = f"inside its {self._compression} compression, " if self._compression else ""
            return self._give_up(
                errors.DataLossError, f"{cause}; {inside}the file looks like {kind}"
            )
        return self._skip(errors.DataLossError, cause, next_record(self._window, self._offset))
