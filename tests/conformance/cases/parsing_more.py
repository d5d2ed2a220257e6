"""Ragged partitions, static shapes, odd messages and TensorProtos of every dtype.

A case whose name ends in `_fails` is meant to raise.
"""

import numpy as np
from conformance import make
from conformance.cases.parse_example import NO_FLOATS, NO_INTS, one, proto

NUMBER_TYPES = [
    *("bool", "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64"),
    *("float16", "float32", "float64", "complex64", "complex128"),
]
DIVIDED = [
    {
        "v": [1, 2, 3, 4, 5, 6],
        "RowSplits": [0, 2, 2, 6],
        "RowLengths": [2, 0, 4],
        "RowStarts": [0, 2, 2],
        "RowLimits": [2, 2, 6],
        "ValueRowIds": [0, 0, 2, 2, 2, 2],
        "outer": [1, 2],
        "pairs": [2, 1],
    },
    {
        "v": [7, 8],
        "RowSplits": [0, 0, 2],
        "RowLengths": [0, 2],
        "RowStarts": [0, 0],
        "RowLimits": [0, 2],
        "ValueRowIds": [1, 1],
        "outer": [2],
        "pairs": [1],
    },
]


def partitioned(tf, validate=False):
    ragged = tf.io.RaggedFeature
    forms = ["RowSplits", "RowLengths", "RowStarts", "RowLimits", "ValueRowIds"]
    partitions = {form.lower(): [getattr(ragged, form)(form)] for form in forms}
    partitions["nested"] = [ragged.RowLengths("outer"), ragged.RowSplits("RowSplits")]
    partitions["uniform"] = [ragged.UniformRowLength(2)]
    partitions["uniform_inside"] = [ragged.RowLengths("pairs"), ragged.UniformRowLength(2)]
    partitions["uniform_outside"] = [ragged.UniformRowLength(1), ragged.RowLimits("RowLimits")]
    return {key: ragged(tf.int64, "v", each, validate=validate) for key, each in partitions.items()}


def as_steps(rows):
    return make.sequence_example({}, {key: [row[key] for row in rows] for key in DIVIDED[0]})


def static_shapes(parsed):
    return {key: str(tensor.shape) for key, tensor in parsed.items()}


def context(tf, values, feature):
    serialized = make.sequence_example({"x": values}, {})
    return tf.io.parse_single_sequence_example(serialized, {"x": feature})[0]["x"]


def steps(tf, rows, feature):
    serialized = make.sequence_example({}, {"x": rows})
    return tf.io.parse_single_sequence_example(serialized, None, {"x": feature})[1]["x"]


# Ragged features


def case_partitions_of_one_example(tf, tmp):
    return tf.io.parse_single_example(make.example(DIVIDED[0]), partitioned(tf, validate=True))


def case_partitions_of_a_batch(tf, tmp):
    batch = [make.example(DIVIDED[0]), b"", make.example(DIVIDED[1])]
    return tf.io.parse_example(batch, partitioned(tf))


def case_partitions_of_one_feature_list(tf, tmp):
    return tf.io.parse_single_sequence_example(as_steps(DIVIDED), None, partitioned(tf))[1]


def case_partitions_of_a_batch_of_feature_lists(tf, tmp):
    batch = [as_steps(DIVIDED), as_steps([]), as_steps(DIVIDED[1:])]
    return tf.io.parse_sequence_example(batch, None, partitioned(tf, validate=True))[1]


def case_partition_that_does_not_fit_fails(tf, tmp):
    lengths = [tf.io.RaggedFeature.RowLengths("n")]
    feature = tf.io.RaggedFeature(tf.int64, partitions=lengths, validate=True)
    batch = [make.example({"x": [1, 2], "n": [1]}), make.example({"x": [3], "n": [2]})]
    return tf.io.parse_example(batch, {"x": feature})


def case_uniform_partition_with_a_rest_fails(tf, tmp):
    feature = tf.io.RaggedFeature(tf.int64, partitions=[tf.io.RaggedFeature.UniformRowLength(2)])
    return one(tf, make.example({"x": [1, 2, 3]}), feature)


def case_ragged_of_int32_fails(tf, tmp):
    return tf.io.RaggedFeature(tf.int32)


def case_partition_that_is_a_string_fails(tf, tmp):
    return tf.io.RaggedFeature(tf.int64, partitions=["n"])


def case_one_key_with_two_dtypes_fails(tf, tmp):
    spec = {"a": tf.io.RaggedFeature(tf.int64, "v"), "b": tf.io.RaggedFeature(tf.float32, "v")}
    return tf.io.parse_single_example(b"", spec)


# Graphs


def case_static_shapes(tf, tmp):
    shared = {"f": tf.io.FixedLenFeature([2], tf.int64), "s": tf.io.VarLenFeature(tf.string)}
    shared |= partitioned(tf)
    rows = {"f": tf.io.FixedLenSequenceFeature([2], tf.int64, allow_missing=True)}
    found = []
    for shape in ([], [3], [None]):
        with tf.Graph().as_default():
            serialized = tf.compat.v1.placeholder(tf.string, shape)
            found.append(tf.io.parse_example(serialized, shared | {"rows": rows["f"]}))
            found += tf.io.parse_sequence_example(serialized, shared, shared | rows)
    return {str(at): static_shapes(parsed) for at, parsed in enumerate(found)}


def case_input_of_unknown_rank(tf, tmp):
    spec = {
        "f": tf.io.FixedLenFeature([2], tf.int64),
        "s": tf.io.VarLenFeature(tf.int64),
        "r": tf.io.FixedLenSequenceFeature([], tf.int64, allow_missing=True),
    }
    records = [make.example({"f": [n, n], "s": range(n), "r": range(n)}) for n in (2, 1)]
    with tf.Graph().as_default(), tf.compat.v1.Session() as session:
        serialized = tf.compat.v1.placeholder(tf.string)
        parsed = tf.io.parse_example(serialized, spec)
        results = [session.run(parsed, {serialized: fed}) for fed in (records, records[0])]
        return static_shapes(parsed), results


# Arguments


def case_results_are_ordered_by_sort_of_feature(tf, tmp):
    fixed = tf.io.FixedLenFeature([], tf.int64, 0)
    spec = {"a": tf.io.RaggedFeature(tf.int64), "c": fixed, "b": fixed}
    return list(tf.io.parse_single_example(b"", spec | {"z": tf.io.VarLenFeature(tf.int64)}))


def case_names_in_either_position(tf, tmp):
    spec = {"x": tf.io.FixedLenFeature([], tf.int64, 1)}
    return [
        tf.io.parse_example([b"", b""], spec, ["a", "b"], "op"),
        tf.compat.v1.parse_example([b"", b""], spec, "op", ["a", "b"]),
        tf.compat.v1.parse_single_example(b"", spec, "op", "a"),
    ]


def case_too_many_names_fails(tf, tmp):
    return tf.io.parse_example([b""], {"x": tf.io.VarLenFeature(tf.int64)}, ["a", "b"])


def case_matrix_of_records_fails(tf, tmp):
    return tf.io.parse_example([[b""]], {"x": tf.io.VarLenFeature(tf.int64)})


def case_single_example_given_a_batch_fails(tf, tmp):
    return one(tf, [b""], tf.io.VarLenFeature(tf.int64))


def case_feature_of_int32_fails(tf, tmp):
    return one(tf, b"", tf.io.FixedLenFeature([], tf.int32, 1))


def case_unknown_size_fails(tf, tmp):
    return one(tf, b"", tf.io.FixedLenFeature([None], tf.int64))


def case_size_of_zero_fails(tf, tmp):
    return one(tf, make.example({"x": NO_INTS}), tf.io.FixedLenFeature([0], tf.int64))


def case_default_of_the_wrong_size_fails(tf, tmp):
    return one(tf, b"", tf.io.FixedLenFeature([2], tf.int64, 1))


def case_default_tensor_of_the_wrong_shape_fails(tf, tmp):
    return one(tf, b"", tf.io.FixedLenFeature([1], tf.int64, tf.constant(1, tf.int64)))


def case_default_of_the_wrong_type_fails(tf, tmp):
    return one(tf, b"", tf.io.FixedLenFeature([], tf.int64, 1.5))


def case_default_of_a_feature_list_fails(tf, tmp):
    return steps(tf, [[1]], tf.io.FixedLenSequenceFeature([], tf.int64, True, 0))


def case_fixed_feature_among_feature_lists_fails(tf, tmp):
    return steps(tf, [[1]], tf.io.FixedLenFeature([], tf.int64))


# Features without values


def case_feature_without_a_kind_replaces_no_other(tf, tmp):
    serialized = make.example({"x": [1]}) + make.example({"x": None})
    features = tf.io.FixedLenFeature([], tf.int64, 9), tf.io.VarLenFeature(tf.int64)
    return [one(tf, serialized, feature) for feature in features]


def case_empty_list_of_the_wrong_kind_fails(tf, tmp):
    return one(tf, make.example({"x": NO_FLOATS}), tf.io.VarLenFeature(tf.int64))


def case_context_without_values(tf, tmp):
    features = tf.io.VarLenFeature(tf.int64), tf.io.FixedLenFeature([0], tf.int64)
    return [context(tf, values, feature) for values in (None, NO_INTS) for feature in features]


def case_context_without_a_kind_takes_no_default_fails(tf, tmp):
    return context(tf, None, tf.io.FixedLenFeature([], tf.int64, 9))


def case_steps_without_values(tf, tmp):
    return [
        steps(tf, [[1], None], tf.io.VarLenFeature(tf.int64)),
        steps(tf, [], tf.io.VarLenFeature(tf.int64)),
        steps(tf, [], tf.io.FixedLenSequenceFeature([2], tf.string)),
    ]


def case_empty_batch_of_sequences(tf, tmp):
    lists = {"x": tf.io.FixedLenSequenceFeature([2], tf.int64), "r": tf.io.RaggedFeature(tf.string)}
    sparse = {"s": tf.io.VarLenFeature(tf.int64)}
    return tf.io.parse_sequence_example(tf.constant([], tf.string), sparse, lists | sparse)


# TensorProto


def case_serialize_every_dtype(tf, tmp):
    values = [np.arange(3).astype(name) for name in NUMBER_TYPES]
    values += [tf.cast([1.5], tf.bfloat16), np.zeros((2, 0)), b"", [[b"a" * 200], [b""]]]
    serialized = [tf.io.serialize_tensor(value) for value in values]
    dtypes = [tf.convert_to_tensor(value).dtype for value in values]
    parsed = [tf.io.parse_tensor(*pair) for pair in zip(serialized, dtypes, strict=True)]
    return serialized, parsed


def case_parse_typed_lists_of_every_dtype(tf, tmp):
    protos = [tf.make_tensor_proto(np.array([-3, 2]).astype(n), shape=[3]) for n in NUMBER_TYPES]
    return [tf.io.parse_tensor(each.SerializeToString(), each.dtype) for each in protos]


def case_parse_strings_as_raw_content(tf, tmp):
    content = make.varint(1) + make.varint(130) + b"a" + b"b" * 130
    return tf.io.parse_tensor(proto(7, [2], make.field(4, content)), tf.string)


def case_parse_tensor_of_negative_size_fails(tf, tmp):
    return tf.io.parse_tensor(proto(3, [-1], b""), tf.int32)


def case_parse_bool_of_two_fails(tf, tmp):
    return tf.io.parse_tensor(proto(10, [1], make.field(4, b"\2")), tf.bool)


def case_parse_tensor_given_a_batch_fails(tf, tmp):
    return tf.io.parse_tensor([proto(3, [], b"")], tf.int32)


def case_make_tensor_proto(tf, tmp):
    values = [np.arange(2).astype(name) for name in NUMBER_TYPES]
    values += [1, 2.5, [], "é", [[b"a"], [b"\0"]], tf.constant([1, 2])]
    protos = [tf.make_tensor_proto(value) for value in values]
    protos += [tf.make_tensor_proto(1.5, tf.half, [2]), tf.make_tensor_proto([1, 2], shape=[2, 1])]
    return [each.SerializeToString() for each in protos], [tf.make_ndarray(each) for each in protos]


def case_make_tensor_proto_of_too_many_values_fails(tf, tmp):
    return tf.make_tensor_proto([1, 2, 3], shape=[2])


def case_make_tensor_proto_of_another_shape_fails(tf, tmp):
    return tf.make_tensor_proto([1, 2], shape=[3], verify_shape=True)
