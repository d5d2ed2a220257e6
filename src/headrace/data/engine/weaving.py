"""The base of the cursors that take each element from one of several inputs."""

import numpy as np

from headrace.data.engine.chunk import Chunk, joined
from headrace.data.engine.feed import Several


class Weaving(Several):
    """Serves runs of picks. A pick is the number of the feed that is to give an element."""

    def servable(self, picks: np.ndarray, limit: int) -> int:
        """How many of the picks can be served from the chunks at hand."""
        served = len(picks)
        for index, wanted in enumerate(np.bincount(picks).tolist()):
            if wanted and (available := self.feeds[index].ready(limit) or 0) < wanted:
                served = min(served, int(np.flatnonzero(picks == index)[available]))
        return served

    def woven(self, picks: np.ndarray) -> Chunk:
        """The elements for picks that are servable."""
        counts = np.bincount(picks).tolist()
        whole = joined([self.feeds[at].take_chunk(n) for at, n in enumerate(counts) if n])
        return whole.take(picks.argsort(kind="stable").argsort())
