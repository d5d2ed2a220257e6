"""What reading is like in every format: blocks of intact records, and errors in their place."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple, Self

import numpy as np

from headrace import errors
from headrace.records import sniff
from headrace.records.ahead import Framing, RunsAhead
from headrace.records.files import open_source
from headrace.records.inflate import inflated
from headrace.records.runs import Run
from headrace.records.sources import LocalFile, Source
from headrace.records.streams import Stream
from headrace.records.window import Window
from headrace.values.strings import Strings
from headrace.values.workers import Workers

ENDED = 1 << 62
"""The offset of a file that an error has ended."""

MAX_RUN = 1 << 18
"""The most records that are framed in one go."""

_MIN_READ_BYTES = 64 << 10
_MAX_READ_BYTES = 16 << 20
_WORTH_A_JOB_BYTES = 256 << 10
_OVERLAP = 16 << 10


class Position(NamedTuple):
    """Where a record starts: its offset in the uncompressed bytes, and its number from 0."""

    offset: int
    number: int


START = Position(0, 0)


class Block(NamedTuple):
    """Records that follow one another in a file, with the offset of each."""

    records: Strings
    offsets: np.ndarray
    first_number: int

    def error_at(
        self,
        path: str,
        row: int,
        cause: str,
        kind: type[errors.OpError] = errors.InvalidArgumentError,
    ) -> errors.OpError:
        """An error that names the file, number and offset of one of the records."""
        position = Position(int(self.offsets[row]), self.first_number + row)
        return placed(kind, path, position, cause, 0)


def placed(
    kind: type[errors.OpError], path: str, position: Position, cause: str, skipped_bytes: int
) -> errors.OpError:
    """An error that names the file, the record and its offset."""
    error = kind(f"{path}: record {position.number} at byte offset {position.offset}: {cause}")
    error.position, error.skipped_bytes = position, skipped_bytes
    return error


class RecordFile:
    """An open file of records. One thread at a time may use it."""

    _has_checksums = False
    _range_framing: Framing | None = None
    """Set where the workers can find records in any range of the bytes."""

    def __init__(
        self,
        path: str,
        compression: str | None,
        start: Position,
        stop: int | None,
        workers: Workers | None,
    ) -> None:
        self.path = path
        self._compression = compression
        self._offset, self._number = map(int, start)
        self._stop = ENDED if stop is None else stop
        self._workers = workers
        self._run: Run | None = None
        self._ahead: RunsAhead | None = None
        self._taken = 0
        self._opened: Window | None = None
        self._closed = False
        self._stored = open_source(path, workers)

    @property
    def position(self) -> Position:
        """Where the next read starts. Opening the file there continues exactly."""
        return Position(self._offset, self._number)

    @property
    def compression(self) -> str | None:
        """The stated compression, or else the one that the first read has recognised."""
        return self._compression

    @property
    def slow(self) -> bool:
        """Whether `read_ahead` is worthwhile. A file that fetches ranges by itself needs none."""
        source = self._stored if self._stored.live else self._window.source
        return source.slow and isinstance(source, Stream)

    @property
    def stored_size(self) -> int | None:
        """The size of the file as it is stored, if that is known."""
        return self._stored.size

    @property
    def is_pipe(self) -> bool:
        """Whether the bytes can be read only once."""
        return self._stored.live

    @property
    def splittable(self) -> bool:
        """Whether a reader can start at any record without going through those before it."""
        return self._stored.seekable and self._window.source.seekable

    def read(self, max_records: int, max_bytes: int) -> Block | None:
        """The next intact records, about `max_bytes` of them at most; None at the end.

        Damage raises once the records before it are out, and the next call goes on after it.
        """
        if self._offset >= self._stop:
            return None
        run = self._run
        if run is None:
            run = self._next_run(max_bytes)
            if run is None or run.bounds[0] >= self._stop:
                return None
            self._run, self._taken = run, 0
        data, starts, lengths, bounds = run
        first, number = self._taken, self._number
        last = min(first + max_records, len(starts))
        end = bounds.item(last)
        if end > self._offset + max_bytes or end > self._stop:
            fitting = int(bounds.searchsorted(min(self._offset + max_bytes, ENDED), "right")) - 1
            last = max(first + 1, min(last, fitting, int(bounds.searchsorted(self._stop))))
            end = bounds.item(last)
        records = Strings(data, starts[first:last], lengths[first:last])
        self._taken, self._offset, self._number = last, end, number + last - first
        if last == len(starts):
            self._run = None
        return Block(records, bounds[first:last], number)

    def top_up(self, count: int, size: int) -> None:
        """Read on now if fewer than `count` records are at hand, so that they can come as one."""
        run = self._run
        if run is not None and len(run.starts) - self._taken < count and not self._stored.live:
            window, self._run = self._window, None
            if len(window.at(self._offset)) < size:
                window.load(self._offset, min(size, _MAX_READ_BYTES), _MIN_READ_BYTES)

    def read_later(self, max_records: int, max_bytes: int) -> Callable[[], Block] | None:
        """Move past the next block, and return a function that reads it on any thread.

        None where the block's extent is not known without reading it; use `read` then.
        """
        return None

    def read_ahead(self, budget_bytes: int) -> None:
        """Keep about this much of a slow file ready, with the help of the workers."""
        if self._workers is not None and self._offset < self._stop and self.slow:
            window = self._window
            offset = self._offset + len(window.at(self._offset))
            window.source.read_ahead(self._workers, offset, budget_bytes)

    def frame_ahead(self, size: int, record_bytes: int, count: int) -> int | None:
        """Have the workers read up to `count` ranges of `size` bytes, and say how many they have.

        None if the file is not of a kind for that, or is too short to gain by it.
        """
        if self._ahead is None:
            stored, workers = self._stored, self._workers
            if not (self._range_framing and workers and isinstance(stored, LocalFile)):
                return None
            if stored.size < _WORTH_A_JOB_BYTES or self._window.source is not stored:
                return None
            self._ahead = RunsAhead(stored.twin(), self._range_framing, workers)
        offset = self._run.bounds.item(-1) if self._run else self._offset
        return self._ahead.extend(offset, self._stop, size, 2 * record_bytes + _OVERLAP, count)

    def held_bytes(self) -> int:
        """The memory of what has been read ahead."""
        ahead, window = self._ahead, self._opened
        return (ahead.held_bytes() if ahead else 0) + (window.source.held_bytes() if window else 0)

    def close(self) -> None:
        """Let go of the file. Blocks that were read stay valid."""
        opened, self._opened, self._run, self._closed = self._opened, None, None, True
        self._ahead = None
        (opened.source if opened else self._stored).close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __del__(self) -> None:
        if hasattr(self, "_stored"):
            self.close()

    def _next_run(self, want: int) -> Run | None:
        if self._ahead is not None:
            if self._offset == 0:
                self._pass_start(sniff.HEAD_BYTES)
            if run := self._ahead.run_at(self._offset):
                return run
            if (gap := self._ahead.gap_at(self._offset)) is not None:
                want = min(want, gap)
        return self._frame(min(max(want, _MIN_READ_BYTES), _MAX_READ_BYTES))

    def _pass_start(self, want: int) -> None:
        """Check and move past whatever comes before the first record."""

    def _frame(self, want: int) -> Run | None:
        """One or more records from the position on, reading about `want` bytes if need be."""
        raise NotImplementedError

    def _guess_compression(self) -> str:
        return ""

    def _decoded(self, source: Source) -> Source:
        return source

    @property
    def _window(self) -> Window:
        """The uncompressed bytes. Made on first use, since a guess at the compression can block."""
        if self._opened is None:
            if self._closed:
                raise errors.CancelledError(f"{self.path} was closed")
            if self._compression is None:
                self._compression = self._guess_compression()
            source = self._stored
            if self._compression:
                source = inflated(source, self._compression, self._has_checksums)
            self._opened = Window(self._decoded(source))
            self._opened.source.wanted_end = self._stop
            self._stored.is_decoded = self._opened.source is not self._stored
        return self._opened

    def _skip(self, kind: type[errors.OpError], cause: str, to: int) -> errors.OpError:
        """Move past a bad record, and return the error for it."""
        error = placed(kind, self.path, self.position, cause, to - self._offset)
        self._offset, self._number = min(to, ENDED), self._number + 1
        return error

    def _give_up(self, kind: type[errors.OpError], cause: str) -> errors.OpError:
        """End the file here, and return the error that says why."""
        end = self._window.source.size or self._window.end
        error = placed(kind, self.path, self.position, cause, max(0, end - self._offset))
        self._offset = ENDED
        return error

    def _cut_short(
        self, cause: str, kind: type[errors.OpError] = errors.DataLossError
    ) -> errors.OpError:
        """End the file where its bytes ran out. A failure of the source replaces `cause`."""
        failure = self._window.failure
        if isinstance(failure, errors.OpError):
            return self._give_up(type(failure), failure.message.removeprefix(f"{self.path}: "))
        if failure is not None:
            kind, cause = errors.DataLossError, str(failure)
        return self._give_up(kind, cause + self._mistaken_for())

    def _check_clean_end(self) -> None:
        """With no bytes at the position, raise unless the file properly ends just there."""
        size = self._window.source.size
        if self._window.failure is not None or size != self._offset:
            raise self._cut_short(f"the file ends before this record, after {size} bytes")

    def _mistaken_for(self) -> str:
        """A remark on what the file is, if that is not what it is being read as."""
        if self._stored.live or (self._number and self._has_checksums):
            return ""
        head = self._stored.head(sniff.HEAD_BYTES)
        if self._compression and self._compression == sniff.compression_of(head):
            return ""
        if not self._compression and self._has_checksums and sniff.is_tfrecord(head):
            return ""
        kind = sniff.looks_like(head) or (self._compression and "uncompressed data")
        return f"; the file looks like {kind}" if kind else ""
