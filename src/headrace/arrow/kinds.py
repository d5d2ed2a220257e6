"""Which Arrow types stand for which kinds of Feature."""

import pyarrow as pa

from headrace.values import dtypes
from headrace.values.dtypes import DType

ARROW_TYPES = {dtypes.string: pa.binary(), dtypes.float32: pa.float32(), dtypes.int64: pa.int64()}
"""The type that inference gives to each kind."""

_BYTES_TYPES = (
    pa.binary(),
    pa.large_binary(),
    pa.binary_view(),
    pa.string(),
    pa.large_string(),
    pa.string_view(),
    pa.null(),  # It has no values, so any kind will do.
)


def is_list(type_: pa.DataType) -> bool:
    """Whether it is a list, a large list or a fixed-size list."""
    return type(type_) in (pa.ListType, pa.LargeListType, pa.FixedSizeListType)


def value_type(type_: pa.DataType) -> pa.DataType:
    """The type of the single values in a column of scalars, lists or tensors."""
    storage = type_.storage_type if isinstance(type_, pa.BaseExtensionType) else type_
    return storage.value_type if is_list(storage) else type_


def stored_dtype(type_: pa.DataType) -> DType | None:
    """The dtype in which a Feature holds single values of this type, if it can."""
    if pa.types.is_dictionary(type_):
        return stored_dtype(type_.value_type)
    if pa.types.is_integer(type_) or pa.types.is_boolean(type_):
        return dtypes.int64
    if pa.types.is_floating(type_):
        return dtypes.float32
    if type_ in _BYTES_TYPES or pa.types.is_fixed_size_binary(type_):
        return dtypes.string
    return None
