"""Ops that make a reader."""

from __future__ import annotations

from headrace import errors, records
from headrace.graph.op import Spec
from headrace.graph.signature import Attr, Out, integer, text
from headrace.ops.handles import MakesResource
from headrace.ops.readers import kinds
from headrace.ops.readers.state import Reader


class TFRecordReader(MakesResource):
    """Reads TFRecord files and checks both CRCs. A key is `name:offset`.

    Without a `compression_type`, gzip and zlib are recognised; "" means plain.
    """

    op_type = "TFRecordReaderV2"
    compression_type = Attr(text, None)
    reader_handle = Out()

    def infer(self) -> Spec:
        self._layout = records.TFRecordFormat(self.compression_type)
        self.compression_type = self.compression_type or ""
        return super().infer()

    def create(self) -> Reader:
        return kinds.RecordReader(self._layout, kinds.offsets)


class TextLineReader(MakesResource):
    """Reads lines of plain or gzip text. A key is `name:line`, counted from 1."""

    op_type = "TextLineReaderV2"
    skip_header_lines = Attr(integer, 0)
    reader_handle = Out()

    def infer(self) -> Spec:
        if self.skip_header_lines < 0:
            raise errors.InvalidArgumentError(f"cannot skip {self.skip_header_lines} header lines")
        return super().infer()

    def create(self) -> Reader:
        layout = records.TextFormat(strict=False)
        return kinds.RecordReader(layout, kinds.line_numbers, self.skip_header_lines)


class FixedLengthRecordReader(MakesResource):
    """Reads records of one length. A key is `name:index`, and `encoding` is the compression."""

    op_type = "FixedLengthRecordReaderV2"
    record_bytes = Attr(integer)
    header_bytes = Attr(integer, 0)
    footer_bytes = Attr(integer, 0)
    hop_bytes = Attr(integer, 0)
    encoding = Attr(text, "")
    reader_handle = Out()

    def infer(self) -> Spec:
        sizes = self.record_bytes, self.header_bytes, self.footer_bytes, self.hop_bytes
        self._layout = records.FixedFormat(*sizes, self.encoding, leftover_is_invalid=False)
        return super().infer()

    def create(self) -> Reader:
        return kinds.RecordReader(self._layout, kinds.indices)


class WholeFileReader(MakesResource):
    """Reads each file as one record, whose key is the file's name."""

    op_type = "WholeFileReaderV2"
    reader_handle = Out()

    def create(self) -> Reader:
        return kinds.ContentReader()


class IdentityReader(MakesResource):
    """Gives each element of the queue as both key and value."""

    op_type = "IdentityReaderV2"
    reader_handle = Out()

    def create(self) -> Reader:
        return kinds.NameReader()
