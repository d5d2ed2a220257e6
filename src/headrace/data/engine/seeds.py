"""The seeds of random stages, and the record of the passes that have been made with each."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple
from weakref import WeakKeyDictionary


@dataclass(frozen=True, eq=False)
class Seed:
    """Stands for one random stage, and for the copies that rewriting makes of it."""

    drawn: int
    given: bool
    """Whether the user chose it."""


class _History(NamedTuple):
    passes: int
    value: int


# Each new iterator shuffles anew, also over another dataset that has the same stage in it.
_histories: WeakKeyDictionary[Seed, _History] = WeakKeyDictionary()


def _history(seed: Seed) -> _History:
    return _histories.get(seed) or _History(0, seed.drawn)


def value_of(seed: Seed) -> int:
    """The number that was drawn, or the one that a saved state has put in its place."""
    return _history(seed).value


def next_epoch(seeds: list[Seed]) -> int:
    """The first epoch that no iterator has run with any of these."""
    return max((_history(seed).passes for seed in seeds), default=0)


def note_pass(seed: Seed, epoch: int, value: int) -> None:
    """Make later iterators go on from this epoch, with this value."""
    _histories[seed] = _History(epoch + 1, value)


def restore(seed: Seed, value: int) -> None:
    """Make later iterators use this value."""
    _histories[seed] = _history(seed)._replace(value=value)
