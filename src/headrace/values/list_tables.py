"""What the tensor lists of a chunk's elements are stored in."""

from __future__ import annotations

import threading

import numpy as np

from headrace.values.columns import Column, concatenate

UNSET = -1


class Pool:
    """Every value that has been written, numbered in that order. Writing copies none."""

    def __init__(self) -> None:
        self.blocks: list[Column] = []
        self.size = 0
        self.nbytes = 0
        self._starts = np.empty(16, np.int64)

    def add(self, block: Column) -> np.ndarray:
        """Take in a column's values, and give their numbers."""
        at, start = len(self.blocks), self.size
        if at == len(self._starts):
            self._starts = np.resize(self._starts, 2 * at)
        self._starts[at] = start
        self.blocks.append(block)
        self.size += block.count
        self.nbytes += block.nbytes
        return np.arange(start, self.size)

    def take(self, numbers: np.ndarray) -> Column:
        """The values with these numbers, of which there is at least one."""
        starts = self._starts[: len(self.blocks)]
        first, last = starts.searchsorted([numbers.min(), numbers.max()], "right") - 1
        if first == last:
            return self.blocks[first].take(numbers - starts[first])
        owners = starts[first : last + 1].searchsorted(numbers, "right") - 1
        is_read = np.bincount(owners) > 0
        sizes = np.diff(starts[first : last + 2], append=self.size)[: len(is_read)] * is_read
        shifts = starts[first : last + 1] - (np.cumsum(sizes) - sizes)
        read = [self.blocks[first + at] for at in np.flatnonzero(is_read).tolist()]
        return concatenate(read).take(numbers - shifts[owners])


class Table:
    """A row for each list, with the numbers of its values in a pool.

    It is written in place, so that a write takes constant time. It keeps what each write replaced,
    from which a list that has been written over since can get a table of its own.
    """

    def __init__(self, numbers: np.ndarray, pool: Pool) -> None:
        self.numbers = numbers
        self.pool = pool
        self.lock = threading.RLock()
        self.replaced: list[tuple[np.ndarray, np.ndarray, np.ndarray]] = []
        self._last_writes = np.zeros(len(numbers), np.int64)

    def is_current(self, rows: np.ndarray, times: np.ndarray) -> bool:
        """Whether each row is still as it was after so many writes to the table."""
        return not self.replaced or bool((self._last_writes[rows] <= times).all())

    def as_it_was(self, rows: np.ndarray, times: np.ndarray) -> np.ndarray:
        """A copy of each row as it was after so many writes."""
        found = self.numbers[rows]
        if not self.is_current(rows, times):
            earlier = self.numbers.copy()
            for time in range(len(self.replaced) - 1, int(times.min()) - 1, -1):
                written_rows, slots, old = self.replaced[time]
                earlier[written_rows, slots] = old
                if (due := times == time).any():
                    found[due] = earlier[rows[due]]
        return found

    def write(self, rows: np.ndarray, slots: np.ndarray, numbers: np.ndarray | int) -> None:
        """Put numbers at these places, and grow to hold them."""
        self.reserve(int(slots.max(initial=-1)) + 1)
        self.replaced.append((rows, slots, self.numbers[rows, slots]))
        self.numbers[rows, slots] = numbers
        self._last_writes[rows] = len(self.replaced)

    def reserve(self, width: int) -> None:
        """Make each row at least so long."""
        count, held = self.numbers.shape
        if width > held:
            wider = np.full((count, max(width, 2 * held, 8)), UNSET)
            wider[:, :held] = self.numbers
            self.numbers = wider
