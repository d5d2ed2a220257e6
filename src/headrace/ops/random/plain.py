"""Uniform and normal numbers, and shuffles. Each number is a hash of a key and its own index."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from headrace.graph import static
from headrace.graph.batching import element_rank
from headrace.graph.op import Op, Spec
from headrace.graph.randomness import random_bits
from headrace.graph.signature import Attr, In, Out
from headrace.graph.tensor import Tensor
from headrace.ops.random.streams import Seeded, seed_pairs
from headrace.values import dtypes
from headrace.values.arrays import Value
from headrace.values.columns import Column, Stacked, Varying, places_in_rows, splits_of
from headrace.values.dtypes import FLOATS, INDICES, as_dtype

_FRACTION_BITS = {dtypes.bfloat16: 7, dtypes.float16: 10, dtypes.float32: 23, dtypes.float64: 52}


class _Sampler(Op, abstract=True):
    """Fills a shape with random numbers. A subclass says how bits become those."""

    shape = In(INDICES, prefer=dtypes.int32)
    output = Out()

    def numbers(self, bits: np.ndarray, *bounds: np.ndarray) -> np.ndarray:
        """A number for each uint64 of a vector. The bounds broadcast against it."""
        raise NotImplementedError

    def sample(self, keys: np.ndarray, shapes: Column, *bounds: Column) -> Column | None:
        """The numbers of each element, unless their shapes differ past the first axis."""
        if any(element_rank(bound) != 0 for bound in bounds):
            raise ValueError("minval and maxval must be scalars")
        sizes, limits = shapes.stacked(), [np.asarray(bound.stacked()) for bound in bounds]
        if sizes is None or (sizes[..., 1:] != sizes[:1, ..., 1:]).any():
            return None
        if sizes.ndim != 2 or (sizes < 0).any():
            raise ValueError(f"shape must be a vector of sizes, but is {shapes.at(0)}")
        first = sizes[0].tolist()
        if (sizes == sizes[0]).all():
            bits = random_bits(keys[:, None], np.arange(math.prod(first)))
            numbers = self.numbers(bits, *[limit[:, None] for limit in limits])
            return Stacked(numbers.reshape((len(keys), *first)))
        counts = sizes.prod(1, np.int64)
        bits = random_bits(keys.repeat(counts), places_in_rows(splits_of(counts)))
        numbers = self.numbers(bits, *[limit.repeat(counts) for limit in limits])
        splits = splits_of(sizes[:, 0])
        return Varying(numbers.reshape((splits[-1], *first[1:])), splits)

    def compute(self, *values: Value) -> Value:
        if values[0].ndim != 1:
            raise ValueError(f"shape must be a vector of sizes, but is {values[0]}")
        return self.batch(*[Stacked(value[None]) for value in values]).at(0)


class _Stateful(Seeded, _Sampler, abstract=True):
    def infer(self, shape: Tensor, *bounds: Tensor) -> Spec:
        self.open_stream()
        return _result_spec(self, shape, bounds)

    def batch(self, shapes: Column, *bounds: Column) -> Any:
        return self.sample(self.element_keys(shapes.count), shapes, *bounds)


class _Stateless(_Sampler, abstract=True):
    """Its numbers depend only on `seed`, a pair of integers."""

    seed = In(INDICES, prefer=dtypes.int32)

    def infer(self, shape: Tensor, seed: Tensor, *bounds: Tensor) -> Spec:
        seed.shape.assert_is_compatible_with([2])
        return _result_spec(self, shape, bounds)

    def batch(self, shapes: Column, seeds: Column, *bounds: Column) -> Any:
        first, second = seed_pairs(seeds).T
        return self.sample(random_bits(random_bits(0, first), second), shapes, *bounds)


def _result_spec(op: Any, shape: Tensor, bounds: tuple[Tensor, ...]) -> Spec:
    shape.shape.assert_has_rank(1)
    for bound in bounds:
        bound.shape.assert_has_rank(0)
    return bounds[0].dtype if bounds else op.dtype, static.known_ints(shape)


class _Uniform(_Sampler, abstract=True):
    dtype = Attr(as_dtype, choices=FLOATS)

    def numbers(self, bits: np.ndarray, *bounds: np.ndarray) -> np.ndarray:
        # No more bits than the dtype holds, or some numbers would round up to 1.
        kept = _FRACTION_BITS[self.dtype]
        wide = np.promote_types(self.dtype.numpy, np.float32)
        whole = (bits >> np.uint64(64 - kept)).view(np.int64).astype(wide)
        return (whole * 2.0**-kept).astype(self.dtype.numpy, copy=False)


class _UniformInt(_Sampler, abstract=True):
    minval = maxval = In(INDICES, group="Tout")

    def numbers(self, bits: np.ndarray, *bounds: np.ndarray) -> np.ndarray:
        low, high = bounds
        if bits.size and (empty := low >= high).any():
            raise ValueError(f"need minval < maxval, but got {low[empty][0]} and {high[empty][0]}")
        start = low.astype(np.uint64)
        return (start + bits % (high.astype(np.uint64) - start)).astype(low.dtype)


class _Normal(_Sampler, abstract=True):
    dtype = Attr(as_dtype, choices=FLOATS)

    def numbers(self, bits: np.ndarray, *bounds: np.ndarray) -> np.ndarray:
        # The Box-Muller transform, of the two halves of the bits.
        wide = np.promote_types(self.dtype.numpy, np.float32)
        halves = bits.view(np.uint32)
        radius = np.sqrt(-2 * np.log((halves[..., ::2].astype(wide) + 1) * 2.0**-32))
        angle = halves[..., 1::2].astype(wide) * (math.tau * 2.0**-32)
        return (radius * np.cos(angle)).astype(self.dtype.numpy, copy=False)


class _Truncated(_Normal, abstract=True):
    def numbers(self, bits: np.ndarray, *bounds: np.ndarray) -> np.ndarray:
        numbers = super().numbers(bits)
        if (far := np.abs(numbers) >= 2).any():
            numbers[far] = self.numbers(random_bits(bits[far], 0))
        return numbers


class RandomUniform(_Uniform, _Stateful):
    """Floats from 0 up to, but not including, 1."""


class RandomUniformInt(_UniformInt, _Stateful):
    """Integers from `minval` up to, but not including, `maxval`."""


class RandomStandardNormal(_Normal, _Stateful):
    """Normal floats of mean 0 and standard deviation 1."""


class TruncatedNormal(_Truncated, _Stateful):
    """Standard normal floats, of which those 2 or more from 0 are drawn again."""


class StatelessRandomUniform(_Uniform, _Stateless):
    """RandomUniform as a function of `seed`."""


class StatelessRandomUniformInt(_UniformInt, _Stateless):
    """RandomUniformInt as a function of `seed`."""


class StatelessRandomNormal(_Normal, _Stateless):
    """RandomStandardNormal as a function of `seed`."""


class StatelessTruncatedNormal(_Truncated, _Stateless):
    """TruncatedNormal as a function of `seed`."""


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
