"""`GFile`: a local or remote file, as a Python file object."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO, Self

from headrace import errors
from headrace.records import files
from headrace.records.files import AnyPath
from headrace.records.os_errors import translating

_MODES = ("r", "w", "a", "r+", "w+", "a+")


class GFile:
    """A file that is opened on first use. Without "b" in the mode, reads give UTF-8 text.

    Sizes and positions count bytes in either case. As in TensorFlow, reading has a position of its
    own, which starts at 0, also after `close`. Writing starts a new file unless the mode has "a".
    """

    def __init__(self, name: AnyPath, mode: str = "r") -> None:
        self._access = mode.replace("b", "")
        if self._access not in _MODES:
            raise errors.InvalidArgumentError(f'mode must be one of {_MODES}, with or without "b"')
        self.name = os.fsdecode(name)
        self.mode = mode
        self.closed = False
        self._reader: BinaryIO | None = None
        self._writer: BinaryIO | None = None

    def read(self, n: int = -1) -> bytes | str:
        """The next `n` bytes, or all that are left."""
        with self._reading() as file:
            return self._as_mode(file.read(n))

    def readline(self) -> bytes | str:
        """The next line, with CR LF as LF. Empty at the end."""
        with self._reading() as file:
            return self._as_mode(file.readline().replace(b"\r\n", b"\n"))

    def readlines(self) -> list[bytes | str]:
        """All the lines that are left."""
        with self._reading() as file:
            return [self._as_mode(line.replace(b"\r\n", b"\n")) for line in file]

    def write(self, file_content: bytes | bytearray | memoryview | str) -> None:
        """Add bytes, or text as UTF-8."""
        with self._writing() as file:
            file.write(file_content.encode() if isinstance(file_content, str) else file_content)

    def seek(
        self, offset: int | None = None, whence: int = os.SEEK_SET, position: int | None = None
    ) -> int:
        """Read on at an offset from the start (0), the present position (1) or the end (2).

        `position` is an older name for `offset`.
        """
        given = [each for each in (offset, position) if each is not None]
        if len(given) != 1:
            raise TypeError("seek takes either an offset or a position")
        if whence not in (os.SEEK_SET, os.SEEK_CUR, os.SEEK_END):
            raise errors.InvalidArgumentError(f"whence must be 0, 1 or 2, not {whence}")
        with self._reading() as file:
            return file.seek(given[0], whence)

    def seekable(self) -> bool:
        """True, as libraries such as zipfile ask."""
        return True

    def tell(self) -> int:
        """The position in bytes: that of reading, if the mode allows any."""
        with self._writing() if self._access in ("w", "a") else self._reading() as file:
            return file.tell()

    def size(self) -> int:
        """The size of the file in bytes, with all that was written."""
        return files.size(self.name) if self._writer is None else self._writer.tell()

    def flush(self) -> None:
        """Hand what was written to a local file system. An upload is committed only by `close`."""
        if self._writer is not None:
            with self._writing() as file:
                file.flush()

    def close(self) -> None:
        """Finish with the file. With "w" or "a" in the mode it then exists, even if empty."""
        reader, self._reader = self._reader, None
        if reader is not None:
            reader.close()
        if self._writer is not None or not (self.closed or self._access[0] == "r"):
            with self._writing() as file:
                self._writer, self.closed = None, True
                file.close()
        self.closed = True

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> bytes | str:
        if line := self.readline():
            return line
        raise StopIteration

    next = __next__

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _as_mode(self, data: bytes) -> bytes | str:
        return data if "b" in self.mode else data.decode()

    @contextmanager
    def _reading(self) -> Iterator[BinaryIO]:
        if self._access in ("w", "a"):
            raise errors.PermissionDeniedError(f"{self.name} is not open for reading")
        if self._writer is not None and files.is_url(self.name):
            raise errors.FailedPreconditionError(f"{self.name} can be read only after close()")
        self.flush()
        if self._reader is None:
            self._reader = files.open_file(self.name, "rb")
        with translating(self.name):
            yield self._reader

    @contextmanager
    def _writing(self) -> Iterator[BinaryIO]:
        if self._access == "r":
            raise errors.PermissionDeniedError(f"{self.name} is not open for writing")
        if self._writer is None:
            appends = self._access[0] == "a"
            if self.closed and not appends:  # TensorFlow would empty the file without a word.
                raise errors.FailedPreconditionError(f"{self.name} is closed")
            self._writer = files.open_file(self.name, "ab" if appends else "wb")
        with translating(self.name):
            yield self._writer
