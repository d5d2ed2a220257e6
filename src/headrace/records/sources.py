"""Bytes that are read by position: the interface, and local files."""

from __future__ import annotations

import os
from contextlib import suppress
from typing import Self

import numpy as np

from headrace import errors, limits
from headrace.records.os_errors import translated
from headrace.values.workers import Workers


class BrokenStreamError(Exception):
    """A source cannot go on. Whoever reads records from it adds the file and the place."""


def over_limit(what: str) -> str:
    """The text for something that is larger than `limits.max_record_bytes`."""
    return (
        f"{what} is over the limit of {limits.max_record_bytes} bytes; "
        "to allow it, raise hr.limits.max_record_bytes"
    )


class Source:
    """The bytes of a file, as stored or as decoded."""

    name: str

    size: int | None = None
    """The number of bytes, once it is known."""

    seekable = False
    """Whether any offset can be reached without going through the bytes before it."""

    live = False
    """Whether the bytes come from a pipe: a read may block, and none can be made twice."""

    slow = False
    """Whether its bytes take work or waiting to get."""

    is_decoded = False
    """Whether its reader inflates or recodes it, and so needs room for the result."""

    wanted_end = 1 << 62
    """Where the reader means to stop. Nothing past it is fetched before it is asked for."""

    def read_into(self, out: np.ndarray, offset: int) -> int:
        """Fill the start of `out`, and return with how many bytes: 0 only at the end."""
        raise NotImplementedError

    def available(self, offset: int, wanted: int) -> int:
        """How many of the wanted bytes there can be from `offset` on."""
        return wanted if self.size is None else max(0, min(wanted, self.size - offset))

    def read(self, offset: int, size: int) -> np.ndarray:
        """A new array of `size` bytes, or fewer at the end."""
        out, filled = np.empty(self.available(offset, size), np.uint8), 0
        while filled < len(out) and (count := self.read_into(out[filled:], offset + filled)):
            filled += count
        return out[:filled]

    def read_each(self, spans: list[tuple[int, int]]) -> list[np.ndarray]:
        """The bytes from each start to each end. A remote file is asked for all at once."""
        return [self.read(start, end - start) for start, end in spans]

    def head(self, size: int) -> bytes:
        """The first bytes, which stay readable. A failure is left for `read_into` to raise."""
        with suppress(BrokenStreamError, errors.OpError):
            return self.read(0, size).tobytes()
        return b""

    def read_ahead(self, workers: Workers, offset: int, budget: int) -> None:
        """Keep up to `budget` bytes from `offset` on ready, if the source is slow."""

    def held_bytes(self) -> int:
        """The memory of what it has read ahead."""
        return 0

    def close(self) -> None:
        """Let go of the file."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class Descriptor:
    """Closes a file descriptor once nobody refers to it, so never under a thread that reads."""

    def __init__(self, number: int) -> None:
        self.number = number
        self._close = os.close  # The module may be gone when the interpreter exits.

    def __del__(self) -> None:
        self._close(self.number)


class LocalFile(Source):
    """A regular file. Any thread may read it."""

    size: int
    seekable = True

    def __init__(self, name: str, descriptor: Descriptor, size: int) -> None:
        self.name = name
        self.size = size
        self._descriptor: Descriptor | None = descriptor

    def read_into(self, out: np.ndarray, offset: int) -> int:
        descriptor = self._opened()
        try:
            count = os.preadv(descriptor.number, [out.data], offset)
        except OSError as error:
            raise translated(error, self.name) from error
        if not count and offset < self.size:
            raise BrokenStreamError(f"the file had {self.size} bytes, and shrank while it was read")
        return count

    def available(self, offset: int, wanted: int) -> int:
        if offset + wanted > self.size:  # A writer may have added to it.
            descriptor = self._opened()
            self.size = max(self.size, os.fstat(descriptor.number).st_size)
        return super().available(offset, wanted)

    def twin(self) -> LocalFile:
        """The same open file, for use after this one is closed."""
        return LocalFile(self.name, self._opened(), self.size)

    def close(self) -> None:
        self._descriptor = None

    def _opened(self) -> Descriptor:
        if (descriptor := self._descriptor) is None:
            raise errors.CancelledError(f"{self.name} was closed")
        return descriptor
