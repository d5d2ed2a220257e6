"""How list ops learn the type of a list's elements, before and during a run."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from headrace.graph import static
from headrace.graph.function import HoldsFunctions
from headrace.graph.op import Op, Spec
from headrace.graph.signature import In
from headrace.graph.tensor import Tensor
from headrace.ops.handles import origin
from headrace.values import dtypes
from headrace.values.arrays import Value
from headrace.values.columns import Column
from headrace.values.list_columns import Lists
from headrace.values.lists import ElementType
from headrace.values.shapes import SCALAR, UNKNOWN, TensorShape

LIST: Spec = (dtypes.variant, SCALAR)


def shape_input() -> In:
    """An `element_shape`: -1 for any rank, or else a size or -1 for each axis."""
    return In(dtypes.INDICES, group="shape_type", prefer=dtypes.int32)


def shape_from(element_shape: Value) -> TensorShape:
    """The shape that the value of an `element_shape` stands for."""
    sizes = element_shape.tolist()
    if element_shape.ndim == 1:
        return TensorShape([None if size == -1 else size for size in sizes])
    if sizes != -1:
        raise ValueError(f"element_shape must be -1 or a vector, not {sizes}")
    return UNKNOWN


def shape_as_array(shape: TensorShape) -> np.ndarray:
    """A shape in the form of an `element_shape` input."""
    sizes = -1 if shape.rank is None else [-1 if size is None else size for size in shape]
    return np.array(sizes, np.int32)


def static_shape_from(element_shape: Tensor) -> TensorShape:
    """What is known of an `element_shape` before the run."""
    if element_shape.known is not None:
        return shape_from(element_shape.known)
    return static.shape_in(element_shape)


def declared_by(handle: Tensor) -> ElementType | None:
    """The element type of a list, where it is known before the run."""
    source = origin(handle)
    if isinstance(source, HoldsFunctions):
        while handle.op.definition is not source:
            handle = handle.op.inputs[0]
        first, *others = [declared_by(each) for each in source.sources_of(handle)]
        return first if all(other == first for other in others) else None
    return getattr(source, "element_type", None)


def declare_alike(parameters: Sequence[Tensor], firsts: Sequence[Tensor]) -> None:
    """Let a loop's parameters that are lists have the element types of their first values."""
    for parameter, first in zip(parameters, firsts, strict=True):
        if parameter.dtype is dtypes.variant:
            origin(parameter).element_type = declared_by(first)


class TakesList(Op, abstract=True):
    """An op on a list. One that gives a list notes its `element_type`, for the shape rules."""

    input_handle = In(dtypes.variant)
    element_type: ElementType | None = None

    def batch(self, handle: Column, *others: Column) -> Any:
        lists = Lists.of(handle)
        return None if lists is None else self.batch_lists(lists, *others)

    def batch_lists(self, *columns: Any) -> Any:
        """As `batch`, with the first input as Lists."""
        raise NotImplementedError


def check_splittable(tensor: Value) -> None:
    """Raise unless the tensor has a first axis."""
    if tensor.ndim == 0:
        raise ValueError("a scalar cannot be split into elements")
