"""Discrete Fourier transforms, and a window for them that other ops cannot make."""

from __future__ import annotations

import math
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple

from headrace.graph import static
from headrace.graph.batching import OverAxes
from headrace.graph.op import Op, Spec
from headrace.graph.signature import Attr, In, Out, integer, text, tuple_of
from headrace.graph.tensor import Tensor
from headrace.kernels import _fourier
from headrace.ops.arrays.common import index_input
from headrace.ops.chunkwise import padded_rows
from headrace.values import dtypes
from headrace.values.arrays import Value
from headrace.values.columns import Column, Stacked, Varying
from headrace.values.dtypes import COMPLEX, DType
from headrace.values.shapes import UNKNOWN, TensorShape

_REAL = (dtypes.float32, dtypes.float64)
# The kernel works on eight frames at once, which stops paying when they outgrow the cache.
_KERNEL_SIZES = [1 << power for power in range(4, 14)]


def _complex_of(dtype: DType) -> DType:
    return COMPLEX[_REAL.index(dtype.real_dtype)]


@lru_cache(maxsize=len(_KERNEL_SIZES))
def _roots(size: int) -> np.ndarray:
    return np.exp(np.arange(size) * (-2j * np.pi / size)).astype(np.complex64).view(np.float32)


def _real_spectra(frames: np.ndarray, size: int, window: np.ndarray | None = None) -> np.ndarray:
    """`np.fft.rfft(frames * window, size)`."""
    frames = frames[..., :size]
    window = np.ones(frames.shape[-1], frames.dtype) if window is None else window[:size]
    if frames.dtype != np.float32 or size not in _KERNEL_SIZES:
        return np.fft.rfft(frames * window, size)
    *outer, length = frames.shape
    if frames.strides[-1] != frames.itemsize or not frames.flags.aligned:
        frames = frames.copy()
    out = np.empty((math.prod(outer), size // 2 + 1), np.complex64)
    grid = frames.reshape((math.prod(outer[:-1]), outer[-1], length))
    _fourier.real_spectra(
        grid, np.require(window, None, ["C", "A"]), _roots(size), out.view(np.float32)
    )
    return out.reshape((*outer, size // 2 + 1))


class FourierTransform(OverAxes):
    """NumPy's "fft", "ifft", "rfft" or "irfft" over `axes`, which are cut or filled up first.

    `fft_length` has the signal's size along each of the axes. If it is empty, the input's count.
    """

    input = In((*_REAL, *COMPLEX))
    fft_length = index_input()
    kind = Attr(text, choices=("fft", "ifft", "rfft", "irfft"))
    axes = Attr(tuple_of(integer), (-1,))
    norm = Attr(text, "backward", ("backward", "forward", "ortho"))
    output = Out()

    def _lengths(self, shape: Any, given: list[Any]) -> list[Any]:
        if len(given) not in (0, len(self.axes)):
            raise ValueError(f"fft_length must have {len(self.axes)} sizes, but it is {given}")
        if any(length is not None and length < 0 for length in given):
            raise ValueError(f"fft_length cannot be {given}")
        lengths = list(given or [shape[axis] for axis in self.axes])
        if not given and self.kind == "irfft" and lengths[-1]:
            lengths[-1] = 2 * (lengths[-1] - 1)
        return lengths

    def _shape(self, shape: Any, lengths: list[Any]) -> list[Any]:
        sizes = list(shape)
        for axis, length in zip(normalize_axis_tuple(self.axes, len(sizes)), lengths, strict=True):
            sizes[axis] = length
        if self.kind == "rfft" and lengths[-1]:
            sizes[self.axes[-1]] = lengths[-1] // 2 + 1
        return sizes

    def _dtype(self, dtype: DType) -> DType:
        return dtype.real_dtype if self.kind == "irfft" else _complex_of(dtype)

    def infer(self, input: Tensor, fft_length: Tensor) -> Spec:
        if input.dtype.is_complex == (self.kind == "rfft"):
            raise TypeError(f"{self.kind} cannot take {input.dtype.name}")
        fft_length.shape.assert_has_rank(1)
        if input.shape.with_rank_at_least(len(self.axes)).rank is None:
            return self._dtype(input.dtype), UNKNOWN
        given = static.known_ints(fft_length)
        lengths = self._lengths(input.shape, [None] * len(self.axes) if given is None else given)
        return self._dtype(input.dtype), self._shape(input.shape, lengths)

    def keeps_rows(self, rank: int, fft_length: Value) -> bool:
        return 0 not in normalize_axis_tuple(self.axes, rank)

    def compute_each(self, stacked: np.ndarray, fft_length: Value) -> np.ndarray:
        axes = [axis + 1 for axis in normalize_axis_tuple(self.axes, stacked.ndim - 1)]
        lengths = self._lengths(stacked.shape[1:], fft_length.tolist())
        if 0 in lengths or not stacked.size:
            shape = len(stacked), *self._shape(stacked.shape[1:], lengths)
            return np.zeros(shape, self._dtype(dtypes.as_dtype(stacked.dtype)).numpy)
        if self.kind == "rfft" and axes == [stacked.ndim - 1] and self.norm == "backward":
            return _real_spectra(stacked, lengths[0])
        return getattr(np.fft, f"{self.kind}n")(stacked, lengths, axes, self.norm)

    def batch(self, column: Column, *settings: Column) -> Any:
        given = settings[0].uniform()
        if given is None or given.shape != (1,) or given[0] < 1:
            return super().batch(column, *settings)
        if type(column) is Varying and not self.keeps_rows(column.flat.ndim, given):
            # Signals of any lengths are cut or filled up to the same.
            (size,) = self._lengths(column.flat.shape, given.tolist())
            needed = size // 2 + 1 if self.kind == "irfft" else size
            zero = np.zeros((), column.flat.dtype)
            column = Stacked(padded_rows(column.flat, column.lengths, needed, zero))
        return super().batch(column, *settings)


class WindowedRFFT(OverAxes):
    """The spectrum of `frames * window` along the last axis, without that product in memory."""

    frames = window = In(_REAL, group="T")
    fft_length = index_input()
    output = Out()

    def infer(self, frames: Tensor, window: Tensor, fft_length: Tensor) -> Spec:
        frames.shape.with_rank_at_least(1)[-1:].assert_is_compatible_with(window.shape)
        fft_length.shape.assert_has_rank(0)
        size = static.known_int(fft_length)
        bins = TensorShape([size and size // 2 + 1])
        return _complex_of(frames.dtype), frames.shape[:-1] + bins

    def keeps_rows(self, rank: int, *settings: Value) -> bool:
        return rank > 1

    def compute_each(self, stacked: np.ndarray, window: Value, fft_length: Value) -> np.ndarray:
        if stacked.ndim < 2 or window.shape != stacked.shape[-1:]:
            raise ValueError(f"a window of shape {window.shape} does not fit the frames")
        return _real_spectra(stacked, fft_length.item(), window)


class KaiserWindow(Op):
    """Kaiser's window, as float64."""

    window_length = index_input()
    beta = In(dtypes.float64)
    window = Out()

    def infer(self, window_length: Tensor, beta: Tensor) -> Spec:
        return dtypes.float64, [static.known_int(window_length)]

    def compute(self, window_length: Value, beta: Value) -> np.ndarray:
        return np.kaiser(window_length.item(), beta.item())
