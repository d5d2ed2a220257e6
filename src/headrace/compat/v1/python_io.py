"""TFRecord files from plain Python, as in `tf.compat.v1.python_io`."""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import Any

from headrace import limits, records
from headrace.compat.v1.readers import stated_compression
from headrace.io.writer import TFRecordCompressionType, TFRecordOptions, TFRecordWriter
from headrace.records.files import AnyPath
from headrace.values.names import offer

__all__ = ["TFRecordCompressionType", "TFRecordOptions", "TFRecordWriter", "tf_record_iterator"]

_RECORDS_AT_ONCE = 1024


def tf_record_iterator(path: AnyPath, options: Any = None) -> Iterator[bytes]:
    """Each record of a file. Unless `options` name a compression, gzip and zlib are recognised."""
    return _records_of(records.TFRecordFormat(stated_compression(options)).open(os.fsdecode(path)))


def _records_of(file: records.RecordFile) -> Iterator[bytes]:
    with file:
        while block := file.read(_RECORDS_AT_ONCE, limits.chunk_bytes):
            yield from block.records.to_bytes()


offer(__name__)
