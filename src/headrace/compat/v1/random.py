"""`tf.compat.v1.random`: `tf.random`, with the older names of `set_seed` and `categorical`."""

from __future__ import annotations

from headrace import random
from headrace.graph.tensor import Tensor
from headrace.typing import DTypeLike, TensorLike
from headrace.values import dtypes
from headrace.values.names import offer_over

__all__ = ["multinomial", "set_random_seed", "stateless_multinomial"]

set_random_seed = random.set_seed


def multinomial(
    logits: TensorLike,
    num_samples: TensorLike,
    seed: int | None = None,
    name: str | None = None,
    output_dtype: DTypeLike | None = None,
) -> Tensor:
    """`num_samples` classes for each row of `logits`, which are logarithms of their weights."""
    return random.categorical(logits, num_samples, output_dtype, seed, name)


def stateless_multinomial(
    logits: TensorLike,
    num_samples: TensorLike,
    seed: TensorLike,
    output_dtype: DTypeLike = dtypes.int64,
    name: str | None = None,
) -> Tensor:
    """Like `multinomial`, but the same for the same `seed`, which is a pair of integers."""
    return random.stateless_categorical(logits, num_samples, seed, output_dtype, name)


__getattr__ = offer_over("headrace.random", __name__)
