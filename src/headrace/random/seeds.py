"""New seeds from a seed, and shuffles by one."""

from __future__ import annotations

from typing import Any

from headrace import arrays, ops
from headrace.graph.conversion import to_tensor
from headrace.graph.tensor import Tensor
from headrace.typing import DTypeLike, TensorLike
from headrace.values.names import unsupported

_PHILOX = 1
_PHILOX_NAMES = (None, "auto_select", "autoselect", "philox", _PHILOX, 3)


def check_algorithm(function: str, alg: Any) -> None:
    """Refuse an `alg` that is not Philox, as TensorFlow does on a CPU."""
    if (alg.lower() if isinstance(alg, str) else alg) not in _PHILOX_NAMES:
        raise unsupported(function, f"alg={alg!r}", "Leave it out.")


def any_integers(shape: TensorLike, seed: TensorLike, dtype: DTypeLike) -> Tensor:
    """Integers over the whole range of the dtype."""
    return ops.StatelessRandomUniformFullInt.apply(shape, seed, dtype=dtype)


def split(seed: TensorLike, num: TensorLike = 2, alg: Any = "auto_select") -> Tensor:
    """`num` new seeds, as the rows of a matrix. A seed is a pair of integers."""
    check_algorithm("split", alg)
    seed = to_tensor(seed)
    return any_integers([num, 2], seed, seed.dtype)


def fold_in(seed: TensorLike, data: TensorLike, alg: Any = "auto_select") -> Tensor:
    """A new seed for each value of `data`, an integer scalar."""
    check_algorithm("fold_in", alg)
    data = to_tensor(data)
    return arrays.stack([any_integers([], seed, data.dtype), data])


def stateless_shuffle(
    value: TensorLike, seed: TensorLike, alg: Any = "auto_select", name: str | None = None
) -> Tensor:
    """The rows of a tensor, in an order that is the same for the same `seed`."""
    check_algorithm("stateless_shuffle", alg)
    key, counter = ops.StatelessRandomGetKeyCounter.apply(seed)
    return ops.StatelessShuffle.apply(value, key, counter, _PHILOX, name=name)
