"""Ragged tensors from Python lists, and functions of their flat values."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from headrace import ops
from headrace.graph.conversion import to_tensor
from headrace.ragged.broadcasting import common_lengths
from headrace.ragged.tensor import RaggedTensor
from headrace.typing import DTypeLike
from headrace.values import dtypes, nest


def constant(
    pylist: Any,
    dtype: DTypeLike | None = None,
    ragged_rank: int | None = None,
    inner_shape: Sequence[int] | None = None,
    name: str | None = None,
    row_splits_dtype: DTypeLike = dtypes.int64,
) -> Any:
    """A ragged tensor of nested lists. All axes but the first are ragged, unless told otherwise."""
    if ragged_rank is None:
        ragged_rank = max(_depth(pylist) - 1 - len(inner_shape or ()), 0)
    if ragged_rank < 0:
        raise ValueError(f"ragged_rank cannot be {ragged_rank}")
    items, levels = pylist, []
    for _ in range(ragged_rank):
        if not _is_list(items) or not all(map(_is_list, items)):
            raise ValueError(f"all values must lie equally deep, in over {ragged_rank} lists")
        levels.append(np.array([len(row) for row in items], np.int64))
        items = [item for row in items for item in row]
    result: Any = to_tensor(items, dtypes.optional_dtype(dtype))
    if inner_shape is not None and ragged_rank:
        if len(items):
            result.shape[1:].assert_is_compatible_with(inner_shape)
        result = ops.Reshape.apply(result, [len(items), *inner_shape])
    elif inner_shape is not None and (not result.shape.rank or result.shape[1:] != inner_shape):
        # Without a ragged axis, TensorFlow takes `inner_shape` for the whole shape.
        if result.shape.num_elements() != math.prod(inner_shape) or (
            inner_shape and not _is_list(items)
        ):
            raise ValueError(
                f"values of shape {result.shape} do not fit the inner_shape {inner_shape}"
            )
        result = ops.Reshape.apply(result, list(inner_shape))
    for lengths in reversed(levels):
        result = RaggedTensor(result, to_tensor(lengths, dtypes.as_dtype(row_splits_dtype)))
    return result


def _is_list(data: Any) -> bool:
    return isinstance(data, list | tuple) or (isinstance(data, np.ndarray) and data.ndim > 0)


def _depth(data: Any) -> int:
    if isinstance(data, np.ndarray) and data.dtype != object:
        return data.ndim
    return 1 + max(map(_depth, data), default=0) if _is_list(data) else 0


def map_flat_values(op: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    """`op` on the flat values of the ragged arguments, which must have the same rows."""
    ragged = [leaf for leaf in nest.flatten((args, kwargs)) if isinstance(leaf, RaggedTensor)]
    if not ragged:
        return op(*args, **kwargs)
    if len({each.ragged_rank for each in ragged}) > 1:
        raise ValueError("the ragged arguments must have the same ragged_rank")
    rows = RaggedTensor(ragged[0].values, common_lengths(ragged), ragged[0].width)
    args, kwargs = nest.map_structure(
        lambda leaf: leaf.values if isinstance(leaf, RaggedTensor) else leaf, (args, kwargs)
    )
    return rows.with_values(map_flat_values(op, *args, **kwargs))
