"""Math on tensors, as in `tf.math`."""

from typing import Any

from headrace import ops
from headrace.api.calculating import (
    abs,
    acos,
    add,
    add_n,
    argmax,
    argmin,
    asin,
    atan,
    atan2,
    binary,
    cos,
    cumsum,
    divide,
    equal,
    exp,
    floor,
    greater,
    greater_equal,
    less,
    less_equal,
    logical_and,
    logical_not,
    logical_or,
    maximum,
    minimum,
    multiply,
    negative,
    not_equal,
    pow,
    reduce_all,
    reduce_any,
    reduce_max,
    reduce_mean,
    reduce_min,
    reduce_prod,
    reduce_sum,
    round,
    scan,
    sigmoid,
    sign,
    sin,
    sqrt,
    square,
    subtract,
    tan,
    tanh,
    truediv,
    unary,
)
from headrace.composites.math import (
    count_nonzero,
    l2_normalize,
    reduce_std,
    reduce_variance,
    softmax,
)
from headrace.graph.tensor import CompositeTensor, Tensor
from headrace.values.names import missing_names

__all__ = [
    "abs",
    "acos",
    "add",
    "add_n",
    "argmax",
    "argmin",
    "asin",
    "atan",
    "atan2",
    "ceil",
    "cos",
    "count_nonzero",
    "cumprod",
    "cumsum",
    "divide",
    "divide_no_nan",
    "equal",
    "exp",
    "expm1",
    "floor",
    "floordiv",
    "floormod",
    "greater",
    "greater_equal",
    "is_finite",
    "is_inf",
    "is_nan",
    "l2_normalize",
    "less",
    "less_equal",
    "log",
    "log1p",
    "logical_and",
    "logical_not",
    "logical_or",
    "logical_xor",
    "maximum",
    "minimum",
    "mod",
    "multiply",
    "multiply_no_nan",
    "negative",
    "not_equal",
    "pow",
    "reciprocal",
    "reduce_all",
    "reduce_any",
    "reduce_max",
    "reduce_mean",
    "reduce_min",
    "reduce_prod",
    "reduce_std",
    "reduce_sum",
    "reduce_variance",
    "rint",
    "round",
    "rsqrt",
    "sigmoid",
    "sign",
    "sin",
    "softmax",
    "sqrt",
    "square",
    "squared_difference",
    "subtract",
    "tan",
    "tanh",
    "truediv",
]
__getattr__ = missing_names(__name__)

ceil = unary(ops.Ceil)
expm1 = unary(ops.Expm1)
is_finite = unary(ops.IsFinite)
is_inf = unary(ops.IsInf)
is_nan = unary(ops.IsNan)
log = unary(ops.Log)
log1p = unary(ops.Log1p)
reciprocal = unary(ops.Reciprocal)
rint = unary(ops.Round)
rsqrt = unary(ops.Rsqrt)

floordiv = binary(ops.FloorDiv)
floormod = binary(ops.FloorMod)
logical_xor = binary(ops.LogicalXor)
mod = floormod
multiply_no_nan = binary(ops.MulNoNan)
squared_difference = binary(ops.SquaredDifference)

cumprod = scan(ops.Cumprod)


def divide_no_nan(x: Any, y: Any, name: str | None = None) -> Tensor:
    """x / y, but 0 where y is 0. Integers are divided as in `truediv`."""
    if isinstance(x, CompositeTensor) or isinstance(y, CompositeTensor):
        return ops.DivNoNan.apply(x, y, name=name)
    return ops.DivNoNan.as_operator(x, y, name=name)
