"""WAV files of 16-bit PCM: where the samples lie, and the header that goes before them."""

from __future__ import annotations

import struct
from collections.abc import Iterator
from typing import NamedTuple

_CHUNK = struct.Struct("<4sI")
_FORMAT = struct.Struct("<HHIIHH")
_PCM, _EXTENSIBLE = 1, 0xFFFE
_EXTENDED_TAG_AT = 24
# A program that writes to a pipe cannot know the size, and states about the largest there is.
_OPEN_SIZES = range(2**31 - 2**16, 2**31 + 1), range(2**32 - 2**16, 2**32)
_CODINGS = {_PCM: "PCM", 3: "floats", 6: "A-law", 7: "mu-law"}
_OTHER_FILES = {b"fLaC": "FLAC", b"OggS": "Ogg", b"ID3": "MP3", b"FORM": "AIFF", b"NIST": "SPHERE"}


class Sound(NamedTuple):
    """The bytes of the samples, of which each moment has one for each channel."""

    samples: memoryview
    channels: int
    rate: int


def sound_in(file: memoryview) -> Sound:
    """The sound in a WAV file. Raises ValueError with the cause if there is none to read."""
    if file[:4] != b"RIFF" or file[8:12] != b"WAVE":
        head = bytes(file[:12])
        kind = next((name for mark, name in _OTHER_FILES.items() if head.startswith(mark)), None)
        sign = f"it looks like {kind}" if kind else f"it starts with {head!r}"
        raise ValueError(f"this is no WAV file: {sign}")
    formats, sounds = [], []
    for name, body in _chunks(file):
        if name == b"fmt ":
            formats.append(body)
        elif name == b"data":
            sounds.append(body)
    if len(sounds) != 1 or not formats:
        found = f"{len(formats)} and {len(sounds)}"
        raise ValueError(f"a WAV file has a format chunk and one data chunk, but this has {found}")
    channels, rate = _channels_and_rate(formats[0])
    if len(sounds[0]) % (2 * channels):
        raise ValueError(f"the WAV file's {len(sounds[0])} bytes of sound end within a sample")
    return Sound(sounds[0], channels, rate)


def _chunks(file: memoryview) -> Iterator[tuple[bytes, memoryview]]:
    at = 12
    while at + _CHUNK.size <= len(file):
        name, size = _CHUNK.unpack_from(file, at)
        at += _CHUNK.size
        left = len(file) - at
        if name == b"data" and size > left and not any(size in each for each in _OPEN_SIZES):
            raise ValueError(f"the WAV file is cut short: it has {left} of {size} bytes of sound")
        if name == b"data" and size == 0 and left and not bytes(file[at : at + 4]).isalnum():
            raise ValueError(f"the WAV file is unfinished: its header counts 0 of {left} bytes")
        yield name, file[at : at + size]
        at += size
        # A zero fills a chunk up to an even size, but some programs leave it out.
        at += size % 2 and file[at : at + 1] == b"\0"


def _channels_and_rate(chunk: memoryview) -> tuple[int, int]:
    if len(chunk) < _FORMAT.size:
        raise ValueError("the WAV file's format chunk is cut short")
    coding, channels, rate, _, block, bits = _FORMAT.unpack_from(chunk)
    if coding == _EXTENSIBLE:
        coding = int.from_bytes(chunk[_EXTENDED_TAG_AT : _EXTENDED_TAG_AT + 2], "little")
    if coding != _PCM or bits != 16:
        found = _CODINGS.get(coding, f"samples in format {coding}")
        raise ValueError(
            f"the WAV file holds {bits}-bit {found}, and only 16-bit PCM can be read: convert it, "
            "or call another decoder through numpy_function"
        )
    if channels < 1 or block != 2 * channels or not 0 < rate < 2**31:
        raise ValueError(
            f"the WAV file's header is damaged: {channels} channels in {block} bytes, at {rate} Hz"
        )
    return channels, rate


def header(moments: int, channels: int, rate: int) -> bytes:
    """What goes before the samples in a WAV file."""
    size = 2 * channels * moments
    if not 0 < channels < 2**15 or not 0 < 2 * channels * rate < 2**32 or size >= 2**32 - 36:
        raise ValueError(f"no WAV file holds {moments} samples in {channels} channels at {rate} Hz")
    described = _FORMAT.pack(_PCM, channels, rate, 2 * channels * rate, 2 * channels, 16)
    chunks = _CHUNK.pack(b"fmt ", len(described)) + described + _CHUNK.pack(b"data", size)
    return _CHUNK.pack(b"RIFF", 4 + len(chunks) + size) + b"WAVE" + chunks
