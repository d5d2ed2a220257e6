"""Takes samples of any dtype to one that the kernels work in, and back."""

from __future__ import annotations

import numpy as np

from headrace.ops.arrays.numbers import lazily_converted
from headrace.values import dtypes
from headrace.values.columns import Column
from headrace.values.lazy import Lazy


def as_floats(source: Lazy) -> Lazy:
    """The samples as float32, or as float64 if that would not hold them."""
    wide = source.dtype.itemsize == 8 or source.dtype == np.int32
    return lazily_converted(source, dtypes.float64 if wide else dtypes.float32)


def as_bytes_or_float32(source: Lazy) -> Lazy:
    """The samples as the kernels that interpolate take them."""
    return source if source.dtype == np.uint8 else lazily_converted(source, dtypes.float32)


def in_dtype(result: Column, dtype: np.dtype) -> Column:
    """A kernel's results in the op's own dtype."""
    return result.changed(lambda samples: samples.astype(dtype, copy=False))
