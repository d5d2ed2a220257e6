"""Tensor lists: immutable values that are built an element at a time, and then stacked."""

from headrace.ops.lists.arithmetic import TensorListAdd, TensorListZerosLike
from headrace.ops.lists.changing import (
    TensorListConcatLists,
    TensorListPushBack,
    TensorListPushBackBatch,
    TensorListResize,
    TensorListScatterIntoExistingList,
    TensorListSetItem,
)
from headrace.ops.lists.making import (
    EmptyTensorList,
    TensorListFromTensor,
    TensorListReserve,
    TensorListScatter,
    TensorListScatterV2,
    TensorListSplit,
)
from headrace.ops.lists.reading import (
    TensorListConcat,
    TensorListConcatV2,
    TensorListElementShape,
    TensorListGather,
    TensorListGetItem,
    TensorListLength,
    TensorListPopBack,
    TensorListStack,
)

__all__ = [
    "EmptyTensorList",
    "TensorListAdd",
    "TensorListConcat",
    "TensorListConcatLists",
    "TensorListConcatV2",
    "TensorListElementShape",
    "TensorListFromTensor",
    "TensorListGather",
    "TensorListGetItem",
    "TensorListLength",
    "TensorListPopBack",
    "TensorListPushBack",
    "TensorListPushBackBatch",
    "TensorListReserve",
    "TensorListResize",
    "TensorListScatter",
    "TensorListScatterIntoExistingList",
    "TensorListScatterV2",
    "TensorListSetItem",
    "TensorListSplit",
    "TensorListStack",
    "TensorListZerosLike",
]
