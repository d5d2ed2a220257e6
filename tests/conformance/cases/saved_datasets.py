"""`Dataset.save`, `Dataset.load` and `cache(filename)`."""

import numpy as np
from conformance.answers import error_names


def case_compressions(tf, tmp):
    dataset = tf.data.Dataset.from_tensor_slices({"id": [1, 2, 3], "name": ["a", "", "c"]})
    results = []
    for compression in (None, "GZIP", "ZLIB", "SNAPPY", "NONE"):
        dataset.save(f"{compression}", compression)
        loaded = tf.data.Dataset.load(f"{compression}", compression=compression)
        results.append([list(loaded), len(loaded), loaded.element_spec == dataset.element_spec])
    return results


def case_shards(tf, tmp):
    tf.data.Dataset.range(14).enumerate().save("saved", shard_func=lambda at, _: at % 4 * 5 - 3)
    readers = [
        lambda shards: shards.flat_map(lambda shard: shard),
        lambda shards: shards.interleave(lambda shard: shard, 3, 2),
        lambda shards: shards.skip(1).flat_map(lambda shard: shard.take(2)),
    ]
    return [list(tf.data.Dataset.load("saved", reader_func=reader)) for reader in readers]


def case_ragged_and_sparse(tf, tmp):
    deep = tf.ragged.constant([[[1, 2], []], [], [[3]]], row_splits_dtype=tf.int32)
    sparse = tf.sparse.from_dense(np.arange(12.0).reshape(3, 2, 2) % 3)
    rows = tf.ragged.constant([["a"], [], ["b", "c"]])
    tf.data.Dataset.from_tensor_slices((deep, sparse, rows)).save("saved")
    loaded = tf.data.Dataset.load("saved")
    return list(loaded), list(loaded.batch(2))


def case_saved_again(tf, tmp):
    tf.data.Dataset.range(5).save("saved")
    tf.data.experimental.save(tf.data.Dataset.range(3).batch(2), "saved")
    return list(tf.data.experimental.load("saved", {"x": tf.TensorSpec(None, tf.int64)}))


def case_cache_outlives_its_input(tf, tmp):
    first = list(tf.data.Dataset.range(4).cache("cache").repeat(2))
    return first, list(tf.data.Dataset.range(10, 20).cache("cache"))


def case_unfinished_cache(tf, tmp):
    first = list(tf.data.Dataset.range(4).cache("cache").take(2))
    return first, list(tf.data.Dataset.range(10, 13).cache("cache"))


def case_nothing_saved(tf, tmp):
    return error_names(lambda: tf.data.Dataset.load("nothing"))
