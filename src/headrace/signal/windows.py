"""Windows that taper a frame before its transform."""

from __future__ import annotations

import numpy as np

from headrace import arrays, math
from headrace.graph.conversion import convert_to_tensor
from headrace.graph.tensor import Tensor
from headrace.ops.signal.fourier import KaiserWindow
from headrace.typing import DTypeLike, TensorLike
from headrace.values import dtypes


def _checked_length(window_length: TensorLike, dtype: DTypeLike) -> Tensor:
    if not dtypes.as_dtype(dtype).is_floating:
        raise ValueError(f"a window holds floats, and not {dtypes.as_dtype(dtype).name}")
    length = convert_to_tensor(window_length, dtypes.int32)
    length.shape.assert_has_rank(0)
    return length


def _raised_cosine(
    window_length: TensorLike, periodic: TensorLike, dtype: DTypeLike, mean: float, swing: float
) -> Tensor:
    length = _checked_length(window_length, dtype)
    # As in TensorFlow, a window of odd length is symmetric even if it is to be periodic.
    period = length - 1 + arrays.cast(periodic, dtypes.int32) * (1 - length % 2)
    angles = 2 * np.pi * arrays.cast(arrays.range(length), dtype) / arrays.cast(period, dtype)
    return arrays.where(math.equal(length, 1), 1, mean - swing * math.cos(angles))


def hann_window(
    window_length: TensorLike,
    periodic: TensorLike = True,
    dtype: DTypeLike = dtypes.float32,
    name: str | None = None,
) -> Tensor:
    """A cosine that rises from 0 to 1 and falls again. A periodic one leaves out its last 0."""
    return _raised_cosine(window_length, periodic, dtype, 0.5, 0.5)


def hamming_window(
    window_length: TensorLike,
    periodic: TensorLike = True,
    dtype: DTypeLike = dtypes.float32,
    name: str | None = None,
) -> Tensor:
    """A cosine that rises from 0.08 to 1 and falls again. A periodic one leaves out its end."""
    return _raised_cosine(window_length, periodic, dtype, 0.54, 0.46)


def vorbis_window(
    window_length: TensorLike, dtype: DTypeLike = dtypes.float32, name: str | None = None
) -> Tensor:
    """The window of Ogg Vorbis, whose square sums to 1 where frames overlap by half."""
    length = _checked_length(window_length, dtype)
    angles = np.pi / arrays.cast(length, dtype) * (arrays.cast(arrays.range(length), dtype) + 0.5)
    return math.sin(np.pi / 2 * math.square(math.sin(angles)), name)


def kaiser_window(
    window_length: TensorLike,
    beta: TensorLike = 12.0,
    dtype: DTypeLike = dtypes.float32,
    name: str | None = None,
) -> Tensor:
    """Kaiser's window, which gets narrower as `beta` grows."""
    length = _checked_length(window_length, dtype)
    return arrays.cast(KaiserWindow.apply(length, arrays.cast(beta, dtypes.float64)), dtype, name)


def kaiser_bessel_derived_window(
    window_length: TensorLike,
    beta: TensorLike = 12.0,
    dtype: DTypeLike = dtypes.float32,
    name: str | None = None,
) -> Tensor:
    """The window of AAC, whose square sums to 1 where frames overlap by half."""
    sums = math.cumsum(kaiser_window(_checked_length(window_length, dtype) // 2 + 1, beta, dtype))
    rise = math.sqrt(sums[:-1] / sums[-1])
    return arrays.concat([rise, rise[::-1]], 0, name)
