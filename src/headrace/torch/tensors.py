"""NumPy values as torch tensors, in the structure of a dataset's elements."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch.utils.data import get_worker_info

from headrace.feeding.elements import Ragged as Ragged, Row, Sparse as Sparse, element_builder
from headrace.graph.specs import Layout, TensorSpec
from headrace.values import dtypes

_SMALL_BYTES = 1 << 20


def tensor_of(array: np.ndarray) -> Any:
    """A tensor over the array's memory, or nested lists for strings."""
    kind = array.dtype.kind
    if kind == "O":
        return array.tolist()
    if kind == "V":  # NumPy has no bfloat16 of its own, so torch takes it only as bits.
        return torch.from_numpy(array.view(np.int16)).view(torch.bfloat16)
    return torch.from_numpy(array)


def host_builder(layout: Layout) -> Callable[[Row], Any]:
    """A function that makes an element of a row. Outside a worker, it copies nothing."""
    build = element_builder(layout, [tensor_of] * len(layout.leaves))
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
            whole = tensor_of(np.concatenate([row[at] for at in small], axis=None))
            for at, part in zip(small, whole.split([row[at].size for at in small]), strict=True):
                values[at] = part.view(row[at].shape)
    return tuple(values)
