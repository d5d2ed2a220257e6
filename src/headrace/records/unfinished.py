"""Keeps a TFRecord file from passing for whole while it is written, since a writer may be killed.

The format has no end mark, and TensorFlow's reader takes a cut header, or a cut compressed stream,
for the end. Only a cut payload, or a whole header that is wrong, is an error to every reader.
"""

from __future__ import annotations

import fcntl
import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, BinaryIO

from headrace import errors
from headrace.records.headers import count_records
from headrace.records.resync import UNFINISHED_MARK

Bytes = bytes | bytearray | memoryview

_forks = 0


def _count_fork() -> None:
    global _forks
    _forks += 1


os.register_at_fork(before=_count_fork)


class Sink:
    """Hands bytes to a file as they are. That suits one which has no name until it is closed."""

    def __init__(self, file: BinaryIO) -> None:
        self.file = file

    def put(self, data: Bytes, whole: bool) -> None:
        """Write the bytes. Unless the file is now `whole`, more records are to come."""
        self.file.write(data)
        self.file.flush()  # Leave nothing in a buffer that a forked child would write again.

    def spoil(self) -> None:
        """After a write has failed and the file was closed, see that it does not look complete."""


class Lagging(Sink):
    """For a plain file that can only grow, such as a pipe: it stays one byte short."""

    _held = b""

    def put(self, data: Bytes, whole: bool) -> None:
        due = memoryview(self._held + data)
        end = len(due) if whole else max(len(due) - 1, 0)
        self._held = bytes(due[end:])
        super().put(due[:end], whole)


class Marked(Sink):
    """For a plain local file: it is made longer, with zeros, ahead of each write.

    The records end at the file's offset, which forked processes share. Nothing is cut but the mark,
    since they, or a later writer of the same path, may have written more.
    """

    def __init__(self, file: BinaryIO) -> None:
        super().__init__(file)
        self._path = os.path.abspath(file.name)
        self._number = file.fileno()
        self._forks_before = _forks

    def put(self, data: Bytes, whole: bool) -> None:
        if self._forks_before == _forks:
            return self._put_at(os.lseek(self._number, 0, os.SEEK_CUR), data, whole)
        with _locked(self._number):
            self._put_at(os.lseek(self._number, 0, os.SEEK_CUR), data, whole)

    def _put_at(self, start: int, data: Bytes, whole: bool) -> None:
        end = start + len(data)
        marked_end = end + len(UNFINISHED_MARK)
        if (len(data) or not whole) and os.fstat(self._number).st_size < marked_end:
            with suppress(OSError):  # If there is no room, the write says so.
                os.ftruncate(self._number, marked_end)
        super().put(data, whole)
        if whole and os.fstat(self._number).st_size == marked_end:
            os.ftruncate(self._number, end)

    def spoil(self) -> None:
        with suppress(OSError, errors.OpError):
            size = os.path.getsize(self._path)
            count_records(self._path, "")  # Raises if the file already ends inside a record.
            try:
                os.truncate(self._path, size + len(UNFINISHED_MARK))  # A hole needs no room.
            except OSError:
                if size:
                    os.truncate(self._path, size - 1)
                else:
                    os.remove(self._path)


class Tailed(Marked):
    """For a compressed local file: a copy of the deflater writes an end, which is then replaced.

    That end is the stream's true one if the file is whole, and otherwise holds the mark.
    """

    def __init__(self, file: BinaryIO, deflater: Any) -> None:
        super().__init__(file)
        self._deflater = deflater
        self._is_marked = False
        self._end = 0
        self._size = len(UNFINISHED_MARK)

    def _put_at(self, start: int, data: Bytes, whole: bool) -> None:
        if self._is_marked and not whole and not len(data):
            return
        self._end = start
        is_ours = self._forks_before != _forks or os.fstat(self._number).st_size == self._size
        tail = self._tail(whole)
        Sink.put(self, b"".join([data, tail]), whole)
        self._end, self._size = start + len(data), start + len(data) + len(tail)
        if is_ours:
            os.ftruncate(self._number, self._size)
        os.lseek(self._number, self._end, os.SEEK_SET)
        self._is_marked = not whole

    def spoil(self) -> None:
        with suppress(OSError):
            if self._end:
                os.truncate(self._path, self._end)
            else:
                os.remove(self._path)

    def _tail(self, whole: bool) -> bytes:
        try:
            twin = self._deflater.copy()
        except ValueError:  # It has finished the stream itself.
            return b""
        if whole:
            return twin.flush(zlib.Z_FINISH)
        return twin.compress(UNFINISHED_MARK) + twin.flush(zlib.Z_SYNC_FLUSH)


def sink_for(file: BinaryIO, deflater: Any) -> Sink:
    """The best of these for a new, empty file that has its name already."""
    if _can_be_resized(file):
        return Marked(file) if deflater is None else Tailed(file, deflater)
    return Lagging(file) if deflater is None else Sink(file)


def _can_be_resized(file: BinaryIO) -> bool:
    """Pipes and URLs cannot, nor some mounts of object stores, of which a few only pretend to."""
    with suppress(OSError):
        os.ftruncate(number := file.fileno(), len(UNFINISHED_MARK))
        return os.fstat(number).st_size == len(UNFINISHED_MARK)
    return False


@contextmanager
def _locked(number: int) -> Iterator[None]:
    """Keep out other processes that share the file, where its file system has locks."""
    with suppress(OSError):
        fcntl.lockf(number, fcntl.LOCK_EX)
    try:
        yield
    finally:
        with suppress(OSError):
            fcntl.lockf(number, fcntl.LOCK_UN)
