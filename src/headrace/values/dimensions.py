"""TensorFlow 1's sizes of axes, which have a `value`."""

from __future__ import annotations

import operator
import sys
from collections.abc import Callable
from typing import Any


class Behaviour:
    """Whether a shape's sizes are Dimensions, as after `disable_v2_tensorshape`."""

    gives_dimensions = False


def _arithmetic(combine: Callable[[Any, Any], Any]) -> tuple[Any, Any]:
    """An operator and its reflection, which give a Dimension where they get two sizes."""

    def forward(left: Any, right: Any) -> Any:
        if not all(isinstance(each, int | UnknownDimension | None) for each in (left, right)):
            return NotImplemented
        sizes = dimension_value(left), dimension_value(right)
        if None in sizes:
            return UnknownDimension()
        result = combine(*sizes)
        return Dimension(result) if result >= 0 else result

    return forward, lambda right, left: forward(left, right)


class _Size:
    __add__, __radd__ = _arithmetic(operator.add)
    __sub__, __rsub__ = _arithmetic(operator.sub)
    __mul__, __rmul__ = _arithmetic(operator.mul)
    __mod__, __rmod__ = _arithmetic(operator.mod)
    __floordiv__, __rfloordiv__ = _arithmetic(operator.floordiv)

    def is_compatible_with(self, other: Any) -> bool:
        """Whether one axis could have both sizes."""
        ours, theirs = dimension_value(self), dimension_value(other)
        return ours is None or theirs is None or ours == theirs

    def assert_is_compatible_with(self, other: Any) -> None:
        """Raise ValueError unless one axis could have both sizes."""
        if not self.is_compatible_with(other):
            raise ValueError(f"the sizes {self} and {other} are not compatible")

    def merge_with(self, other: Any) -> Any:
        """Whichever of the two is known."""
        self.assert_is_compatible_with(other)
        return Dimension(other if dimension_value(self) is None else self)


class Dimension(_Size, int):
    """A known size, which serves as an integer. `Dimension(None)` gives the unknown one."""

    def __new__(cls, value: Any) -> Any:
        if (size := dimension_value(value)) is None:
            return UnknownDimension()
        if size < 0:
            raise ValueError(f"a dimension must be at least 0, not {size}")
        return super().__new__(cls, size)

    @property
    def value(self) -> int:
        """The size as a plain integer."""
        return int(self)


class UnknownDimension(_Size):
    """A size that is not known before the graph runs."""

    value = None

    def __bool__(self) -> bool:
        return False

    def __repr__(self) -> str:
        return "Dimension(None)"


def dimension_value(dimension: Any) -> int | None:
    """The size that a Dimension, an integer or None stands for."""
    unknown = dimension is None or type(dimension) is UnknownDimension
    return None if unknown else int(operator.index(dimension))


def asked_by_old_code() -> bool:
    """Whether the caller's caller expects Dimensions. The shape rules of ops never do."""
    return not sys._getframe(2).f_globals.get("__name__", "").startswith("headrace.")
