"""Inflates gzip and zlib streams in bounded steps, with every member and every checksum."""

from __future__ import annotations

import functools
import zlib
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from headrace.records.sources import BrokenStreamError, Source
from headrace.records.streams import Pieces, Stream
from headrace.records.unpack import UNPACKERS

WINDOW_BITS = {"ZLIB": zlib.MAX_WBITS, "GZIP": zlib.MAX_WBITS + 16}

_NOTHING = np.empty(0, np.uint8)
_INPUT_BYTES = 512 << 10
# Small enough to stay in the cache, and for malloc to use the same memory for each step.
_OUTPUT_BYTES = 512 << 10
# What follows a member is copied, so each is first fed little. isal needs its header in one go.
_FIRST_INPUT_BYTES = 16 << 10


class _ZlibInflater:
    """The standard library's inflater, with the interface of isal's."""

    def __init__(self, kind: str) -> None:
        self._inflater = zlib.decompressobj(WINDOW_BITS[kind])
        self.needs_input = True
        self.eof = False
        self.unused_data = b""

    def decompress(self, data: Any, max_length: int) -> bytes:
        inflater = self._inflater
        out = inflater.decompress(inflater.unconsumed_tail + bytes(data), max_length)
        self.needs_input = len(out) < max_length
        self.eof, self.unused_data = inflater.eof, inflater.unused_data
        return out


@functools.cache
def inflater_for(kind: str) -> tuple[Callable[[], Any], Any]:
    """What makes an inflater for one member, and the class of its errors."""
    try:
        from isal import igzip_lib
    except ImportError:
        return functools.partial(_ZlibInflater, kind), zlib.error
    flag = igzip_lib.DECOMP_GZIP if kind == "GZIP" else igzip_lib.DECOMP_ZLIB
    return functools.partial(igzip_lib.IgzipDecompressor, flag), igzip_lib.IsalError


class CorruptMemberError(BrokenStreamError):
    """The library refused a member. `start` is its offset, and `made` the output before it."""

    def __init__(self, kind: str, start: int, made: int, cause: Exception) -> None:
        where = f" after compressed byte {start}" if start else ""
        super().__init__(f"the data{where} is not valid {kind} ({cause})")
        self.start = start
        self.made = made


class _Input:
    """Compressed bytes, handed out in slices that can be given back."""

    def __init__(self, chunks: Iterator[np.ndarray]) -> None:
        self._chunks = chunks
        self._chunk = _NOTHING
        self._at = 0
        self.taken = 0

    def gather(self, size: int) -> int:
        """Have `size` bytes in one piece, if there are as many, and return how many there are."""
        while len(self._chunk) - self._at < size:
            more = next(self._chunks, None)
            if more is None:
                break
            rest = self._chunk[self._at :]
            self._chunk, self._at = np.concatenate([rest, more]) if len(rest) else more, 0
        return len(self._chunk) - self._at

    def take(self, size: int) -> np.ndarray:
        self.gather(1)
        data = self._chunk[self._at : self._at + size]
        self._at += len(data)
        self.taken += len(data)
        return data

    def give_back(self, data: bytes) -> None:
        self.taken -= len(data)
        self._at -= len(data)
        if self._at < 0:
            earlier = np.frombuffer(data[: -self._at], np.uint8)
            self._chunk, self._at = np.concatenate([earlier, self._chunk]), 0


def inflate(chunks: Iterator[np.ndarray], kind: str) -> Pieces:
    """The content of all the members in a stream. No input at all counts as no content."""
    new_inflater, library_error = inflater_for(kind)
    packed, made = _Input(chunks), 0
    while packed.gather(_FIRST_INPUT_BYTES):
        inflater, member, step = new_inflater(), (packed.taken, made), _FIRST_INPUT_BYTES
        while not inflater.eof:
            data = packed.take(step) if inflater.needs_input else _NOTHING
            starved, step = inflater.needs_input and not len(data), _INPUT_BYTES
            try:
                piece = inflater.decompress(data, _OUTPUT_BYTES)
            except library_error as error:
                raise CorruptMemberError(kind, *member, error) from None
            if piece:
                # What is read ahead lives long, so it goes into memory that is recycled.
                yield made, np.frombuffer(piece, np.uint8).copy().data
                made += len(piece)
            elif starved and not inflater.eof:
                cause = f"the {kind} stream is cut short after {packed.taken} bytes"
                raise BrokenStreamError(cause)
        packed.give_back(inflater.unused_data)
    return made


def chunks_of(source: Source, offset: int = 0) -> Iterator[np.ndarray]:
    """The bytes of a source from `offset` on, in order."""
    while True:
        chunk = np.empty(source.available(offset, _INPUT_BYTES), np.uint8)
        count = source.read_into(chunk, offset)
        if not count:
            return
        yield chunk[:count]
        offset += count


def _salvage(source: Source, kind: str, damage: CorruptMemberError) -> Iterator[tuple[int, bytes]]:
    """All that a corrupt member gives before its fault. A step that fails returns nothing, so the
    member is inflated again, and that step a byte at a time."""
    inflater, made = zlib.decompressobj(WINDOW_BITS[kind]), damage.made
    offset, step = damage.start, 4096
    while not inflater.eof and len(data := source.read(offset, step)):
        before = inflater.copy()
        try:
            piece = inflater.decompress(data.data)
        except zlib.error:
            if step == 1:
                return
            inflater, step = before, 1
            continue
        yield made, piece
        made += len(piece)
        offset += len(data)


def inflated(source: Source, kind: str, salvage: bool) -> Stream:
    """The content of a compressed source.

    With `salvage`, a corrupt stream gives every byte that it can before the error. The last of
    them may be wrong, so this suits only records with checksums of their own.
    """

    def pieces(offset: int) -> Pieces:
        if kind in UNPACKERS:
            return (yield from UNPACKERS[kind](source))
        try:
            return (yield from inflate(chunks_of(source), kind))
        except CorruptMemberError as damage:
            if salvage and not source.live:
                yield from _salvage(source, kind, damage)
            raise

    return Stream(source.name, pieces, source)
