"""Who a consumer is, and which of some numbered things are its own."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)


class Share(NamedTuple):
    """One consumer: a worker of a rank."""

    rank: int
    ranks: int
    worker: int
    workers: int

    @property
    def number(self) -> int:
        """Its place among all. Neighbours are on different ranks, which spreads remainders."""
        return self.worker * self.ranks + self.rank

    @property
    def consumers(self) -> int:
        """How many there are in all."""
        return self.ranks * self.workers

    def after(self, count: int) -> Share:
        """The consumer that comes `count` places later, going round."""
        worker, rank = divmod((self.number + count) % self.consumers, self.ranks)
        return self._replace(rank=rank, worker=worker)

    def __str__(self) -> str:
        return f"worker {self.worker} of {self.workers} in rank {self.rank} of {self.ranks}"


class Part(NamedTuple):
    """One of the parts into which something is cut, given the relative sizes of all."""

    sizes: tuple[int, ...]
    at: int

    @classmethod
    def equal(cls, at: int, count: int) -> Part:
        """One of `count` equal parts."""
        return cls((1,) * count, at)

    def holds(self, numbers: np.ndarray) -> np.ndarray:
        """Which of these numbers fall to it. Any run of numbers is shared out in proportion."""
        if min(self.sizes) == max(self.sizes):
            return numbers % len(self.sizes) == self.at
        # Multiples of the golden ratio, taken modulo 1, fill that interval as evenly as can be.
        points = (numbers.astype(np.uint64) * _GOLDEN >> np.uint64(32)).astype(np.int64)
        before, total = sum(self.sizes[: self.at]), sum(self.sizes)
        start, stop = ((end << 32) // total for end in (before, before + self.sizes[self.at]))
        return (start <= points) & (points < stop)


WHOLE = Part((1,), 0)
