"""Tensors to the elements that a queue holds, and back."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from headrace.values import arrays, dtypes
from headrace.values.arrays import Handle, Value
from headrace.values.dtypes import DType
from headrace.values.shapes import UNKNOWN, TensorShape
from headrace.values.strings import Strings

Element = tuple[Any, ...]
"""For each component, a copy of its own: a NumPy array or scalar, bytes, or a Handle."""


class Components(NamedTuple):
    """The dtypes of an element's parts, and their shapes unless that is empty."""

    dtypes: tuple[DType, ...]
    shapes: tuple[TensorShape, ...]

    def static_shapes(self) -> Sequence[TensorShape]:
        """A shape for each component, known or not."""
        return self.shapes or [UNKNOWN] * len(self.dtypes)

    def check_dtypes(self, given: Sequence[DType]) -> None:
        """Raise unless these are the components' dtypes."""
        if tuple(given) != self.dtypes:
            ours, theirs = ([dtype.name for dtype in each] for each in (self.dtypes, given))
            raise ValueError(f"the queue's components are {ours}, not {theirs}")

    def element_of(self, values: Sequence[Value]) -> Element:
        """One element, from a value for each component."""
        self._check(values, leading=0)
        return tuple(
            value if isinstance(value, Handle) else _rows(value[None])[0] for value in values
        )

    def elements_of(self, values: Sequence[Value]) -> list[Element]:
        """The elements that lie along the first axis of the values."""
        counts = [value.shape[:1] for value in values]
        if () in counts or len(set(counts)) > 1:
            shapes = [value.shape for value in values]
            raise ValueError(f"the components need the same first size, but have shapes {shapes}")
        self._check(values, leading=1)
        return list(zip(*map(_rows, values), strict=True))

    def values_of(self, element: Element) -> list[Value]:
        """The reverse of `element_of`."""
        return [
            part if isinstance(part, Handle) else _as_value(np.asarray(part, dtype.numpy))
            for part, dtype in zip(element, self.dtypes, strict=True)
        ]

    def batch_of(self, elements: list[Element]) -> list[Value]:
        """The reverse of `elements_of`. Sizes that are not fixed are padded to the largest."""
        return [
            _as_value(_padded([element[at] for element in elements], dtype, shape))
            for at, (dtype, shape) in enumerate(zip(self.dtypes, self.shapes, strict=True))
        ]

    def _check(self, values: Sequence[Value], leading: int) -> None:
        self.check_dtypes([arrays.dtype_of(value) for value in values])
        for at, (shape, value) in enumerate(zip(self.shapes, values, strict=False)):
            if not shape.is_compatible_with(found := value.shape[leading:]):
                raise ValueError(f"component {at} must have shape {shape}, not {found}")


def _rows(value: Value) -> list[Any]:
    array = value.to_numpy() if type(value) is Strings else value
    return list(array) if array.ndim == 1 else [row.copy() for row in array]


def _as_value(array: np.ndarray) -> Value:
    if array.dtype != object:
        return array
    return Strings.from_bytes(array.ravel().tolist(), array.shape)


def _padded(parts: list[Any], dtype: DType, shape: TensorShape) -> np.ndarray:
    if shape.is_fully_defined():
        return np.array(parts, dtype.numpy).reshape((len(parts), *shape.known()))
    sizes = [
        max((part.shape[axis] for part in parts), default=size or 0)
        for axis, size in enumerate(shape)
    ]
    batch = np.full((len(parts), *sizes), b"" if dtype is dtypes.string else 0, dtype.numpy)
    for row, part in zip(batch, parts, strict=True):
        row[tuple(map(slice, part.shape))] = part
    return batch
