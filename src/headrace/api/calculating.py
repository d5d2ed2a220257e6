"""The math functions at the top level. `headrace.math` has these and more."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable
from typing import Any

from headrace import ops
from headrace.composites.math import clip_by_value, norm, reduce
from headrace.graph.op import Op
from headrace.graph.tensor import CompositeTensor, Tensor
from headrace.values import dtypes

__all__ = [
    "abs",
    "acos",
    "add",
    "add_n",
    "argmax",
    "argmin",
    "argsort",
    "asin",
    "atan",
    "atan2",
    "clip_by_value",
    "cos",
    "cumsum",
    "divide",
    "equal",
    "exp",
    "floor",
    "greater",
    "greater_equal",
    "less",
    "less_equal",
    "logical_and",
    "logical_not",
    "logical_or",
    "matmul",
    "maximum",
    "minimum",
    "multiply",
    "negative",
    "norm",
    "not_equal",
    "pow",
    "realdiv",
    "reduce_all",
    "reduce_any",
    "reduce_max",
    "reduce_mean",
    "reduce_min",
    "reduce_prod",
    "reduce_sum",
    "round",
    "sigmoid",
    "sign",
    "sin",
    "sort",
    "sqrt",
    "square",
    "subtract",
    "tan",
    "tanh",
    "truediv",
]


def _standing_for(op: type[Op], function: Callable[..., Tensor]) -> Callable[..., Tensor]:
    function.__doc__ = op.__doc__
    function.__name__ = function.__qualname__ = op.op_type
    return function


def unary(op: type[Op]) -> Callable[..., Tensor]:
    """The function `(x, name=None)` that applies an op."""
    return _standing_for(op, lambda x, name=None: op.apply(x, name=name))


def binary(op: type[Op]) -> Callable[..., Tensor]:
    """The function `(x, y, name=None)` that applies an op."""
    return _standing_for(op, lambda x, y, name=None: op.apply(x, y, name=name))


def _reduction(op: type[Op]) -> Callable[..., Tensor]:
    def function(
        input_tensor: Any, axis: Any = None, keepdims: bool = False, name: str | None = None
    ) -> Tensor:
        return reduce(op, input_tensor, axis, keepdims, name)

    return _standing_for(op, function)


def _arg_reduction(op: type[Op]) -> Callable[..., Tensor]:
    def function(
        input: Any, axis: Any = None, output_type: Any = dtypes.int64, name: str | None = None
    ) -> Tensor:
        return op.apply(input, 0 if axis is None else axis, output_type=output_type, name=name)

    return _standing_for(op, function)


def scan(op: type[Op]) -> Callable[..., Tensor]:
    """The function that applies an op for running totals."""

    def function(
        x: Any,
        axis: Any = 0,
        exclusive: bool = False,
        reverse: bool = False,
        name: str | None = None,
    ) -> Tensor:
        return op.apply(x, axis, exclusive=exclusive, reverse=reverse, name=name)

    return _standing_for(op, function)


abs = unary(ops.Abs)
acos = unary(ops.Acos)
asin = unary(ops.Asin)
atan = unary(ops.Atan)
cos = unary(ops.Cos)
exp = unary(ops.Exp)
floor = unary(ops.Floor)
logical_not = unary(ops.LogicalNot)
negative = unary(ops.Neg)
round = unary(ops.Round)
sigmoid = unary(ops.Sigmoid)
sign = unary(ops.Sign)
sin = unary(ops.Sin)
sqrt = unary(ops.Sqrt)
square = unary(ops.Square)
tan = unary(ops.Tan)
tanh = unary(ops.Tanh)

add = binary(ops.AddV2)
equal = binary(ops.Equal)
greater = binary(ops.Greater)
greater_equal = binary(ops.GreaterEqual)
less = binary(ops.Less)
less_equal = binary(ops.LessEqual)
logical_and = binary(ops.LogicalAnd)
logical_or = binary(ops.LogicalOr)
maximum = binary(ops.Maximum)
minimum = binary(ops.Minimum)
multiply = binary(ops.Mul)
not_equal = binary(ops.NotEqual)
pow = binary(ops.Pow)
realdiv = binary(ops.RealDiv)
subtract = binary(ops.Sub)

reduce_all = _reduction(ops.All)
reduce_any = _reduction(ops.Any)
reduce_max = _reduction(ops.Max)
reduce_mean = _reduction(ops.Mean)
reduce_min = _reduction(ops.Min)
reduce_prod = _reduction(ops.Prod)
reduce_sum = _reduction(ops.Sum)
argmax = _arg_reduction(ops.ArgMax)
argmin = _arg_reduction(ops.ArgMin)
cumsum = scan(ops.Cumsum)


def truediv(x: Any, y: Any, name: str | None = None) -> Tensor:
    """x / y. Integers of up to 16 bits are divided as float32, and wider ones as float64."""
    if isinstance(x, CompositeTensor) or isinstance(y, CompositeTensor):
        return operator.truediv(x, y)
    return ops.RealDiv.as_operator(x, y, name=name)


divide = truediv


def atan2(y: Any, x: Any, name: str | None = None) -> Tensor:
    """The angle of the point (x, y), between -pi and pi."""
    return ops.Atan2.apply(y, x, name=name)


def add_n(inputs: Iterable[Any], name: str | None = None) -> Tensor:
    """The sum of tensors of one shape."""
    if not (inputs := list(inputs)):
        raise ValueError("add_n needs at least one tensor")
    return ops.AddN.apply(inputs, name=name)


def matmul(
    a: Any, b: Any, transpose_a: bool = False, transpose_b: bool = False, *, name: str | None = None
) -> Tensor:
    """The product of the matrices in the last two axes. Any axes before those broadcast."""
    return ops.MatMul.apply(a, b, transpose_a=transpose_a, transpose_b=transpose_b, name=name)


def _sorted(values: Any, axis: Any, direction: str, name: str | None) -> Any:
    if direction not in ("ASCENDING", "DESCENDING"):
        raise ValueError(f"direction must be 'ASCENDING' or 'DESCENDING', not {direction!r}")
    return ops.Sort.apply(values, axis, descending=direction == "DESCENDING", name=name)


def sort(
    values: Any, axis: Any = -1, direction: str = "ASCENDING", name: str | None = None
) -> Tensor:
    """The elements in order along an axis."""
    return _sorted(values, axis, direction, name).values


def argsort(
    values: Any,
    axis: Any = -1,
    direction: str = "ASCENDING",
    stable: bool = False,
    name: str | None = None,
) -> Tensor:
    """The int32 indices that sort along an axis. The sort is stable whether asked to be or not."""
    return _sorted(values, axis, direction, name).indices
