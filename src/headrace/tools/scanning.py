"""Goes through files a block at a time, and tells how far it has come."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from headrace import errors, limits
from headrace.records import Block, Format, RecordFile, TFRecordFormat
from headrace.records.upcoming import in_turn
from headrace.values.strings import Strings
from headrace.values.workers import Workers, computing

Progress = Callable[[float, int], None]
"""Is told of each step: which share of one file it was, and how many records. Threads call it."""

_CHUNKS_AHEAD = 4


def unobserved(share: float, records: int) -> None:
    """The Progress that nobody looks at."""


class Piece(NamedTuple):
    """A block, with the name, format and compression of its file."""

    path: str
    layout: Format
    compression: str
    block: Block

    @property
    def records(self) -> Strings:
        """The block's records."""
        return self.block.records


class Scan(NamedTuple):
    """How to read. Damage is raised, unless there is an `on_damage` to give it to."""

    layout: Format = TFRecordFormat()
    progress: Progress = unobserved
    workers: Workers | None = None
    on_damage: Callable[[errors.OpError], None] | None = None
    most_records: int = sys.maxsize
    """The most in one block."""

    def pieces(self, paths: Iterable[str]) -> Iterator[Piece]:
        """The records of all the files, in order."""
        for path in in_turn(list(paths), self.workers):
            with self.layout.open(path, workers=self.workers) as file:
                size, done = file.stored_size if file.splittable else 0, 0.0
                while block := self._next_block(file):
                    yield Piece(path, self.layout, file.compression or "", block)
                    share = min(file.position.offset / size, 1) if size else 0
                    self.progress(share - done, len(block.offsets))
                    done = share
                self.progress(1 - done, 0)

    def first(self, paths: Iterable[str], count: int) -> Iterator[Piece]:
        """The first `count` records. Nothing after them is looked at."""
        if count <= 0:
            return
        for piece in self._replace(most_records=min(count, self.most_records)).pieces(paths):
            records, offsets, number = piece.block
            yield piece._replace(block=Block(records[:count], offsets[:count], number))
            count -= len(offsets)
            if count <= 0:
                return

    @computing()
    def _next_block(self, file: RecordFile) -> Block | None:
        while self.workers is None or not self.workers.closed:
            try:
                file.read_ahead(_CHUNKS_AHEAD * limits.chunk_bytes)
                return file.read(self.most_records, limits.chunk_bytes)
            except errors.DataLossError as error:
                if self.on_damage is None:
                    raise
                self.on_damage(error.with_traceback(None))
        raise errors.CancelledError(f"reading {file.path} was cancelled")


def check_same_count(expected: int, found: int) -> None:
    """For jobs that read their input twice."""
    if found != expected:
        raise errors.DataLossError(
            f"the input had {expected} records, but {found} when it was read again: "
            "it must be files that do not change, and not a pipe"
        )
