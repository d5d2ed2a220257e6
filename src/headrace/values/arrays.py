"""The value of a tensor, and what can be done with one whatever its dtype."""

from __future__ import annotations

from bisect import bisect
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.lib.array_utils import normalize_axis_index

from headrace.kernels import _formula, _gather, _views
from headrace.values import dtypes
from headrace.values.dtypes import DType
from headrace.values.strings import Strings, concatenated, in_one_buffer

Value: TypeAlias = Any
"""An `np.ndarray` (also of shape ()), a `Strings`, or a `Handle`.

No op writes to its inputs. A value that outlives one run, such as a constant, is read-only, which
tells `handed_out` to copy it and every view of it.
"""

_SMALL = 1024


class Handle:
    """A scalar value that is an object and no array: a list, a queue, a reader, a table."""

    dtype: DType = dtypes.resource
    shape: tuple[int, ...] = ()
    ndim = 0
    size = 1
    nbytes = 0

    def __getitem__(self, key: Any) -> Value:
        return rearranged(lambda array: array[key], self)


class Handles(Handle):
    """An array of handles, which ops can only stack, pick from and take apart."""

    def __init__(self, array: np.ndarray) -> None:
        self.array = array
        self.shape, self.ndim, self.size = array.shape, array.ndim, array.size
        self.dtype = array.flat[0].dtype if array.size else dtypes.variant


def _as_objects(handle: Handle) -> np.ndarray:
    if isinstance(handle, Handles):
        return handle.array
    array = np.empty((), object)
    array[()] = handle
    return array


def dtype_of(value: Value) -> DType:
    """The dtype of a value."""
    return dtypes.string if type(value) is Strings else dtypes.as_dtype(value.dtype)


def zeros(shape: Sequence[int], dtype: DType) -> Value:
    """Zeros, or empty strings."""
    return Strings.empty(shape) if dtype is dtypes.string else np.zeros(shape, dtype.numpy)


def rearranged(move: Callable[..., Any], *values: Value) -> Value:
    """`move(*values)` for a NumPy function that only picks and places elements, on any dtype."""
    if isinstance(values[0], Handle):
        moved = move(*map(_as_objects, values))
        if isinstance(moved, Handle):
            return moved
        return Handles(moved) if moved.ndim else moved.item()
    if type(values[0]) is not Strings:
        return np.asarray(move(*values))
    parts = in_one_buffer(values)
    starts = move(*[part.starts for part in parts])
    lengths = move(*[part.lengths for part in parts])
    return Strings(parts[0].data, np.asarray(starts), np.asarray(lengths))


def concatenate(values: Sequence[Value], axis: int = 0) -> Value:
    """`np.concatenate` on any dtype."""
    if type(values[0]) is np.ndarray:
        return np.concatenate(values, axis)
    if type(values[0]) is Strings and axis == 0:
        return concatenated(values)
    return rearranged(lambda *arrays: np.concatenate(arrays, axis), *values)


def stack(values: Sequence[Value], axis: int = 0) -> Value:
    """`np.stack` on any dtype."""
    if type(values[0]) is np.ndarray:
        return _stacked(values, axis)
    return rearranged(lambda *arrays: _stacked(arrays, axis), *values)


def _stacked(arrays: Sequence[np.ndarray], axis: int) -> np.ndarray:
    # `np.stack` takes several times as long on the small arrays that hold sizes.
    if len(arrays) == 1 and axis == 0:
        return arrays[0][None].copy()
    if len(shapes := {array.shape for array in arrays}) != 1:
        raise ValueError("all input arrays must have the same shape")
    if axis == 0 and arrays[0].size < _SMALL and arrays[0].dtype != object:
        return np.array(arrays, arrays[0].dtype)
    shape, axis = shapes.pop(), normalize_axis_index(axis, arrays[0].ndim + 1)
    out = np.empty((*shape[:axis], len(arrays), *shape[axis:]), arrays[0].dtype)
    before: Any = (slice(None),) * axis
    for at, array in enumerate(arrays):
        _copy(array, out[(*before, at, ...)])
    return out


def broadcast_to(value: Value, shape: Sequence[int]) -> Value:
    """`np.broadcast_to` on any dtype."""
    return rearranged(lambda array: np.broadcast_to(array, shape), value)


def frozen(value: Value) -> Value:
    """A read-only view, for a value that is used again after it has been handed out."""
    if type(value) is not np.ndarray or not value.flags.writeable:
        return value
    view = value.view()
    view.flags.writeable = False
    return view


def compacted(value: Value, spare_bytes: int = 65536) -> Value:
    """The value, copied if it would keep a buffer alive that is several times its size."""
    array = value.data if type(value) is Strings else value
    held = getattr(getattr(array, "base", None), "nbytes", array.nbytes)
    return value.copy() if held > 4 * value.nbytes + spare_bytes else value


def is_frozen(data: Any) -> bool:
    """Whether this is a numeric array that cannot be written to."""
    return type(data) is np.ndarray and data.dtype.kind in "biufc" and not data.flags.writeable


def copied(array: np.ndarray, dtype: np.dtype | None = None) -> np.ndarray:
    """A C-contiguous copy, in the same dtype or another."""
    out = np.empty(array.shape, array.dtype if dtype is None else dtype)
    _copy(array, out)
    return out


def copy_final(array: np.ndarray, out: np.ndarray) -> None:
    """Fill a C-contiguous array that will not be read soon, past the cache where that pays."""
    if array.ndim > 1 and array.size and array[0].flags.c_contiguous:
        rows, room = (each.reshape(len(array), -1).view(np.uint8) for each in (array, out))
        if _gather.copy_final(rows, room):
            return
    _copy(array, out)


def _copy(array: np.ndarray, out: np.ndarray) -> None:
    if array.size > _SMALL and not array.flags.c_contiguous and out.dtype == array.dtype != object:
        # NumPy would start its inner loop anew for each pixel of a flipped or transposed image.
        _formula.evaluate(_views.of_repeated(array, 1), _views.of_stacked(out[None]))
    else:
        out[...] = array


def handed_out(value: Value) -> Any:
    """The value as an array for the user: C-contiguous, aligned and writable."""
    if type(value) is np.ndarray:
        return value if value.flags.carray else copied(value)
    return value.to_numpy() if type(value) is Strings else value


def unboxed(array: Any) -> Any:
    """An array of shape () as a NumPy scalar or bytes, as TensorFlow gives it; else the array."""
    return array[()] if type(array) is np.ndarray and array.ndim == 0 else array


def overlaps(array: np.ndarray, seen: list[tuple[int, int]]) -> bool:
    """Whether the array's addresses meet a range in `seen`, which they join, in order, if not."""
    start, stop = extent = _views.extent(array)
    if start == stop:
        return False
    at = bisect(seen, extent)
    if (at and seen[at - 1][1] > start) or (at < len(seen) and seen[at][0] < stop):
        return True
    seen.insert(at, extent)
    return False
