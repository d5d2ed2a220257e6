"""Inflates Zstandard streams and TensorFlow's snappy streams, in bounded steps."""

from __future__ import annotations

import sys
from collections.abc import Callable
from types import ModuleType

import numpy as np

from headrace import errors, limits
from headrace.records.sniff import SNAPPY_MOST_RATIO
from headrace.records.sources import BrokenStreamError, Source, over_limit
from headrace.records.streams import Pieces
from headrace.records.window import Window

_READ_BYTES = 512 << 10
# A step that fails gives nothing, so it is no larger than one of Zstandard's blocks.
_ZSTD_STEP_BYTES = 128 << 10
# What follows a frame is copied, so each is first fed little.
_ZSTD_FIRST_BYTES = 16 << 10
_ZSTD_WINDOW_BITS = 31
_SIZE_BYTES = 4


def zstd_module() -> ModuleType:
    """The standard library's Zstandard, or its backport."""
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd
    return zstd


def _zstd(source: Source) -> Pieces:
    """The content of all the frames."""
    zstd, window, offset, made = zstd_module(), Window(source), 0, 0
    # `zstd --long` needs more than the default, but no more memory than a record may take.
    bits = min(max(limits.max_record_bytes.bit_length() - 1, 27), _ZSTD_WINDOW_BITS)
    while len(_loaded(window, offset, 1)):
        frame = zstd.ZstdDecompressor(options={zstd.DecompressionParameter.window_log_max: bits})
        start, step = offset, _ZSTD_FIRST_BYTES
        while not frame.eof:
            data = _loaded(window, offset, 1)[:step].data if frame.needs_input else b""
            if frame.needs_input and not data:
                raise _cut_short("ZSTD", offset)
            offset, step = offset + len(data), _READ_BYTES
            try:
                piece = frame.decompress(data, _ZSTD_STEP_BYTES)
            except zstd.ZstdError as error:
                raise _not_valid("ZSTD", start, error) from None
            yield made, piece
            made += len(piece)
        offset -= len(frame.unused_data)
    return made


def _snappy(source: Source) -> Pieces:
    """The content of all the blocks, each of which follows its size as a big-endian uint32."""
    import cramjam

    window, offset, made = Window(source), 0, 0
    while len(data := _loaded(window, offset, _SIZE_BYTES)):
        size = _SIZE_BYTES + int.from_bytes(data[:_SIZE_BYTES].tobytes())
        if len(data) >= _SIZE_BYTES and size > limits.max_record_bytes:
            raise _not_valid("SNAPPY", offset, over_limit(f"a block of {size} bytes"))
        if len(data := _loaded(window, offset, size)) < size:
            raise _cut_short("SNAPPY", offset + len(data))
        block = data[_SIZE_BYTES:size].data
        try:
            stated = cramjam.snappy.decompress_raw_len(block)
            if stated > min(SNAPPY_MOST_RATIO * size, limits.max_record_bytes):
                raise _not_valid("SNAPPY", offset, f"a block of {size} bytes states {stated}")
            content = np.empty(stated, np.uint8)
            if stated:
                cramjam.snappy.decompress_raw_into(block, content.data)
        except cramjam.DecompressionError as error:
            raise _not_valid("SNAPPY", offset, error) from None
        yield made, content.data
        offset, made = offset + size, made + stated
    return made


def _loaded(window: Window, offset: int, need: int) -> np.ndarray:
    """The bytes from `offset` on: fewer than needed only at a clean end."""
    data = window.load(offset, need, _READ_BYTES)
    if len(data) < need and isinstance(window.failure, BrokenStreamError | errors.OpError):
        raise window.failure
    return data


def _cut_short(kind: str, size: int) -> BrokenStreamError:
    return BrokenStreamError(f"the {kind} stream is cut short after {size} bytes")


def _not_valid(kind: str, start: int, cause: object) -> BrokenStreamError:
    where = f" after compressed byte {start}" if start else ""
    return BrokenStreamError(f"the data{where} is not valid {kind} ({cause})")


UNPACKERS: dict[str, Callable[[Source], Pieces]] = {"ZSTD": _zstd, "SNAPPY": _snappy}
