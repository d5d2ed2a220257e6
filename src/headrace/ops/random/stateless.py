"""Uniform and normal numbers that depend only on a seed tensor. They are TensorFlow's."""

from __future__ import annotations

from typing import Any

import numpy as np

from headrace.graph.op import Spec
from headrace.graph.signature import Attr, In
from headrace.graph.tensor import Tensor
from headrace.kernels import _philox
from headrace.ops.random.sampler import Sampler, as_fractions, between, fraction_bits
from headrace.ops.random.streams import philox_words, seeded_states
from headrace.ops.sizes import check_largest
from headrace.values import dtypes
from headrace.values.columns import Column, splits_of
from headrace.values.dtypes import FLOATS, INDICES, as_dtype

_WORD_TYPES = (*INDICES, dtypes.uint32, dtypes.uint64)


class _Stateless(Sampler, abstract=True):
    seed = In(INDICES, prefer=dtypes.int32)

    def infer(self, shape: Tensor, seed: Tensor, *bounds: Tensor) -> Spec:
        seed.shape.assert_is_compatible_with([2])
        return self.result_spec(shape, bounds)

    def batch(self, shapes: Column, seeds: Column, *bounds: Column) -> Any:
        return self.sample(seeded_states(seeds), shapes, *bounds)


class StatelessRandomUniformFullInt(_Stateless):
    """Integers over the whole range of `dtype`."""

    seed = In(_WORD_TYPES)
    dtype = Attr(as_dtype, dtypes.uint64, _WORD_TYPES)

    def drawn(self, states: np.ndarray, counts: np.ndarray, *bounds: np.ndarray) -> np.ndarray:
        check_largest("a random tensor", counts[:, None], self.dtype.size)
        return philox_words(states, splits_of(counts), self.dtype.numpy)


class StatelessRandomUniform(_Stateless):
    """RandomUniform as a function of `seed`."""

    dtype = Attr(as_dtype, choices=FLOATS)

    def drawn(self, states: np.ndarray, counts: np.ndarray, *bounds: np.ndarray) -> np.ndarray:
        wide = self.dtype is dtypes.float64
        words = philox_words(states, splits_of(counts), np.dtype("u8" if wide else "i4"))
        if wide:  # The first word is the upper half.
            words = (words << 32 | words >> 32).view(np.int64)
        return as_fractions(words & (1 << fraction_bits(self.dtype)) - 1, self.dtype)


class StatelessRandomUniformInt(_Stateless):
    """RandomUniformInt as a function of `seed`."""

    minval = maxval = In(INDICES, group="Tout")

    def drawn(self, states: np.ndarray, counts: np.ndarray, *bounds: np.ndarray) -> np.ndarray:
        unsigned = np.dtype(f"u{bounds[0].itemsize}")
        return between(philox_words(states, splits_of(counts), unsigned), *bounds)


class _Normal(_Stateless, abstract=True):
    dtype = Attr(as_dtype, choices=FLOATS)
    truncated = False

    def drawn(self, states: np.ndarray, counts: np.ndarray, *bounds: np.ndarray) -> np.ndarray:
        splits = splits_of(counts)
        out = np.empty(splits[-1], np.promote_types(self.dtype.numpy, np.float32))
        _philox.normals(states, splits, out, self.truncated)
        return out.astype(self.dtype.numpy, copy=False)


class StatelessRandomNormal(_Normal):
    """RandomStandardNormal as a function of `seed`."""


class StatelessTruncatedNormal(_Normal):
    """TruncatedNormal as a function of `seed`."""

    truncated = True
