"""`decode_proto` and `encode_proto`."""

import struct

from conformance import make
from conformance.answers import error_names

# Each field's name is its type, and its number is that type's number in a descriptor.
TYPES = {
    1: ("double", "float64"),
    2: ("float", "float32"),
    3: ("int64", "int64"),
    4: ("uint64", "uint64"),
    5: ("int32", "int32"),
    6: ("fixed64", "uint64"),
    7: ("fixed32", "uint32"),
    8: ("bool", "bool"),
    12: ("bytes", "string"),
    13: ("uint32", "uint32"),
    15: ("sfixed32", "int32"),
    16: ("sfixed64", "int64"),
    17: ("sint32", "int32"),
    18: ("sint64", "int64"),
}


def number(field, value):
    return make.varint(field << 3) + make.varint(value)


def described(name, at, kind, label, default=None):
    field = make.field(1, name.encode()) + number(3, at) + number(4, label) + number(5, kind)
    return make.field(2, field + (make.field(7, default) if default else b""))


def descriptors():
    fields = [described(name, kind, kind, 3) for kind, (name, _) in TYPES.items()]
    fields += [described("one", 20, 5, 1, b"7"), described("word", 21, 9, 1, b"none")]
    message = make.field(1, b"All") + b"".join(fields)
    return make.field(1, make.field(1, b"all.proto") + make.field(4, message))


SOURCE = b"bytes://" + descriptors()
FULL = b"".join(
    [
        make.field(1, struct.pack("<2d", 1.5, -2)),
        b"\x15" + struct.pack("<f", 0.25),
        number(3, -3) + make.field(3, b"\x01\x02"),
        number(4, 2**63 + 1) + number(5, -1),
        make.field(6, struct.pack("<Q", 2**64 - 1)) + make.field(7, struct.pack("<I", 2**32 - 1)),
        number(8, 1) + number(8, 0) + make.field(12, b"a") + make.field(12, b""),
        number(13, 2**32 - 1) + make.field(15, struct.pack("<i", -5)),
        make.field(16, struct.pack("<q", -6)) + number(17, 2**32 - 1) + number(18, 5),
        number(20, 1) + number(20, 2) + make.field(21, b"mill") + number(99, 1),
    ]
)


def decoded(tf, messages, source=SOURCE):
    fields = [*TYPES.values(), ("one", "int32"), ("word", "string")]
    names, types = [name for name, _ in fields], [getattr(tf, dtype) for _, dtype in fields]
    return names, *tf.io.decode_proto(messages, "All", names, types, source)


def case_every_type(tf, tmp):
    names, sizes, values = decoded(tf, [FULL, b"", number(3, 4)])
    return {"sizes": sizes, **dict(zip(names, values, strict=True))}


def case_other_shapes_and_sources(tf, tmp):
    path = make.file(tmp / "all.desc", descriptors())
    return [decoded(tf, messages, path)[2][2] for messages in (FULL, b"", [[FULL], [b""]])]


def case_wider_dtypes(tf, tmp):
    names = ["sint32", "float", "int32", "fixed32"]
    return tf.io.decode_proto(
        FULL, "All", names, [tf.int64, tf.float64, tf.int64, tf.uint64], SOURCE
    )


def case_examples_need_no_descriptors(tf, tmp):
    record = make.example({"a": [1], "b": b"x"})
    (features,) = tf.io.decode_proto(record, "tensorflow.Example", ["features"], [tf.string]).values
    return tf.io.decode_proto(features, "tensorflow.Features", ["feature"], [tf.string])


def case_encoding(tf, tmp):
    names, sizes, values = decoded(tf, [FULL, b""])
    return tf.io.encode_proto(sizes, values, names, "All", SOURCE)


def case_mistakes(tf, tmp):
    return error_names(
        lambda: decoded(tf, FULL[:-9]),
        lambda: tf.io.decode_proto(b"", "None", ["one"], [tf.int32], SOURCE),
        lambda: tf.io.decode_proto(b"", "All", ["two"], [tf.int32], SOURCE),
        lambda: tf.io.decode_proto(b"", "All", ["one"], [tf.string], SOURCE),
        lambda: tf.io.decode_proto(b"", "All", ["one"], [tf.int32], b"bytes://junk"),
        lambda: tf.io.encode_proto([2], [[1]], ["int32"], "All", SOURCE),
    )
