"""Joins the rows of a ragged or sparse tensor, as TensorFlow stores them once it has batched them.

Each function takes the shape of the batch, and for each part of a row, that part of every row.
"""

from __future__ import annotations

import math

import numpy as np

from headrace.values import arrays
from headrace.values.arrays import Value
from headrace.values.columns import splits_of


def ragged_batch(shape: list[int], parts: list[list[Value]], splits_dtype: np.dtype) -> list[Value]:
    """The row splits, outermost first, and then the values."""
    *levels, values = parts
    sizes = [len(each) - 1 for each in levels[0]] if levels else list(map(len, values))
    lengths = [
        *[np.full(math.prod(shape[:axis]), shape[axis]) for axis in range(1, len(shape))],
        np.array(sizes),
        *[np.concatenate([np.diff(each) for each in level]) for level in levels],
    ]
    # An empty row may lack the inner sizes.
    flat = arrays.concatenate([each for each in values if len(each)] or values[:1])
    return [*[splits_of(each).astype(splits_dtype) for each in lengths], flat]


def sparse_batch(shape: list[int], parts: list[list[Value]]) -> list[Value]:
    """The indices, the values, and a dense shape that holds the largest row."""
    indices, values, shapes = parts
    places = np.indices(shape).reshape(len(shape), -1).T.repeat(list(map(len, indices)), axis=0)
    return [
        np.hstack([places, np.concatenate(indices)]),
        arrays.concatenate(values),
        np.concatenate([shape, np.max(shapes, axis=0)]),
    ]
