"""Writes TFRecord files."""

from __future__ import annotations

import atexit
import os
import threading
import warnings
import weakref
import zlib
from contextlib import suppress
from typing import BinaryIO, Self

import numpy as np

from headrace import errors
from headrace.kernels import _framing
from headrace.records import files
from headrace.records.inflate import WINDOW_BITS
from headrace.records.os_errors import translating
from headrace.records.resync import FRAMING_BYTES
from headrace.records.sniff import WRITTEN, compression_named
from headrace.records.unfinished import Bytes, Sink, sink_for
from headrace.values.strings import Strings

_BUFFER_BYTES = 256 << 10
_BATCH_BYTES = 4 << 20
_FLUSH_MODES = (zlib.Z_NO_FLUSH, zlib.Z_PARTIAL_FLUSH, zlib.Z_SYNC_FLUSH, zlib.Z_FULL_FLUSH)

_writers: weakref.WeakSet[RecordWriter] = weakref.WeakSet()


class RecordWriter:
    """Writes records to a path or URL, or to an open binary file, which it then leaves open.

    The other arguments are zlib's. After a failed write every call raises. Then, and until `flush`
    or `close`, the file ends in a bad record, so that no reader takes it for complete.
    """

    _sink: Sink | None = None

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
        if flush_mode not in _FLUSH_MODES:
            raise errors.InvalidArgumentError(f"flush_mode must be in {_FLUSH_MODES}: {flush_mode}")
        self._deflater = None
        if kind := compression_named(compression, WRITTEN):
            bits = WINDOW_BITS[kind] if window_bits is None else window_bits
            try:
                self._deflater = zlib.compressobj(level, method, bits, mem_level, strategy)
            except (ValueError, zlib.error) as error:
                raise errors.InvalidArgumentError(f"bad {kind} options: {error}") from None
        self._flush_mode = flush_mode
        self._pending = bytearray()
        self._is_whole = False
        self._failure: errors.OpError | None = None
        self._process = os.getpid()
        self._lock = threading.Lock()
        self._owns_file = isinstance(path, str | bytes | os.PathLike)
        if isinstance(path, str | bytes | os.PathLike):
            self.path = os.fsdecode(path)
            file = files.open_file(path, "wb")
            self._sink = Sink(file) if files.uploads_whole(path) else sink_for(file, self._deflater)
            self._put(b"", None)
        else:
            self.path = str(getattr(path, "name", "the output"))
            self._sink = Sink(path)
        _writers.add(self)

    @property
    def failed(self) -> bool:
        """Whether a write has failed."""
        return self._failure is not None

    def write(self, record: Bytes) -> None:
        """Add one record."""
        with self._lock:
            self._opened()
            self._pending += _framing.frame(record)
            if len(self._pending) >= _BUFFER_BYTES:
                self._drain(self._flush_mode)
            elif self._is_whole:
                self._drain(zlib.Z_NO_FLUSH)

    def write_many(self, records: Strings) -> None:
        """Add each string as a record, in flat order."""
        data, starts, lengths = records.spans()
        ends = (lengths + FRAMING_BYTES).cumsum()
        first = done = 0
        with self._lock:
            self._opened()
            if self._pending:
                self._drain(zlib.Z_NO_FLUSH)
            while first < len(ends):
                last = max(first + 1, int(ends.searchsorted(done + _BATCH_BYTES)))
                framed = np.empty(int(ends[last - 1]) - done, np.uint8)
                _framing.frame_many(data, starts[first:last], lengths[first:last], framed)
                self._put(framed.data, self._flush_mode)
                first, done = last, done + len(framed)

    def flush(self) -> None:
        """Make a local file whole, with the records so far."""
        with self._lock:
            self._drain(zlib.Z_PARTIAL_FLUSH, whole=True)

    def close(self) -> None:
        """Finish the file. Safe to call twice."""
        with self._lock:
            if self._sink is not None or self.failed:
                self._drain(zlib.Z_FINISH, whole=True)
                self._sink = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if error is None or not self.failed:
            self.close()

    def __del__(self) -> None:
        if self._sink is None or self._process != os.getpid():
            return
        outcome = "its records were written only now"
        try:
            self.close()
        except (errors.OpError, ValueError) as error:
            outcome = f"records were lost ({error})"
        message = f"the writer of {self.path} was never closed: {outcome}"
        warnings.warn(message, errors.DataLossWarning, stacklevel=2)

    def _opened(self) -> Sink:
        if self._failure is not None:
            raise self._failure
        if self._sink is None:
            raise errors.FailedPreconditionError(f"the writer of {self.path} is closed")
        return self._sink

    def _drain(self, flush_mode: int, whole: bool = False) -> None:
        self._put(self._pending, flush_mode, whole)
        self._pending = bytearray()

    def _put(self, data: Bytes, flush_mode: int | None, whole: bool = False) -> None:
        """With no `flush_mode` the deflater is left alone, so a forked child can start it."""
        sink = self._opened()
        try:
            with translating(self.path):
                if self._deflater is not None and flush_mode is not None:
                    data = self._deflater.compress(data) + self._deflater.flush(flush_mode)
                sink.put(data, whole)
                self._is_whole = whole
                if flush_mode == zlib.Z_FINISH and self._owns_file:
                    sink.file.close()
        except BaseException as error:
            broken = errors.FailedPreconditionError(f"a write to {self.path} did not finish")
            self._sink, self._failure = None, error if isinstance(error, errors.OpError) else broken
            if self._owns_file:
                with suppress(OSError):
                    if hasattr(sink.file, "discard"):  # An upload, which closing would commit.
                        sink.file.discard()
                    sink.file.close()
                sink.spoil()
            raise


@atexit.register
def _close_forgotten_writers() -> None:
    """Objects may never be collected at exit, or only once uploads have stopped working."""
    for writer in list(_writers):
        writer.__del__()
