"""Converts numbers between dtypes, with the results that TensorFlow gives on x86."""

from __future__ import annotations

import numpy as np

from headrace.kernels import _halves, _views
from headrace.values import arrays, dtypes, lazy
from headrace.values.columns import places_in_rows, splits_of
from headrace.values.dtypes import DType
from headrace.values.lazy import Lazy

_PLAIN = frozenset([dtypes.bool, *dtypes.INTEGERS, dtypes.float32, dtypes.float64])


def is_plain_cast(source: DType, target: DType) -> bool:
    """Whether the two differ, and NumPy's cast between them is TensorFlow's on every value."""
    if source is target or source not in _PLAIN or target not in _PLAIN:
        return False
    return not (source.is_floating and target.is_integer) or target in dtypes.INDICES


def converted(array: np.ndarray, dtype: DType, sizes: np.ndarray) -> np.ndarray:
    """The array in another dtype. In flat order, it holds tensors of these sizes."""
    if array.dtype.kind == "c" and not dtype.is_complex:
        array = array.real
    if array.dtype == np.float16:
        source, array = dtypes.float16, _widened(array)
    else:
        source = dtypes.as_dtype(array.dtype)
    if dtype in (dtypes.float16, dtypes.bfloat16):
        array = array.astype(np.float32, copy=False)  # TensorFlow rounds twice.
    if source.is_floating and dtype.is_integer and not _fits(array, dtype):
        return _overflowed(array, source, dtype, sizes)
    return array if array.dtype == dtype.numpy else arrays.copied(array, dtype.numpy)


def lazily_converted(source: Lazy, dtype: DType) -> Lazy:
    """The column in another dtype: later, if a compiled loop does that, and else at once."""
    if source.dtype == dtype.numpy:
        return source
    result = lazy.applied(f"Cast_{dtype.name}", [source])
    if result is None:
        flat = converted(source.flat(), dtype, source.shapes.prod(axis=1))
        return Lazy(_views.of_flat(flat, source.shapes))
    if source.dtype.kind == "f" and dtype is dtypes.uint8:
        # What overflows depends on its place in the tensor, which no later crop may change.
        result.settled()
    return result


def _widened(halves: np.ndarray) -> np.ndarray:
    out = np.empty(halves.shape, np.float32)
    if out.size:
        rows = halves.reshape(1 if halves.flags.c_contiguous else len(halves), -1)
        if rows.strides[1] != rows.itemsize:
            rows = rows.reshape(1, -1).copy()
        _halves.widen(rows.view(np.uint8), out.reshape(rows.shape))
    return out


def _fits(floats: np.ndarray, dtype: DType) -> bool:
    # For int32 and int64, NumPy and TensorFlow use the same instruction on every value.
    if dtype in dtypes.INDICES or floats.size == 0:
        return True
    return dtype.min - 1 < float(floats.min()) and float(floats.max()) < dtype.max + 1


def _overflowed(floats: np.ndarray, source: DType, dtype: DType, sizes: np.ndarray) -> np.ndarray:
    """Floats as integers, where some do not fit.

    TensorFlow converts a tensor in blocks, with vector instructions that mostly saturate, and
    what is left after the last whole block one at a time, which wraps.
    """
    floats = floats.astype(np.float64)
    if dtype.size < 4:
        whole = floats.astype(np.int32)
        in_blocks, alone = np.clip(whole, dtype.min, dtype.max), whole
        block = 32 if source is dtypes.float32 else 16
    else:
        signed = floats.astype(f"i{dtype.size}").view(dtype.numpy)
        upper_half = (floats > dtype.max // 2) & (floats < dtype.max + 1)
        in_blocks = np.where(upper_half, floats.astype(dtype.numpy), signed)
        alone = floats.astype(np.int64) if dtype is dtypes.uint32 else in_blocks
        block = 8
    covered = places_in_rows(splits_of(sizes)) < np.repeat(sizes - sizes % block, sizes)
    return np.where(covered.reshape(floats.shape), in_blocks, alone).astype(dtype.numpy)
