"""Records that have been found in a buffer."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np


class Run(NamedTuple):
    """Framed records. `bounds` has the offset of each, and then that of whatever comes next."""

    data: np.ndarray
    starts: np.ndarray
    lengths: np.ndarray
    bounds: np.ndarray

    def from_offset(self, offset: int) -> Run | None:
        """The records from the one that starts at `offset`, if one does."""
        at = int(self.bounds.searchsorted(offset))
        if at >= len(self.starts) or self.bounds[at] != offset:
            return None
        return Run(self.data, self.starts[at:], self.lengths[at:], self.bounds[at:])
