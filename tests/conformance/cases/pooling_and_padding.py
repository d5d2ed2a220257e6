"""Pooling, blocks, moments, `pad_to_cardinality` and `from_list`."""

import numpy as np

IMAGES = (np.arange(2 * 4 * 6 * 2).reshape(2, 4, 6, 2) * 37 % 23 - 30).astype(np.float32)


def case_pooling(tf, tmp):
    settings = [(2, 2, "VALID"), (3, 1, "SAME"), ([1, 3, 2, 1], [1, 2, 3, 1], "SAME")]
    pools = [tf.nn.max_pool, tf.nn.avg_pool, tf.nn.max_pool2d, tf.compat.v1.nn.avg_pool]
    return [pool(IMAGES, *each) for pool in pools for each in settings]


def case_pooling_in_map(tf, tmp):
    images = tf.data.Dataset.from_tensor_slices(IMAGES)
    pooled = images.map(lambda image: tf.nn.max_pool(image[None], 3, 2, "SAME")[0])
    return pooled.element_spec.shape.as_list(), list(pooled)


def case_blocks(tf, tmp):
    packed = tf.nn.space_to_depth(IMAGES, 2)
    old = tf.compat.v1.space_to_depth(IMAGES, 2, "packed")
    return packed, old, tf.nn.depth_to_space(packed, 2), tf.compat.v1.depth_to_space(packed, 2)


def case_blocks_keep_static_shapes(tf, tmp):
    images = tf.data.Dataset.from_tensor_slices(IMAGES).batch(2)
    packed = images.map(lambda batch: tf.nn.space_to_depth(batch, 2))
    spread = packed.map(lambda batch: tf.nn.depth_to_space(batch, 2))
    return packed.element_spec.shape.as_list(), spread.element_spec.shape.as_list()


def case_blocks_must_fit(tf, tmp):
    return tf.nn.space_to_depth(IMAGES, 4)


def case_moments(tf, tmp):
    return tf.nn.moments(IMAGES, [1]), tf.compat.v1.nn.moments(IMAGES, [0, 3], keep_dims=True)


def case_pad_to_cardinality(tf, tmp):
    rows = tf.data.Dataset.from_tensor_slices({"x": [[1, 2], [3, 4]], "y": {"z": ["a", "b"]}})
    padded = rows.apply(tf.data.experimental.pad_to_cardinality(4, "real"))
    return padded.cardinality(), list(padded)


def case_pad_to_a_smaller_cardinality(tf, tmp):
    rows = tf.data.Dataset.from_tensor_slices({"x": [1, 2]})
    return list(rows.apply(tf.data.experimental.pad_to_cardinality(1)))


def case_from_list(tf, tmp):
    rows = tf.data.experimental.from_list([{"a": [1] * n, "b": str(n)} for n in range(1, 8)])
    return rows.cardinality(), rows.element_spec["a"].shape.as_list(), list(rows)
