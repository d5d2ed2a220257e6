"""Turns the columns that users have into serialized Examples."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import chain
from typing import Any

import numpy as np

from headrace.graph.tensor import CompositeTensor, Tensor
from headrace.records.examples import FeatureColumn, encode_examples
from headrace.values import arrays, literals
from headrace.values.arrays import Value
from headrace.values.columns import splits_of
from headrace.values.workers import computing

_ROWS = (list, tuple, np.ndarray)


def serialize_examples(columns: Mapping[str, Any]) -> Tensor:
    """A vector with a serialized Example for each row of the columns, which are keyed by feature.

    A column is an array, an eager tensor, a RaggedTensor, or a list of values or of lists. Each
    row is flattened: integers and bools to an int64_list, floats to a float_list, and bytes or str
    to a bytes_list. `TFRecordWriter.write_many` takes the result.
    """
    prepared = {}
    for name, data in columns.items():
        try:
            prepared[name] = _column(data)
        except (TypeError, ValueError) as error:
            mistake = TypeError if isinstance(error, TypeError) else ValueError
            raise mistake(f"column {name!r}: {error}") from None
    with computing():
        return Tensor.of(encode_examples(prepared))


def _column(data: Any) -> FeatureColumn:
    if isinstance(data, CompositeTensor):
        return _ragged(data)
    if not isinstance(data, Tensor | list | tuple):
        data = np.asarray(data, object if isinstance(data, bytes | str) else None)
        data = data.tolist() if data.dtype == object else data
    if isinstance(data, list | tuple) and any(isinstance(row, _ROWS) for row in data[:1]):
        return _rows(data)
    values = _values(data)
    if values.ndim == 0:
        raise ValueError("expected a value for each Example, but got a single one")
    return FeatureColumn(values)


def _ragged(data: Any) -> FeatureColumn:
    if not hasattr(data, "row_splits"):
        raise TypeError(f"a {type(data).__name__} cannot be a column")
    inner, splits = _column(data.values), _values(data.row_splits)
    if inner.splits is not None:
        return FeatureColumn(inner.values, inner.splits[splits])
    return FeatureColumn(inner.values, splits.astype(np.int64) * _row_size(inner.values))


def _rows(rows: Any) -> FeatureColumn:
    if not all(isinstance(row, _ROWS) for row in rows):
        raise ValueError("some rows are lists and others are not")
    if all(isinstance(row, np.ndarray) and row.dtype == rows[0].dtype for row in rows):
        flat = _values(np.concatenate(rows, axis=None))
        return FeatureColumn(flat, splits_of([row.size for row in rows]))
    items = list(chain.from_iterable(rows))
    if not items:
        raise ValueError("empty lists do not tell their kind: give NumPy arrays with a dtype")
    values = _values(items)
    return FeatureColumn(values, splits_of([len(row) for row in rows]) * _row_size(values))


def _row_size(values: Value) -> int:
    return values.size // max(len(values), 1)


def _values(data: Any) -> Value:
    if isinstance(data, Tensor):
        if not data.is_eager:
            raise TypeError("a symbolic tensor has no values: call this outside map")
        return data.known
    if isinstance(data, np.ndarray) and data.dtype.kind not in "OSUT":
        return data
    values = literals.to_value(data)
    if not arrays.dtype_of(values).is_floating:
        return values
    # NumPy makes floats of integers on both sides of int64's range.
    if values.size and all(
        isinstance(item, int | np.integer) for item in np.array(data, object).flat
    ):
        raise ValueError("its integers do not all fit in int64")
    return np.array(data)
