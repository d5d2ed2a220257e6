"""Python values as what branches and loops hand on: structures of tensors."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from headrace import ops
from headrace.graph.conversion import to_tensor
from headrace.graph.scope import Scope
from headrace.graph.specs import TensorSpec
from headrace.graph.tensor import CompositeTensor, Tensor
from headrace.values import nest

NO_TENSORS = (TypeError, ValueError, OverflowError, RecursionError)
"""What is raised for values that cannot be made tensors, or not of one type."""


def is_plain(value: Any) -> bool:
    """Whether this is a number, a string or an array, which can become a tensor."""
    kinds = (bool, int, float, complex, str, bytes)
    return type(value) in kinds or isinstance(value, np.ndarray | np.generic)


def is_tensor(value: Any) -> bool:
    """Whether this is a dense or a composite tensor."""
    return isinstance(value, Tensor | CompositeTensor)


def copy_of(value: Any) -> Any:
    """The same leaves in new containers, which later writes do not reach."""
    with suppress(*NO_TENSORS):
        return nest.map_structure(lambda leaf: leaf, value)
    return value


def of_one_dtype(leaves: Sequence[Any]) -> list[Any]:
    """The leaves as tensors. Python values take the dtype that suits them all, if there is one."""
    for leaf in leaves:
        if not is_tensor(leaf) and not is_plain(leaf):
            raise TypeError(f"{leaf!r} cannot be a tensor")
    own = [leaf if is_tensor(leaf) else to_tensor(leaf, None, Scope()) for leaf in leaves]
    leaders = [leaf for leaf in leaves if isinstance(leaf, Tensor)] or own
    for dtype in [leader.dtype for leader in leaders if isinstance(leader, Tensor)]:
        with suppress(*NO_TENSORS):
            return [leaf if is_tensor(leaf) else to_tensor(leaf, dtype, Scope()) for leaf in leaves]
    return own


def unset(specs: Sequence[TensorSpec]) -> list[Tensor]:
    """Tensors that stand where nothing will be read."""
    return [ops.Unset.apply(spec.dtype, spec.shape) for spec in specs]
