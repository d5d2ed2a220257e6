"""Uniform and normal numbers, and shuffles. Each number is a hash of a key and its own index."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from headrace.graph.op import Spec
from headrace.graph.randomness import random_bits
from headrace.graph.signature import Attr, In, Out
from headrace.graph.tensor import Tensor
from headrace.ops.random.sampler import Sampler, as_fractions, between, fraction_bits
from headrace.ops.random.streams import Seeded
from headrace.values.arrays import Value
from headrace.values.columns import Column, Shared, Stacked, Varying, places_in_rows, splits_of
from headrace.values.dtypes import FLOATS, INDICES, as_dtype


class _Stateful(Seeded, Sampler, abstract=True):
    def infer(self, shape: Tensor, *bounds: Tensor) -> Spec:
        self.open_stream()
        return self.result_spec(shape, bounds)

    def numbers(self, bits: np.ndarray, *bounds: np.ndarray) -> np.ndarray:
        """A number for each uint64 of a vector."""
        raise NotImplementedError

    def drawn(self, keys: np.ndarray, counts: np.ndarray, *bounds: np.ndarray) -> np.ndarray:
        if counts.tobytes() == counts[:1].tobytes() * len(counts):
            bits = random_bits(keys[:, None], np.arange(counts[0])).ravel()
        else:
            bits = random_bits(keys.repeat(counts), places_in_rows(splits_of(counts)))
        return self.numbers(bits, *bounds)

    def batch(self, shapes: Column, *bounds: Column) -> Any:
        keys = self.element_keys(shapes.count)
        if not bounds and type(shapes) is Shared and shapes.value.shape == (0,):
            return Stacked(self.numbers(random_bits(keys, 0)))  # One number each, as most ask for.
        return self.sample(keys, shapes, *bounds)


class RandomUniform(_Stateful):
    """Floats from 0 up to, but not including, 1."""

    dtype = Attr(as_dtype, choices=FLOATS)

    def numbers(self, bits: np.ndarray, *bounds: np.ndarray) -> np.ndarray:
        kept = bits >> np.uint64(64 - fraction_bits(self.dtype))
        return as_fractions(kept.view(np.int64), self.dtype)


class RandomUniformInt(_Stateful):
    """Integers from `minval` up to, but not including, `maxval`."""

    minval = maxval = In(INDICES, group="Tout")

    def numbers(self, bits: np.ndarray, *bounds: np.ndarray) -> np.ndarray:
        return between(bits, *bounds)


class RandomStandardNormal(_Stateful):
    """Normal floats of mean 0 and standard deviation 1."""

    dtype = Attr(as_dtype, choices=FLOATS)

    def numbers(self, bits: np.ndarray, *bounds: np.ndarray) -> np.ndarray:
        # The Box-Muller transform, of the two halves of the bits.
        wide = np.promote_types(self.dtype.numpy, np.float32)
        halves = bits.view(np.uint32)
        radius = np.sqrt(-2 * np.log((halves[::2].astype(wide) + 1) * 2.0**-32))
        angle = halves[1::2].astype(wide) * (math.tau * 2.0**-32)
        return (radius * np.cos(angle)).astype(self.dtype.numpy, copy=False)


class TruncatedNormal(RandomStandardNormal):
    """Standard normal floats, of which those 2 or more from 0 are drawn again."""

    def numbers(self, bits: np.ndarray, *bounds: np.ndarray) -> np.ndarray:
        numbers = super().numbers(bits)
        if (far := np.abs(numbers) >= 2).any():
            numbers[far] = self.numbers(random_bits(bits[far], 0))
        return numbers


class RandomShuffle(Seeded):
    """The rows of a tensor in a random order."""

    value = In(group="T")
    output = Out()

    def infer(self, value: Tensor) -> Spec:
        self.open_stream()
        return value.dtype, value.shape

    def compute(self, value: Value) -> Value:
        return self.batch(Stacked(value[None])).at(0)

    def batch(self, column: Column) -> Any:
        if type(column) is Varying:
            owners = np.arange(column.count).repeat(column.lengths)
            bits = random_bits(
                self.element_keys(column.count)[owners], places_in_rows(column.splits)
            )
            return Varying(column.flat[np.lexsort((bits, owners))], column.splits)
        if (whole := column.stacked()) is None:
            return None
        if whole.ndim == 1:
            return column
        bits = random_bits(self.element_keys(column.count)[:, None], np.arange(whole.shape[1]))
        return Stacked(whole[np.arange(column.count)[:, None], bits.argsort(1)])
