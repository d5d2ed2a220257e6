"""Files and folders, local or behind fsspec URLs, as in `tf.io.gfile`."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import BinaryIO, Self

from headrace import errors
from headrace.records import files
from headrace.records.files import AnyPath, exists, isdir, makedirs, remove, rmtree, stat
from headrace.records.os_errors import translating
from headrace.values.names import offer

__all__ = [
    "GFile",
    "copy",
    "exists",
    "glob",
    "isdir",
    "join",
    "listdir",
    "makedirs",
    "mkdir",
    "remove",
    "rename",
    "rmtree",
    "stat",
    "walk",
]

_MODES = ("r", "w", "a", "r+", "w+", "a+")


def glob(pattern: AnyPath | Iterable[AnyPath]) -> list[str]:
    """The paths that match a pattern, sorted; for several patterns, those of each in turn."""
    patterns = [pattern] if isinstance(pattern, str | bytes | os.PathLike) else pattern
    return [match for each in patterns for match in files.glob(each)]


def join(path: AnyPath, *paths: AnyPath) -> str:
    """The parts as one path or URL."""
    return os.path.join(os.fsdecode(path), *map(os.fsdecode, paths))


def listdir(path: AnyPath) -> list[str]:
    """The names in a folder, sorted."""
    if not isdir(path):
        raise errors.NotFoundError(f"{os.fsdecode(path)}: no such folder")
    return files.listdir(path)


def mkdir(path: AnyPath) -> None:
    """Make a folder, unless it exists. Its parent must."""
    name = os.fsdecode(path)
    parent = os.path.dirname(name.rstrip("/"))
    if parent and not files.is_url(name) and not exists(parent):
        raise errors.NotFoundError(f"{name}: there is no folder {parent}")
    makedirs(name)


def rename(src: AnyPath, dst: AnyPath, overwrite: bool = False) -> None:
    """Move a file or folder."""
    _check_free(dst, overwrite)
    files.rename(src, dst)


def copy(src: AnyPath, dst: AnyPath, overwrite: bool = False) -> None:
    """Copy a file. The copy gets its name only once it is whole."""
    import shutil

    _check_free(dst, overwrite)
    with files.open_file(src, "rb") as source, files.replacing(dst) as target:
        shutil.copyfileobj(source, target, 1 << 20)


def _check_free(path: AnyPath, overwrite: bool) -> None:
    if not overwrite and exists(path):
        raise errors.AlreadyExistsError(f"{os.fsdecode(path)} exists; pass overwrite=True")


def walk(
    top: AnyPath, topdown: bool = True, onerror: Callable[[errors.OpError], object] | None = None
) -> Iterator[tuple[str, list[str], list[str]]]:
    """Each folder from `top` down, with the names of the folders and of the files in it."""
    top = os.fsdecode(top)
    try:
        names = listdir(top)
    except errors.NotFoundError as error:
        if onerror is not None:
            onerror(error)
        return
    folders = [name for name in names if isdir(join(top, name))]
    here = top, folders, sorted(set(names) - set(folders))
    if topdown:
        yield here
    for folder in folders:
        yield from walk(join(top, folder), topdown, onerror)
    if not topdown:
        yield here


class GFile:
    """A file that is opened on first use. Without "b" in the mode, reads give UTF-8 text.

    Sizes and positions count bytes in either case.
    """

    def __init__(self, name: AnyPath, mode: str = "r") -> None:
        self._access = mode.replace("b", "")
        if self._access not in _MODES:
            raise errors.InvalidArgumentError(f'mode must be one of {_MODES}, with or without "b"')
        self.name = os.fsdecode(name)
        self.mode = mode
        self.closed = False
        self._file: BinaryIO | None = None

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
        return list(self)

    def write(self, file_content: bytes | bytearray | memoryview | str) -> None:
        """Add bytes, or text as UTF-8."""
        if self._access == "r":
            raise errors.PermissionDeniedError(f"{self.name} is not open for writing")
        with self._using() as file:
            file.write(file_content.encode() if isinstance(file_content, str) else file_content)

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> None:
        """Move to an offset from the start (0), the present position (1) or the end (2)."""
        with self._reading() as file:
            file.seek(offset, whence)

    def seekable(self) -> bool:
        """True, as libraries such as zipfile ask."""
        return True

    def tell(self) -> int:
        """The position in bytes."""
        with self._using() as file:
            return file.tell()

    def size(self) -> int:
        """The size of the file in bytes."""
        self.flush()
        return files.size(self.name)

    def flush(self) -> None:
        """Hand what was written to the file system."""
        if self._file is not None:
            with self._using() as file:
                file.flush()

    def close(self) -> None:
        """Finish with the file. One that is open for writing then exists, even if empty."""
        if not self.closed and (self._file is not None or self._access[0] != "r"):
            with self._using() as file:
                self._file, self.closed = None, True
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
    def _using(self) -> Iterator[BinaryIO]:
        if self.closed:
            raise errors.FailedPreconditionError(f"{self.name} is closed")
        if self._file is None:
            self._file = files.open_file(self.name, self._access + "b")
        with translating(self.name):
            yield self._file

    def _reading(self) -> AbstractContextManager[BinaryIO]:
        if self._access in ("w", "a"):
            raise errors.PermissionDeniedError(f"{self.name} is not open for reading")
        return self._using()


offer(__name__)
