"""The seeds of random stages, and the record of the passes that have been made with each."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple
from weakref import WeakKeyDictionary

from headrace.data.engine.traits import Trait

if TYPE_CHECKING:
    from headrace.data.engine.stage import Stage


@dataclass(frozen=True, eq=False)
class Seed:
    """Stands for one random stage, and for the copies that rewriting makes of it."""

    drawn: int
    given: bool
    """Whether the user chose it."""


class _Resumed(NamedTuple):
    epochs_ahead: int
    values: list[int]


# Each new iterator shuffles anew, also over another dataset that has the same stage in it.
_passes: WeakKeyDictionary[Seed, int] = WeakKeyDictionary()
_adopted: WeakKeyDictionary[Seed, int] = WeakKeyDictionary()
_resumed: WeakKeyDictionary[Stage, _Resumed] = WeakKeyDictionary()


def seeds_in(pipeline: Stage) -> list[Seed]:
    """The seed of each random stage, sources first."""
    return [stage.seed for stage in pipeline.walk() if stage.seed]


def value_of(seed: Seed) -> int:
    """The number that was drawn, or the one that a saved state has put in its place."""
    return _adopted.get(seed, seed.drawn)


def values_for(pipeline: Stage) -> list[int]:
    """The values of its seeds in a new pass."""
    seeds = seeds_in(pipeline)
    own = _resumed[pipeline].values if pipeline in _resumed else [seed.drawn for seed in seeds]
    return [_adopted.get(seed, value) for seed, value in zip(seeds, own, strict=True)]


def new_epoch(pipeline: Stage) -> int:
    """Count a pass over the pipeline, and return its epoch."""
    passes = _passes_over(pipeline)
    _passes.update(dict.fromkeys(seeds_in(pipeline), passes + 1))
    return passes + (_resumed[pipeline].epochs_ahead if pipeline in _resumed else 0)


def resume(pipeline: Stage, epoch: int, values: list[int]) -> None:
    """Make later passes over this pipeline follow on from a saved one.

    Other pipelines are left alone, but for an order that is drawn once for all passes. That holds
    wherever its stage is used, or the two sides of a `take` and `skip` cut would overlap.
    """
    _resumed[pipeline] = _Resumed(epoch + 1 - _passes_over(pipeline), values)
    saved = dict(zip(seeds_in(pipeline), values, strict=True))
    _adopted.update({seed: saved[seed] for seed in lasting_seeds(pipeline)})


def lasting_seeds(pipeline: Stage) -> Iterator[Seed]:
    """The seeds that decide an order once for all passes."""
    for stage in pipeline.walk():
        if Trait.HOLDS in stage.traits:
            yield from seeds_in(stage)
        elif Trait.FIXED_BY_CHANCE in stage.traits and stage.seed:
            yield stage.seed


def _passes_over(pipeline: Stage) -> int:
    return max((_passes.get(seed, 0) for seed in seeds_in(pipeline)), default=0)
