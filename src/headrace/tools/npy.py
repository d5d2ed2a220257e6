"""Records of raw numbers to one .npy array, with a row for each, in bounded memory."""

from __future__ import annotations

import shutil
import tempfile
from collections.abc import Iterator, Sequence
from typing import IO, NamedTuple

import numpy as np
from numpy.lib import format as npy_format

from headrace import errors, limits, ops, records
from headrace.graph.runtime import Runtime
from headrace.graph.scope import EAGER
from headrace.tools.contents import Content, content_of
from headrace.tools.scanning import Piece, Scan
from headrace.values import dtypes
from headrace.values.dtypes import DType
from headrace.values.strings import Strings
from headrace.values.workers import computing

# Deflate expands at most 1,032 times, so this bounds a batch whose records are not as expected.
_MOST_PACKED_BYTES = 64 << 10
# DecodeRaw lacks these two, but the signed types have the same bits.
_DECODED_AS = {dtypes.uint32: dtypes.int32, dtypes.uint64: dtypes.int64}
_UNREMARKABLE = (Content.RAW, Content.TEXT)


class RowFormat(NamedTuple):
    """What each record holds. `compression` is that of the single records, and not of the file."""

    dtype: DType
    compression: str = ""
    little_endian: bool = True


def write_npy(
    scan: Scan, paths: Sequence[str], row_format: RowFormat, output: str
) -> tuple[int, int]:
    """Write the array, and return its shape."""
    decoder, dtype = _Decoder(row_format), row_format.dtype.numpy
    batches = (rows for piece in scan.pieces(paths) for rows in decoder.batches(piece))
    with computing(), Runtime(scan.workers), records.replacing(output) as file:
        if file.seekable():
            return _write_rows(batches, dtype, file)
        with tempfile.TemporaryFile() as spool:
            shape = _write_rows(batches, dtype, spool)
            spool.seek(0)
            shutil.copyfileobj(spool, file)
            return shape


def write_header(file: IO[bytes], dtype: np.dtype, shape: tuple[int, ...]) -> None:
    """Start a .npy file. The header's length does not depend on the first size."""
    header = {"descr": npy_format.dtype_to_descr(dtype), "fortran_order": False, "shape": shape}
    npy_format.write_array_header_1_0(file, header)


def _write_rows(batches: Iterator[np.ndarray], dtype: np.dtype, file: IO[bytes]) -> tuple[int, int]:
    count = width = 0
    for rows in batches:
        if not count:
            width = rows.shape[1]
            write_header(file, dtype, (0, width))
        file.write(rows.reshape(-1).data)
        count += len(rows)
    file.seek(0)
    write_header(file, dtype, (count, width))
    return count, width


class _Decoder:
    """Runs the ops on batches. The first record goes alone, and sets the size of all rows."""

    def __init__(self, row_format: RowFormat) -> None:
        self._format = row_format
        self._row_bytes: int | None = None
        self._remark = ""

    def batches(self, piece: Piece) -> Iterator[np.ndarray]:
        start = 0
        while start < len(piece.records):
            stop = self._batch_end(piece, start)
            try:
                yield self._rows(piece.records[start:stop])
            except errors.OpError as error:
                row = error.row or 0
                cause = error.message.replace(f"element {row}", "it")
                if isinstance(piece.layout, records.TextFormat):
                    cause = f"line {piece.block.first_number + start + row + 1}: {cause}"
                raise piece.block.error_at(piece.path, start + row, cause, type(error)) from None
            start = stop

    def _batch_end(self, piece: Piece, start: int) -> int:
        offsets = piece.block.offsets
        if self._row_bytes is None:
            return start + 1
        if not self._format.compression:
            return len(offsets)
        by_input = int(offsets.searchsorted(offsets[start] + _MOST_PACKED_BYTES, "right")) - 1
        by_output = start + limits.chunk_bytes // max(self._row_bytes, 1)
        return max(start + 1, min(by_input, by_output))

    def _rows(self, strings: Strings) -> np.ndarray:
        dtype, compression, little_endian = self._format
        dtype = _DECODED_AS.get(dtype, dtype)
        raw = ops.DecodeCompressed(EAGER, strings, compression_type=compression)
        lengths = np.asarray(ops.StringLength(EAGER, raw).output)
        if self._row_bytes is None:
            self._row_bytes, content = int(lengths[0]), content_of(raw.output.numpy()[0])
            self._remark = (
                "" if content in _UNREMARKABLE else f"; the first looks like {content} data"
            )
        self._check_lengths(lengths)
        numbers = ops.DecodeRaw(EAGER, raw, dtype, little_endian=little_endian)
        items = ops.TensorListFromTensor(EAGER, numbers, [-1])
        return np.ascontiguousarray(ops.TensorListStack(EAGER, items, [-1], dtype).tensor)

    def _check_lengths(self, lengths: np.ndarray) -> None:
        dtype, has = self._format.dtype, "inflates to" if self._format.compression else "has"
        if lengths[0] == self._row_bytes and lengths[0] % dtype.size:
            raise errors.InvalidArgumentError(
                f"it {has} {lengths[0]} bytes, but {dtype.name} needs a multiple of {dtype.size}"
                + self._remark
            )
        if (odd := np.flatnonzero(lengths != self._row_bytes)).size:
            raise errors.InvalidArgumentError(
                f"it {has} {lengths[odd[0]]} bytes, but rows must be equally long and the first "
                f"{has} {self._row_bytes}{self._remark}"
            ).at_row(int(odd[0]))
