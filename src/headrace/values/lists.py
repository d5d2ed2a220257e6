"""The value of a tensor list. Its methods raise ValueError or IndexError for a mistake."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from headrace.values import arrays, dtypes
from headrace.values.arrays import Handle, Value
from headrace.values.dtypes import DType
from headrace.values.shapes import TensorShape
from headrace.values.slots import Slots

_NO_SLOTS = Slots()


class ElementType(NamedTuple):
    """What a list declares of its elements."""

    dtype: DType
    shape: TensorShape

    def check_dtype(self, dtype: DType) -> None:
        """Raise unless this is the elements' dtype."""
        if dtype is not self.dtype:
            raise ValueError(f"the list holds {self.dtype.name}, not {dtype.name}")

    def check(self, dtype: DType, shape: Sequence[int] | TensorShape) -> None:
        """Raise unless such a tensor may be an element."""
        self.check_dtype(dtype)
        if not self.shape.is_compatible_with(shape):
            raise ValueError(f"the list holds elements of shape {self.shape}, not {shape}")


class TensorList(Handle):
    """An immutable list. Element i is in `slots`, or else is `rows[i]`, or else is unset."""

    dtype = dtypes.variant

    def __init__(
        self,
        element_type: ElementType,
        length: int = 0,
        slots: Slots = _NO_SLOTS,
        rows: Value = (),
        most: int = -1,
    ) -> None:
        if length < 0:
            raise ValueError(f"a list cannot have {length} elements")
        self.element_type = element_type
        self.length = length
        self._slots = slots
        self._rows = rows
        self._most = most

    @property
    def kind(self) -> tuple[ElementType, int]:
        """The element type, and the most elements that may be pushed."""
        return self.element_type, self._most

    def get(self, index: int) -> Value | None:
        """One element, or None if it is unset."""
        self._check_index(index)
        item = self._slots.get(index)
        return self._rows[index, ...] if item is None and index < len(self._rows) else item

    def items(self) -> list[Value | None]:
        """All elements, with None for those that are unset."""
        items = self._slots.first(self.length)
        for index in range(len(self._rows)):
            if items[index] is None:
                items[index] = self._rows[index, ...]
        return items

    def as_rows(self) -> Value | None:
        """The tensor that the list was split from, if that still is the whole list."""
        whole = self._slots.root is None and 0 < self.length == len(self._rows)
        return self._rows if whole else None

    def with_item(self, index: int, item: Value, grow: bool = False) -> TensorList:
        """The list with one element replaced."""
        self.element_type.check(arrays.dtype_of(item), item.shape)
        if index < 0 or not grow:
            self._check_index(index)
        return self._version(max(self.length, index + 1), self._slots.with_item(index, item))

    def pushed(self, item: Value) -> TensorList:
        """The list with one more element at its end."""
        if 0 <= self._most <= self.length:
            raise ValueError(f"the list is full: max_num_elements is {self._most}")
        return self.with_item(self.length, item, grow=True)

    def resized(self, length: int) -> TensorList:
        """The list cut short, or with unset elements added."""
        slots = self._slots
        if slots.root is not None and 0 <= length < self.length:
            popped = length == self.length - 1
            slots = slots.with_item(length, None) if popped else Slots.of(slots.first(length))
        return self._version(length, slots)

    def merged_shape(self, asked: TensorShape, items: Iterable[Value | None]) -> tuple[int, ...]:
        """The one shape that suits the list, the caller and these elements."""
        shape = self.element_type.shape.merge_with(asked)
        for found in dict.fromkeys(item.shape for item in items if item is not None):
            if not shape.is_compatible_with(found):
                raise ValueError(f"an element has shape {found}, where {shape} is needed")
            shape = TensorShape(found)
        if not shape.is_fully_defined():
            raise ValueError(f"no element is set, and the shape {shape} is not fully defined")
        return shape.known()

    def stacked(self, items: list[Value | None], asked: TensorShape) -> Value:
        """These elements along a new first axis, with zeros for the unset ones."""
        shape, dtype = self.merged_shape(asked, items), self.element_type.dtype
        if all(item is None for item in items):
            return arrays.zeros((len(items), *shape), dtype)
        if any(item is None for item in items):
            blank = arrays.zeros(shape, dtype)
            items = [blank if item is None else item for item in items]
        return arrays.stack(items)

    def _version(self, length: int, slots: Slots) -> TensorList:
        return TensorList(self.element_type, length, slots, self._rows[:length], self._most)

    def _check_index(self, index: int) -> None:
        if not 0 <= index < self.length:
            raise IndexError(f"there is no element {index} in a list of {self.length}")

    def __repr__(self) -> str:
        dtype, shape = self.element_type
        return f"<TensorList of {self.length} {dtype.name} elements of shape {shape}>"
