"""Histograms with bins of equal width."""

from __future__ import annotations

from headrace import arrays, ops
from headrace.graph.conversion import convert_to_tensor, to_tensor
from headrace.graph.tensor import Tensor
from headrace.typing import DTypeLike, TensorLike
from headrace.values import dtypes


def histogram_fixed_width(
    values: TensorLike,
    value_range: TensorLike,
    nbins: TensorLike = 100,
    dtype: DTypeLike = dtypes.int32,
    name: str | None = None,
) -> Tensor:
    """How many values fall in each bin. The first and the last take all past `value_range`."""
    return ops.HistogramFixedWidth.apply(values, value_range, nbins, dtype=dtype, name=name)


def histogram_fixed_width_bins(
    values: TensorLike,
    value_range: TensorLike,
    nbins: TensorLike = 100,
    dtype: DTypeLike = dtypes.int32,
    name: str | None = None,
) -> Tensor:
    """The bin that each value falls in. The first and the last take all past `value_range`."""
    values, bounds, nbins = to_tensor(values), to_tensor(value_range), convert_to_tensor(nbins)
    ops.Assert.apply(nbins > 0, ["nbins must be positive, but is", nbins])
    fractions = (values - bounds[0]) / (bounds[1] - bounds[0])
    count = arrays.cast(nbins, fractions.dtype)
    places = ops.Minimum.apply(ops.Maximum.apply(ops.Floor.apply(count * fractions), 0), count - 1)
    return arrays.cast(places, dtype, name)
