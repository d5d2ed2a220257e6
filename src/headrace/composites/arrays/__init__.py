"""TensorFlow's array functions, over the array ops."""

from headrace.composites.arrays.casts import cast
from headrace.composites.arrays.fills import fill, ones, ones_like, range, zeros, zeros_like
from headrace.composites.arrays.joins import concat, stack
from headrace.composites.arrays.picks import (
    boolean_mask,
    gather,
    gather_nd,
    slice,
    strided_slice,
    where,
)
from headrace.composites.arrays.shapes import (
    ensure_shape,
    expand_dims,
    rank,
    reshape,
    shape,
    size,
    squeeze,
    transpose,
)

__all__ = [
    "boolean_mask",
    "cast",
    "concat",
    "ensure_shape",
    "expand_dims",
    "fill",
    "gather",
    "gather_nd",
    "ones",
    "ones_like",
    "range",
    "rank",
    "reshape",
    "shape",
    "size",
    "slice",
    "squeeze",
    "stack",
    "strided_slice",
    "transpose",
    "where",
    "zeros",
    "zeros_like",
]
