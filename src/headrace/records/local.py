"""The local file system."""

from __future__ import annotations

import errno
import os
import stat
from typing import BinaryIO, NamedTuple

from headrace.records.sources import Descriptor, LocalFile, Source
from headrace.records.streams import Pipe
from headrace.values.workers import Workers


class FileStatistics(NamedTuple):
    """What is known about a file or folder."""

    length: int
    mtime_nsec: int
    is_directory: bool


class LocalStore:
    """Operations on local paths. They raise OSError."""

    def open_source(self, path: str, workers: Workers | None) -> Source:
        # Opening a FIFO would otherwise wait for a writer, with no way to cancel.
        descriptor = Descriptor(os.open(path, os.O_RDONLY | os.O_NONBLOCK))
        status = os.fstat(descriptor.number)
        if stat.S_ISDIR(status.st_mode):
            del descriptor
            raise IsADirectoryError(errno.EISDIR, "this is a folder, not a file")
        # Files that the kernel makes up as they are read state a size of 0.
        if stat.S_ISREG(status.st_mode) and (
            status.st_size or not os.pread(descriptor.number, 1, 0)
        ):
            return LocalFile(path, descriptor, status.st_size)
        return Pipe(path, descriptor, workers)

    def open(self, path: str, mode: str) -> BinaryIO:
        return open(path, mode)  # type: ignore[return-value]

    def uploads_whole(self, path: str) -> bool:
        return False

    def glob(self, pattern: str) -> dict[str, bool]:
        import glob

        matches = glob.glob(pattern.rstrip("/"), recursive=True, include_hidden=True)
        # TensorFlow spells out the current folder when the first name has a wildcard.
        here = "./" if glob.has_magic(pattern.partition("/")[0]) else ""
        return {here + match: os.path.isdir(match) for match in matches}

    def stat(self, path: str) -> FileStatistics:
        status = os.stat(path)
        return FileStatistics(status.st_size, status.st_mtime_ns, stat.S_ISDIR(status.st_mode))

    def entries(self, path: str) -> dict[str, bool]:
        with os.scandir(path) as found:
            return {entry.name: entry.is_dir() for entry in found}

    def makedirs(self, path: str) -> None:
        try:
            os.makedirs(path or ".", exist_ok=True)
        except FileExistsError:
            raise NotADirectoryError(errno.ENOTDIR, "this is a file, not a folder") from None

    def rename(self, old: str, new: str) -> None:
        os.replace(old, new)

    def remove(self, path: str) -> None:
        os.remove(path)

    def rmtree(self, path: str) -> None:
        import shutil

        shutil.rmtree(path)
