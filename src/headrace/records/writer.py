"""Writes TFRecord files."""

from __future__ import annotations

import os
import warnings
import zlib
from contextlib import suppress
from typing import Any, BinaryIO, Self

import numpy as np

from headrace import errors
from headrace.kernels import _framing
from headrace.records import files
from headrace.records.headers import count_records
from headrace.records.inflate import WINDOW_BITS
from headrace.records.os_errors import translated
from headrace.records.resync import FRAMING_BYTES
from headrace.records.sniff import compression_named
from headrace.values.strings import Strings

_BUFFER_BYTES = 256 << 10
_BATCH_BYTES = 4 << 20


class RecordWriter:
    """Writes records to a path or URL, or to an open binary file, which it then leaves open.

    The other arguments are zlib's. After a failed write every call raises, and a local file is
    left ending inside a record, so that no reader takes it for complete.
    """

    _file: BinaryIO | None = None

    def __init__(
        self,
        path: files.AnyPath | BinaryIO,
        compression: str | None = "",
        *,
        level: int = zlib.Z_DEFAULT_COMPRESSION,
        method: int = zlib.DEFLATED,
        window_bits: int | None = None,
        mem_level: int = 9,
        strategy: int = zlib.Z_DEFAULT_STRATEGY,
        flush_mode: int = zlib.Z_NO_FLUSH,
    ) -> None:
        self._deflater = None
        if kind := compression_named(compression):
            bits = WINDOW_BITS[kind] if window_bits is None else window_bits
            try:
                self._deflater = zlib.compressobj(level, method, bits, mem_level, strategy)
            except (ValueError, zlib.error) as error:
                raise errors.InvalidArgumentError(f"bad {kind} options: {error}") from None
        self._flush_mode = flush_mode
        self._pending = bytearray()
        self._failure: errors.OpError | None = None
        self._process = os.getpid()
        self._owns_file = isinstance(path, str | bytes | os.PathLike)
        if isinstance(path, str | bytes | os.PathLike):
            self.path = os.fsdecode(path)
            self._file = files.open_file(path, "wb")
        else:
            self.path = str(getattr(path, "name", "the output"))
            self._file = path

    def write(self, record: bytes | bytearray | memoryview) -> None:
        """Add one record."""
        self._opened()
        self._pending += _framing.frame(record)
        if len(self._pending) >= _BUFFER_BYTES:
            self._drain()

    def write_many(self, records: Strings) -> None:
        """Add each string as a record, in flat order."""
        self._drain()
        data, starts, lengths = records.spans()
        ends = (lengths + FRAMING_BYTES).cumsum()
        first = done = 0
        while first < len(ends):
            last = max(first + 1, int(ends.searchsorted(done + _BATCH_BYTES)))
            framed = np.empty(int(ends[last - 1]) - done, np.uint8)
            _framing.frame_many(data, starts[first:last], lengths[first:last], framed)
            self._put(framed.data, self._flush_mode)
            first, done = last, done + len(framed)

    def flush(self) -> None:
        """Make the records so far visible to readers of a local file."""
        self._drain(zlib.Z_PARTIAL_FLUSH)

    def close(self) -> None:
        """Finish the file. Safe to call twice."""
        if self._file is None and self._failure is None:
            return
        self._drain(zlib.Z_FINISH)
        file, self._file = self._opened(), None
        if self._owns_file:
            try:
                file.close()
            except OSError as error:
                raise translated(error, self.path) from error

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if error is None or self._failure is None:
            self.close()

    def __del__(self) -> None:
        if self._file is None or self._process != os.getpid():
            return
        outcome = "its records were written only now"
        try:
            self.close()
        except (errors.OpError, ValueError) as error:
            outcome = f"records were lost ({error})"
        message = f"the writer of {self.path} was never closed: {outcome}"
        warnings.warn(message, errors.DataLossWarning, stacklevel=2)

    def _opened(self) -> BinaryIO:
        if self._failure is not None:
            raise self._failure
        if self._file is None:
            raise errors.FailedPreconditionError(f"the writer of {self.path} is closed")
        return self._file

    def _drain(self, flush_mode: int = zlib.Z_NO_FLUSH) -> None:
        pending, self._pending = self._pending, bytearray()
        self._put(pending, flush_mode or self._flush_mode)

    def _put(self, data: Any, flush_mode: int) -> None:
        file = self._opened()
        if self._deflater is not None:
            data = self._deflater.compress(data) + self._deflater.flush(flush_mode)
        try:
            file.write(data)
            file.flush()  # Leave nothing in a buffer that a forked child would write again.
        except OSError as error:
            self._file, self._failure = None, translated(error, self.path)
            if self._owns_file:
                self._abandon(file)
            raise self._failure from error

    def _abandon(self, file: BinaryIO) -> None:
        """Close a file whose last write failed, and see that it does not look complete."""
        if hasattr(file, "discard"):  # An upload, which closing would commit.
            with suppress(OSError):
                file.discard()
            return
        with suppress(OSError):
            file.close()
        if os.path.isfile(self.path):
            with suppress(OSError, errors.DataLossError):
                if self._deflater is None:
                    count_records(self.path, "")  # Raises if the file already ends in a record.
                if size := os.path.getsize(self.path):
                    os.truncate(self.path, size - 1 or size)
                else:
                    os.remove(self.path)
