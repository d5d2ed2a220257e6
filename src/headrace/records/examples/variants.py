"""TensorProtos of dtype variant, in which TensorFlow stores ragged and sparse tensors.

The raw content is the length of each item as a varint, and then the items. An item is a
VariantTensorDataProto: the name of a type, and the TensorProtos that make up its value.
"""

from __future__ import annotations

import numpy as np

from headrace.errors import DataLossError
from headrace.records.proto_fields import bytes_field, joined_rows, varints
from headrace.values import dtypes
from headrace.values.strings import Strings

_CONTENT, _TYPE_NAME, _TENSORS = bytes_field(4), bytes_field(1), bytes_field(3)
_MOST_LENGTH_BYTES = 5
_RAGGED, _PLAIN = b"RaggedTensorVariant", b"tensorflow::Tensor"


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


def unpack_variants(records: Strings, width: int, as_one: bool) -> Strings:
    """The reverse of `pack_variants`, for rows of `width` TensorProtos."""
    content, counts = _CONTENT.read(records)
    _require(counts == 1)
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
        message = "the record does not hold a ragged or sparse tensor of the expected kind"
        raise DataLossError(message).at_row(int(sound.argmin()))
