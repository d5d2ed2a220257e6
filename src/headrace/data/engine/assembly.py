"""Fills a large batch piece by piece, on the workers, while later pieces are still being made."""

from __future__ import annotations

from functools import partial

import numpy as np

from headrace.data.engine.chunk import Chunk, Item
from headrace.data.engine.stacking import Stacker
from headrace.data.engine.stage import Context
from headrace.values import arrays, columns
from headrace.values.columns import Stacked
from headrace.values.workers import Job

_MOST_PIECES_HELD = 8
# A batch size far beyond the data is a common way to ask for all of it.
_MOST_BYTES_RESERVED = 2 << 30


class Assembly:
    """The pieces of one batch. Those of a large column go straight to their rows in the batch.

    So a piece is freed as soon as it is copied, and no one thread copies the whole batch.
    """

    def __init__(self, stacker: Stacker, size: int, context: Context) -> None:
        self._stacker, self._size, self._context = stacker, size, context
        self._pieces: list[Chunk] = []
        self._wholes: dict[int, np.ndarray] = {}
        self._copies: list[Job[None]] = []
        self.count = 0

    def add(self, piece: Chunk) -> None:
        """Take the next elements."""
        if not self._pieces and self._stacker.fits_as_it_is(piece):
            self._reserve(piece)
        parts = list(piece.columns)
        for at, whole in list(self._wholes.items()):
            rows, room = parts[at].stacked(), whole[self.count : self.count + piece.count]
            if rows is None or rows.shape != room.shape:
                del self._wholes[at]  # The stacker will pad it, or say what is wrong.
                continue
            self._copy(rows, room)
            parts[at] = Stacked(room)
        if len(self._pieces) >= _MOST_PIECES_HELD:
            for at in set(range(len(parts))) - self._wholes.keys():
                parts[at] = parts[at].changed(arrays.compacted)
        self._pieces.append(Chunk(parts, piece.origins))
        self.count += piece.count

    def batch(self) -> list[Item]:
        """The batch of all the elements. Any thread may make it."""
        for copy in reversed(self._copies):  # The workers start from the other end.
            copy.finish()
        pieces = self._pieces
        if self._wholes:
            parts = [
                Stacked(self._wholes[at][: self.count])
                if at in self._wholes
                else columns.concatenate(part)
                for at, part in enumerate(zip(*[piece.columns for piece in pieces], strict=True))
            ]
            pieces = [Chunk(parts, columns.concatenate([piece.origins for piece in pieces]))]
        return [self._stacker.one_batch(pieces)]

    def _reserve(self, first: Chunk) -> None:
        if first.count == self._size:
            return
        for at, column in enumerate(first.columns):
            size = column.nbytes // first.count * self._size
            if is_assembled(size, self._context) and type(rows := column.stacked()) is np.ndarray:
                self._wholes[at] = np.empty((self._size, *rows.shape[1:]), rows.dtype)

    def _copy(self, rows: np.ndarray, room: np.ndarray) -> None:
        workers = self._context.workers
        if workers.waiter_works or rows.nbytes < self._context.chunk_bytes // 64:
            arrays.copy_final(rows, room)
        else:
            self._copies.append(workers.submit(partial(arrays.copy_final, rows, room)))


def is_assembled(size: int, context: Context) -> bool:
    """Whether a column that takes so many bytes in a batch is filled piece by piece."""
    return 2 * context.chunk_bytes < size <= _MOST_BYTES_RESERVED
