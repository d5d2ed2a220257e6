"""`TFRecordWriter` and its options."""

from __future__ import annotations

import warnings
from typing import Any, Self

from headrace import errors
from headrace.graph.tensor import Tensor
from headrace.records import RecordWriter
from headrace.records.files import AnyPath
from headrace.values import dtypes
from headrace.values.literals import to_value
from headrace.values.strings import Strings


class TFRecordCompressionType:
    """The numbers that TensorFlow 1 has for the kinds of compression."""

    NONE = 0
    ZLIB = 1
    GZIP = 2


_COMPRESSIONS = {
    None: "",
    "": "",
    "ZLIB": "ZLIB",
    "GZIP": "GZIP",
    TFRecordCompressionType.NONE: "",
    TFRecordCompressionType.ZLIB: "ZLIB",
    TFRecordCompressionType.GZIP: "GZIP",
}


class TFRecordOptions:
    """How a TFRecord file is compressed: "GZIP", "ZLIB" or "", and zlib's settings.

    The two buffer sizes are hints, and have no effect.
    """

    def __init__(
        self,
        compression_type: str | int | None = None,
        flush_mode: int | None = None,
        input_buffer_size: int | None = None,
        output_buffer_size: int | None = None,
        window_bits: int | None = None,
        compression_level: int | None = None,
        compression_method: int | None = None,
        mem_level: int | None = None,
        compression_strategy: int | None = None,
    ) -> None:
        self.get_compression_type_string(compression_type)
        self.compression_type = compression_type
        self.flush_mode = flush_mode
        self.input_buffer_size = input_buffer_size
        self.output_buffer_size = output_buffer_size
        self.window_bits = window_bits
        self.compression_level = compression_level
        self.compression_method = compression_method
        self.mem_level = mem_level
        self.compression_strategy = compression_strategy

    @classmethod
    def get_compression_type_string(cls, options: TFRecordOptions | str | int | None) -> str:
        """The compression that options, a name or a number stand for: "GZIP", "ZLIB" or ""."""
        if isinstance(options, TFRecordOptions):
            return cls.get_compression_type_string(options.compression_type)
        if options not in _COMPRESSIONS:
            raise ValueError(f'compression_type must be "GZIP", "ZLIB" or "", not {options!r}')
        return _COMPRESSIONS[options]


class TFRecordWriter:
    """Writes records to a TFRecord file, at a path or URL. Close it, or use it in `with`."""

    def __init__(self, path: AnyPath, options: TFRecordOptions | str | int | None = None) -> None:
        if not isinstance(options, TFRecordOptions):
            options = TFRecordOptions(options)
        settings = {
            "level": options.compression_level,
            "method": options.compression_method,
            "window_bits": options.window_bits,
            "mem_level": options.mem_level,
            "strategy": options.compression_strategy,
            "flush_mode": options.flush_mode,
        }
        self._writer = RecordWriter(
            path,
            TFRecordOptions.get_compression_type_string(options),
            **{name: value for name, value in settings.items() if value is not None},
        )

    def write(self, record: bytes | bytearray | str) -> None:
        """Add one record. Text is written as UTF-8."""
        if isinstance(record, str):
            record = record.encode()
        elif not isinstance(record, bytes | bytearray):
            raise TypeError(
                f"a record must be bytes or str, not {type(record).__name__}; "
                "for a tensor, use its .numpy() or write_many"
            )
        self._writer.write(record)

    def write_many(self, records: Any) -> None:
        """Add each string of a list, object array or string tensor as a record, all at once."""
        if isinstance(records, list) and all(type(record) is bytes for record in records):
            column: Any = Strings.from_bytes(records)
        elif isinstance(records, Tensor) and records.is_eager:
            column = records.known
        else:
            column = to_value(records, dtypes.string)
        if not isinstance(column, Strings):
            raise TypeError(f"records must be strings, not {column.dtype}")
        self._writer.write_many(column)

    def flush(self) -> None:
        """Make the records so far visible to readers."""
        self._writer.flush()

    def close(self) -> None:
        """Finish the file. Safe to call twice."""
        self._writer.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        self._writer.__exit__(kind, error, traceback)
        if error is not None and not self._writer.failed:
            message = (
                f"writing {self._writer.path} ended in {type(error).__name__}: "
                "the file is valid, but holds only the records before that"
            )
            warnings.warn(message, errors.DataLossWarning, stacklevel=2)
