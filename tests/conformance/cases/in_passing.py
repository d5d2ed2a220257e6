"""Names that libraries touch on their way to the data, and the keyed hash."""

import numpy as np
from conformance.answers import error_names


def case_strong_hash(tf, tmp):
    words = [["", "a", "1234567", "12345678"], ["123456789", "水車", "x" * 255, "y" * 300]]
    return [
        tf.strings.to_hash_bucket_strong(words, buckets, key)
        for buckets, key in [(7, [1, 2]), (2**62, [0, 0]), (1000, [-5, 2**63 - 1])]
    ]


def case_strong_hash_mistakes(tf, tmp):
    return error_names(
        lambda: tf.strings.to_hash_bucket_strong(["a"], 0, [1, 2]),
        lambda: tf.strings.to_hash_bucket_strong(["a"], 3, [1]),
    )


def case_type_spec_from_value(tf, tmp):
    values = [3, np.zeros((2, 1)), tf.ragged.constant([[1], []]), tf.data.Dataset.range(2)]
    specs = list(map(tf.type_spec_from_value, values))
    return [
        [type(spec).__name__ for spec in specs],
        [f"{spec.dtype.name} {spec.shape.as_list()}" for spec in specs[:3]],
        error_names(lambda: tf.type_spec_from_value(object())),
    ]


def case_is_numeric_tensor(tf, tmp):
    tensors = [tf.constant(each) for each in (1, 0.5, True, "a")]
    return list(map(tf.debugging.is_numeric_tensor, [*tensors, 1, np.zeros(1)]))


def case_input_context(tf, tmp):
    context = tf.distribute.InputContext(3, 1, 6)
    facts = [context.num_input_pipelines, context.input_pipeline_id, context.num_replicas_in_sync]
    uneven = error_names(lambda: context.get_per_replica_batch_size(7))
    return [facts, context.get_per_replica_batch_size(12), uneven]


def case_init_scope_leaves_a_traced_function(tf, tmp):
    def shifted(x):
        with tf.init_scope():
            shift = (tf.constant(2, tf.int64) * 3).numpy()
        return x + shift

    return list(tf.data.Dataset.range(2).map(shifted))


def case_nothing_is_a_variable(tf, tmp):
    return [isinstance(tf.constant(1), tf.Variable), tf.constant([1])._numpy()]


def case_endless_input_gives_endless_groups(tf, tmp):
    endless = tf.data.Dataset.from_tensors([1, 2]).repeat()
    datasets = [
        endless.bucket_by_sequence_length(tf.size, [3], [2, 2]),
        endless.take(3).bucket_by_sequence_length(tf.size, [3], [2, 2]),
        endless.interleave(tf.data.Dataset.from_tensors, 2),
        endless.interleave(tf.data.Dataset.from_tensors, 2, num_parallel_calls=2),
    ]
    return [dataset.cardinality() for dataset in datasets]
