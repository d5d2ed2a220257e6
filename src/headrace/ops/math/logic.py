"""Comparisons, and the ops on booleans and on bits."""

from __future__ import annotations

from typing import Any, ClassVar

import numpy as np

from headrace.graph.batching import element_rank
from headrace.graph.op import Op, Spec
from headrace.graph.signature import Attr, In
from headrace.graph.tensor import Tensor
from headrace.kernels import _compare
from headrace.ops.math.base import Binary, Unary
from headrace.values import arrays, dtypes
from headrace.values.arrays import Value
from headrace.values.columns import Column, Varying
from headrace.values.dtypes import INTEGERS, NUMBERS, REALS
from headrace.values.shapes import SCALAR, UNKNOWN
from headrace.values.strings import Strings

__all__ = [
    "BitwiseAnd",
    "BitwiseOr",
    "BitwiseXor",
    "Equal",
    "Greater",
    "GreaterEqual",
    "Invert",
    "LeftShift",
    "Less",
    "LessEqual",
    "LogicalAnd",
    "LogicalNot",
    "LogicalOr",
    "LogicalXor",
    "NotEqual",
    "RightShift",
]


class _Ordering(Binary, abstract=True):
    x = y = In(REALS, group="T")
    result_dtype = dtypes.bool


class Less(_Ordering):
    """x < y."""

    function = np.less


class LessEqual(_Ordering):
    """x <= y."""

    function = np.less_equal


class Greater(_Ordering):
    """x > y."""

    function = np.greater


class GreaterEqual(_Ordering):
    """x >= y."""

    function = np.greater_equal


class _Equality(Binary, abstract=True):
    """Without `incompatible_shape_error`, shapes that do not broadcast count as one difference."""

    x = y = In((*NUMBERS, dtypes.bool, dtypes.string), group="T")
    incompatible_shape_error = Attr(bool, True)
    result_dtype = dtypes.bool

    @classmethod
    def as_operator(cls, *operands: Any) -> Tensor:
        return cls.apply(*operands, incompatible_shape_error=False)

    def infer(self, first: Tensor, *others: Tensor) -> Spec:
        if self.incompatible_shape_error:
            return super().infer(first, *others)
        try:
            dtype, shape = super().infer(first, *others)
        except ValueError:
            return dtypes.bool, SCALAR
        sizes = zip(
            (first.shape.sizes or ())[::-1], (others[0].shape.sizes or ())[::-1], strict=False
        )
        may_clash = any(None in pair and 1 not in pair for pair in sizes)
        return dtype, UNKNOWN if may_clash else shape

    def compute(self, x: Value, y: Value) -> Value:
        if not self.incompatible_shape_error and y.ndim and not _broadcast(x.shape, y.shape):
            x, y = np.False_, np.True_
        elif type(x) is Strings:
            x, y = _equal_strings(x, y), np.True_
        return super().compute(x, y)

    def batch(self, *columns: Column) -> Any:
        if self.incompatible_shape_error or element_rank(columns[1]) == 0:
            return super().batch(*columns)
        shapes = [
            column.flat[:1].shape if type(column) is Varying else column.at(0).shape
            for column in columns
        ]
        return super().batch(*columns) if _broadcast(*shapes) else None


def _broadcast(first: tuple[int, ...], second: tuple[int, ...]) -> bool:
    return all(a == b or 1 in (a, b) for a, b in zip(first[::-1], second[::-1], strict=False))


def _equal_strings(x: Strings, y: Strings) -> np.ndarray:
    same = np.empty(np.broadcast_shapes(x.shape, y.shape), bool)
    left: Strings = arrays.broadcast_to(x, same.shape)
    right: Strings = arrays.broadcast_to(y, same.shape)
    _compare.equal(*left.spans(), *right.spans(), same.reshape(-1).view(np.uint8))
    return same


class Equal(_Equality):
    """x == y."""

    function = np.equal


class NotEqual(_Equality):
    """x != y."""

    function = np.not_equal


class _Bitwise(Binary, abstract=True):
    x = y = In(INTEGERS, group="T")


class BitwiseAnd(_Bitwise):
    """The bits that both x and y have."""

    function = np.bitwise_and


class BitwiseOr(_Bitwise):
    """The bits that x or y has."""

    function = np.bitwise_or


class BitwiseXor(_Bitwise):
    """The bits in which x and y differ."""

    function = np.bitwise_xor


class _Shift(_Bitwise, abstract=True):
    def compute(self, x: Value, y: Value) -> Value:
        return super().compute(x, np.minimum(np.maximum(y, 0), 8 * x.itemsize - 1))


class LeftShift(_Shift):
    """x << y, with y held between 0 and the index of the highest bit."""

    function = np.left_shift


class RightShift(_Shift):
    """x >> y, with y held between 0 and the index of the highest bit."""

    function = np.right_shift


class Invert(Unary):
    """Flips every bit."""

    x = In(INTEGERS, group="T")
    function = np.invert


class _Logical(Op, abstract=True):
    """An op on booleans, whose Python operator works on the bits of integers."""

    on_integers: ClassVar[type[Op]]

    @classmethod
    def as_operator(cls, *operands: Any) -> Tensor:
        return (cls if operands[0].dtype.is_bool else cls.on_integers).apply(*operands)


class LogicalAnd(_Logical, Binary):
    """x and y."""

    x = y = In(dtypes.bool)
    function, on_integers = np.logical_and, BitwiseAnd


class LogicalOr(_Logical, Binary):
    """x or y."""

    x = y = In(dtypes.bool)
    function, on_integers = np.logical_or, BitwiseOr


class LogicalXor(_Logical, Binary):
    """x or y, but not both."""

    x = y = In(dtypes.bool)
    function, on_integers = np.logical_xor, BitwiseXor


class LogicalNot(_Logical, Unary):
    """Not x."""

    x = In(dtypes.bool)
    function, on_integers = np.logical_not, Invert
