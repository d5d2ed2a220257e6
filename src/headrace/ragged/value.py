"""A ragged tensor as NumPy arrays."""

from __future__ import annotations

from itertools import pairwise
from typing import Any

import numpy as np


class RaggedTensorValue:
    """Row i is `values[row_splits[i]:row_splits[i + 1]]`, and `values` may be ragged in turn."""

    def __init__(self, values: Any, row_splits: np.ndarray) -> None:
        if not isinstance(row_splits, np.ndarray) or row_splits.dtype not in (np.int32, np.int64):
            raise TypeError("row_splits must be a NumPy vector of int32 or int64")
        if not isinstance(values, np.ndarray | RaggedTensorValue):
            raise TypeError("values must be a NumPy array or a RaggedTensorValue")
        self.values: Any = values
        self.row_splits = row_splits

    @property
    def flat_values(self) -> np.ndarray:
        """The innermost values."""
        return getattr(self.values, "flat_values", self.values)

    @property
    def nested_row_splits(self) -> tuple[np.ndarray, ...]:
        """The row splits of each level, from the outermost inwards."""
        return (self.row_splits, *getattr(self.values, "nested_row_splits", ()))

    @property
    def ragged_rank(self) -> int:
        """The number of ragged axes."""
        return len(self.nested_row_splits)

    @property
    def dtype(self) -> np.dtype:
        """The dtype of the values."""
        return self.values.dtype

    @property
    def shape(self) -> tuple[int | None, ...]:
        """The shape, with None for each ragged axis."""
        return (len(self.row_splits) - 1, None, *self.values.shape[1:])

    def to_list(self) -> list[Any]:
        """The rows as nested Python lists."""
        inner = self.values
        items = inner.to_list() if isinstance(inner, RaggedTensorValue) else inner.tolist()
        return [items[start:stop] for start, stop in pairwise(self.row_splits.tolist())]

    def to_array(self) -> np.ndarray:
        """The rows as an array of arrays, or as one array where they are equally long."""
        inner = self.values
        items = inner.to_array() if isinstance(inner, RaggedTensorValue) else inner
        rows = [items[start:stop] for start, stop in pairwise(self.row_splits.tolist())]
        if len({len(row) for row in rows}) > 1:
            return np.fromiter(rows, object, len(rows))
        return items.reshape((len(rows), len(rows[0]) if rows else 0, *items.shape[1:]))

    def __repr__(self) -> str:
        return f"RaggedTensorValue(values={self.values!r}, row_splits={self.row_splits!r})"
