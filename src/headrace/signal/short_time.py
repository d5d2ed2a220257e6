"""The spectra of a signal's frames, and the signal of such spectra."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TypeAlias

from headrace import arrays, math, ops
from headrace.graph.conversion import to_tensor
from headrace.graph.tensor import Tensor
from headrace.signal.cosines import dct, last_size, resized
from headrace.signal.fourier import irfft, rfft
from headrace.signal.frames import frame, overlap_and_add
from headrace.signal.windows import hann_window, vorbis_window
from headrace.typing import DTypeLike, TensorLike
from headrace.values import dtypes

WindowFunction: TypeAlias = Callable[..., TensorLike]
"""Takes a length, and `dtype` as a keyword."""

_POWERS_OF_TWO = [1 << power for power in range(31)]


def _size(given: TensorLike, name: str) -> Tensor:
    size = arrays.cast(given, dtypes.int32)
    size.shape.assert_has_rank(0)
    if size.known is not None and size.known < 1:
        raise ValueError(f"{name} must be positive, not {size.known}")
    return size


def _fft_size(fft_length: TensorLike | None, frame_length: Tensor) -> Tensor:
    if fft_length is not None:
        return _size(fft_length, "fft_length")
    powers = to_tensor(_POWERS_OF_TWO)
    return math.reduce_min(arrays.where(powers >= frame_length, powers, powers[-1]))


def stft(
    signals: TensorLike,
    frame_length: TensorLike,
    frame_step: TensorLike,
    fft_length: TensorLike | None = None,
    window_fn: WindowFunction | None = hann_window,
    pad_end: bool = False,
    name: str | None = None,
) -> Tensor:
    """The spectrum of each frame of the last axis, at [..., frame, frequency].

    `fft_length` is the least power of two that holds a frame, unless it is given.
    """
    length = _size(frame_length, "frame_length")
    size, frames = _fft_size(fft_length, length), frame(signals, length, frame_step, pad_end)
    if window_fn is None:
        return rfft(frames, [size], name)
    return ops.WindowedRFFT.apply(frames, window_fn(length, dtype=frames.dtype), size, name=name)


def inverse_stft(
    stfts: TensorLike,
    frame_length: TensorLike,
    frame_step: TensorLike,
    fft_length: TensorLike | None = None,
    window_fn: WindowFunction | None = hann_window,
    name: str | None = None,
) -> Tensor:
    """The sum of the spectra's windowed signals. `inverse_stft_window_fn` makes it undo `stft`."""
    length = _size(frame_length, "frame_length")
    frames = resized(irfft(stfts, [_fft_size(fft_length, length)]), length)
    if window_fn is not None:
        frames *= window_fn(length, dtype=frames.dtype)
    return overlap_and_add(frames, frame_step, name)


def inverse_stft_window_fn(
    frame_step: TensorLike,
    forward_window_fn: WindowFunction = hann_window,
    name: str | None = None,
) -> WindowFunction:
    """The `window_fn` with which `inverse_stft` gives back the signal that went into `stft`."""
    return partial(_undoing_window, frame_step, forward_window_fn)


def _undoing_window(
    frame_step: TensorLike, window_fn: WindowFunction, frame_length: TensorLike, dtype: DTypeLike
) -> Tensor:
    window = to_tensor(window_fn(frame_length, dtype=dtype))
    phases = arrays.range(frame_length) % frame_step
    power = math.unsorted_segment_sum(math.square(window), phases, frame_step)
    return math.divide_no_nan(window, arrays.gather(power, phases))


def _tapered(frames: Tensor, length: TensorLike, window_fn: WindowFunction | None) -> Tensor:
    return frames * (0.5**0.5 if window_fn is None else window_fn(length, dtype=frames.dtype))


def mdct(
    signals: TensorLike,
    frame_length: TensorLike,
    window_fn: WindowFunction | None = vorbis_window,
    pad_end: bool = False,
    norm: str | None = None,
    name: str | None = None,
) -> Tensor:
    """The modified cosine transform of frames that overlap by half, at [..., frame, frequency]."""
    length = _size(frame_length, "frame_length")
    if length.known is not None and length.known % 4:
        raise ValueError(f"frame_length must be a multiple of 4, not {length.known}")
    frames = _tapered(frame(signals, length, length // 2, pad_end), length, window_fn)
    first, second, third, fourth = arrays.split(frames, 4, -1)
    folded = [-third[..., ::-1] - fourth, first - second[..., ::-1]]
    return dct(arrays.concat(folded, -1), 4, norm=norm, name=name)


def inverse_mdct(
    mdcts: TensorLike,
    window_fn: WindowFunction | None = vorbis_window,
    norm: str | None = None,
    name: str | None = None,
) -> Tensor:
    """The signal that went into `mdct`, but for half a frame at each end."""
    folded = dct(mdcts, 4, norm=norm)
    half = last_size(folded)
    if norm is None:
        folded *= 0.5 / arrays.cast(half, folded.dtype)
    early, late = arrays.split(folded, 2, -1)
    frames = arrays.concat([late, -late[..., ::-1], -early[..., ::-1], -early], -1)
    return overlap_and_add(_tapered(frames, 2 * half, window_fn), half, name)
