"""Draws from the categorical and gamma distributions."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from headrace import arrays, ops
from headrace.graph.conversion import convert_to_tensor
from headrace.graph.tensor import Tensor
from headrace.random.sampling import seed_attrs
from headrace.typing import DTypeLike, TensorLike
from headrace.values import dtypes


def _class_type(dtype: DTypeLike | None) -> dtypes.DType:
    chosen = dtypes.int64 if dtype is None else dtypes.as_dtype(dtype)
    if chosen not in dtypes.INDICES:
        raise ValueError(f"dtype must be int32 or int64, not {chosen.name}")
    return chosen


def categorical(
    logits: TensorLike,
    num_samples: TensorLike,
    dtype: DTypeLike | None = None,
    seed: int | None = None,
    name: str | None = None,
) -> Tensor:
    """`num_samples` classes for each row of `logits`, which are logarithms of their weights."""
    return ops.Multinomial.apply(
        logits, num_samples, output_dtype=_class_type(dtype), name=name, **seed_attrs(seed)
    )


def stateless_categorical(
    logits: TensorLike,
    num_samples: TensorLike,
    seed: TensorLike,
    dtype: DTypeLike = dtypes.int64,
    name: str | None = None,
) -> Tensor:
    """Like `categorical`, but the same for the same `seed`, which is a pair of integers."""
    return ops.StatelessMultinomial.apply(
        logits, num_samples, seed, output_dtype=_class_type(dtype), name=name
    )


def _at_rate(
    draw: Callable[[Tensor], Tensor],
    alpha: TensorLike,
    beta: TensorLike | None,
    dtype: DTypeLike,
    name: str | None,
) -> Tensor:
    alpha, beta = (convert_to_tensor(each, dtype) for each in (alpha, 1 if beta is None else beta))
    numbers = draw(alpha + arrays.zeros_like(beta)) / beta
    return ops.Maximum.apply(numbers, np.finfo(alpha.dtype.numpy).tiny, name=name)


def gamma(
    shape: TensorLike,
    alpha: TensorLike,
    beta: TensorLike | None = None,
    dtype: DTypeLike = dtypes.float32,
    seed: int | None = None,
    name: str | None = None,
) -> Tensor:
    """`shape` draws for each shape parameter `alpha` and rate `beta`, whose axes come last."""

    def draw(alphas: Tensor) -> Tensor:
        return ops.RandomGamma.apply(shape, alphas, **seed_attrs(seed))

    return _at_rate(draw, alpha, beta, dtype, name)


def stateless_gamma(
    shape: TensorLike,
    seed: TensorLike,
    alpha: TensorLike,
    beta: TensorLike | None = None,
    dtype: DTypeLike = dtypes.float32,
    name: str | None = None,
) -> Tensor:
    """Like `gamma`, but the same for the same `seed`. Here `shape` is that of the whole result."""

    def draw(alphas: Tensor) -> Tensor:
        return ops.StatelessRandomGammaV2.apply(shape, seed, alphas)

    return _at_rate(draw, alpha, beta, dtype, name)
