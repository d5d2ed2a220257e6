"""Tensors to and from serialized TensorProtos, a column at a time."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from headrace import limits
from headrace.errors import InvalidArgumentError, OpError, ResourceExhaustedError
from headrace.kernels import _tensor_proto
from headrace.values import arrays, columns, dtypes
from headrace.values.arrays import Value
from headrace.values.columns import Column, Stacked
from headrace.values.dtypes import DType
from headrace.values.strings import Strings

_VARINT, _FIXED64, _DELIMITED, _FIXED32 = 0, 1, 2, 5
_CONTENT = 4

VALUE_FIELDS = {
    dtypes.float32: (5, _FIXED32),
    dtypes.float64: (6, _FIXED64),
    **dict.fromkeys([dtypes.int8, dtypes.int16, dtypes.int32], (7, _VARINT)),
    **dict.fromkeys([dtypes.uint8, dtypes.uint16], (7, _VARINT)),
    dtypes.string: (8, _DELIMITED),
    dtypes.complex64: (9, _FIXED32),
    dtypes.int64: (10, _VARINT),
    dtypes.bool: (11, _VARINT),
    dtypes.complex128: (12, _FIXED64),
    **dict.fromkeys([dtypes.float16, dtypes.bfloat16], (13, _VARINT)),
    dtypes.uint32: (16, _VARINT),
    dtypes.uint64: (17, _VARINT),
}
"""The number and wire type of the list that holds each dtype's values, if no raw content does."""

_BY_CODE = {dtype.as_datatype_enum: dtype for dtype in VALUE_FIELDS}


class _Headers(NamedTuple):
    codes: np.ndarray
    ranks: np.ndarray
    shapes: np.ndarray
    contents: Strings


def tensor_proto_type(data: bytes) -> tuple[DType, tuple[int, ...]] | None:
    """The dtype and shape, if these bytes are a TensorProto that holds all of its values."""
    record = Strings.from_bytes([data])
    try:
        headers = _read_headers(record)
        dtype, shape = _BY_CODE.get(int(headers.codes[0])), tuple(headers.shapes[0].tolist())
        # Every writer puts the shape straight after the dtype.
        if dtype is None or data[2:3] != b"\x12":
            return None
        count, raw_size = math.prod(shape), int(headers.contents.lengths[0])
        if raw_size:
            return (dtype, shape) if raw_size == count * dtype.size else None
        return (dtype, shape) if len(_listed_values(record, dtype)[0]) == count else None
    except OpError:
        return None


def looks_like_tensor_proto(data: bytes) -> bool:
    """Whether these bytes could have come from `serialize_tensor`."""
    return tensor_proto_type(data) is not None


def parse_tensors(records: Strings, dtype: DType) -> Column:
    """The tensor in each of one or more records, which are in a vector."""
    headers = _read_headers(records)
    if (row := _first(headers.codes != dtype.as_datatype_enum)) is not None:
        found = _BY_CODE.get(int(headers.codes[row]))
        raise InvalidArgumentError(
            f"expected a tensor of {dtype.name}, but the TensorProto holds "
            f"{found.name if found else 'no known dtype'}"
        ).at_row(row)
    counts = _value_counts(headers, dtype)
    is_raw = headers.contents.lengths > 0
    if not is_raw.any():
        return _shaped(_padded_lists(records, counts, dtype), counts, headers)
    if (is_raw | (counts == 0)).all() and dtype is not dtypes.string:
        return _shaped(_raw_values(headers.contents, counts, dtype), counts, headers)
    if len(records) == 1:
        return _shaped(_raw_strings(headers.contents, int(counts[0])), counts, headers)
    return columns.from_values([_parse_row(records, row, dtype) for row in range(len(records))])


def serialize_tensors(values: Value, shapes: np.ndarray) -> Strings:
    """A TensorProto for each row of `shapes`, which take their turns at the flat `values`."""
    dtype, counts = arrays.dtype_of(values), shapes.prod(axis=1)
    if dtype is dtypes.string:
        number, splits, spans = VALUE_FIELDS[dtype][0], columns.splits_of(counts), values
    else:
        number, splits = _CONTENT, columns.splits_of(counts > 0)
        spans = Strings.end_to_end(values.ravel().view(np.uint8), counts[counts > 0] * dtype.size)
    written = _tensor_proto.write(dtype.as_datatype_enum, shapes, number, splits, *spans.spans())
    return Strings.end_to_end(*written)


def _first(faulty: np.ndarray) -> int | None:
    return int(faulty.argmax()) if faulty.any() else None


def _malformed(row: int) -> InvalidArgumentError:
    message = "the bytes are not a TensorProto: they are cut short, damaged, or other data"
    return InvalidArgumentError(message).at_row(row)


def _parse_row(records: Strings, row: int, dtype: DType) -> Value:
    try:
        return parse_tensors(records[row : row + 1], dtype).at(0)
    except OpError as error:
        error.at_row(row)
        raise


def _read_headers(records: Strings) -> _Headers:
    try:
        codes, ranks, starts, lengths, shapes = _tensor_proto.read_headers(*records.spans())
    except _tensor_proto.Malformed as fault:
        raise _malformed(*fault.args) from None
    return _Headers(codes, ranks, shapes, Strings(records.data, starts, lengths))


def _value_counts(headers: _Headers, dtype: DType) -> np.ndarray:
    """How many values each shape has. A few bytes can state a huge one, so it has a limit."""
    with np.errstate(over="ignore"):
        extents = np.maximum(headers.shapes, 1).prod(axis=1, dtype=np.float64) * dtype.size
    # NumPy cannot describe even an empty array whose other sizes multiply to more than this.
    allowed = np.where(headers.shapes.all(axis=1), limits.max_record_bytes, 2**62)
    if (row := _first(extents > allowed)) is not None:
        raise ResourceExhaustedError(
            f"a {dtype.name} tensor of shape {headers.shapes[row, : headers.ranks[row]].tolist()} "
            f"is over the limit of {limits.max_record_bytes} bytes; "
            "raise headrace.limits.max_record_bytes to parse it"
        ).at_row(row)
    return headers.shapes.prod(axis=1)


def _raw_values(contents: Strings, counts: np.ndarray, dtype: DType) -> np.ndarray:
    if (row := _first(contents.lengths != counts * dtype.size)) is not None:
        raise InvalidArgumentError(
            f"the TensorProto's shape needs {counts[row] * dtype.size} bytes of {dtype.name}, "
            f"but it holds {contents.lengths[row]}"
        ).at_row(row)
    raw = contents.joined()
    if dtype is dtypes.bool and (at := _first(raw > 1)) is not None:
        row = int(counts.cumsum().searchsorted(at, "right"))
        raise InvalidArgumentError(f"the TensorProto holds {raw[at]} as a bool").at_row(row)
    return raw.view(dtype.numpy)


def _raw_strings(content: Strings, count: int) -> Strings:
    """The raw content of strings is a varint for each length, and then all the bytes."""
    raw = content.joined()
    ends = np.flatnonzero(raw < 0x80)[:count] + 1
    if not 0 < count == len(ends):
        raise _malformed(0)
    as_list = serialize_tensors(raw[: ends[-1]], ends[None, -1:])
    lengths = _read_lists(as_list, _CONTENT, _VARINT)[0].view(np.int64)
    if lengths.min() < 0 or sum(lengths.tolist()) != len(raw) - ends[-1]:
        raise _malformed(0)
    return Strings.end_to_end(raw[ends[-1] :], lengths)


def _read_lists(records: Strings, number: int, wire_type: int) -> tuple[np.ndarray, ...]:
    try:
        return _tensor_proto.read_lists(*records.spans(), number, wire_type)
    except _tensor_proto.Malformed as fault:
        raise _malformed(*fault.args) from None


def _listed_values(records: Strings, dtype: DType) -> tuple[Value, np.ndarray]:
    number, wire_type = VALUE_FIELDS[dtype]
    raw, lengths, splits = _read_lists(records, number, wire_type)
    if dtype is dtypes.string:
        return Strings(records.data, raw.view(np.int64), lengths), splits
    if dtype.is_complex:
        if (row := _first(splits[1:] % 2 == 1)) is not None:
            raise _malformed(row)
        splits = splits // 2
    if wire_type == _VARINT:
        raw = raw.view(np.int64).astype(np.uint16 if dtype.is_floating else dtype.numpy)
    return raw.view(dtype.numpy), splits


def _padded_lists(records: Strings, counts: np.ndarray, dtype: DType) -> Value:
    """The listed values. A short list repeats its last value, and an empty one stands for zeros."""
    values, splits = _listed_values(records, dtype)
    found = np.diff(splits)
    if (row := _first(found > counts)) is not None:
        raise InvalidArgumentError(
            f"the TensorProto's shape has room for {counts[row]} values, but it holds {found[row]}"
        ).at_row(row)
    if (found == counts).all():
        return values
    empty = splits[:-1][found == 0]
    values = arrays.rearranged(lambda array: np.insert(array, empty, 0), values)
    found = np.maximum(found, 1)
    repeats = np.ones(len(values), np.int64)
    repeats[found.cumsum() - 1] += counts - found
    return arrays.rearranged(lambda array: array.repeat(repeats), values)


def _shaped(flat: Value, counts: np.ndarray, headers: _Headers) -> Column:
    shapes, ranks = headers.shapes, headers.ranks
    if (ranks == ranks[0]).all():
        if (shapes == shapes[0]).all():
            return Stacked(flat.reshape((len(shapes), *shapes[0])))
        if (shapes[:, 1:] == shapes[0, 1:]).all():
            splits = columns.splits_of(shapes[:, 0])
            return columns.Varying(flat.reshape((splits[-1], *shapes[0, 1:])), splits)
    splits = columns.splits_of(counts)
    return columns.Listed(
        [
            flat[splits[row] : splits[row + 1]].reshape(tuple(shapes[row, :rank]))
            for row, rank in enumerate(ranks)
        ]
    )
