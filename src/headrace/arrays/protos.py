"""Arrays to and from TensorProto messages."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from headrace.records.examples.tensor_protos import VALUE_FIELDS, parse_tensors
from headrace.typing import DTypeLike, ShapeLike, TensorLike
from headrace.values import arrays, dtypes, literals
from headrace.values.arrays import Value
from headrace.values.dtypes import DType
from headrace.values.shapes import as_shape
from headrace.values.strings import Strings

_ALWAYS_LISTED = (dtypes.string, dtypes.bool, dtypes.uint16, *dtypes.COMPLEX)


def make_tensor_proto(
    values: TensorLike,
    dtype: DTypeLike | None = None,
    shape: ShapeLike = None,
    verify_shape: bool = False,
    allow_broadcast: bool = False,
) -> Any:
    """A TensorProto. Where `shape` has room for more values, the last one stands for the rest.

    With `verify_shape` the values must have that shape; with `allow_broadcast` they must be a
    single value or fill it.
    """
    from headrace.train.messages import TensorProto

    if verify_shape and allow_broadcast:
        raise ValueError("verify_shape and allow_broadcast exclude each other")
    if isinstance(values, TensorProto):
        return values
    value = literals.to_value(values, dtypes.optional_dtype(dtype))
    dtype = arrays.dtype_of(value)
    sizes = value.shape if shape is None else as_shape(shape).known()
    room = math.prod(sizes)
    if (verify_shape and sizes != value.shape) or (allow_broadcast and value.size not in (1, room)):
        raise TypeError(f"expected values of shape {sizes}, but they have {value.shape}")
    if value.size > room:
        raise ValueError(f"the shape {sizes} has room for {room} values, not {value.size}")
    proto = TensorProto(dtype=dtype.as_datatype_enum)
    proto.tensor_shape.SetInParent()
    for size in sizes:
        proto.tensor_shape.dim.add(size=size)
    if value.size == room > 1 and dtype not in _ALWAYS_LISTED:
        proto.tensor_content = value.tobytes()
    else:
        field = TensorProto.DESCRIPTOR.fields_by_number[VALUE_FIELDS[dtype][0]]
        getattr(proto, field.name).extend(_listed(value, dtype))
    return proto


def make_ndarray(tensor: Any) -> np.ndarray:
    """The array in a TensorProto."""
    record = Strings.from_bytes([tensor.SerializeToString()])
    return arrays.handed_out(parse_tensors(record, dtypes.as_dtype(tensor.dtype)).at(0))


def _listed(value: Value, dtype: DType) -> list[Any]:
    if dtype is dtypes.string:
        return value.to_bytes()
    is_half = dtype in (dtypes.float16, dtypes.bfloat16)
    return value.ravel().view(np.uint16 if is_half else dtype.real_dtype.numpy).tolist()
