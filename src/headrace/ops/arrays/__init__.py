"""Ops that move, pick and convert elements, whatever their dtype."""

from headrace.ops.arrays.casting import Bitcast, Cast
from headrace.ops.arrays.filling import OneHot, Range
from headrace.ops.arrays.gathering import GatherNd, GatherV2
from headrace.ops.arrays.joining import ConcatV2, Pack
from headrace.ops.arrays.measuring import EnsureShape, Rank, Shape, Size
from headrace.ops.arrays.padding import MirrorPad, Pad, PadV2
from headrace.ops.arrays.reordering import ReverseV2, Roll
from headrace.ops.arrays.repeating import BroadcastTo, Fill, Repeat, Tile
from headrace.ops.arrays.reshaping import ExpandDims, Reshape, Squeeze, Transpose
from headrace.ops.arrays.scattering import (
    ScatterNd,
    TensorScatterAdd,
    TensorScatterMax,
    TensorScatterMin,
    TensorScatterUpdate,
)
from headrace.ops.arrays.searching import LowerBound, Unique, UniqueWithCounts, UpperBound
from headrace.ops.arrays.selecting import BooleanMask, Select, SelectV2, Where
from headrace.ops.arrays.slicing import Slice, StridedSlice
from headrace.ops.arrays.splitting import Split, SplitV, Unpack

__all__ = [
    "Bitcast",
    "BooleanMask",
    "BroadcastTo",
    "Cast",
    "ConcatV2",
    "EnsureShape",
    "ExpandDims",
    "Fill",
    "GatherNd",
    "GatherV2",
    "LowerBound",
    "MirrorPad",
    "OneHot",
    "Pack",
    "Pad",
    "PadV2",
    "Range",
    "Rank",
    "Repeat",
    "Reshape",
    "ReverseV2",
    "Roll",
    "ScatterNd",
    "Select",
    "SelectV2",
    "Shape",
    "Size",
    "Slice",
    "Split",
    "SplitV",
    "Squeeze",
    "StridedSlice",
    "TensorScatterAdd",
    "TensorScatterMax",
    "TensorScatterMin",
    "TensorScatterUpdate",
    "Tile",
    "Transpose",
    "Unique",
    "UniqueWithCounts",
    "Unpack",
    "UpperBound",
    "Where",
]
