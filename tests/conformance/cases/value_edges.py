"""Sparse and ragged values as elements, and mistakes that TensorFlow refuses."""

import numpy as np
from conformance.answers import error_names


def case_sparse_and_ragged_values_are_one_tensor_each(tf, tmp):
    v1, Dataset = tf.compat.v1, tf.data.Dataset
    mapped = Dataset.range(1, 3).map(lambda n: v1.SparseTensorValue([[0]], n * [1], [3]))
    sliced = Dataset.from_tensor_slices(v1.SparseTensorValue([[1, 0]], [7], [2, 1]))
    ragged = Dataset.from_tensors(v1.ragged.RaggedTensorValue(np.array([4]), np.array([0, 0, 1])))
    return (
        tf.sparse.to_dense(next(iter(mapped.batch(2)))),
        [tf.sparse.to_dense(row) for row in sliced],
        next(iter(ragged)).to_list(),
    )


def case_functions_that_keep_zero_take_sparse_tensors(tf, tmp):
    sparse = tf.SparseTensor([[1], [2]], [-4.0, 9.0], [4])
    functions = tf.abs, tf.negative, tf.sign, tf.square, lambda x: tf.sqrt(tf.abs(x))
    return [tf.sparse.to_dense(function(sparse)) for function in functions]


def case_inner_shape_without_a_ragged_axis(tf, tmp):
    return [
        tf.ragged.constant([], inner_shape=(0, 4, 2)).shape.as_list(),
        error_names(lambda: tf.ragged.constant(12, inner_shape=(1,))),
        error_names(lambda: tf.ragged.constant([1, 2], inner_shape=(3,), ragged_rank=0)),
    ]


def case_known_sizes_are_checked_when_built(tf, tmp):
    with tf.Graph().as_default():
        reshaped = error_names(
            lambda: tf.sparse.reshape(tf.SparseTensor([[0, 0]], [1], [2, 3]), [4, 2])
        )
    return reshaped, error_names(tf.data.Dataset.from_tensors(([1, 2], [1, 2, 3])).unbatch)


def case_settings_that_make_no_sense(tf, tmp):
    padded = {"x": tf.io.FixedLenSequenceFeature([2], tf.float32, True, [1.0, 2.0])}
    return [
        error_names(lambda: tf.strings.unicode_decode(b"\xff", "UTF-8", replacement_char=0x200000)),
        error_names(lambda: tf.strings.reduce_join(tf.ragged.constant([[1], [2, 3]]), -1)),
        error_names(lambda: tf.io.parse_single_example(b"", padded)),
    ]


def case_a_fed_separator_must_be_a_scalar(tf, tmp):
    with tf.Graph().as_default(), tf.compat.v1.Session() as session:
        separator = tf.compat.v1.placeholder(tf.string)
        words = tf.compat.v1.string_split(["a|b,c"], separator).values
        return error_names(lambda: session.run(words, {separator: ["|"]}))


def case_sampling_weights_and_cardinality(tf, tmp):
    sample, pair = tf.data.Dataset.sample_from_datasets, tf.data.Dataset.range(2)
    return [
        list(sample([pair, pair], [0.0, 0.0])),
        error_names(lambda: sample([pair, pair], [1, 1])),
        [sample(parts).cardinality() for parts in ([pair], [pair, pair], [pair, pair.repeat()])],
    ]


def case_a_padding_value_covers_a_whole_container(tf, tmp):
    rows = tf.data.Dataset.range(1, 3, output_type=tf.int32).map(tf.range)
    nested = rows.map(lambda row: (row, {"a": row, "b": row}))
    return [
        list(nested.padded_batch(2, padding_values=(-1, None))),
        error_names(lambda: rows.map(lambda row: (row, None)).padded_batch(2)),
    ]
