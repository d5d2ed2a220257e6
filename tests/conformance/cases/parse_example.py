"""Example, SequenceExample and TensorProto parsing, and the tf.train message classes.

A case whose name ends in `_fails` is meant to raise.
"""

import struct

import numpy as np
from conformance import make

NO_INTS = np.zeros(0, np.int64)
NO_FLOATS = np.zeros(0, np.float32)


def wrap(**encoded):
    """An Example from Features that are already encoded."""
    return make.field(1, b"".join(make.entry(name, value) for name, value in encoded.items()))


def one(tf, serialized, feature):
    return tf.io.parse_single_example(serialized, {"x": feature})["x"]


def many(tf, rows, feature):
    """Parse feature "x" from a batch; a row of `...` is an Example without it."""
    batch = [make.example({} if row is ... else {"x": row}) for row in rows]
    return tf.io.parse_example(batch, {"x": feature})["x"]


def proto(dtype, shape, body):
    dims = b"".join(make.field(2, b"\x08" + make.varint(size)) for size in shape)
    return bytes([8, dtype]) + make.field(2, dims) + body


# FixedLenFeature


def case_fixed_scalars_of_each_kind(tf, tmp):
    serialized = make.example({"i": [7], "f": [0.1], "s": b"seven", "unread": [1, 2]})
    kinds = {"i": tf.int64, "f": tf.float32, "s": tf.string}
    return tf.io.parse_single_example(
        serialized, {k: tf.io.FixedLenFeature([], t) for k, t in kinds.items()}
    )


def case_fixed_shapes_of_one_list(tf, tmp):
    serialized = make.example({"x": range(6)})
    return [
        one(tf, serialized, tf.io.FixedLenFeature(shape, tf.int64))
        for shape in ([6], (2, 3), [1, 3, 2], 6)
    ]


def case_fixed_integer_extremes(tf, tmp):
    values = [0, 127, 128, 16383, 16384, 2**31, 2**56, 2**63 - 1, -1, -(2**63)]
    return one(tf, make.example({"x": values}), tf.io.FixedLenFeature([10], tf.int64))


def case_fixed_floats_keep_their_bits(tf, tmp):
    bits = np.uint32([0x80000000, 0x7F800000, 0xFF800000, 0x7FC00001, 1, 0x7F7FFFFF])
    parsed = one(
        tf, make.example({"x": bits.view(np.float32)}), tf.io.FixedLenFeature([6], tf.float32)
    )
    return parsed.numpy().view(np.uint32)


def case_fixed_strings_keep_zero_bytes(tf, tmp):
    return many(tf, [[b"a\0\0", b""], [b"\0", b"\xff\xfe"]], tf.io.FixedLenFeature([2], tf.string))


def case_fixed_defaults_fill_missing_rows(tf, tmp):
    return [
        many(tf, [[1], ..., [3]], tf.io.FixedLenFeature([], tf.int64, default_value=-1)),
        many(
            tf,
            [..., [1.0, 2.0, 3.0, 4.0]],
            tf.io.FixedLenFeature([2, 2], tf.float32, [0, 0.5, 1, 1.5]),
        ),
        many(tf, [..., b"x"], tf.io.FixedLenFeature([1], tf.string, "né")),
        many(tf, [...], tf.io.FixedLenFeature([2], tf.int64, tf.zeros([2], tf.int64))),
    ]


def case_fixed_feature_without_a_kind_takes_the_default(tf, tmp):
    return many(tf, [None, [4]], tf.io.FixedLenFeature([], tf.int64, 9))


def case_fixed_empty_list_with_a_default_fails(tf, tmp):
    return many(tf, [NO_INTS], tf.io.FixedLenFeature([], tf.int64, 9))


def case_fixed_missing_key_fails(tf, tmp):
    return many(tf, [[1], ...], tf.io.FixedLenFeature([], tf.int64))


def case_fixed_wrong_kind_fails(tf, tmp):
    return many(tf, [[1]], tf.io.FixedLenFeature([], tf.float32, 0.0))


def case_fixed_counts_that_only_add_up_over_the_batch_fails(tf, tmp):
    return many(tf, [[1, 2, 3], [4]], tf.io.FixedLenFeature([2], tf.int64))


def case_fixed_too_few_floats_fails(tf, tmp):
    return one(tf, make.example({"x": [1.0]}), tf.io.FixedLenFeature([2], tf.float32))


def case_no_features_fails(tf, tmp):
    return tf.io.parse_single_example(make.example({"x": [1]}), {})


def case_feature_specs_are_named_tuples(tf, tmp):
    fixed = tf.io.FixedLenFeature([2], tf.int64)
    steps = tf.io.FixedLenSequenceFeature([], tf.string)
    shape, dtype, default = fixed
    same = fixed == tf.io.FixedLenFeature(shape=[2], dtype=tf.int64, default_value=None)
    return (
        shape,
        dtype.name,
        default,
        same,
        steps.allow_missing,
        tf.io.VarLenFeature(tf.float32).dtype.name,
    )


# Lists of any length


def case_varlen_single(tf, tmp):
    feature = tf.io.VarLenFeature(tf.int64)
    return one(tf, make.example({"x": [5, 0, 7]}), feature), one(tf, make.example({}), feature)


def case_varlen_batch_with_every_sort_of_gap(tf, tmp):
    return many(tf, [[1.5], ..., NO_FLOATS, [2.5, 3.5], None], tf.io.VarLenFeature(tf.float32))


def case_varlen_wrong_kind_fails(tf, tmp):
    return many(tf, [[1], b"two"], tf.io.VarLenFeature(tf.int64))


def case_fixed_sequence_pads_the_batch(tf, tmp):
    rows = [[1, 2, 3, 4], ..., [5, 6]]
    return [
        many(tf, rows, tf.io.FixedLenSequenceFeature([], tf.int64, allow_missing=True)),
        many(
            tf,
            rows,
            tf.io.FixedLenSequenceFeature([2], tf.int64, allow_missing=True, default_value=-1),
        ),
        many(
            tf,
            [[b"a", b"b"], b"c"],
            tf.io.FixedLenSequenceFeature([], tf.string, allow_missing=True),
        ),
    ]


def case_fixed_sequence_single_and_absent(tf, tmp):
    feature = tf.io.FixedLenSequenceFeature([2], tf.float32, allow_missing=True)
    return one(tf, make.example({"x": [1.0, 2.0, 3.0, 4.0]}), feature), one(tf, b"", feature)


def case_fixed_sequence_partial_row_fails(tf, tmp):
    return many(tf, [[1, 2, 3]], tf.io.FixedLenSequenceFeature([2], tf.int64, allow_missing=True))


def case_fixed_sequence_without_allow_missing_fails(tf, tmp):
    return many(tf, [[1]], tf.io.FixedLenSequenceFeature([], tf.int64))


def case_ragged_batch_and_single(tf, tmp):
    return [
        many(tf, [[1, 2], ..., [3]], tf.io.RaggedFeature(tf.int64)),
        many(tf, [b"a", [b"b", b"c"]], tf.io.RaggedFeature(tf.string, row_splits_dtype=tf.int64)),
        one(tf, make.example({"x": [0.5, 1.5]}), tf.io.RaggedFeature(tf.float32)),
    ]


def case_ragged_with_row_lengths(tf, tmp):
    feature = tf.io.RaggedFeature(
        tf.int64, value_key="v", partitions=[tf.io.RaggedFeature.RowLengths("n")]
    )
    batch = [make.example({"v": [1, 2, 3], "n": [2, 0, 1]}), make.example({"v": [4], "n": [1]})]
    return one(tf, batch[0], feature), tf.io.parse_example(batch, {"x": feature})["x"]


# The shape of the input


def case_parse_example_takes_a_scalar(tf, tmp):
    spec = {"x": tf.io.FixedLenFeature([2], tf.int64), "y": tf.io.VarLenFeature(tf.string)}
    return tf.io.parse_example(make.example({"x": [1, 2], "y": [b"a", b"b"]}), spec)


def case_parse_example_takes_an_empty_batch(tf, tmp):
    spec = {"x": tf.io.FixedLenFeature([2], tf.int64), "y": tf.io.VarLenFeature(tf.float32)}
    return tf.io.parse_example(tf.constant([], tf.string), spec)


def case_version_one_spellings(tf, tmp):
    v1 = tf.compat.v1
    spec = {"raw": v1.FixedLenFeature([], tf.string), "tags": v1.VarLenFeature(tf.int64)}
    serialized = make.example({"raw": b"\x01\x02", "tags": [3]})
    row = v1.parse_single_example(serialized, features=spec)
    return (
        v1.decode_raw(row["raw"], tf.uint8),
        row["tags"],
        v1.parse_example([serialized] * 2, spec),
    )


# The wire format


def case_wire_unpacked_lists(tf, tmp):
    ints = make.field(3, b"".join(b"\x08" + make.varint(value) for value in (1, -2, 300)))
    floats = make.field(2, b"".join(b"\x0d" + struct.pack("<f", value) for value in (0.5, -8)))
    serialized = wrap(i=ints, f=floats)
    fixed = {"i": tf.io.FixedLenFeature([3], tf.int64), "f": tf.io.FixedLenFeature([2], tf.float32)}
    varlen = {"i": tf.io.VarLenFeature(tf.int64), "f": tf.io.VarLenFeature(tf.float32)}
    return tf.io.parse_single_example(serialized, fixed), tf.io.parse_single_example(
        serialized, varlen
    )


def case_wire_last_duplicate_key_wins(tf, tmp):
    serialized = make.field(
        1, make.entry("x", make.feature([1, 2])) + make.entry("x", make.feature([3]))
    )
    return one(tf, serialized, tf.io.FixedLenFeature([], tf.int64)), one(
        tf, serialized, tf.io.VarLenFeature(tf.int64)
    )


def case_wire_concatenated_examples_merge(tf, tmp):
    serialized = make.example({"a": [1], "b": [2]}) + make.example({"b": [20], "c": [30]})
    return tf.io.parse_single_example(
        serialized, dict.fromkeys("abc", tf.io.FixedLenFeature([], tf.int64))
    )


def case_wire_unknown_outer_fields_are_skipped(tf, tmp):
    unknown = b"\x18\x96\x01" + make.field(9, b"note") + b"\x25" + bytes(4) + b"\x29" + bytes(8)
    return one(
        tf, unknown + make.example({"x": [4]}) + unknown, tf.io.FixedLenFeature([], tf.int64)
    )


def case_wire_keys_that_resemble_each_other(tf, tmp):
    names = ["a", "a/b", "a/b/", "A", "größe", "k" * 200]
    serialized = make.example({name: [at] for at, name in enumerate(names)})
    parsed = tf.io.parse_single_example(
        serialized, dict.fromkeys(names[::-1], tf.io.FixedLenFeature([], tf.int64))
    )
    return [parsed[name] for name in names]


def case_wire_key_order_changes_between_records(tf, tmp):
    rows = [{"a": [1], "b": [2]}, {"b": [3], "a": [4]}, {"z": b"", "a": [5], "b": [6]}, {"b": [7]}]
    spec = dict.fromkeys("ab", tf.io.FixedLenFeature([], tf.int64, 0))
    return tf.io.parse_example([make.example(row) for row in rows], spec)


def case_wire_sequence_example_read_as_example(tf, tmp):
    serialized = make.sequence_example({"x": [1]}, {"y": [[2], [3]]})
    return tf.io.parse_single_example(
        serialized, dict.fromkeys("xy", tf.io.VarLenFeature(tf.int64))
    )


def case_wire_garbage_fails(tf, tmp):
    return one(tf, b"\x0a\x7f is not a message", tf.io.VarLenFeature(tf.int64))


def case_wire_cut_short_fails(tf, tmp):
    return one(tf, make.example({"x": b"some bytes"})[:-3], tf.io.FixedLenFeature([], tf.string))


# SequenceExample


def case_sequence_single(tf, tmp):
    serialized = make.sequence_example(
        {"id": b"a", "tags": [1, 2]}, {"xy": [[0.5, 1.0], [1.5, 2.0]], "w": [b"p", b"q"]}
    )
    return tf.io.parse_single_sequence_example(
        serialized,
        {
            "id": tf.io.FixedLenFeature([], tf.string),
            "tags": tf.io.VarLenFeature(tf.int64),
            "rate": tf.io.FixedLenFeature([], tf.float32, 16.0),
        },
        {
            "xy": tf.io.FixedLenSequenceFeature([2], tf.float32),
            "w": tf.io.FixedLenSequenceFeature([], tf.string),
        },
    )


def case_sequence_steps_of_any_length(tf, tmp):
    serialized = make.sequence_example({}, {"x": [[1, 2], NO_INTS, [3]]})
    return [
        tf.io.parse_single_sequence_example(serialized, sequence_features={"x": feature})
        for feature in (tf.io.VarLenFeature(tf.int64), tf.io.RaggedFeature(tf.int64))
    ]


def case_sequence_batch_pads_and_gives_lengths(tf, tmp):
    batch = [
        make.sequence_example({"n": [n]}, {"x": [[k, n] for k in range(n)]} if n else {})
        for n in (2, 0, 1)
    ]
    return tf.io.parse_sequence_example(
        batch,
        context_features={"n": tf.io.FixedLenFeature([], tf.int64)},
        sequence_features={"x": tf.io.FixedLenSequenceFeature([2], tf.int64, allow_missing=True)},
    )


def case_sequence_batch_sparse_and_ragged(tf, tmp):
    steps = [[[1], [2, 3]], [[4, 5, 6]]]
    batch = [
        make.sequence_example({"c": [0.5] * len(rows)}, {"s": rows, "r": rows}) for rows in steps
    ]
    lists = {"s": tf.io.VarLenFeature(tf.int64), "r": tf.io.RaggedFeature(tf.int64)}
    return tf.io.parse_sequence_example(batch, {"c": tf.io.VarLenFeature(tf.float32)}, lists)


def case_sequence_missing_list_fails(tf, tmp):
    serialized = make.sequence_example({}, {"y": [[1]]})
    return tf.io.parse_single_sequence_example(
        serialized, None, {"x": tf.io.FixedLenSequenceFeature([], tf.int64)}
    )


def case_sequence_uneven_steps_fails(tf, tmp):
    serialized = make.sequence_example({}, {"x": [[1, 2, 3], [4]]})
    return tf.io.parse_single_sequence_example(
        serialized, None, {"x": tf.io.FixedLenSequenceFeature([2], tf.int64)}
    )


# TensorProto


def case_parse_tensor_raw_content(tf, tmp):
    return [
        tf.io.parse_tensor(
            proto(1, [2, 2], make.field(4, np.float32([1, 2, 3, 0.1]).tobytes())), tf.float32
        ),
        tf.io.parse_tensor(
            proto(19, [2], make.field(4, np.float16([0.1, -2]).tobytes())), tf.float16
        ),
        tf.io.parse_tensor(proto(10, [3], make.field(4, b"\1\0\1")), out_type=tf.bool),
        tf.io.parse_tensor(proto(9, [0, 3], b""), tf.int64),
    ]


def case_parse_tensor_typed_lists_repeat_their_last_value(tf, tmp):
    return [
        tf.io.parse_tensor(proto(3, [4], make.field(7, b"\x01\x02")), tf.int32),
        tf.io.parse_tensor(proto(1, [], make.field(5, struct.pack("<f", 2.5))), tf.float32),
        tf.io.parse_tensor(proto(7, [2], make.field(8, b"a") + make.field(8, b"\0")), tf.string),
        tf.io.parse_tensor(proto(2, [2], b""), tf.float64),
    ]


def case_parse_tensor_wrong_dtype_fails(tf, tmp):
    return tf.io.parse_tensor(proto(3, [1], make.field(4, bytes(4))), tf.float32)


def case_parse_tensor_content_too_short_fails(tf, tmp):
    return tf.io.parse_tensor(proto(1, [3], make.field(4, bytes(8))), tf.float32)


def case_serialize_tensor_bytes(tf, tmp):
    values = [
        np.float32([[1, 2]]),
        5,
        np.uint8([]),
        [True, False],
        [b"ab", b""],
        np.arange(6).reshape(2, 3).T,
    ]
    return [tf.io.serialize_tensor(value) for value in values]


# tf.train


def case_train_example_bytes(tf, tmp):
    features = [
        tf.train.Feature(int64_list=tf.train.Int64List(value=[1, -1, np.int32(300)])),
        tf.train.Feature(float_list=tf.train.FloatList(value=np.float64([0.1, 2]))),
        tf.train.Feature(bytes_list=tf.train.BytesList(value=[b"a", b""])),
        tf.train.Feature(int64_list=tf.train.Int64List(value=[])),
        tf.train.Feature(),
    ]
    return [
        tf.train.Example(features=tf.train.Features(feature={"x": f})).SerializeToString()
        for f in features
    ]


def case_train_example_filled_in_place_and_written(tf, tmp):
    example = tf.train.Example()
    example.features.feature["ids"].int64_list.value.extend([3, 4])
    example.features.feature["ids"].int64_list.value.append(5)
    example.features.feature["name"].bytes_list.value.append(b"n")
    with tf.io.TFRecordWriter(str(tmp / "out.gz"), "GZIP") as writer:
        writer.write(example.SerializeToString())
    spec = {"ids": tf.io.VarLenFeature(tf.int64), "name": tf.io.FixedLenFeature([], tf.string)}
    return [
        tf.io.parse_single_example(record, spec)
        for record in tf.data.TFRecordDataset(str(tmp / "out.gz"), "GZIP")
    ]


def case_train_example_inspected(tf, tmp):
    example = tf.train.Example()
    example.ParseFromString(
        make.example({"i": [1, -2], "f": [0.1], "s": [b"a", b"b"], "none": None})
    )
    found = {}
    for name, feature in example.features.feature.items():
        kind = feature.WhichOneof("kind")
        found[name] = [
            kind,
            kind and list(getattr(feature, kind).value),
            feature.HasField("int64_list"),
        ]
    table = example.features.feature
    return (
        found,
        "i" in table,
        "j" in table,
        len(table),
        table["s"].bytes_list.value[-1],
        len(table["s"].float_list.value),
    )


def case_train_sequence_example_both_ways(tf, tmp):
    steps = [tf.train.Feature(int64_list=tf.train.Int64List(value=[n, n])) for n in (1, 2)]
    lists = tf.train.FeatureLists(feature_list={"x": tf.train.FeatureList(feature=steps)})
    built = tf.train.SequenceExample(feature_lists=lists)
    read = tf.train.SequenceExample.FromString(
        make.sequence_example({"c": b"k"}, {"y": [[0.5], [1.5, 2.5]]})
    )
    values = [list(step.float_list.value) for step in read.feature_lists.feature_list["y"].feature]
    return built.SerializeToString(), read.context.feature["c"].bytes_list.value[0], values


def case_train_bytes_list_of_str_fails(tf, tmp):
    return tf.train.BytesList(value=["text"]).SerializeToString()
