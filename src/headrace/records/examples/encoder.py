"""Encodes columns of values as a column of serialized Examples."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from headrace.kernels import _example_encode
from headrace.records.examples.kinds import KIND_OF, encoded_name
from headrace.values import arrays, dtypes
from headrace.values.arrays import Value
from headrace.values.strings import Strings


class FeatureColumn(NamedTuple):
    """One feature's values for all records: Strings, or an array of integers, bools or floats."""

    values: Value
    """Without `splits`, the first axis counts records. With them, the values are flat."""
    splits: np.ndarray | None = None
    """Record i has `values[splits[i]:splits[i + 1]]`."""
    present: np.ndarray | None = None
    """Records for which this is False lack the feature."""

    @property
    def record_count(self) -> int:
        """The number of records."""
        return len(self.values) if self.splits is None else len(self.splits) - 1


def encode_examples(columns: Mapping[str, FeatureColumn]) -> Strings:
    """An Example for each record, with the bytes of protobuf's deterministic serialization.

    Floats are rounded to float32. A value that its list cannot hold is a ValueError.
    """
    if not columns:
        raise ValueError("there must be at least one column")
    first, rows = next((name, column.record_count) for name, column in columns.items())
    prepared = []
    for name, column in columns.items():
        if column.record_count != rows:
            raise ValueError(
                f"column {name!r} has {column.record_count} rows, but column {first!r} has {rows}"
            )
        splits, present = _flat(column.splits, np.int64), _flat(column.present, np.uint8)
        prepared.append((encoded_name(name), *_stored(name, column.values), splits, present))
    # Protobuf puts a name after the longer names that start with it.
    prepared.sort(key=lambda column: column[0] + b"\xff")
    return Strings.end_to_end(*_example_encode.encode(tuple(prepared), rows))


def _flat(array: np.ndarray | None, dtype: type) -> np.ndarray | None:
    return None if array is None else np.require(array, dtype, ["C", "A"]).reshape(-1)


def _stored(name: str, values: Value) -> tuple[int, Any]:
    dtype = arrays.dtype_of(values)
    if dtype is dtypes.string:
        return KIND_OF[dtype], values.spans()
    if dtype.is_floating:
        try:
            with np.errstate(all="ignore", over="raise"):
                return KIND_OF[dtypes.float32], _flat(values, np.float32)
        except FloatingPointError:
            raise ValueError(f"column {name!r} has a value too large for float32") from None
    if not (dtype.is_integer or dtype.is_bool):
        raise TypeError(f"column {name!r} is {dtype.name}, which no Feature can hold")
    if dtype is dtypes.uint64 and values.max(initial=0) > dtypes.int64.max:
        raise ValueError(f"column {name!r} has the value {values.max()}, too large for int64")
    return KIND_OF[dtypes.int64], _flat(values, np.int64)
