"""Readers as objects, whose methods make the reader ops."""

from __future__ import annotations

from typing import Any

from headrace import ops
from headrace.compat.v1.graphs import require_graph
from headrace.graph.tensor import Tensor
from headrace.io import TFRecordOptions
from headrace.typing import TensorLike

__all__ = [
    "FixedLengthRecordReader",
    "IdentityReader",
    "ReaderBase",
    "TFRecordReader",
    "TextLineReader",
    "WholeFileReader",
]


class ReaderBase:
    """Turns the strings in a queue, usually file names, into records with keys."""

    def __init__(self, reader_ref: Tensor, supports_serialize: bool = False) -> None:
        require_graph("a reader")
        self.reader_ref = reader_ref
        self.supports_serialize = supports_serialize

    def read(self, queue: Any, name: str | None = None) -> Any:
        """The next `key` and `value`."""
        return ops.ReaderRead.apply(self.reader_ref, _handle(queue), name=name)

    def read_up_to(self, queue: Any, num_records: TensorLike, name: str | None = None) -> Any:
        """The next `keys` and `values` of one file, `num_records` at most."""
        return ops.ReaderReadUpTo.apply(self.reader_ref, _handle(queue), num_records, name=name)

    def num_records_produced(self, name: str | None = None) -> Tensor:
        """How many records the reader has given."""
        return ops.ReaderNumRecordsProduced.apply(self.reader_ref, name=name)

    def num_work_units_completed(self, name: str | None = None) -> Tensor:
        """How many files the reader has met the end of."""
        return ops.ReaderNumWorkUnitsCompleted.apply(self.reader_ref, name=name)

    def serialize_state(self, name: str | None = None) -> Tensor:
        """The reader's state as a string, if it `supports_serialize`."""
        return ops.ReaderSerializeState.apply(self.reader_ref, name=name)

    def restore_state(self, state: TensorLike, name: str | None = None) -> Any:
        """An operation that puts the reader back into a serialized state."""
        return ops.ReaderRestoreState.apply(self.reader_ref, state, name=name)

    def reset(self, name: str | None = None) -> Any:
        """An operation that leaves the present file, and clears the counters."""
        return ops.ReaderReset.apply(self.reader_ref, name=name)


class TFRecordReader(ReaderBase):
    """Reads TFRecord files. Unless `options` name a compression, gzip and zlib are recognised."""

    def __init__(self, name: str | None = None, options: Any = None) -> None:
        compression = stated_compression(options)
        super().__init__(ops.TFRecordReader.apply(compression_type=compression, name=name))


class TextLineReader(ReaderBase):
    """Reads the lines of plain or gzip files, after a header in each."""

    def __init__(self, skip_header_lines: int | None = None, name: str | None = None) -> None:
        super().__init__(ops.TextLineReader.apply(skip_header_lines=skip_header_lines, name=name))


class FixedLengthRecordReader(ReaderBase):
    """Reads records of one length. `encoding` is the files' compression, "GZIP" or "ZLIB"."""

    def __init__(
        self,
        record_bytes: int,
        header_bytes: int | None = None,
        footer_bytes: int | None = None,
        hop_bytes: int | None = None,
        name: str | None = None,
        encoding: str | None = None,
    ) -> None:
        attrs = ops.FixedLengthRecordReader.Attrs(
            header_bytes=header_bytes,
            footer_bytes=footer_bytes,
            hop_bytes=hop_bytes,
            encoding=encoding,
        )
        super().__init__(ops.FixedLengthRecordReader.apply(record_bytes, attrs, name=name))


class WholeFileReader(ReaderBase):
    """Reads each file as one record."""

    def __init__(self, name: str | None = None) -> None:
        super().__init__(ops.WholeFileReader.apply(name=name), supports_serialize=True)


class IdentityReader(ReaderBase):
    """Gives each string of the queue as both key and value."""

    def __init__(self, name: str | None = None) -> None:
        super().__init__(ops.IdentityReader.apply(name=name), supports_serialize=True)


def stated_compression(options: Any) -> str | None:
    """The compression that TFRecordOptions, a name or a number state, or None if they do not."""
    stated = getattr(options, "compression_type", options)
    if isinstance(stated, str):
        stated = stated.upper()
    return stated if stated is None else TFRecordOptions.get_compression_type_string(stated)


def _handle(queue: Any) -> Any:
    return getattr(queue, "queue_ref", queue)
