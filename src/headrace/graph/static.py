"""What shape rules can learn about an input's value before the graph runs."""

from __future__ import annotations

import numpy as np

from headrace.graph.tensor import Tensor
from headrace.values.shapes import UNKNOWN, TensorShape


def known_int(tensor: Tensor) -> int | None:
    """The value of an integer tensor with one element, where it is known."""
    return None if tensor.known is None else int(tensor.known.item())


def known_parts(tensor: Tensor) -> np.ndarray | None:
    """An integer tensor as an object array with None for unknown elements, if it has a shape."""
    if not tensor.dtype.is_integer:
        return None
    if tensor.known is not None:
        return tensor.known.astype(object)
    if tensor.known_parts is not None:
        return tensor.known_parts
    size = tensor.shape.num_elements()
    return None if size is None or size > 64 else np.full(tensor.shape.known(), None, object)


def known_ints(tensor: Tensor) -> list[int | None] | None:
    """The elements of an integer tensor in flat order, with None for each that is unknown."""
    parts = known_parts(tensor)
    return None if parts is None else parts.ravel().tolist()


def shape_in(tensor: Tensor) -> TensorShape:
    """The shape that an integer vector holds. A size of -1 is unknown, as is the shape -1."""
    sizes = known_ints(tensor)
    if sizes is None or (tensor.shape.rank == 0 and sizes[0] in (None, -1)):
        return UNKNOWN
    return TensorShape([None if size == -1 else size for size in sizes])
