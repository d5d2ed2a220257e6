"""Ops that give a changed version of a list, and leave the original as it is."""

from __future__ import annotations

from typing import Any

import numpy as np

from headrace.graph.op import Op, Spec
from headrace.graph.signature import Attr, In, Out
from headrace.graph.tensor import Tensor
from headrace.ops.handles import scalar
from headrace.ops.lists import on_chunks
from headrace.ops.lists.base import LIST, TakesList, check_splittable, declared_by
from headrace.ops.lists.on_chunks import (
    EACH,
    admits,
    scalars,
)
from headrace.values import arrays, dtypes
from headrace.values.arrays import Value
from headrace.values.columns import Column
from headrace.values.dtypes import DType
from headrace.values.list_columns import Lists
from headrace.values.lists import ElementType, TensorList
from headrace.values.shapes import UNKNOWN, TensorShape
from headrace.values.slots import Slots


class TensorListPushBack(TakesList):
    """The list with one more element at its end."""

    tensor = In(group="element_dtype")
    output_handle = Out()

    def infer(self, handle: Tensor, tensor: Tensor) -> Spec:
        self.element_type = _accepting(handle, tensor.dtype)
        return LIST

    def compute(self, items: TensorList, tensor: Value) -> TensorList:
        return items.pushed(tensor)

    def batch_lists(self, lists: Lists, tensor: Column) -> Lists | None:
        if not admits(lists.element_type, tensor) or 0 <= lists.most <= lists.lengths.max():
            return None
        return lists.written(EACH, lists.lengths, tensor, lists.lengths + 1)


class TensorListPushBackBatch(Op):
    """A vector of lists, each with its row of the tensor as one more element."""

    input_handles = In(dtypes.variant)
    tensor = In(group="element_dtype")
    output_handles = Out()

    def infer(self, handles: Tensor, tensor: Tensor) -> Spec:
        count = handles.shape.with_rank(1).merge_with(tensor.shape.with_rank_at_least(1)[:1])
        return dtypes.variant, count

    def compute(self, handles: Value, tensor: Value) -> Value:
        if handles.ndim != 1 or handles.shape != tensor.shape[:1]:
            raise ValueError(f"lists of shape {handles.shape} cannot take rows of {tensor.shape}")
        pushed = [handles[at].pushed(tensor[at, ...]) for at in range(len(tensor))]
        return arrays.stack(pushed) if pushed else handles


class TensorListSetItem(TakesList):
    """The list with one element replaced."""

    index = In(dtypes.int32)
    item = In(group="element_dtype")
    resize_if_index_out_of_bounds = Attr(bool, False)
    output_handle = Out()

    def infer(self, handle: Tensor, index: Tensor, item: Tensor) -> Spec:
        # As in TensorFlow, a wrong dtype fails only in the run.
        self.element_type = declared_by(handle) or ElementType(item.dtype, UNKNOWN)
        self.element_type.check(self.element_type.dtype, item.shape)
        return LIST

    def compute(self, items: TensorList, index: Value, item: Value) -> TensorList:
        return items.with_item(scalar(index, "index"), item, self.resize_if_index_out_of_bounds)

    def batch_lists(self, lists: Lists, index: Column, item: Column) -> Lists | None:
        slots = scalars(index)
        if slots is None or slots.min() < 0 or not admits(lists.element_type, item):
            return None
        if not self.resize_if_index_out_of_bounds and (slots >= lists.lengths).any():
            return None
        return lists.written(EACH, slots, item, np.maximum(lists.lengths, slots + 1))


class TensorListScatterIntoExistingList(TakesList):
    """The list with a tensor's rows at the given indices. It grows to hold them."""

    tensor = In(group="element_dtype")
    indices = In(dtypes.int32)
    output_handle = Out()

    def infer(self, handle: Tensor, tensor: Tensor, indices: Tensor) -> Spec:
        tensor.shape.with_rank_at_least(1)
        indices.shape.assert_has_rank(1)
        self.element_type = _accepting(handle, tensor.dtype)
        return LIST

    def compute(self, items: TensorList, tensor: Value, indices: Value) -> TensorList:
        return scattered(items, tensor, indices, grow=True)

    def batch_lists(self, lists: Lists, tensor: Column, indices: Column) -> Lists | None:
        return on_chunks.scattered(lists, tensor, indices, grow=True)


class TensorListResize(TakesList):
    """The list cut short, or with unset elements added."""

    size = In(dtypes.int32)
    output_handle = Out()

    def infer(self, handle: Tensor, size: Tensor) -> Spec:
        size.shape.assert_has_rank(0)
        self.element_type = declared_by(handle)
        return LIST

    def compute(self, items: TensorList, size: Value) -> TensorList:
        return items.resized(scalar(size, "size"))

    def batch_lists(self, lists: Lists, size: Column) -> Lists | None:
        lengths = scalars(size)
        return None if lengths is None or lengths.min() < 0 else lists.resized(lengths)


class TensorListConcatLists(Op):
    """The elements of one list, and then those of another."""

    input_a = In(dtypes.variant)
    input_b = In(dtypes.variant)
    element_dtype = Attr(dtypes.as_dtype)
    output = Out()

    def infer(self, first: Tensor, second: Tensor) -> Spec:
        other = _accepting(second, self.element_dtype)
        self.element_type = _accepting(first, *other)
        return dtypes.variant, first.shape.merge_with(second.shape)

    def compute(self, first: Any, second: Any) -> Value:
        if first.ndim:
            pairs = [self.compute(first[at], second[at]) for at in range(first.shape[0])]
            return arrays.stack(pairs) if pairs else first
        first.element_type.check_dtype(self.element_dtype)
        if first.element_type != second.element_type:
            raise ValueError(f"{first} and {second} differ in their elements' type")
        items = first.items() + second.items()
        return TensorList(first.element_type, len(items), Slots.of(items))

    def batch(self, *columns: Column) -> Lists | None:
        first, second = map(Lists.of, columns)
        if not first or not second or first.element_type != second.element_type:
            return None
        if first.element_type.dtype is not self.element_dtype or first.most != -1:
            return None
        owners, slots, items = second.items_set()
        lengths = first.lengths + second.lengths
        return first.written(owners, first.lengths[owners] + slots, items, lengths)


def scattered(items: TensorList, tensor: Value, indices: Value, grow: bool) -> TensorList:
    """The list with each row of the tensor at its index."""
    check_splittable(tensor)
    items.element_type.check_dtype(arrays.dtype_of(tensor))
    if indices.shape != tensor.shape[:1]:
        raise ValueError(f"{len(tensor)} rows need as many indices, not shape {indices.shape}")
    for row, index in enumerate(indices.tolist()):
        items = items.with_item(index, tensor[row, ...], grow)
    return items


def _accepting(handle: Tensor, dtype: DType, shape: TensorShape = UNKNOWN) -> ElementType:
    """The list's static element type, which must admit such an element."""
    declared = declared_by(handle) or ElementType(dtype, UNKNOWN)
    declared.check(dtype, shape)
    return declared
