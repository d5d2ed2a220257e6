"""Random streams made from counters, so that they do not depend on chunks or threads."""

from __future__ import annotations

import itertools
import os
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from headrace.graph import runtime
from headrace.graph.graph import current_graph
from headrace.kernels import _mixing

_MASK = (1 << 64) - 1
_GOLDEN, _FIRST, _SECOND = 0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB


def mix(*numbers: int) -> int:
    """A 64-bit hash of some integers: SplitMix64's output function, applied to each in turn."""
    key = 0
    for number in numbers:
        key = (key + (number + 1) * _GOLDEN) & _MASK
        key = (key ^ key >> 30) * _FIRST & _MASK
        key = (key ^ key >> 27) * _SECOND & _MASK
        key ^= key >> 31
    return key


def random_bits(keys: np.ndarray | int, counters: np.ndarray | int) -> np.ndarray:
    """One step of `mix` on arrays, which broadcast: 64 random bits for each key and counter."""
    steps = np.array(counters, np.uint64, copy=None, ndmin=1)
    return _mixing.mixed(np.asarray(keys, np.uint64), steps)


_salt = lru_cache(4096)(mix)


class _Global:
    seed: int | None = None
    uses: dict[int | None, Iterator[int]] = defaultdict(itertools.count)  # noqa: RUF012


def set_seed(seed: int | None) -> None:
    """Make all later shuffles and random ops repeatable. The numbers are not TensorFlow's."""
    _Global.seed = None if seed is None else int(seed)
    _Global.uses.clear()


def global_seed() -> int | None:
    """What `set_seed` was last given."""
    return _Global.seed


def resolved_seed(seed: int | None) -> int:
    """The given seed under the global one. Without one: a new seed, repeatable if that is set."""
    if seed is not None:
        return mix(_Global.seed or 0, seed)
    if _Global.seed is None:
        return int.from_bytes(os.urandom(8))
    return mix(_Global.seed, 0, next(_Global.uses[None]))


class Stream:
    """The source of one random op. Make it when the op is made."""

    def __init__(self, seed: int | None) -> None:
        self._seed = None if seed is None else resolved_seed(seed)
        self._own_seed = 0
        self._ordinal: int | None = None
        graph = current_graph()
        if graph is not None:
            self._own_seed = resolved_seed(seed)
            self._ordinal = 0
            # The place in the function tells ops apart, and is the same in a resumed process.
            while graph is not None and graph.building_function:
                if not graph.is_block:
                    self._ordinal = mix(self._ordinal, graph.unique_number())
                graph = graph.outer

    def keys(self) -> np.ndarray:
        """A uint64 key for each element of the chunk being run, or just one outside chunks."""
        run = runtime.current()
        if run.keys is not None:
            if self._ordinal is None:
                run.draws += 1
            place = run.draws if self._ordinal is None else self._ordinal
            salt = _salt(run.entropy, place) if self._seed is None else self._seed
            return random_bits(run.keys, salt)
        if self._ordinal is not None and run.resources is not None:
            return random_bits(self._own_seed, next(run.resource(self, itertools.count)))
        if self._seed is None:
            return random_bits(resolved_seed(None), 0)
        return random_bits(self._seed, next(_Global.uses[self._seed]))
