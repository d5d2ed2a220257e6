"""Fields of protobuf messages of any type, to columns and back. protobuf reads the descriptors."""

from __future__ import annotations

import os
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from headrace.errors import DataLossError
from headrace.kernels import _proto_field
from headrace.records.files import read_file
from headrace.values import arrays, dtypes
from headrace.values.arrays import Value
from headrace.values.columns import splits_of
from headrace.values.dtypes import DType, float32, float64, int32, int64, string, uint32, uint64
from headrace.values.strings import Strings

_VARINT, _FIXED64, _DELIMITED, _FIXED32 = 0, 1, 2, 5


class _Kind(NamedTuple):
    """How a type of field is stored, and the dtypes that it can be read as, its own first."""

    wire_type: int
    dtypes: tuple[DType, ...]
    zigzag: bool = False


_KINDS = {
    "DOUBLE": _Kind(_FIXED64, (float64,)),
    "FLOAT": _Kind(_FIXED32, (float32, float64)),
    "INT64": _Kind(_VARINT, (int64,)),
    "UINT64": _Kind(_VARINT, (uint64,)),
    "INT32": _Kind(_VARINT, (int32, int64)),
    "FIXED64": _Kind(_FIXED64, (uint64,)),
    "FIXED32": _Kind(_FIXED32, (uint32, uint64)),
    "BOOL": _Kind(_VARINT, (dtypes.bool,)),
    "STRING": _Kind(_DELIMITED, (string,)),
    "MESSAGE": _Kind(_DELIMITED, (string,)),
    "BYTES": _Kind(_DELIMITED, (string,)),
    "UINT32": _Kind(_VARINT, (uint32, uint64)),
    "ENUM": _Kind(_VARINT, (int32,)),
    "SFIXED32": _Kind(_FIXED32, (int32, int64)),
    "SFIXED64": _Kind(_FIXED64, (int64,)),
    "SINT32": _Kind(_VARINT, (int32, int64), zigzag=True),
    "SINT64": _Kind(_VARINT, (int64,), zigzag=True),
}


class ProtoField(NamedTuple):
    """One field of a message type, as the tensor of `dtype` that stands for it."""

    number: int
    kind: _Kind
    repeated: bool
    dtype: DType
    default: Any

    def read(self, messages: Strings) -> tuple[Value, np.ndarray]:
        """The values in a vector of messages, and how many each has."""
        counts = np.empty(messages.size, np.int64)
        self._collect(messages, counts, 0)
        raw, lengths = self._collect(messages, counts, int(counts.sum()))
        if self.dtype is string:
            values: Value = Strings(messages.data, raw.view(np.int64), lengths)
        else:
            values = self._numbers(raw).astype(self.dtype.numpy, copy=False)
        if self.repeated or counts.max(initial=0) <= 1:
            return values, counts
        # Of several values for a field that holds one, the last counts.
        return values[counts.cumsum()[counts > 0] - 1], np.minimum(counts, 1)

    def written(self, values: Value, counts: np.ndarray) -> Strings:
        """The field as it stands in each message, which has `counts` of the values."""
        tag = varints(np.array([self.number << 3 | self.kind.wire_type], np.uint64))
        tags = tag[np.zeros(len(values), np.int64)]
        if self.dtype is string:
            return joined_rows([tags, varints(values.lengths), values], counts)
        return joined_rows([tags, self._stored(values)], counts)

    def _collect(self, messages: Strings, counts: np.ndarray, room: int) -> tuple[Any, Any]:
        wire_type = self.kind.wire_type
        raw = np.empty(room, np.uint32 if wire_type == _FIXED32 else np.uint64)
        lengths = np.empty(room, np.int64)
        outputs = counts, raw.view(np.uint8), lengths
        if (row := _proto_field.collect(*messages.spans(), self.number, wire_type, *outputs)) >= 0:
            found = messages[row].item()[:40]
            raise DataLossError(f"this is no protobuf message: {found!r}").at_row(row)
        return raw, lengths

    def _numbers(self, raw: np.ndarray) -> np.ndarray:
        own = self.kind.dtypes[0].numpy
        if self.kind.wire_type != _VARINT:
            return raw.view(own)
        if self.kind.zigzag:
            raw = raw.astype(f"u{own.itemsize}")
            raw = raw >> 1 ^ -(raw & 1)
        return raw.astype(own)

    def _stored(self, values: np.ndarray) -> Strings:
        own = values.astype(self.kind.dtypes[0].numpy)
        if self.kind.wire_type != _VARINT:
            return Strings.end_to_end(own.view(np.uint8), np.full(len(own), own.itemsize))
        wide = own.astype(np.int64)
        return varints(wide << 1 ^ wide >> 63 if self.kind.zigzag else wide)


def bytes_field(number: int) -> ProtoField:
    """A repeated field of bytes or messages."""
    return ProtoField(number, _KINDS["BYTES"], True, string, b"")


def int64_field(number: int) -> ProtoField:
    """A field of one int64."""
    return ProtoField(number, _KINDS["INT64"], False, int64, 0)


def varints(numbers: np.ndarray) -> Strings:
    """Each number as protobuf writes it."""
    rests = numbers.astype(np.uint64)[:, None] >> np.arange(0, 70, 7, dtype=np.uint64)
    data = rests.astype(np.uint8) & 0x7F
    data[:, :-1] |= (rests[:, 1:] > 0) * np.uint8(0x80)
    lengths = 1 + (rests[:, 1:] > 0).sum(axis=1)
    return Strings(data.ravel(), np.arange(len(numbers)) * 10, lengths)


def joined_rows(parts: list[Strings], counts: np.ndarray) -> Strings:
    """A string for each run of `counts` rows, in which the parts take turns."""
    in_turn = arrays.stack(parts, axis=1)
    sizes = np.diff(splits_of(in_turn.lengths.sum(axis=1))[splits_of(counts)])
    return Strings.end_to_end(in_turn.joined(), sizes)


def find_fields(
    source: bytes, message_type: str, names: tuple[str, ...], types: tuple[DType, ...]
) -> list[ProtoField]:
    """The named fields of a type in `source`: "local://", "bytes://..." or a file's path.

    The last two hold a FileDescriptorSet. The first means the types that Python has imported.
    """
    if len(names) != len(types):
        raise ValueError(f"there are {len(names)} field names, but {len(types)} dtypes")
    pool = _pool(source)
    try:
        message = pool.FindMessageTypeByName(message_type)
    except KeyError:
        raise ValueError(f"the descriptor source has no message type {message_type!r}") from None
    return [_field(pool, message, name, dtype) for name, dtype in zip(names, types, strict=True)]


def _pool(source: bytes) -> Any:
    from google.protobuf import descriptor_pool

    if source in (b"", b"local://"):
        return descriptor_pool.Default()
    if source.startswith(b"bytes://"):
        return _pool_of(source.removeprefix(b"bytes://"))
    return _pool_of(read_file(os.fsdecode(source)).item())


@lru_cache(maxsize=16)
def _pool_of(descriptor_set: bytes) -> Any:
    from google.protobuf import descriptor_pb2, descriptor_pool, message

    pool = descriptor_pool.DescriptorPool()
    try:
        for file in descriptor_pb2.FileDescriptorSet.FromString(descriptor_set).file:
            pool.Add(file)
    except (message.DecodeError, TypeError) as error:
        raise ValueError(f"the descriptor source is no sound FileDescriptorSet: {error}") from None
    return pool


def _field(pool: Any, message: Any, name: str, dtype: DType) -> ProtoField:
    from google.protobuf.descriptor_pb2 import FieldDescriptorProto

    extensions = {each.full_name: each for each in pool.FindAllExtensions(message)}
    field = message.fields_by_name.get(name) or extensions.get(name)
    if field is None:
        raise ValueError(f"{message.full_name} has no field {name!r}")
    type_name = FieldDescriptorProto.Type.Name(field.type).removeprefix("TYPE_")
    kind = _KINDS.get(type_name)
    if kind is None or dtype not in kind.dtypes:
        raise ValueError(f"{name} is of type {type_name.lower()}, which cannot be {dtype.name}")
    # Only a repeated field has a list for a default.
    default, repeated = field.default_value, field.default_value == []
    if repeated or default is None:
        default = b"" if dtype is string else dtype.numpy.type(0)
    return ProtoField(field.number, kind, repeated, dtype, default)
