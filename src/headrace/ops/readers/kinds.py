"""The three ways to turn a unit of work into records."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from headrace import errors, limits, records
from headrace.graph import runtime
from headrace.kernels import _keys
from headrace.ops.readers.state import Batch, Reader
from headrace.records import Block
from headrace.values import arrays
from headrace.values.strings import Strings

_CHUNKS_AHEAD = 4


class NameReader(Reader):
    """Gives the work itself, as both key and value."""

    def _read(self, count: int) -> tuple[Batch, bool]:
        name = Strings.from_bytes([self._work])
        return (name, name), True


class ContentReader(Reader):
    """Gives a whole file as one record. It stays on a file that it cannot read."""

    def _read(self, count: int) -> tuple[Batch, bool]:
        content = records.read_file(self._path, runtime.current().workers)
        return (Strings.from_bytes([self._work]), content[None]), True


class RecordReader(Reader):
    """Gives the records of a file, less a header, with keys that end in `numbering(block)`.

    A read that meets damage raises and consumes nothing, so a smaller one still gets the records
    before the damage. The reader stays there until it is reset.
    """

    def __init__(
        self, layout: records.Format, numbering: Callable[[Block], np.ndarray], header: int = 0
    ) -> None:
        super().__init__()
        self._layout = layout
        self._numbering = numbering
        self._header = header
        self._file: records.RecordFile | None = None
        self._failure: errors.OpError | None = None
        self._held: list[Block] = []

    def save(self) -> bytes:
        raise errors.UnimplementedError("only identity and whole-file readers can save their state")

    def restore(self, state: bytes) -> None:
        raise errors.UnimplementedError("only identity and whole-file readers can restore a state")

    def _begin(self) -> None:
        try:
            self._file = self._layout.open(self._path, workers=runtime.current().workers)
        except errors.FailedPreconditionError as error:
            if not records.files.isdir(self._path):
                raise
            self._failure = error  # TensorFlow stays on a folder, as on a bad record.

    def _end(self) -> None:
        if self._file is not None:
            self._file.close()
        self._file, self._failure, self._held = None, None, []

    def _read(self, count: int) -> tuple[Batch | None, bool]:
        at_end = self._hold(count)
        if not self._held:
            return None, at_end
        block = _joined(self._held)
        self._held = []
        if len(block.offsets) > count:
            self._held.append(_part(block, count, None))
            block = _part(block, 0, count)
        return (_keys_of(self._work, self._numbering(block)), block.records), at_end

    def _hold(self, count: int) -> bool:
        """Read until `count` records are held, and say whether the file ended first."""
        missing = count - sum(len(block.offsets) for block in self._held)
        while missing > 0:
            block = self._next_block(missing)
            if block is None:
                return True
            self._held.append(block)
            missing -= len(block.offsets)
            if missing and block.offsets[-1] - self._held[0].offsets[0] > limits.max_record_bytes:
                break
        return False

    def _next_block(self, count: int) -> Block | None:
        file = self._file
        if file is not None and self._failure is None:
            try:
                while (unskipped := self._header - file.position.number) > 0:
                    if file.read(unskipped, limits.chunk_bytes) is None:
                        return None
                file.read_ahead(_CHUNKS_AHEAD * limits.chunk_bytes)
                return file.read(count, limits.chunk_bytes)
            except errors.OpError as error:
                self._failure = error
        assert self._failure is not None
        raise self._failure.with_traceback(None)


def offsets(block: Block) -> np.ndarray:
    """Numbers the records by where they start."""
    return block.offsets


def indices(block: Block) -> np.ndarray:
    """Numbers the records from 0."""
    return np.arange(block.first_number, block.first_number + len(block.offsets))


def line_numbers(block: Block) -> np.ndarray:
    """Numbers the records from 1."""
    return indices(block) + 1


def _joined(blocks: list[Block]) -> Block:
    if len(blocks) == 1:
        return blocks[0]
    strings, starts, first_numbers = zip(*blocks, strict=True)
    return Block(arrays.concatenate(strings), np.concatenate(starts), first_numbers[0])


def _part(block: Block, start: int, stop: int | None) -> Block:
    return Block(block.records[start:stop], block.offsets[start:stop], block.first_number + start)


def _keys_of(name: bytes, numbers: np.ndarray) -> Strings:
    """`name:number` for each of the numbers, which ascend."""
    count, prefix = len(numbers), name + b":"
    data = np.empty(count * (len(prefix) + len(str(numbers.item(-1)))), np.uint8)
    keys = Strings(data, np.empty(count, np.int64), np.empty(count, np.int64))
    _keys.numbered(prefix, numbers, data, keys.starts, keys.lengths)
    return keys
