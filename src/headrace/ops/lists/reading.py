"""Ops that give tensors from a list. Unset elements read as zeros."""

from __future__ import annotations

import numpy as np

from headrace.graph.op import Spec
from headrace.graph.signature import Attr, In, Out, integer
from headrace.graph.tensor import Tensor
from headrace.ops.handles import scalar
from headrace.ops.lists.base import (
    LIST,
    TakesList,
    declared_by,
    shape_as_array,
    shape_from,
    static_shape_from,
)
from headrace.ops.lists.on_chunks import (
    EACH,
    items_at,
    one_shape,
    placed,
    scalars,
    stacked_at,
)
from headrace.values import arrays, dtypes
from headrace.values.arrays import Value
from headrace.values.columns import Column, Shared, Stacked, splits_of, varying
from headrace.values.list_columns import Lists
from headrace.values.lists import ElementType, TensorList
from headrace.values.merging import regular
from headrace.values.shapes import SCALAR, UNKNOWN, VECTOR, TensorShape, as_shape


class _ReadsElements(TakesList, abstract=True):
    element_dtype = Attr(dtypes.as_dtype)

    def static_shape(self, handle: Tensor, asked: TensorShape) -> TensorShape:
        """All that the list and this op know of the elements' shape before the run."""
        self.element_type = declared_by(handle) or ElementType(self.element_dtype, UNKNOWN)
        self.element_type.check(self.element_dtype, asked)
        return self.element_type.shape.merge_with(asked)

    def shape_on_chunk(self, lists: Lists, asked: TensorShape | None) -> TensorShape | None:
        """All that the lists and this op know of the elements' shape, if the two agree."""
        dtype, shape = lists.element_type
        if asked is None or dtype is not self.element_dtype or not shape.is_compatible_with(asked):
            return None
        return shape.merge_with(asked)


class TensorListStack(_ReadsElements):
    """All elements along a new first axis. `num_elements`, unless -1, must be their number."""

    element_shape = In(dtypes.int32)
    num_elements = Attr(integer, -1)
    tensor = Out()

    def infer(self, handle: Tensor, element_shape: Tensor) -> Spec:
        count = TensorShape([None if self.num_elements == -1 else self.num_elements])
        shape = self.static_shape(handle, static_shape_from(element_shape))
        return self.element_dtype, count + shape

    def compute(self, items: TensorList, element_shape: Value) -> Value:
        items.element_type.check_dtype(self.element_dtype)
        if self.num_elements not in (-1, items.length):
            raise ValueError(f"the list has {items.length} elements, not {self.num_elements}")
        asked, rows = shape_from(element_shape), items.as_rows()
        if rows is None:
            return items.stacked(items.items(), asked)
        items.merged_shape(asked, [items.get(0)])
        return rows

    def batch_lists(self, lists: Lists, element_shape: Column) -> Column | None:
        shape = self.shape_on_chunk(lists, one_shape(element_shape))
        if shape is None or (
            self.num_elements != -1 and (lists.lengths != self.num_elements).any()
        ):
            return None
        return stacked_at(lists, *lists.all_places(), splits_of(lists.lengths), shape)


class TensorListGather(_ReadsElements):
    """The elements at some indices, along a new first axis."""

    indices = In(dtypes.int32)
    element_shape = In(dtypes.int32)
    values = Out()

    def infer(self, handle: Tensor, indices: Tensor, element_shape: Tensor) -> Spec:
        shape = self.static_shape(handle, static_shape_from(element_shape))
        return self.element_dtype, indices.shape + shape

    def compute(self, items: TensorList, indices: Value, element_shape: Value) -> Value:
        items.element_type.check_dtype(self.element_dtype)
        chosen = [items.get(index) for index in indices.ravel().tolist()]
        return items.stacked(chosen, shape_from(element_shape))

    def batch_lists(self, lists: Lists, indices: Column, element_shape: Column) -> Column | None:
        shape, places = self.shape_on_chunk(lists, one_shape(element_shape)), placed(indices)
        return None if shape is None or places is None else stacked_at(lists, *places, shape)


class TensorListGetItem(_ReadsElements):
    """One element."""

    index = In(dtypes.int32)
    element_shape = In(dtypes.int32)
    item = Out()

    def infer(self, handle: Tensor, index: Tensor, element_shape: Tensor) -> Spec:
        return self.element_dtype, self.static_shape(handle, static_shape_from(element_shape))

    def compute(self, items: TensorList, index: Value, element_shape: Value) -> Value:
        items.element_type.check_dtype(self.element_dtype)
        item = items.get(scalar(index, "index"))
        if item is not None:
            return item
        shape = items.element_type.shape.merge_with(shape_from(element_shape))
        others = [] if shape.is_fully_defined() else items.items()
        return arrays.zeros(items.merged_shape(shape, others), self.element_dtype)

    def batch_lists(self, lists: Lists, index: Column, element_shape: Column) -> Column | None:
        shape, slots = self.shape_on_chunk(lists, one_shape(element_shape)), scalars(index)
        return None if shape is None or slots is None else items_at(lists, EACH, slots, shape)


class TensorListPopBack(_ReadsElements):
    """The list without its last element, and that element."""

    element_shape = In(dtypes.int32)
    output_handle = Out()
    tensor = Out()

    def infer(self, handle: Tensor, element_shape: Tensor) -> list[Spec]:
        return [LIST, (self.element_dtype, self.static_shape(handle, UNKNOWN))]

    def compute(self, items: TensorList, element_shape: Value) -> list[Value]:
        items.element_type.check_dtype(self.element_dtype)
        if not items.length:
            raise ValueError("the list is empty")
        last = items.get(items.length - 1)
        if last is None:
            shape = items.merged_shape(shape_from(element_shape), [])
            last = arrays.zeros(shape, self.element_dtype)
        return [items.resized(items.length - 1), last]

    def batch_lists(self, lists: Lists, element_shape: Column) -> list[Column] | None:
        shape = self.shape_on_chunk(lists, one_shape(element_shape))
        last = None if shape is None else items_at(lists, EACH, lists.lengths - 1, shape)
        return None if last is None else [lists.resized(lists.lengths - 1), last]


class _Concatenates(_ReadsElements, abstract=True):
    tensor = Out()
    lengths = Out()

    def specs(self, handle: Tensor, asked: TensorShape) -> list[Spec]:
        """The outputs' dtypes and static shapes."""
        row = self.static_shape(handle, asked).with_rank_at_least(1)[1:]
        return [(self.element_dtype, VECTOR + row), (dtypes.int64, VECTOR)]

    def joined(self, items: TensorList, asked: TensorShape, leading: list[int]) -> list[Value]:
        """The outputs' values. `leading` has the first sizes for elements that are unset."""
        items.element_type.check_dtype(self.element_dtype)
        shape = items.element_type.shape.merge_with(asked).with_rank_at_least(1)
        parts = items.items()
        found = {part.shape for part in parts if part is not None}
        row, first = shape[1:], shape[0]
        if () in found:
            raise ValueError("scalars cannot be concatenated")
        if first is None and not row.is_fully_defined() and len(found) == 1:
            first = min(found)[0]
        for sizes in found:
            row = row.merge_with(sizes[1:])
        for index, part in enumerate(parts):
            if part is None:
                if first is None and index >= len(leading):
                    raise ValueError(f"element {index} is unset, and its first size is unknown")
                length = leading[index] if first is None else first
                parts[index] = arrays.zeros((length, *row.known()), self.element_dtype)
        nothing = arrays.zeros((0, *row.known()), self.element_dtype)
        lengths = np.array([len(part) for part in parts], np.int64)  # type: ignore[arg-type]
        return [arrays.concatenate(parts or [nothing]), lengths]

    def joined_on_chunk(self, lists: Lists, asked: TensorShape | None) -> list[Column] | None:
        """The outputs' columns."""
        shape, splits = self.shape_on_chunk(lists, asked), splits_of(lists.lengths)
        if shape is None or shape.rank == 0:
            return None
        if not lists.lengths.all() and not shape[1:].is_fully_defined():
            return None
        if not splits[-1]:
            return [Shared(value, lists.count) for value in self.joined(lists.at(0), shape, [])]
        items = items_at(lists, *lists.all_places(), shape)
        rows = None if items is None else regular(items).rows()
        if rows is None or not shape[1:].is_compatible_with(rows[0].shape[1:]):
            return None
        return [varying(rows[0], rows[1][splits]), varying(np.diff(rows[1]), splits)]


class TensorListConcat(_Concatenates):
    """All elements joined along their first axis, and the first size of each."""

    element_shape = Attr(as_shape, UNKNOWN)

    def infer(self, handle: Tensor) -> list[Spec]:
        return self.specs(handle, self.element_shape)

    def compute(self, items: TensorList) -> list[Value]:
        return self.joined(items, self.element_shape, [])

    def batch_lists(self, lists: Lists) -> list[Column] | None:
        return self.joined_on_chunk(lists, self.element_shape)


class TensorListConcatV2(_Concatenates):
    """The same, with `leading_dims` as the first sizes of the elements that are unset."""

    element_shape = In(dtypes.INDICES, prefer=dtypes.int32)
    leading_dims = In(dtypes.int64)

    def infer(self, handle: Tensor, element_shape: Tensor, leading_dims: Tensor) -> list[Spec]:
        return self.specs(handle, static_shape_from(element_shape))

    def compute(self, items: TensorList, element_shape: Value, leading_dims: Value) -> list[Value]:
        return self.joined(items, shape_from(element_shape), leading_dims.ravel().tolist())

    def batch_lists(self, lists: Lists, element_shape: Column, _: Column) -> list[Column] | None:
        return self.joined_on_chunk(lists, one_shape(element_shape))


class TensorListLength(TakesList):
    """The number of elements."""

    length = Out()

    def infer(self, handle: Tensor) -> Spec:
        return dtypes.int32, SCALAR

    def compute(self, items: TensorList) -> Value:
        return np.array(items.length, np.int32)

    def batch_lists(self, lists: Lists) -> Column:
        return Stacked(lists.lengths.astype(np.int32))


class TensorListElementShape(TakesList):
    """The element shape that the list was made with."""

    shape_type = Attr(dtypes.as_dtype, choices=dtypes.INDICES)
    element_shape = Out()

    def infer(self, handle: Tensor) -> Spec:
        declared = declared_by(handle)
        rank = declared and declared.shape.rank
        return self.shape_type, UNKNOWN if rank is None else [rank]

    def compute(self, items: TensorList | Lists) -> Value:
        return shape_as_array(items.element_type.shape).astype(self.shape_type.numpy)

    def batch_lists(self, lists: Lists) -> Column:
        return Shared(self.compute(lists), lists.count)
