"""How files were dealt when states had version 1. A run that resumes from one goes on that way."""

from __future__ import annotations

import numpy as np

from headrace.data.engine.stage import Stage
from headrace.data.splitting.allotment import Allotment, Dealer

_MANY = 16
_TOLERANCE = 0.02
_LARGE_FILE_BYTES = 1 << 20


class FirstDealer(Dealer):
    """Deals whole files, one to each consumer at a time. All consumers share each other file."""

    most_names = 1 << 16

    def _deal(self, reader: Stage, alike: bool) -> Allotment:
        paths, sizes = self.files_of(reader)
        holders = {path: {owner: 1} for path, owner in _owners_of(sizes, self.consumers).items()}
        return Allotment(sizes, paths, self.consumers, holders)


def _owners_of(sizes: dict[str, int], consumers: int) -> dict[str, int]:
    least = 0 if len(sizes) >= _MANY * consumers else _LARGE_FILE_BYTES
    paths = sorted((path for path in sizes if sizes[path] >= least), key=lambda p: (-sizes[p], p))
    allowed = _TOLERANCE * sum(sizes.values()) / consumers
    owners: dict[str, int] = {}
    loads, first = np.zeros(consumers, np.int64), 0
    while len(hand := paths[first : first + consumers]) == consumers:
        lightest_first = np.argsort(loads, kind="stable")
        after = loads.copy()
        after[lightest_first] += [sizes[path] for path in hand]
        if np.ptp(after) > allowed:
            first += 1
            continue
        owners.update(zip(hand, lightest_first.tolist(), strict=True))
        loads, first = after, first + consumers
    return owners
