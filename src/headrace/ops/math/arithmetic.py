"""The arithmetic of two tensors."""

from __future__ import annotations

from functools import reduce
from typing import Any

import numpy as np

from headrace.graph.conversion import to_matching
from headrace.graph.op import Spec
from headrace.graph.registry import find_op
from headrace.graph.signature import In, Out
from headrace.graph.tensor import Tensor
from headrace.ops.math.base import INEXACT, Binary, Pointwise
from headrace.values import arrays, dtypes, lazy
from headrace.values.arrays import Value
from headrace.values.columns import Column, Shared, Stacked
from headrace.values.dtypes import FLOATS, NUMBERS, REALS, SIGNED
from headrace.values.strings import Strings

__all__ = [
    "Add",
    "AddN",
    "AddV2",
    "Atan2",
    "DivNoNan",
    "FloorDiv",
    "FloorMod",
    "Maximum",
    "Minimum",
    "Mul",
    "MulNoNan",
    "Pow",
    "RealDiv",
    "SquaredDifference",
    "Sub",
]


class AddV2(Binary):
    """x + y. Strings are joined."""

    x = y = In((*NUMBERS, dtypes.string), group="T")
    function = np.add

    def compute(self, x: Value, y: Value) -> Value:
        if type(x) is not Strings:
            return super().compute(x, y)
        lengths = np.asarray(x.lengths + y.lengths)
        pairs = arrays.stack([arrays.broadcast_to(side, lengths.shape) for side in (x, y)], -1)
        return Strings.end_to_end(pairs.joined(), lengths)


class Add(AddV2):
    """AddV2 under its older name."""

    @property
    def loop_name(self) -> str:
        return "AddV2"


class Sub(Binary):
    """x - y."""

    function = np.subtract


class Mul(Binary):
    """x * y."""

    function = np.multiply


class RealDiv(Binary):
    """x / y."""

    x = y = In(INEXACT, group="T")
    function = np.divide

    @classmethod
    def as_operator(cls, *operands: Any, name: str | None = None) -> Tensor:
        """Integers of up to 16 bits are divided as float32, and wider ones as float64."""
        x, y = to_matching(operands)
        if x.dtype is not y.dtype:
            raise TypeError(f"cannot divide {x.dtype.name} by {y.dtype.name}: use cast")
        if x.dtype.is_integer:
            dtype = dtypes.float32 if x.dtype.size <= 2 else dtypes.float64
            x, y = (find_op("Cast").apply(side, dtype) for side in (x, y))
        return cls.apply(x, y, name=name)


class DivNoNan(RealDiv):
    """x / y, but 0 where y is 0."""

    def compute(self, x: Value, y: Value) -> Value:
        return x / y if y.all() else np.where(y == 0, x.dtype.type(0), x / y)


class MulNoNan(Binary):
    """x * y, but 0 where y is 0, even if x is infinite or NaN."""

    x = y = In(INEXACT, group="T")

    def compute(self, x: Value, y: Value) -> Value:
        return np.where(y == 0, x.dtype.type(0), x * y)


class FloorDiv(Binary):
    """x / y, rounded down."""

    x = y = In(REALS, group="T")

    def compute(self, x: Value, y: Value) -> Value:
        if x.dtype.kind not in "iu":
            # NumPy's floor_divide rounds the exact quotient, and so gives 9 for 1 // 0.1.
            return np.floor(x / y)
        _check_divisor(x, y)
        return np.floor_divide(x, y)


class FloorMod(Binary):
    """The remainder of FloorDiv, which has the sign of y."""

    x = y = In(REALS, group="T")

    def compute(self, x: Value, y: Value) -> Value:
        if x.dtype.kind in "iu":
            _check_divisor(x, y)
            # NumPy divides by one number with vector instructions, but takes no remainder so.
            return x - x // y * y if y.ndim == 0 else np.remainder(x, y)
        rest = np.fmod(x, y)
        return np.where((rest != 0) & ((rest < 0) != (y < 0)), rest + y, rest)


def _check_divisor(x: np.ndarray, y: np.ndarray) -> None:
    if x.size and not (y.all() if y.ndim else y):
        raise ValueError("integer division by zero")


class Pow(Binary):
    """x to the power of y. For integers, y must not be negative."""

    x = y = In((*SIGNED, *INEXACT), group="T")

    def compute(self, x: Value, y: Value) -> Value:
        if x.dtype.kind == "i":
            return np.power(x, y)
        if x.dtype == np.float32 and y.ndim == 0 and y == 2:
            return x * x
        # np.power picks among methods by the arrays' strides, and they round differently.
        return np.float_power(x, y).astype(x.dtype, copy=False)


class SquaredDifference(Binary):
    """(x - y) squared."""

    x = y = In((*dtypes.INDICES, *FLOATS), group="T")

    def compute(self, x: Value, y: Value) -> Value:
        return np.square(x - y)


class Maximum(Binary):
    """The greater of x and y, or NaN if either is."""

    x = y = In(REALS, group="T")
    function = np.maximum


class Minimum(Binary):
    """The lesser of x and y, or NaN if either is."""

    x = y = In(REALS, group="T")
    function = np.minimum


class Atan2(Pointwise):
    """The angle of the point (x, y), between -pi and pi."""

    y = x = In(FLOATS, group="T")
    z = Out()

    def compute(self, y: Value, x: Value) -> Value:
        # NumPy's vector code rounds differently, and runs only on some strides.
        return np.arctan2(*[np.asarray(side, order="C") for side in np.broadcast_arrays(y, x)])


class AddN(Pointwise):
    """The sum of tensors of one shape."""

    inputs = In(NUMBERS, group="T", many=True)
    sum = Out()

    def infer(self, first: Tensor, *others: Tensor) -> Spec:
        shape = first.shape
        for other in others:
            shape = shape.merge_with(other.shape)
        return first.dtype, shape

    def compute(self, *inputs: Value) -> Value:
        if len(shapes := {value.shape for value in inputs}) > 1:
            raise ValueError(f"the inputs must have one shape, but have {sorted(shapes)}")
        return reduce(np.add, inputs)

    def batch_lazily(self, *columns: Column) -> Any:
        operands = lazy.all_lazy(columns)
        if not operands or not all(np.array_equal(operands[0].shapes, x.shapes) for x in operands):
            return None
        total: Any = operands[0]
        for operand in operands[1:]:
            total = total and lazy.applied("AddV2", [total, operand])
        return total

    def batch(self, *columns: Column) -> Any:
        if all(type(column) in (Shared, Stacked) for column in columns):
            return Stacked(self.compute(*[column.stacked() for column in columns]))
        same_form = len({type(column) for column in columns}) == 1
        return super().batch(*columns) if same_form else None
