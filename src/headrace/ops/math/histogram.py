"""The op that counts values into bins."""

from __future__ import annotations

from typing import Any

import numpy as np

from headrace.graph import static
from headrace.graph.mixed_sizes import ByLazyRule
from headrace.graph.op import Spec
from headrace.graph.signature import Attr, In, Out
from headrace.graph.tensor import Tensor
from headrace.kernels import _histogram
from headrace.ops.sizes import check_size
from headrace.values import dtypes, lazy
from headrace.values.columns import Column, Stacked

__all__ = ["HistogramFixedWidth"]


class HistogramFixedWidth(ByLazyRule):
    """How many values fall in each of `nbins` equal bins. The end bins take all past the range."""

    values = value_range = In((*dtypes.INDICES, dtypes.float32, dtypes.float64), group="T")
    nbins = In(dtypes.int32)
    dtype = Attr(dtypes.as_dtype, dtypes.int32, dtypes.INDICES)
    out = Out()

    def infer(self, values: Tensor, value_range: Tensor, nbins: Tensor) -> Spec:
        value_range.shape.assert_is_compatible_with([2])
        nbins.shape.assert_has_rank(0)
        return self.dtype, [static.known_int(nbins)]

    def batch_lazily(self, values: Column, value_range: Column, nbins: Column) -> Column | None:
        source, bins = lazy.as_lazy(values), nbins.uniform()
        ranges: Any = value_range.stacked()
        if source is None or bins is None or ranges is None:
            return None
        if bins.ndim or bins <= 0:
            raise ValueError(f"nbins must be a positive scalar, not {bins}")
        if ranges.shape[1:] != (2,) or not (ranges[:, 0] < ranges[:, 1]).all():
            raise ValueError(f"value_range must be a low and a higher bound, not {ranges[0]}")
        check_size("a histogram", [int(bins)], 8)
        counts = np.zeros((source.count, bins), np.int64)
        _histogram.count(source.views(source.rank), np.array(ranges, order="C"), counts)
        return Stacked(counts.astype(self.dtype.numpy, copy=False))
