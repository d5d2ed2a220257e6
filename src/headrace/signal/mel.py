"""The mel scale of pitch, and cepstral coefficients, as HTK defines them."""

from __future__ import annotations

from typing import Any

import numpy as np

from headrace import arrays, math
from headrace.graph.conversion import to_tensor
from headrace.graph.tensor import Tensor
from headrace.linalg import tensordot
from headrace.signal.cosines import last_size
from headrace.typing import DTypeLike, TensorLike
from headrace.values import dtypes


def _mels(hertz: Tensor) -> Tensor:
    return 1127.0 * math.log(1.0 + hertz / 700.0)


def linear_to_mel_weight_matrix(
    num_mel_bins: int = 20,
    num_spectrogram_bins: TensorLike = 129,
    sample_rate: TensorLike = 8000,
    lower_edge_hertz: float = 125.0,
    upper_edge_hertz: float = 3800.0,
    dtype: DTypeLike = dtypes.float32,
    name: str | None = None,
) -> Tensor:
    """A column for each triangular band. A spectrogram times this matrix is on the mel scale."""
    dtype, known_rate = dtypes.as_dtype(dtype), arrays.get_static_value(sample_rate)
    _check_bands(num_mel_bins, known_rate, lower_edge_hertz, upper_edge_hertz)
    if not dtype.is_floating:
        raise ValueError(f"the weights are floats, and not {dtype.name}")
    rate, zero = arrays.cast(sample_rate, dtype), arrays.zeros([], dtype)
    pitches = _mels(arrays.linspace(zero, rate / 2, num_spectrogram_bins))[1:, None]
    low, high = (_mels(to_tensor(edge, dtype)) for edge in (lower_edge_hertz, upper_edge_hertz))
    edges = arrays.linspace(low, high, num_mel_bins + 2)
    starts, peaks, ends = edges[:-2], edges[1:-1], edges[2:]
    slopes = math.minimum((pitches - starts) / (peaks - starts), (ends - pitches) / (ends - peaks))
    # Frequency 0 is in no band.
    return arrays.pad(math.maximum(zero, slopes), [[1, 0], [0, 0]], name=name)


def _check_bands(count: int, rate: Any, low: float, high: float) -> None:
    if count < 1:
        raise ValueError(f"num_mel_bins must be positive, not {count}")
    if not 0 <= low < high:
        raise ValueError(f"the edges must rise from 0 Hz or more, but they are {low} and {high}")
    if rate is not None and high > rate / 2:
        raise ValueError(f"upper_edge_hertz is {high}, which is over half the sample rate {rate}")


def mfccs_from_log_mel_spectrograms(
    log_mel_spectrograms: TensorLike, name: str | None = None
) -> Tensor:
    """The cepstral coefficients along the last axis: as many as there are bands."""
    bands = to_tensor(log_mel_spectrograms)
    if bands.shape.with_rank_at_least(1)[-1] == 0:
        raise ValueError("the spectrogram has no bands")
    # For so few points a product is several times as fast as a Fourier transform.
    count = arrays.cast(last_size(bands), dtypes.float64)
    steps = arrays.cast(arrays.range(last_size(bands)), dtypes.float64)
    cosines = math.cos((steps[:, None] + 0.5) * steps * np.pi / count) * math.sqrt(2 / count)
    return tensordot(bands, arrays.cast(cosines, bands.dtype), 1, name)
