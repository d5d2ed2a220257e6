"""Discrete cosine transforms along the last axis, scaled as in SciPy."""

from __future__ import annotations

import numpy as np

from headrace import arrays, math
from headrace.graph.conversion import to_tensor
from headrace.graph.tensor import Tensor
from headrace.math.complex_numbers import complex
from headrace.signal.fourier import irfft, rfft
from headrace.typing import TensorLike
from headrace.values.names import unsupported

_INVERSES = {1: 1, 2: 3, 3: 2, 4: 4}


def last_size(x: Tensor) -> int | Tensor:
    """The size of the last axis: an integer where it is known."""
    return x.shape[-1] or arrays.shape(x)[-1]


def resized(x: Tensor, size: TensorLike) -> Tensor:
    """The tensor, cut or filled up with zeros to a size of the last axis."""
    lacking = math.maximum(math.subtract(size, last_size(x)), 0)
    after = arrays.one_hot(arrays.rank(x) - 1, arrays.rank(x), lacking, 0)
    sized = arrays.pad(x, arrays.stack([arrays.zeros_like(after), after], 1))[..., :size]
    sized.set_shape(x.shape[:-1].concatenate([arrays.get_static_value(size)]))
    return sized


def dct(
    input: TensorLike,
    type: int = 2,
    n: int | None = None,
    axis: int = -1,
    norm: str | None = None,
    name: str | None = None,
) -> Tensor:
    """The cosine transform of `type` 1 to 4, after the signal is cut or filled up to `n`."""
    x = to_tensor(input)
    x.shape.with_rank_at_least(1)
    if axis != -1:
        raise unsupported("dct", "any axis but -1")
    if type not in _INVERSES or norm not in (None, "ortho") or (type == 1 and norm):
        raise ValueError(f"there is no cosine transform of type {type!r} with norm={norm!r}")
    size = x.shape[-1] if n is None else n
    if size is not None and size < (2 if type == 1 else 1):
        raise ValueError(f"a cosine transform of type {type} cannot have {size} points")
    x = x if n is None else resized(x, n)
    if type == 1:
        return math.real(rfft(arrays.concat([x, x[..., -2:0:-1]], -1)))
    return {2: _second, 3: _third, 4: _fourth}[type](x, last_size(x), norm == "ortho")


def idct(
    input: TensorLike,
    type: int = 2,
    n: int | None = None,
    axis: int = -1,
    norm: str | None = None,
    name: str | None = None,
) -> Tensor:
    """The inverse of `dct`. Without a `norm`, it is larger by about twice the number of points."""
    return dct(input, _INVERSES.get(type, type), n, axis, norm, name)


def _quarter_turn(size: int | Tensor, like: Tensor) -> Tensor:
    """`size` points on the circle of radius 2, from the angle 0 on towards a right angle."""
    angles = (
        arrays.cast(arrays.range(size), like.dtype) * (np.pi / 2) / arrays.cast(size, like.dtype)
    )
    return complex(2 * math.cos(angles), 2 * math.sin(angles))


def _unit_weights(size: int | Tensor, like: Tensor) -> Tensor:
    """What makes the second transform orthonormal."""
    squares = arrays.where(math.equal(arrays.range(size), 0), 4, 2) * size
    return math.rsqrt(arrays.cast(squares, like.dtype))


def _second(x: Tensor, size: int | Tensor, orthonormal: bool) -> Tensor:
    result = math.real(rfft(x, [2 * size])[..., :size] * math.conj(_quarter_turn(size, x)))
    return result * _unit_weights(size, x) if orthonormal else result


def _third(x: Tensor, size: int | Tensor, orthonormal: bool) -> Tensor:
    x = x * (0.5 / _unit_weights(size, x) if orthonormal else arrays.cast(size, x.dtype))
    turned = complex(x, arrays.zeros([], x.dtype)) * _quarter_turn(size, x)
    return irfft(turned, [2 * size])[..., :size]


def _fourth(x: Tensor, size: int | Tensor, orthonormal: bool) -> Tensor:
    result = _second(resized(x, 2 * size), 2 * size, orthonormal=False)[..., 1::2]
    return result * math.rsqrt(arrays.cast(2 * size, x.dtype)) if orthonormal else result
