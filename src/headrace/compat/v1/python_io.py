"""TFRecord files from plain Python, as in `tf.compat.v1.python_io`."""

from __future__ import annotations

import os
from collections import deque
from typing import Any, Self

from headrace import limits, records
from headrace.compat.v1.readers import stated_compression
from headrace.io.writer import TFRecordCompressionType, TFRecordOptions, TFRecordWriter
from headrace.records.files import AnyPath
from headrace.values.names import offer

__all__ = ["TFRecordCompressionType", "TFRecordOptions", "TFRecordWriter", "tf_record_iterator"]

_RECORDS_AT_ONCE = 1024


def tf_record_iterator(path: AnyPath, options: Any = None) -> _RecordIterator:
    """Each record of a file. Unless `options` name a compression, gzip and zlib are recognised.

    After the end or an error, the next call looks again at the same place, so it follows a file
    that grows.
    """
    return _RecordIterator(os.fsdecode(path), records.TFRecordFormat(stated_compression(options)))


class _RecordIterator:
    def __init__(self, path: str, layout: records.TFRecordFormat) -> None:
        self._path, self._layout = path, layout
        self._file: records.RecordFile | None = layout.open(path)
        self._position = records.START
        self._ready: deque[bytes] = deque()
        self._may_reopen = not self._file.is_pipe

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> bytes:
        if not self._ready:
            self._read()
        if not self._ready:
            raise StopIteration
        return self._ready.popleft()

    def close(self) -> None:
        """Let go of the file, and give no more records."""
        self._let_go()
        self._ready.clear()
        self._may_reopen = False

    def reopen(self) -> None:
        """Go on, at the same place, in the file that now has the name."""
        self._let_go()
        self._may_reopen = True

    def _read(self) -> None:
        if self._file is None and self._may_reopen:
            self._file = self._layout.open(self._path, self._position)
        block = None
        try:
            if self._file is not None and (
                block := self._file.read(_RECORDS_AT_ONCE, limits.chunk_bytes)
            ):
                self._position = self._file.position
                self._ready.extend(block.records.to_bytes())
        finally:
            if block is None:
                self._let_go()

    def _let_go(self) -> None:
        file, self._file = self._file, None
        if file is not None:
            file.close()


offer(__name__)
