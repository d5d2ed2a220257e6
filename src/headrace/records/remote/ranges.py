"""Asks a store for ranges of one object, on fsspec's event loop.

fsspec's own reads return bytes alone. These also see the answer's headers, so the first range gives
the size without a request of its own, and each later one shows that the object is still the same.
"""

from __future__ import annotations

import asyncio
from collections.abc import AsyncGenerator, Coroutine, Mapping
from concurrent.futures import Future
from contextlib import aclosing
from typing import Any, TypeVar

import numpy as np

from headrace.records.remote.failures import Attempts
from headrace.records.sources import BrokenStreamError

T = TypeVar("T")
Chunks = AsyncGenerator[bytes, None]

PAST_THE_END = 416
_VERSION_KEYS = ("x-goog-generation", "ETag", "etag", "Last-Modified", "last_modified", "mtime")


def started(work: Coroutine[Any, Any, T]) -> Future[T]:
    """Run a coroutine on fsspec's thread. Cancelling the future stops it."""
    from fsspec.asyn import get_loop

    return asyncio.run_coroutine_threadsafe(work, get_loop())


class Ranges:
    """The bytes of one version of an object."""

    size: int | None = None
    """Known after the first answer, unless a web server withholds it until the end."""

    has_answered = False

    in_order = False
    """Whether the server ignores Range, so that ranges must be asked for one after the other."""

    def __init__(self, url: str, system: Any, path: str) -> None:
        self.url = url
        self._system = system
        self._path = path
        self._version: object = None

    async def fetch(self, start: int, end: int, turn: asyncio.Semaphore) -> np.ndarray:
        """The bytes of a range, or fewer at the end. Each attempt goes on from the last byte."""
        async with turn:
            data, filled, attempts = np.empty(end - start, np.uint8), 0, Attempts(self.url)
            while start + filled < (end if self.size is None else min(end, self.size)):
                before = filled, self.size
                try:
                    async with aclosing(self._chunks(start + filled, end)) as chunks:
                        async for chunk in chunks:
                            data[filled : filled + len(chunk)] = np.frombuffer(chunk, np.uint8)
                            filled += len(chunk)
                    if (filled, self.size) == before:
                        raise ConnectionError(f"the answer holds nothing at byte {start + filled}")
                except Exception as error:
                    if filled > before[0]:
                        attempts.progressed()
                    await asyncio.sleep(attempts.pause_after(error))
            return data if filled == len(data) else data[:filled].copy()

    def measured(self) -> int:
        """The size, from a request for one byte: 0 if the server withholds it."""
        try:
            started(self.fetch(0, 1, asyncio.Semaphore())).result()
        finally:
            self.close()
        return self.size or 0

    def continue_from(self, other: Ranges) -> None:
        """Accept only the version that `other` has seen."""
        self.size, self.in_order, self._version = other.size, other.in_order, other._version
        self.has_answered = other.has_answered

    def close(self) -> None:
        """Let go of any connection. Any thread may call it."""

    async def _chunks(self, start: int, end: int) -> Chunks:
        """This suits any store, at the price of asking about the object around each range."""
        if self.size is None:
            await self._look()
        if start < (end := min(end, self.size or 0)):
            data = await self._system._cat_file(self._path, start=start, end=end)
            await self._look()
            yield data

    async def _look(self) -> None:
        self._system.invalidate_cache(self._path)
        info = await self._system._info(self._path)
        if info["type"] == "directory":
            raise IsADirectoryError("this is a folder, not a file")
        self._note(info["size"], info)

    def _note(self, size: int | None, facts: Mapping[str, Any]) -> None:
        version = version_in(facts)
        if None not in (size, self.size) and size != self.size:
            raise BrokenStreamError(
                f"the file was replaced while it was read: it had {self.size} bytes, and has {size}"
            )
        if version and self._version and version != self._version:
            raise BrokenStreamError("the file was replaced while it was read")
        self.size = self.size if size is None else size
        self._version, self.has_answered = self._version or version, True

    def _note_end_before(self, start: int) -> None:
        """A range starts past the end only in an empty object, or in one that has shrunk."""
        if start:
            raise BrokenStreamError("the file was replaced by a shorter one while it was read")
        self._note(0, {})


def version_in(facts: Mapping[str, Any]) -> object:
    """What changes when an object is replaced, from an answer's headers or fsspec's `info`."""
    return next((facts[key] for key in _VERSION_KEYS if facts.get(key)), None)


def headers_for(start: int, end: int) -> dict[str, str]:
    """The headers that ask for a range of the bytes as they are stored."""
    return {"Range": f"bytes={start}-{end - 1}", "Accept-Encoding": "identity"}


def whole_size(content_range: str | None, start: int) -> int | None:
    """The size in `bytes 0-99/1234`, if the range starts where it should."""
    span, _, size = (content_range or "").removeprefix("bytes").strip(" =").partition("/")
    if span and not span.startswith(f"{start}-"):
        raise ConnectionError(f"the server sent bytes {span}, and not those from {start} on")
    return int(size) if size.isdigit() else None
