"""The older names of the functions on seeds, as in `tf.random.experimental`."""

from __future__ import annotations

from typing import Any

from headrace.graph.tensor import Tensor
from headrace.random.seeds import fold_in, split, stateless_shuffle
from headrace.typing import TensorLike
from headrace.values.names import offer

__all__ = ["stateless_fold_in", "stateless_shuffle", "stateless_split"]


def stateless_split(seed: TensorLike, num: TensorLike = 2, alg: Any = "auto_select") -> Tensor:
    """The same as `random.split`."""
    return split(seed, num, alg)


def stateless_fold_in(seed: TensorLike, data: TensorLike, alg: Any = "auto_select") -> Tensor:
    """The same as `random.fold_in`."""
    return fold_in(seed, data, alg)


offer(__name__)
