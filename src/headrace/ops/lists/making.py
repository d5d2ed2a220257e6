"""Ops that make a new list."""

from __future__ import annotations

from itertools import pairwise

import numpy as np

from headrace.graph.batching import uniform_values
from headrace.graph.op import Op, Spec
from headrace.graph.signature import Attr, In, Out
from headrace.graph.tensor import Tensor
from headrace.ops.handles import scalar
from headrace.ops.lists import on_chunks
from headrace.ops.lists.base import (
    LIST,
    check_splittable,
    shape_from,
    shape_input,
    static_shape_from,
)
from headrace.ops.lists.changing import scattered
from headrace.ops.lists.on_chunks import (
    admits,
    one_shape,
    placed,
    rows_of,
    scalars,
)
from headrace.values import arrays, dtypes
from headrace.values.arrays import Value
from headrace.values.columns import Column, Shared, Varying, splits_of
from headrace.values.list_columns import Lists
from headrace.values.lists import ElementType, TensorList
from headrace.values.shapes import VECTOR
from headrace.values.slots import Slots


class _WithoutValues(Op, abstract=True):
    element_shape = shape_input()
    element_dtype = Attr(dtypes.as_dtype)
    handle = Out()

    def infer(self, element_shape: Tensor, count: Tensor) -> Spec:
        self.element_type = ElementType(self.element_dtype, static_shape_from(element_shape))
        return LIST


class EmptyTensorList(_WithoutValues):
    """A list to push to, up to `max_num_elements` times, or without limit for -1."""

    max_num_elements = In(dtypes.int32)

    def compute(self, element_shape: Value, max_num_elements: Value) -> TensorList:
        element_type = ElementType(self.element_dtype, shape_from(element_shape))
        return TensorList(element_type, most=scalar(max_num_elements, "max_num_elements"))

    def batch(self, element_shape: Column, max_num_elements: Column) -> Column | None:
        values = uniform_values([element_shape, max_num_elements])
        return None if values is None else Shared(self.compute(*values), element_shape.count)


class TensorListReserve(_WithoutValues):
    """A list of unset elements."""

    num_elements = In(dtypes.int32)

    def compute(self, element_shape: Value, num_elements: Value) -> TensorList:
        element_type = ElementType(self.element_dtype, shape_from(element_shape))
        return TensorList(element_type, scalar(num_elements, "num_elements"))

    def batch(self, element_shape: Column, num_elements: Column) -> Lists | None:
        shape, lengths = one_shape(element_shape), scalars(num_elements)
        if shape is None or lengths is None or lengths.min() < 0:
            return None
        return Lists.unset(ElementType(self.element_dtype, shape), lengths)


class TensorListFromTensor(Op):
    """The list of a tensor's rows, which shares its memory."""

    tensor = In(group="element_dtype")
    element_shape = shape_input()
    output_handle = Out()

    def infer(self, tensor: Tensor, element_shape: Tensor) -> Spec:
        self.element_type = ElementType(tensor.dtype, static_shape_from(element_shape))
        self.element_type.check(tensor.dtype, tensor.shape.with_rank_at_least(1)[1:])
        return LIST

    def compute(self, tensor: Value, element_shape: Value) -> TensorList:
        check_splittable(tensor)
        element_type = _type_of(tensor, element_shape)
        element_type.check(element_type.dtype, tensor.shape[1:])
        return TensorList(element_type, len(tensor), rows=tensor)

    def batch(self, tensor: Column, element_shape: Column) -> Lists | None:
        element_type, rows = _type_on_chunk(tensor, element_shape), rows_of(tensor)
        if element_type is None or rows is None or not admits(element_type, rows[0]):
            return None
        return Lists.of_runs(element_type, *rows)


class TensorListSplit(Op):
    """The list of a tensor's runs of rows, which have the given lengths."""

    tensor = In(group="element_dtype")
    element_shape = shape_input()
    lengths = In(dtypes.int64)
    output_handle = Out()

    def infer(self, tensor: Tensor, element_shape: Tensor, lengths: Tensor) -> Spec:
        shape = static_shape_from(element_shape)
        shape.assert_is_compatible_with(VECTOR + tensor.shape.with_rank_at_least(1)[1:])
        lengths.shape.assert_has_rank(1)
        self.element_type = ElementType(tensor.dtype, shape)
        return LIST

    def compute(self, tensor: Value, element_shape: Value, lengths: Value) -> TensorList:
        check_splittable(tensor)
        element_type = _type_of(tensor, element_shape)
        element_type.shape.assert_is_compatible_with([None, *tensor.shape[1:]])
        if lengths.ndim != 1 or (lengths < 0).any() or sum(lengths.tolist()) != len(tensor):
            raise ValueError(f"the lengths {lengths} do not split {len(tensor)} rows")
        runs = [tensor[start:stop] for start, stop in pairwise(splits_of(lengths).tolist())]
        return TensorList(element_type, len(runs), Slots.of(runs))

    def batch(self, tensor: Column, element_shape: Column, lengths: Column) -> Lists | None:
        element_type, rows, runs = (
            _type_on_chunk(tensor, element_shape),
            tensor.rows(),
            placed(lengths),
        )
        if element_type is None or rows is None or runs is None:
            return None
        (flat, splits), ends = rows, splits_of(runs[1])
        fits = element_type.shape.is_compatible_with([None, *flat.shape[1:]])
        if not fits or not np.array_equal(ends[runs[2]], splits):
            return None
        return Lists.of_runs(element_type, Varying(flat, ends), runs[2])


class TensorListScatter(Op):
    """A list with a tensor's rows at the given indices, and just long enough for them."""

    tensor = In(group="element_dtype")
    indices = In(dtypes.int32)
    element_shape = shape_input()
    output_handle = Out()

    def infer(self, tensor: Tensor, indices: Tensor, element_shape: Tensor, *_: Tensor) -> Spec:
        self.element_type = ElementType(tensor.dtype, static_shape_from(element_shape))
        return LIST

    def compute(self, tensor: Value, indices: Value, element_shape: Value) -> TensorList:
        return scattered(TensorList(_type_of(tensor, element_shape)), tensor, indices, grow=True)

    def batch(self, *columns: Column) -> Lists | None:
        tensor, indices, element_shape, *num_elements = columns
        element_type = _type_on_chunk(tensor, element_shape)
        counts = scalars(num_elements[0]) if num_elements else np.full(tensor.count, -1)
        if element_type is None or counts is None:
            return None
        grow = bool((counts == -1).all())
        if not grow and counts.min() < 0:
            return None
        blank = Lists.unset(element_type, np.maximum(counts, 0))
        return on_chunks.scattered(blank, tensor, indices, grow)


class TensorListScatterV2(TensorListScatter):
    """The same in a list of `num_elements`, unless that is -1."""

    num_elements = In(dtypes.int32)

    def compute(self, *values: Value) -> TensorList:
        tensor, indices, element_shape, num_elements = values
        count = scalar(num_elements, "num_elements")
        blank = TensorList(_type_of(tensor, element_shape), 0 if count == -1 else count)
        return scattered(blank, tensor, indices, grow=count == -1)


def _type_of(tensor: Value, element_shape: Value) -> ElementType:
    return ElementType(arrays.dtype_of(tensor), shape_from(element_shape))


def _type_on_chunk(tensor: Column, element_shape: Column) -> ElementType | None:
    shape = one_shape(element_shape)
    return None if shape is None else ElementType(arrays.dtype_of(tensor.at(0)), shape)
