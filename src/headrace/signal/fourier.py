"""Discrete Fourier transforms over the last axes, or over any."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from headrace import arrays, ops
from headrace.graph.conversion import to_preferred, to_tensor
from headrace.graph.tensor import Tensor
from headrace.typing import TensorLike
from headrace.values import dtypes

_Axes = Sequence[int] | Tensor | None


def _transformed(
    kind: str, signal: Any, fft_length: Any, axes: Any, name: str | None, norm: str | None = None
) -> Tensor:
    """`axes` is a list of them, the number of last ones, or None for all."""
    signal = to_preferred(signal, dtypes.float32 if kind == "rfft" else dtypes.complex64)
    if kind == "rfft" and signal.dtype not in (dtypes.float32, dtypes.float64):
        raise ValueError(f"rfft takes float32 or float64, and not {signal.dtype.name}")
    if kind == "irfft" and not signal.dtype.is_complex:
        raise ValueError(f"irfft takes complex numbers, and not {signal.dtype.name}")
    if axes is None or isinstance(axes, int):
        axes = range(-(axes or len(signal.shape)), 0)
    lengths = to_preferred([] if fft_length is None else fft_length, dtypes.int32)
    return ops.FourierTransform.apply(signal, lengths, kind, axes=axes, norm=norm, name=name)


def fft(input: TensorLike, name: str | None = None) -> Tensor:
    """The spectrum of complex numbers, along the last axis."""
    return _transformed("fft", input, None, 1, name)


def fft2d(input: TensorLike, name: str | None = None) -> Tensor:
    """The spectrum of complex numbers, over the last two axes."""
    return _transformed("fft", input, None, 2, name)


def fft3d(input: TensorLike, name: str | None = None) -> Tensor:
    """The spectrum of complex numbers, over the last three axes."""
    return _transformed("fft", input, None, 3, name)


def fftnd(
    input_tensor: TensorLike,
    fft_length: TensorLike | None = None,
    axes: _Axes = None,
    norm: str | None = None,
    name: str | None = None,
) -> Tensor:
    """The spectrum of complex numbers, over some axes or all of them."""
    return _transformed("fft", input_tensor, fft_length, axes, name, norm)


def ifft(input: TensorLike, name: str | None = None) -> Tensor:
    """The complex signal of a spectrum, along the last axis."""
    return _transformed("ifft", input, None, 1, name)


def ifft2d(input: TensorLike, name: str | None = None) -> Tensor:
    """The complex signal of a spectrum, over the last two axes."""
    return _transformed("ifft", input, None, 2, name)


def ifft3d(input: TensorLike, name: str | None = None) -> Tensor:
    """The complex signal of a spectrum, over the last three axes."""
    return _transformed("ifft", input, None, 3, name)


def ifftnd(
    input_tensor: TensorLike,
    fft_length: TensorLike | None = None,
    axes: _Axes = None,
    norm: str | None = None,
    name: str | None = None,
) -> Tensor:
    """The complex signal of a spectrum, over some axes or all of them."""
    return _transformed("ifft", input_tensor, fft_length, axes, name, norm)


def rfft(
    input_tensor: TensorLike, fft_length: TensorLike | None = None, name: str | None = None
) -> Tensor:
    """The first half of the spectrum of real numbers, along the last axis."""
    return _transformed("rfft", input_tensor, fft_length, 1, name)


def rfft2d(
    input_tensor: TensorLike, fft_length: TensorLike | None = None, name: str | None = None
) -> Tensor:
    """The first half of the spectrum of real numbers, over the last two axes."""
    return _transformed("rfft", input_tensor, fft_length, 2, name)


def rfft3d(
    input_tensor: TensorLike, fft_length: TensorLike | None = None, name: str | None = None
) -> Tensor:
    """The first half of the spectrum of real numbers, over the last three axes."""
    return _transformed("rfft", input_tensor, fft_length, 3, name)


def rfftnd(
    input_tensor: TensorLike,
    fft_length: TensorLike | None = None,
    axes: _Axes = None,
    norm: str | None = None,
    name: str | None = None,
) -> Tensor:
    """The first half of the spectrum of real numbers, over some axes or all of them."""
    return _transformed("rfft", input_tensor, fft_length, axes, name, norm)


def irfft(
    input_tensor: TensorLike, fft_length: TensorLike | None = None, name: str | None = None
) -> Tensor:
    """The real signal of the first half of a spectrum, along the last axis."""
    return _transformed("irfft", input_tensor, fft_length, 1, name)


def irfft2d(
    input_tensor: TensorLike, fft_length: TensorLike | None = None, name: str | None = None
) -> Tensor:
    """The real signal of the first half of a spectrum, over the last two axes."""
    return _transformed("irfft", input_tensor, fft_length, 2, name)


def irfft3d(
    input_tensor: TensorLike, fft_length: TensorLike | None = None, name: str | None = None
) -> Tensor:
    """The real signal of the first half of a spectrum, over the last three axes."""
    return _transformed("irfft", input_tensor, fft_length, 3, name)


def irfftnd(
    input_tensor: TensorLike,
    fft_length: TensorLike | None = None,
    axes: _Axes = None,
    norm: str | None = None,
    name: str | None = None,
) -> Tensor:
    """The real signal of the first half of a spectrum, over some axes or all of them."""
    return _transformed("irfft", input_tensor, fft_length, axes, name, norm)


def _shifted(x: TensorLike, axes: Any, direction: int, name: str | None) -> Tensor:
    x = to_tensor(x)
    axes = np.arange(len(x.shape)) if axes is None else arrays.reshape(axes, [-1])
    halves = arrays.gather(arrays.shape(x), axes % len(x.shape)) // 2
    return arrays.roll(x, direction * halves, axes, name)


def fftshift(x: TensorLike, axes: _Axes | int = None, name: str | None = None) -> Tensor:
    """The spectrum with frequency 0 moved to the middle of some axes, or all of them."""
    return _shifted(x, axes, 1, name)


def ifftshift(x: TensorLike, axes: _Axes | int = None, name: str | None = None) -> Tensor:
    """The reverse of `fftshift`."""
    return _shifted(x, axes, -1, name)
