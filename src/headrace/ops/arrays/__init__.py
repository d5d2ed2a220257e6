"""Ops that move, pick and convert elements, whatever their dtype."""

from headrace.ops.arrays.casting import Cast
from headrace.ops.arrays.filling import Fill, OnesLike, Range, ZerosLike
from headrace.ops.arrays.gathering import GatherNd, GatherV2
from headrace.ops.arrays.joining import ConcatV2, Pack
from headrace.ops.arrays.measuring import EnsureShape, Rank, Shape, Size
from headrace.ops.arrays.reshaping import ExpandDims, Reshape, Squeeze, Transpose
from headrace.ops.arrays.selecting import BooleanMask, Select, SelectV2, Where
from headrace.ops.arrays.slicing import Slice, StridedSlice

__all__ = [
    "BooleanMask",
    "Cast",
    "ConcatV2",
    "EnsureShape",
    "ExpandDims",
    "Fill",
    "GatherNd",
    "GatherV2",
    "OnesLike",
    "Pack",
    "Range",
    "Rank",
    "Reshape",
    "Select",
    "SelectV2",
    "Shape",
    "Size",
    "Slice",
    "Squeeze",
    "StridedSlice",
    "Transpose",
    "Where",
    "ZerosLike",
]
