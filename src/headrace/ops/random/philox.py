"""Random ops on TensorFlow's generator. Given a seed tensor, they give TensorFlow's numbers."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from headrace.graph import static
from headrace.graph.op import Spec
from headrace.graph.signature import Attr, In, Out
from headrace.graph.tensor import Tensor
from headrace.kernels import _philox
from headrace.ops.chunkwise import Chunkwise
from headrace.ops.random.streams import Seeded, seeded_states
from headrace.ops.sizes import check_size
from headrace.values import dtypes
from headrace.values.columns import Column, Stacked, varying
from headrace.values.dtypes import INDICES, REALS, as_dtype

_PHILOX, _AUTOMATIC = 1, 3
_GAMMA_TYPES = (dtypes.float16, dtypes.float32, dtypes.float64)


def _common_shape(shapes: Column, item_bytes: int) -> list[int] | None:
    """The shape that all elements ask for, if they agree."""
    if (shape := shapes.uniform()) is None:
        return None
    if shape.ndim != 1 or (shape < 0).any():
        raise ValueError(f"shape must be a vector of sizes, but is {shape}")
    check_size("a random tensor", shape.tolist(), item_bytes)
    return shape.tolist()


class StatelessRandomGetKeyCounter(Chunkwise):
    """The state of the generator for a seed."""

    seed = In(INDICES)
    key = counter = Out()

    def infer(self, seed: Tensor) -> list[Spec]:
        seed.shape.assert_is_compatible_with([2])
        return [(dtypes.uint64, [1]), (dtypes.uint64, [2])]

    def compute_chunk(self, seeds: Column) -> list[Column]:
        states = seeded_states(seeds)
        return [Stacked(states[:, :1]), Stacked(states[:, 1:])]


class StatelessShuffle(Chunkwise):
    """The rows of a tensor, in an order that depends only on the state of the generator."""

    value = In(group="T")
    key = counter = In(dtypes.uint64)
    alg = In(dtypes.int32)
    output = Out()

    def infer(self, value: Tensor, *state: Tensor) -> Spec:
        return value.dtype, value.shape

    def compute_chunk(self, values: Column, keys: Column, counters: Column, alg: Column) -> Any:
        if alg.uniform() not in (_PHILOX, _AUTOMATIC):
            raise ValueError("the only algorithm is Philox")
        if (rows := values.rows()) is None:
            return values
        flat, splits = rows
        order = np.arange(len(flat))
        states = np.column_stack([np.asarray(part.stacked()) for part in (keys, counters)])
        _philox.shuffle(np.ascontiguousarray(states), splits, order)
        return varying(flat[order], splits)


class _Categorical(Chunkwise, abstract=True):
    logits = In(REALS, prefer=dtypes.float32)
    num_samples = In(dtypes.int32)
    output_dtype = Attr(as_dtype, dtypes.int64, INDICES)
    output = Out()

    def infer(self, logits: Tensor, num_samples: Tensor, *seed: Tensor) -> Spec:
        num_samples.shape.assert_has_rank(0)
        return self.output_dtype, [logits.shape.with_rank(2)[0], static.known_int(num_samples)]

    def draw(self, states: np.ndarray, logits: Column, num_samples: Column) -> Column | None:
        whole, count = logits.stacked(), num_samples.uniform()
        if whole is None or count is None:
            return None
        if whole.ndim != 3 or not whole.shape[2] or count.ndim or count < 0:
            raise ValueError(f"cannot draw {count} classes from logits of shape {whole.shape[1:]}")
        check_size("a random tensor", (whole.shape[1], int(count)), 8)
        out = np.empty((*whole.shape[:2], count), np.int64)
        _philox.categories(states, np.ascontiguousarray(whole, np.float64), out)
        return Stacked(out.astype(self.output_dtype.numpy, copy=False))


class Multinomial(Seeded, _Categorical):
    """Classes for each row of logits, drawn in proportion to their exponentials."""

    def compute_chunk(self, logits: Column, num_samples: Column) -> Column | None:
        return self.draw(self.own_states(logits.count), logits, num_samples)

    def infer(self, logits: Tensor, num_samples: Tensor, *seed: Tensor) -> Spec:
        self.open_stream()
        return super().infer(logits, num_samples)


class StatelessMultinomial(_Categorical):
    """Multinomial as a function of `seed`."""

    seed = In(INDICES)

    def compute_chunk(self, logits: Column, num_samples: Column, seeds: Column) -> Column | None:
        return self.draw(seeded_states(seeds), logits, num_samples)


def _gammas(states: np.ndarray, shape: list[int], alphas: np.ndarray) -> Column:
    """Draws of a shape that ends with that of each element's alphas."""
    count, size = len(states), math.prod(alphas.shape[1:])
    out = np.empty((count, math.prod(shape) // max(size, 1), size))
    _philox.gammas(states, np.ascontiguousarray(alphas, np.float64).reshape((count, size)), out)
    return Stacked(out.astype(alphas.dtype, copy=False).reshape((count, *shape)))


class RandomGamma(Seeded, Chunkwise):
    """`shape` draws from the gamma distribution of each `alpha`, whose axes come last."""

    shape = In(INDICES, prefer=dtypes.int32)
    alpha = In(_GAMMA_TYPES)
    output = Out()

    def infer(self, shape: Tensor, alpha: Tensor) -> Spec:
        self.open_stream()
        shape.shape.assert_has_rank(1)
        return alpha.dtype, static.shape_in(shape).concatenate(alpha.shape)

    def compute_chunk(self, shapes: Column, alpha: Column) -> Column | None:
        alphas: Any = alpha.stacked()
        if alphas is None or (shape := _common_shape(shapes, 8 * alphas[0].size)) is None:
            return None
        return _gammas(self.own_states(alpha.count), [*shape, *alphas.shape[1:]], alphas)


class StatelessRandomGammaV2(Chunkwise):
    """Draws from gamma distributions as a function of `seed`. `shape` ends with `alpha`'s."""

    shape = In(INDICES, prefer=dtypes.int32)
    seed = In(INDICES)
    alpha = In(_GAMMA_TYPES)
    output = Out()

    def infer(self, shape: Tensor, seed: Tensor, alpha: Tensor) -> Spec:
        shape.shape.assert_has_rank(1)
        return alpha.dtype, static.known_ints(shape)

    def compute_chunk(self, shapes: Column, seeds: Column, alpha: Column) -> Column | None:
        alphas: Any = alpha.stacked()
        if alphas is None or (shape := _common_shape(shapes, 8)) is None:
            return None
        if tuple(shape[len(shape) - alphas.ndim + 1 :]) != alphas.shape[1:]:
            raise ValueError(f"the shape {shape} must end with that of alpha, {alphas.shape[1:]}")
        return _gammas(seeded_states(seeds), shape, alphas)
