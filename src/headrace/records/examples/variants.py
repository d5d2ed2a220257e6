"""TensorProtos of dtype variant, in which TensorFlow stores ragged and sparse tensors.

The raw content is the length of each item as a varint, and then the items. An item is a
VariantTensorDataProto: the name of a type, and the TensorProtos that make up its value.
TensorFlow gives each row of a batch items of its own.
"""

from __future__ import annotations

import math

import numpy as np

from headrace.errors import DataLossError, OpError
from headrace.records.examples.tensor_protos import parse_tensors, serialize_tensors
from headrace.records.examples.variant_batches import ragged_batch, sparse_batch
from headrace.records.proto_fields import bytes_field, int64_field, joined_rows, varints
from headrace.values import arrays, dtypes
from headrace.values.dtypes import DType
from headrace.values.strings import Strings

_CONTENT, _TYPE_NAME, _TENSORS = bytes_field(4), bytes_field(1), bytes_field(3)
_SHAPE, _AXES, _SIZE = bytes_field(2), bytes_field(2), int64_field(1)
_MOST_LENGTH_BYTES = 5
_RAGGED, _PLAIN = b"RaggedTensorVariant", b"tensorflow::Tensor"
_WRONG_KIND = "the record does not hold a ragged or sparse tensor of the expected kind"


def pack_variants(tensors: Strings, as_one: bool) -> Strings:
    """A TensorProto for each row of TensorProtos: one ragged item, or else an item for each."""
    rows, width = tensors.shape
    count = rows if as_one else rows * width
    ones, items = np.ones(count, np.int64), count // rows
    name = _TYPE_NAME.written(Strings.from_bytes([_RAGGED if as_one else _PLAIN]), ones[:1])
    parts = _TENSORS.written(tensors.reshape((-1,)), ones * (width // items))
    bodies = joined_rows([name[ones - 1], parts], ones)
    each = np.full(rows, items)
    halves = [joined_rows([varints(bodies.lengths)], each), joined_rows([bodies], each)]
    content = _CONTENT.written(joined_rows(halves, ones[:rows]), ones[:rows])
    head = Strings.from_bytes([_head(() if as_one else (width,))])
    return joined_rows([head[ones[:rows] - 1], content], ones[:rows])


def _head(shape: tuple[int, ...]) -> bytes:
    """The dtype and the shape, which are the first fields of every TensorProto."""
    sizes = b"".join(b"\x12\x02\x08%c" % size for size in shape)
    return b"\x08%c\x12%c%b" % (dtypes.variant.as_datatype_enum, len(sizes), sizes)


def unpack_variants(records: Strings, parts: tuple[DType, ...], as_one: bool) -> Strings:
    """The reverse of `pack_variants`, for rows of TensorProtos with these dtypes."""
    (content, counts), (shapes, shape_counts) = _CONTENT.read(records), _SHAPE.read(records)
    _require((counts == 1) & (shape_counts == 1))
    if not (is_batch := _AXES.read(shapes)[1] > (0 if as_one else 1)).any():
        return _unpacked(content, len(parts), as_one)
    rows = []
    for at in range(len(records)):
        one = slice(at, at + 1)
        try:
            if is_batch[at]:
                shape = _SIZE.read(_AXES.read(shapes[one])[0])[0].tolist()
                rows.append(_joined(content[one], shape, parts, as_one))
            else:
                rows.append(_unpacked(content[one], len(parts), as_one)[0])
        except (OpError, ValueError, IndexError, TypeError):
            raise DataLossError(_WRONG_KIND).at_row(at) from None
    return arrays.stack(rows)


def _joined(content: Strings, shape: list[int], parts: tuple[DType, ...], ragged: bool) -> Strings:
    """The TensorProtos of a whole batch, from those of its rows."""
    items = math.prod(shape)
    lengths = np.frombuffer(content.item()[: items * _MOST_LENGTH_BYTES], np.uint8)
    skipped = np.flatnonzero(lengths < 0x80)[items - 1] + 1
    bodies = Strings(content.data, content.starts + skipped, content.lengths - skipped)
    batch, kinds = (shape, parts[len(shape) :]) if ragged else (shape[:-1], parts)
    table = _TENSORS.read(bodies)[0].reshape((math.prod(batch), len(kinds)))
    rows = [parse_tensors(table[:, at].copy(), kind).values() for at, kind in enumerate(kinds)]
    whole = ragged_batch(batch, rows, parts[0].numpy) if ragged else sparse_batch(batch, rows)
    return arrays.concatenate(
        [serialize_tensors(part.reshape((-1,)), np.array([part.shape])) for part in whole]
    )


def _unpacked(content: Strings, width: int, as_one: bool) -> Strings:
    for _ in range(1 if as_one else width):
        content = _after_varint(content)
    # Items that follow one another read as one, with the tensors of all.
    tensors, counts = _TENSORS.read(content)
    _require(counts == width)
    return tensors.reshape((-1, width))


def _after_varint(content: Strings) -> Strings:
    _require(content.lengths >= _MOST_LENGTH_BYTES)
    is_last = content.data[content.starts[:, None] + np.arange(_MOST_LENGTH_BYTES)] < 0x80
    sizes = is_last.argmax(axis=1) + 1
    return Strings(content.data, content.starts + sizes, content.lengths - sizes)


def _require(sound: np.ndarray) -> None:
    if not sound.all():
        raise DataLossError(_WRONG_KIND).at_row(int(sound.argmin()))
