"""The parser of TensorProtos."""

import math
from collections.abc import Iterator
from random import Random
from typing import Any

from inputs import columns, mutated, size
from outcomes import attempt
from wire import DELIMITED, VARINT, Writer

from headrace.records.examples import parse_tensors, tensor_proto_type
from headrace.records.examples.tensor_protos import VALUE_FIELDS
from headrace.values import dtypes

_WILD_SIZES = [-1, 0, 1, 1 << 16, 1 << 31, 1 << 32, 1 << 62, -(1 << 63)]


def _raw_content(writer: Writer, dtype: dtypes.DType, count: int) -> bytes:
    if dtype is dtypes.string:
        lengths = [size(writer.rng, 140) for _ in range(count)]
        return b"".join(map(writer.varint, lengths)) + writer.rng.randbytes(sum(lengths))
    return bytes(count) if dtype is dtypes.bool else writer.rng.randbytes(count * dtype.size)


def _record(rng: Random, dtype: dtypes.DType) -> bytes:
    writer = Writer(rng)
    shape = [size(rng, 64), size(rng, 3), size(rng, 2)][: rng.randint(0, 3)]
    count = size(rng, 8) if writer.is_odd() else math.prod(shape)
    if writer.is_odd():
        shape += rng.choices([1, rng.choice(_WILD_SIZES)], k=size(rng, 300))
    axes = [writer.message(2, [writer.field(1, VARINT, writer.varint(n))]) for n in shape]
    fields = [
        writer.field(1, VARINT, writer.varint(dtype.as_datatype_enum)),
        writer.message(2, axes),
    ]
    if rng.random() < 0.4:
        fields.append(writer.field(4, DELIMITED, _raw_content(writer, dtype, count)))
    else:
        fields += writer.values(*VALUE_FIELDS[dtype], count * (2 if dtype.is_complex else 1))
    return mutated(rng, writer.joined(fields), 0.2)


def generate(rng: Random) -> dict[str, Any]:
    dtype = rng.choice([*VALUE_FIELDS])
    return {"records": [_record(rng, dtype) for _ in range(rng.randint(1, 3))], "dtype": dtype.name}


def run(records: list[bytes], dtype: str) -> Iterator:
    yield tensor_proto_type(records[0])
    for column in columns(records):
        yield attempt(parse_tensors, column, dtypes.as_dtype(dtype))
