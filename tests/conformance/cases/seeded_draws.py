"""Random ops that take a seed tensor, and so have one right answer."""

import numpy as np
from conformance.answers import error_names
from conformance.cases.math_ops import rough

SEEDS = [[1, 2], [-5, 2**31 - 1], np.int64([2**40, -3])]
OBJECTS = [[[0.1, 0.2, 0.5, 0.9], [0.6, 0.6, 0.7, 0.8], [0.3, 0.3, 0.3, 0.4]]]


def case_split_and_fold_in(tf, tmp):
    random, older = tf.random, tf.random.experimental
    return [[random.split(seed), older.stateless_split(seed, 3, "philox")] for seed in SEEDS] + [
        [random.fold_in(seed, 7), older.stateless_fold_in(seed, np.int64(-1))] for seed in SEEDS
    ]


def case_integers_of_the_whole_range(tf, tmp):
    dtypes = [tf.int32, tf.int64, tf.uint32, tf.uint64]
    return [tf.random.stateless_uniform([2, 3], [4, 5], None, None, dtype) for dtype in dtypes]


def case_stateless_uniform(tf, tmp):
    draw, floats = tf.random.stateless_uniform, [tf.float16, tf.bfloat16, tf.float32, tf.float64]
    ranges = [
        (-3, 1000, tf.int32),
        (-(2**31), 2**31 - 1, tf.int32),
        (-(2**62), 2**62 + 9, tf.int64),
    ]
    return [
        [tf.cast(draw([3, 3], seed, dtype=dtype), tf.float64) for dtype in floats]
        + [draw([7], seed, *bounds) for bounds in ranges]
        + [draw([], seed, -2.5, 7), draw([2, 2], seed, [0.0, 5.0], 9.0), draw([0, 2], seed)]
        for seed in SEEDS
    ]


def case_stateless_normal(tf, tmp):
    return [
        rough(tf.cast(draw([3, 17], seed, 1, 2, dtype), tf.float32))
        for draw in (tf.random.stateless_normal, tf.random.stateless_truncated_normal)
        for dtype in (tf.float16, tf.float32, tf.float64)
        for seed in SEEDS
    ]


def case_stateless_shuffle(tf, tmp):
    values = [np.arange(20), np.arange(12.0).reshape(6, 2), ["a", "b", "c", "d"], 3, np.zeros(0)]
    return [[tf.random.experimental.stateless_shuffle(x, seed) for x in values] for seed in SEEDS]


def case_stateless_categorical(tf, tmp):
    logits = [[0.0, 1.0, -np.inf, 2.0], [100.0, 99.0, 98.0, np.nan]]
    return [
        [tf.random.stateless_categorical(logits, 9, seed) for seed in SEEDS],
        tf.compat.v1.random.stateless_multinomial([[1.0, 2.0]], 5, [1, 2], tf.int32),
        tf.shape(tf.compat.v1.multinomial(logits, 0)),
        error_names(
            lambda: tf.random.categorical([1.0, 2.0], 1),
            lambda: tf.random.categorical(np.zeros((1, 0)), 1),
            lambda: tf.random.categorical(logits, -1),
            lambda: tf.random.categorical(logits, 1, tf.float32),
        ),
    ]


def case_stateless_gamma(tf, tmp):
    return [
        [tf.random.stateless_gamma([5, 3], seed, [0.2, 1.0, 7.5]) for seed in SEEDS],
        tf.random.stateless_gamma([2, 2], [1, 2], [[2.0], [3.0]], [1.0, 4.0]),
        tf.shape(tf.random.gamma([4, 1], [[2.0], [3.0]], [1.0, 4.0, 5.0])),
        error_names(lambda: tf.random.stateless_gamma([3], [1, 2], [1.0, 2.0])),
    ]


def case_beta(tf, tmp):
    beta = tf.compat.v1.distributions.Beta([0.2, 2.0], 0.5)
    shapes = [tf.shape(beta.sample(shape)) for shape in ((), 3, [4, 1])]
    return [shapes, beta.mean(), beta.variance(), beta.sample().dtype.name]


def case_distorted_boxes(tf, tmp):
    settings = [
        {},
        {"min_object_covered": 0.9, "max_attempts": 3},
        {"aspect_ratio_range": (3 / 4, 4 / 3), "area_range": (0.08, 1.0), "min_object_covered": 0},
        {"aspect_ratio_range": (0.1, 9.0), "area_range": (0.5, 0.51)},
    ]
    sample = tf.image.stateless_sample_distorted_bounding_box
    return {
        f"{size} {at}": [sample(size, OBJECTS, [seed, at], **options) for seed in range(25)]
        for size in ([375, 500, 3], [3000, 41, 1], [5, 4, 3], [1, 1, 3])
        for at, options in enumerate(settings)
    }


def case_distorted_box_without_objects(tf, tmp):
    sample, none = tf.image.stateless_sample_distorted_bounding_box, np.zeros((0, 0, 4), "float32")
    return [
        sample(np.int64([50, 60, 3]), none, [1, 2], use_image_if_no_bounding_boxes=True),
        error_names(
            lambda: sample([50, 60, 3], none, [1, 2]),
            lambda: sample([50, 60], OBJECTS, [1, 2]),
            lambda: sample([50, 60, 3], OBJECTS[0], [1, 2]),
            lambda: sample([50, 60, 3], [[[0, 0, 1.5, 1]]], [1, 2]),
            lambda: sample([50, 60, 3], OBJECTS, [1, 2], -1.0),
            lambda: sample([50, 60, 3], OBJECTS, [1, 2], area_range=[0, 1]),
            lambda: sample([50, 60, 3], OBJECTS, [1, 2], max_attempts=0),
        ),
    ]
