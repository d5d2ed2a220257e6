"""Reads a file through one fsspec file object, in stores that take one request at a time."""

from __future__ import annotations

import time
from collections.abc import Iterator
from typing import Any

from headrace import errors
from headrace.records.remote.clients import client_for
from headrace.records.remote.failures import Attempts
from headrace.records.remote.ranges import version_in
from headrace.records.sources import BrokenStreamError
from headrace.records.streams import Pieces, Stream
from headrace.values.workers import Workers

_FIRST_READ_BYTES = 64 << 10
_MOST_READ_BYTES = 8 << 20


def sequential_file(url: str, info: dict[str, Any], workers: Workers | None) -> Stream:
    """The file that `info` describes. After a failure it goes on from where it got to."""
    size = info.get("size")

    def pieces(offset: int) -> Pieces:
        attempts = Attempts(url)
        while size is None or offset < size:
            try:
                for piece in _attempt(url, offset, info):
                    yield offset, piece
                    offset += len(piece)
                    attempts.progressed()
                if size is None:
                    return offset
                if offset < size:
                    raise ConnectionError(f"got {offset} of its {size} bytes")
            except Exception as error:
                if workers is not None and workers.closed:
                    raise errors.CancelledError(f"{url}: closed while waiting for data") from error
                time.sleep(attempts.pause_after(error))
        return size

    stream = Stream(url, pieces)
    stream.size, stream.seekable = size, size is not None
    return stream


def _attempt(url: str, offset: int, first: dict[str, Any]) -> Iterator[bytes]:
    client, step = client_for(url), _FIRST_READ_BYTES
    with client.system.open(client.path, "rb") as file:
        if offset:
            now = client.info()
            if (now.get("size"), version_in(now)) != (first.get("size"), version_in(first)):
                raise BrokenStreamError("the file was replaced while it was read")
        while True:
            # memory:// hands the same object to all who open a file.
            if file.tell() != offset:
                file.seek(offset)
            if not (piece := file.read(step)):
                return
            yield piece
            offset, step = offset + len(piece), min(4 * step, _MOST_READ_BYTES)
