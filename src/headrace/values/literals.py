"""Python and NumPy data as tensor values, by TensorFlow's dtype rules."""

from __future__ import annotations

import os
import reprlib
from typing import Any

import numpy as np

from headrace.values import dtypes
from headrace.values.arrays import Handle, Value
from headrace.values.dtypes import DType
from headrace.values.shapes import TensorShape
from headrace.values.strings import Strings

_TEXT = (bytes, str, os.PathLike)
_WIDE_FLOATS = frozenset([dtypes.float32, dtypes.float64])
_WIDE = _WIDE_FLOATS | {dtypes.int32, dtypes.int64}


def to_value(data: Any, dtype: DType | None = None) -> Value:
    """A copy of `data` as a value. NumPy data is cast to `dtype`; Python data must suit it."""
    if type(data) is int and abs(data) < 1 << 31 and (dtype is None or dtype in _WIDE):
        return np.array(data, (dtype or dtypes.int32).numpy)
    if type(data) is float and abs(data) < 1e38 and (dtype is None or dtype in _WIDE_FLOATS):
        return np.array(data, (dtype or dtypes.float32).numpy)
    if isinstance(data, Strings | Handle):
        return data
    if hasattr(data, "__array__") and not isinstance(data, _TEXT):
        array = np.asarray(data)
        if array.dtype.kind not in "OSUT" and (dtype is not dtypes.string or array.size == 0):
            return _cast(array, dtype or dtypes.as_dtype(array.dtype))
        if array.size == 0:
            return _cast(array, dtype or dtypes.string)
        data = array.tolist()
    if isinstance(_first_item(data), _TEXT):
        if dtype not in (None, dtypes.string):
            raise _mismatch(data, dtype)
        return _strings(data)
    return _numbers(data, dtype)


def exceeds_int32(data: Any) -> bool:
    """Whether Python or NumPy data holds an integer that int32 would wrap."""
    if isinstance(data, int):
        return not -(2**31) <= data < 2**31
    if isinstance(data, np.ndarray | np.integer) and data.dtype.kind in "iu" and data.size:
        return exceeds_int32(
            data.ravel().tolist() if data.size < 8 else [data.min().item(), data.max().item()]
        )
    return isinstance(data, list | tuple | TensorShape) and any(map(exceeds_int32, data))


def _first_item(data: Any) -> Any:
    while (isinstance(data, list | tuple) and data) or (isinstance(data, np.ndarray) and data.size):
        data = data.flat[0] if isinstance(data, np.ndarray) else data[0]
    return data


def _cast(array: np.ndarray, dtype: DType) -> Value:
    if dtype is dtypes.string:
        return Strings.empty(array.shape)
    with np.errstate(all="ignore"):
        return array.astype(dtype.numpy, order="C")


def _strings(data: Any) -> Strings:
    if isinstance(data, _TEXT):
        return Strings.scalar(_encoded(data))
    items = np.array(data, object)
    return Strings.from_bytes([_encoded(item) for item in items.flat], items.shape)


def _encoded(item: Any) -> bytes:
    if isinstance(item, np.ndarray) and item.ndim == 0:
        item = item.item()
    if isinstance(item, bytes):
        return item
    if isinstance(item, str):
        return item.encode(errors="surrogateescape")
    if isinstance(item, os.PathLike):
        return os.fsencode(item)
    raise ValueError(f"cannot make a string tensor from data that holds {reprlib.repr(item)}")


def _numbers(data: Any, dtype: DType | None) -> Value:
    try:
        array = np.array(data)
    except ValueError:
        raise ValueError("cannot make a tensor from lists of unequal lengths") from None
    if array.dtype.kind in "OSU":
        raise ValueError(f"cannot make a tensor from {reprlib.repr(data)}")
    if array.size == 0:
        return _cast(array, dtype or dtypes.float32)
    if dtype is dtypes.uint64 and array.dtype.kind == "f":
        # NumPy makes floats of integers on both sides of 2**63.
        exact = np.array(data, object)
        array = exact.astype(np.uint64) if all(type(n) is int for n in exact.flat) else array
    found = dtypes.as_dtype(array.dtype)
    if found is dtypes.uint64 and dtype in (None, dtypes.int64) and array.max() > dtypes.int64.max:
        raise ValueError(f"{reprlib.repr(data)} is too large for int64")
    if dtype is None:
        return _cast(array, _default_dtype(data, array, found))
    if not dtype.is_numeric and dtype is not found:
        raise _mismatch(data, dtype)
    if (found.is_floating and dtype.is_integer) or (found.is_complex and not dtype.is_complex):
        raise _mismatch(data, dtype)
    return _cast(array, dtype)


def _default_dtype(data: Any, array: np.ndarray, found: DType) -> DType:
    if found.is_integer:
        return dtypes.int64 if exceeds_int32(array) else dtypes.int32
    if found is dtypes.float64 and not isinstance(_first_item(data), np.float64):
        return dtypes.float32
    return found


def _mismatch(data: Any, dtype: DType) -> TypeError:
    return TypeError(f"cannot convert {reprlib.repr(data)} to a tensor of dtype {dtype.name}")
