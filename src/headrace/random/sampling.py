"""Random tensors with any bounds, mean and spread."""

from __future__ import annotations

from typing import Any

from headrace import arrays, ops
from headrace.graph.conversion import convert_to_tensor
from headrace.graph.tensor import Tensor
from headrace.random.seeds import any_integers, check_algorithm
from headrace.typing import DTypeLike, TensorLike
from headrace.values import dtypes
from headrace.values.dtypes import FLOATS, INDICES, DType


def seed_attrs(seed: int | None) -> dict[str, Any]:
    """The attributes for a seed. `seed2` tells a seed of 0 from none."""
    return {} if seed is None else {"seed": seed, "seed2": 1}


def _bounds(minval: Any, maxval: Any, dtype: DType) -> tuple[Tensor, Tensor]:
    if dtype not in (*INDICES, *FLOATS):
        raise ValueError(f"dtype must be int32, int64 or a float type, not {dtype.name}")
    if maxval is None and dtype.is_integer:
        raise ValueError(f"maxval is required for the dtype {dtype.name}")
    low = convert_to_tensor(minval, dtype)
    return low, convert_to_tensor(1 if maxval is None else maxval, dtype)


def _scaled(numbers: Tensor, scale: Any, shift: Any, name: str | None) -> Tensor:
    scale, shift = (convert_to_tensor(value, numbers.dtype) for value in (scale, shift))
    return ops.AddV2.apply(numbers * scale, shift, name=name)


def uniform(
    shape: TensorLike,
    minval: TensorLike = 0,
    maxval: TensorLike | None = None,
    dtype: DTypeLike = dtypes.float32,
    seed: int | None = None,
    name: str | None = None,
) -> Tensor:
    """Evenly spread numbers from `minval` up to `maxval`, which for floats is 1 unless given."""
    low, high = _bounds(minval, maxval, dtypes.as_dtype(dtype))
    if low.dtype.is_integer:
        return ops.RandomUniformInt.apply(shape, low, high, name=name, **seed_attrs(seed))
    return _scaled(ops.RandomUniform.apply(shape, dtype, **seed_attrs(seed)), high - low, low, name)


def normal(
    shape: TensorLike,
    mean: TensorLike = 0.0,
    stddev: TensorLike = 1.0,
    dtype: DTypeLike = dtypes.float32,
    seed: int | None = None,
    name: str | None = None,
) -> Tensor:
    """Normally distributed floats."""
    return _scaled(
        ops.RandomStandardNormal.apply(shape, dtype, **seed_attrs(seed)), stddev, mean, name
    )


def truncated_normal(
    shape: TensorLike,
    mean: TensorLike = 0.0,
    stddev: TensorLike = 1.0,
    dtype: DTypeLike = dtypes.float32,
    seed: int | None = None,
    name: str | None = None,
) -> Tensor:
    """Normally distributed floats, none of them two standard deviations or more from the mean."""
    return _scaled(ops.TruncatedNormal.apply(shape, dtype, **seed_attrs(seed)), stddev, mean, name)


def shuffle(value: TensorLike, seed: int | None = None, name: str | None = None) -> Tensor:
    """The rows of a tensor in a random order."""
    return ops.RandomShuffle.apply(value, name=name, **seed_attrs(seed))


def stateless_uniform(
    shape: TensorLike,
    seed: TensorLike,
    minval: TensorLike | None = 0,
    maxval: TensorLike | None = None,
    dtype: DTypeLike = dtypes.float32,
    name: str | None = None,
    alg: Any = "auto_select",
) -> Tensor:
    """Like `uniform`, but the same for the same `seed`, which is a pair of integers.

    If both bounds are None, integers cover the whole range of their dtype.
    """
    check_algorithm("stateless_uniform", alg)
    if minval is None and maxval is None and dtypes.as_dtype(dtype).is_integer:
        return arrays.identity(any_integers(shape, seed, dtype), name)
    low, high = _bounds(minval, maxval, dtypes.as_dtype(dtype))
    if low.dtype.is_integer:
        return ops.StatelessRandomUniformInt.apply(shape, seed, low, high, name=name)
    return _scaled(ops.StatelessRandomUniform.apply(shape, seed, dtype), high - low, low, name)


def stateless_normal(
    shape: TensorLike,
    seed: TensorLike,
    mean: TensorLike = 0.0,
    stddev: TensorLike = 1.0,
    dtype: DTypeLike = dtypes.float32,
    name: str | None = None,
    alg: Any = "auto_select",
) -> Tensor:
    """Like `normal`, but the same for the same `seed`, which is a pair of integers."""
    check_algorithm("stateless_normal", alg)
    return _scaled(ops.StatelessRandomNormal.apply(shape, seed, dtype), stddev, mean, name)


def stateless_truncated_normal(
    shape: TensorLike,
    seed: TensorLike,
    mean: TensorLike = 0.0,
    stddev: TensorLike = 1.0,
    dtype: DTypeLike = dtypes.float32,
    name: str | None = None,
    alg: Any = "auto_select",
) -> Tensor:
    """Like `truncated_normal`, but the same for the same `seed`, which is a pair of integers."""
    check_algorithm("stateless_truncated_normal", alg)
    return _scaled(ops.StatelessTruncatedNormal.apply(shape, seed, dtype), stddev, mean, name)
