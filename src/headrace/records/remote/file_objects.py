"""Python file objects for URLs. Their failures are `hr.errors` that name the file."""

from __future__ import annotations

import io
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import numpy as np

from headrace import errors
from headrace.records.remote.failures import reporting
from headrace.records.sources import BrokenStreamError, Source

_READ_BYTES = 4 << 20


class Download(io.RawIOBase):
    """A source as a file, so that it is read ahead, tried again and kept to one version."""

    def __init__(self, source: Source) -> None:
        self.name = source.name
        self._source = source
        self._offset = 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            count = self._source.read_into(np.frombuffer(buffer, np.uint8), self._offset)
        except BrokenStreamError as error:
            raise errors.DataLossError(f"{self.name}: {error}") from None
        self._offset += count
        return count

    def readall(self) -> bytes:
        content, piece = io.BytesIO(), np.empty(_READ_BYTES, np.uint8)
        while count := self.readinto(piece):
            content.write(piece[:count].data)
        return content.getvalue()

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        if whence == io.SEEK_END:
            if self._source.size is None:
                raise errors.UnimplementedError(f"{self.name}: the server does not tell the size")
            offset += self._source.size
        elif whence == io.SEEK_CUR:
            offset += self._offset
        if offset < 0:
            raise errors.InvalidArgumentError(f"{self.name}: cannot seek to {offset}")
        self._offset = offset
        return offset

    def close(self) -> None:
        self._source.close()
        super().close()


class Upload(io.RawIOBase):
    """A file that is being written. After a failure it is discarded, and never committed."""

    def __init__(self, url: str, file: Any) -> None:
        self.name = url
        self._file = file

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        with self._sending():
            self._file.write(data)
        return memoryview(data).nbytes

    def tell(self) -> int:
        return self._file.tell()

    def close(self) -> None:
        if not self.closed:
            with self._sending():
                self._file.close()
            super().close()

    def discard(self) -> None:
        """Close the file without committing it, where the store allows that."""
        if not self.closed:
            with suppress(Exception):
                self._file.discard()
            with suppress(AttributeError):
                self._file.closed = True  # Or fsspec would commit it when it is collected.
            super().close()

    @contextmanager
    def _sending(self) -> Iterator[None]:
        if self.closed:
            raise errors.FailedPreconditionError(f"{self.name} is closed, or its upload has failed")
        try:
            with reporting(self.name):
                yield
        except BaseException:
            self.discard()
            raise
