"""What `zeros_like` and `add_n` do with lists."""

from __future__ import annotations

import numpy as np

from headrace.graph.op import Spec
from headrace.graph.signature import In, Out
from headrace.graph.tensor import Tensor
from headrace.ops.lists.base import LIST, TakesList, declared_by
from headrace.values import arrays, dtypes
from headrace.values.arrays import Value
from headrace.values.columns import Column, Stacked
from headrace.values.list_columns import Lists
from headrace.values.lists import ElementType, TensorList
from headrace.values.merging import regular
from headrace.values.slots import Slots


class TensorListZerosLike(TakesList):
    """The list with zeros in place of each element that is set."""

    output_handle = Out()

    def infer(self, handle: Tensor) -> Spec:
        self.element_type = declared_by(handle)
        return LIST

    def compute(self, items: TensorList) -> TensorList:
        zeros = [None if item is None else _zeros_like(item) for item in items.items()]
        return TensorList(items.element_type, items.length, Slots.of(zeros), most=items.kind[1])

    def batch_lists(self, lists: Lists) -> Lists:
        owners, slots, items = lists.items_set()
        blank = Lists.unset(lists.element_type, lists.lengths, lists.most)
        return blank.written(owners, slots, items.changed(_zeros_like), lists.lengths)


def _zeros_like(value: Value) -> Value:
    return arrays.zeros(value.shape, arrays.dtype_of(value))


class TensorListAdd(TakesList):
    """The sums of two lists' elements, of which an unset one counts as zeros."""

    other = In(dtypes.variant)
    sum = Out()

    def infer(self, handle: Tensor, other: Tensor) -> Spec:
        self.element_type = declared_by(handle)
        return LIST

    def compute(self, first: TensorList, second: TensorList) -> TensorList:
        if first.length != second.length:
            raise ValueError(f"lists of {first.length} and {second.length} cannot be added")
        sums = list(map(_sum, first.items(), second.items()))
        return TensorList(_type_of_sum(first, second), first.length, Slots.of(sums))

    def batch_lists(self, first: Lists, other: Column) -> Lists | None:
        second = Lists.of(other)
        if second is None or not np.array_equal(first.lengths, second.lengths):
            return None
        blank = Lists.unset(_type_of_sum(first, second), first.lengths)
        (owners, slots, ours), (*places, theirs) = first.items_set(), second.items_set()
        if not np.array_equal(places, [owners, slots]):
            return None
        if not len(slots):
            return blank
        left, right = regular(ours).stacked(), regular(theirs).stacked()
        if left is None or right is None:
            return None
        return blank.written(owners, slots, Stacked(_sum(left, right)), first.lengths)


def _type_of_sum(first: TensorList | Lists, second: TensorList | Lists) -> ElementType:
    dtype, shape = first.element_type
    second.element_type.check(dtype, shape)
    if dtype in (dtypes.string, dtypes.bool):
        raise ValueError(f"lists of {dtype.name} cannot be added")
    return ElementType(dtype, shape.merge_with(second.element_type.shape))


def _sum(first: Value | None, second: Value | None) -> Value | None:
    if first is None or second is None:
        return second if first is None else first
    if first.shape != second.shape:
        raise ValueError(f"elements of shapes {first.shape} and {second.shape} cannot be added")
    return np.asarray(first + second)
