"""Files behind fsspec URLs."""

from __future__ import annotations

import posixpath
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO

from headrace import errors
from headrace.records.local import FileStatistics
from headrace.records.os_errors import translated
from headrace.records.sources import BrokenStreamError, Source
from headrace.records.streams import PIECE_BYTES, Pieces, Stream
from headrace.values.names import import_extra
from headrace.values.workers import Workers

RETRY_SECONDS = (0.05, 0.2, 1.0, 4.0)
"""The pause before each new attempt. Any progress starts the count again."""

_FIRST_RANGE_BYTES = 64 << 10
_MAX_RANGE_BYTES = 8 << 20
_PERMANENT = (FileNotFoundError, PermissionError, IsADirectoryError)


def _resolve(url: str) -> tuple[Any, str]:
    """The file system and its own path. Never kept: one made before a fork fails after it."""
    core = import_extra("fsspec.core", "remote")
    try:
        return core.url_to_fs(url)
    except ValueError as error:
        raise errors.UnimplementedError(f"{url}: {error}") from error


@contextmanager
def _as_os_errors() -> Iterator[None]:
    """Each store's client has error classes of its own, with no common base."""
    try:
        yield
    except (OSError, ImportError, MemoryError, BrokenStreamError, errors.OpError):
        raise
    except Exception as error:
        refused = getattr(error, "status", None) in (401, 403)
        raise (PermissionError if refused else ConnectionError)(str(error)) from error


@contextmanager
def _store(url: str) -> Iterator[tuple[Any, str]]:
    resolved = _resolve(url)
    with _as_os_errors():
        yield resolved


def is_http(url: str) -> bool:
    """Whether the URL is one of a web server."""
    return url.startswith(("http://", "https://"))


def _ranges(url: str, offset: int, size: int) -> Iterator[tuple[int, bytes]]:
    """The file from `offset` on, in requests that start small and grow."""
    step = _FIRST_RANGE_BYTES
    with _store(url) as (store, path), store.open(path, cache_type="none") as file:
        if file.size not in (size, None):
            raise BrokenStreamError(f"the file's size went from {size} to {file.size} bytes")
        file.seek(offset)
        while offset < size and (piece := file.read(min(step, size - offset))):
            yield offset, piece
            offset, step = offset + len(piece), min(4 * step, _MAX_RANGE_BYTES)


def _download(url: str) -> Iterator[tuple[int, bytes]]:
    """The whole file in one HTTP request, which every server can answer."""
    offset = 0
    with _store(url) as (store, path), store.open(path, block_size=0) as file:
        while piece := file.read(PIECE_BYTES):
            yield offset, piece
            offset += len(piece)


def _attempt(url: str, offset: int, size: int | None) -> Iterator[tuple[int, bytes]]:
    if size is not None and (offset or not is_http(url)):
        try:
            yield from _ranges(url, offset, size)
            return
        except ConnectionError as error:
            # This is how fsspec reports a server that ignores Range.
            if not (is_http(url) and isinstance(error.__cause__, ValueError)):
                raise
    yield from _download(url)


def _fetch(url: str, offset: int, size: int | None, workers: Workers | None) -> Pieces:
    """The file from `offset` on. After a failure it goes on from where it got to."""
    pauses = iter(RETRY_SECONDS)
    while size is None or offset < size:
        try:
            end = 0
            for start, piece in _attempt(url, offset, size):
                end = start + len(piece)
                if end > offset:
                    yield start, piece
                    offset, pauses = end, iter(RETRY_SECONDS)
            if size is None:
                return end
            if offset < size:
                raise ConnectionError(f"got {offset} of its {size} bytes")
        except _PERMANENT as error:
            raise translated(error, url) from error
        except OSError as error:
            if workers is not None and workers.closed:
                raise errors.CancelledError(f"{url}: closed while waiting for data") from error
            if (pause := next(pauses, None)) is None:
                attempts = len(RETRY_SECONDS) + 1
                raise errors.UnavailableError(
                    f"{url}: {attempts} attempts failed: {error}"
                ) from error
            time.sleep(pause)
    return size


class RemoteStore:
    """`LocalStore`'s operations, on URLs."""

    def open_source(self, url: str, workers: Workers | None) -> Source:
        info = self._info(url)
        if info["type"] == "directory":
            raise IsADirectoryError("this is a folder, not a file")
        size = info.get("size")
        stream = Stream(url, lambda offset: _fetch(url, offset, size, workers))
        stream.size, stream.seekable = size, size is not None
        return stream

    def open(self, url: str, mode: str) -> BinaryIO:
        with _store(url) as (store, path):
            return store.open(path, mode)

    def glob(self, pattern: str) -> list[str]:
        with _store(pattern) as (store, path):
            return [store.unstrip_protocol(match) for match in store.glob(path)]

    def stat(self, url: str) -> FileStatistics:
        info = self._info(url)
        modified = info.get("mtime") or info.get("LastModified") or 0
        seconds = modified.timestamp() if hasattr(modified, "timestamp") else modified
        nanoseconds = int(seconds * 1e9) if isinstance(seconds, int | float) else 0
        return FileStatistics(info.get("size") or 0, nanoseconds, info["type"] == "directory")

    def listdir(self, url: str) -> list[str]:
        with _store(url) as (store, path):
            store.invalidate_cache(path)
            names = [name.rstrip("/") for name in store.ls(path, detail=False)]
            # Consoles make a folder by storing an empty object `folder/`, which is listed in it.
            return [posixpath.basename(name) for name in names if name != path.rstrip("/")]

    def makedirs(self, url: str) -> None:
        with _store(url) as (store, path):
            store.makedirs(path, exist_ok=True)

    def rename(self, old: str, new: str) -> None:
        with _store(old) as (store, path):
            store.mv(path, _resolve(new)[1], recursive=store.isdir(path))

    def remove(self, url: str) -> None:
        with _store(url) as (store, path):
            store.rm_file(path)

    def rmtree(self, url: str) -> None:
        with _store(url) as (store, path):
            store.rm(path, recursive=True)

    def _info(self, url: str) -> dict[str, Any]:
        with _store(url) as (store, path):
            store.invalidate_cache(path)  # A size from an old listing would cut the file short.
            try:
                return store.info(path)
            except FileNotFoundError as error:
                # fsspec reports any failure of an HTTP request as a missing file.
                cause = error.__cause__
                if is_http(url) and cause and getattr(cause, "status", None) not in (404, 410):
                    raise cause from None
                raise
