"""NumPy values as torch tensors, in the structure of a dataset's elements."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import torch
from torch.utils.data import get_worker_info

from headrace.data.elements import packer
from headrace.graph.specs import Layout, TensorSpec, TypeSpec
from headrace.ragged.value import RaggedTensorValue
from headrace.sparse.tensor import SparseTensorValue
from headrace.values import dtypes

_SMALL_BYTES = 1 << 20

Row = tuple[Any, ...]
"""The NumPy values of one element's plain tensors."""


class Sparse(NamedTuple):
    """A sparse tensor. `indices` has one row for each of the `values`."""

    indices: Any
    values: Any
    dense_shape: Any


class Ragged(NamedTuple):
    """Row i is `values[row_splits[i]:row_splits[i + 1]]`, and `values` may be ragged in turn."""

    values: Any
    row_splits: Any


def element_builder(layout: Layout) -> Callable[[Row], Any]:
    """A function that makes an element of a row. Outside a worker, it copies nothing."""

    def leaf_builder(spec: TypeSpec, at: slice) -> Callable[[Row], Any]:
        if isinstance(spec, TensorSpec):
            return lambda row: _converted(row[at.start])
        return lambda row: _converted(spec.to_numpy(list(row[at])))

    build = packer(layout.with_leaves(leaf_builder(*leaf) for leaf in layout.leaves))
    if get_worker_info() is None:
        return build
    by_dtype = defaultdict(list)
    for spec, at in layout.leaves:
        if isinstance(spec, TensorSpec) and spec.dtype is not dtypes.string:
            by_dtype[spec.dtype].append(at.start)
    groups = [group for group in by_dtype.values() if len(group) > 1]
    return lambda row: build(_bundled(row, groups))


def _bundled(row: Row, groups: list[list[int]]) -> Row:
    """The row with each group's small arrays as tensors over one storage.

    A worker hands over each storage through a socket, which costs far more than this copy.
    """
    values = list(row)
    for group in groups:
        small = [at for at in group if row[at].nbytes < _SMALL_BYTES]
        if len(small) > 1:
            whole = _converted(np.concatenate([row[at] for at in small], axis=None))
            for at, part in zip(small, whole.split([row[at].size for at in small]), strict=True):
                values[at] = part.view(row[at].shape)
    return tuple(values)


def _converted(value: Any) -> Any:
    if type(value) is np.ndarray:
        kind = value.dtype.kind
        if kind == "O":
            return value.tolist()
        if kind == "V":  # NumPy has no bfloat16 of its own, so torch takes it only as bits.
            return torch.from_numpy(value.view(np.int16)).view(torch.bfloat16)
        return torch.from_numpy(value)
    if isinstance(value, np.generic):
        return _converted(np.asarray(value))
    if isinstance(value, SparseTensorValue):
        return Sparse(*map(_converted, value))
    if isinstance(value, RaggedTensorValue):
        return Ragged(_converted(value.values), _converted(value.row_splits))
    return value
