"""Where a random op gets its randomness: from a stream of its own, or from a seed tensor."""

from __future__ import annotations

import numpy as np

from headrace.graph.op import Effect, Op
from headrace.graph.randomness import Stream, mix, random_bits
from headrace.graph.signature import Attr, integer
from headrace.kernels import _philox
from headrace.values.columns import Column

_SCRAMBLING_KEY = 0x02461E29_3EC8F720


class Seeded(Op, abstract=True):
    """Draws from a stream of its own. Two seeds of 0 mean that it has no seed."""

    seed = Attr(integer, 0)
    seed2 = Attr(integer, 0)
    effects = Effect.RANDOM

    def open_stream(self) -> None:
        """Call this in `infer`."""
        self.stream = Stream(mix(self.seed, self.seed2) if self.seed or self.seed2 else None)

    def element_keys(self, count: int) -> np.ndarray:
        """A uint64 for each element."""
        keys = self.stream.keys()
        # Outside a Dataset, a stream gives one key for the whole call.
        return keys if len(keys) == count else random_bits(keys[0], np.arange(count))

    def own_states(self, count: int) -> np.ndarray:
        """A key and a counter of the Philox generator for each element."""
        states = np.zeros((count, 3), np.uint64)
        states[:, 0] = self.element_keys(count)
        return states


def philox_words(states: np.ndarray, splits: np.ndarray, dtype: np.dtype) -> np.ndarray:
    """A run of integers of 32 or 64 bits from the start of each state's stream."""
    out = np.empty(splits[-1], dtype)
    _philox.words(states, splits * (dtype.itemsize // 4), out.view(np.uint32))
    return out


def seeded_states(seeds: Column) -> np.ndarray:
    """The key and the counter of the Philox generator that TensorFlow makes of each seed."""
    pairs = seeds.stacked()
    if pairs is None or pairs.shape[1:] != (2,):
        raise ValueError("seed must have the shape (2,)")
    states = np.full((seeds.count, 3), _SCRAMBLING_KEY, np.uint64)
    states[:, 1:] = pairs.astype(np.uint64)
    scrambled = philox_words(states, np.arange(0, 2 * seeds.count + 1, 2), np.dtype(np.uint64))
    states[:, ::2], states[:, 1] = scrambled.reshape((-1, 2)), 0
    return states
