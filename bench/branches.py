#!/usr/bin/env python3
"""Time a chain of `cond`s on images against TensorFlow.

pip install ".[bench]"
python bench/branches.py
"""

import os
from functools import partial

import numpy as np
from timing import compare

import headrace

PIXELS = 20_000_000
"""In each pass."""


def augmented(tf, image, draws):
    """Each of eight cheap steps is taken for half of the images."""
    steps = [
        tf.image.flip_left_right,
        lambda x: x * 0.9,
        tf.image.flip_up_down,
        lambda x: 1 - x,
        tf.image.transpose,
        lambda x: tf.clip_by_value(x, 0.1, 0.8),
        lambda x: x + 0.05,
        lambda x: tf.reverse(x, [2]),
    ]
    image = tf.cast(image, tf.float32) / 255
    for at, step in enumerate(steps):
        image = tf.cond(draws[at] < 0.5, partial(step, image), partial(tf.identity, image))
    return image


def batches(tf, side):
    rng = np.random.default_rng(0)
    images = rng.integers(0, 256, (128, side, side, 3), np.uint8), rng.random((128, 8), np.float32)
    dataset = tf.data.Dataset.from_tensor_slices(images).repeat().take(PIXELS // side**2)
    dataset = dataset.map(lambda *element: augmented(tf, *element), tf.data.AUTOTUNE)
    return dataset.batch(32).prefetch(tf.data.AUTOTUNE)


def count(dataset):
    return sum(map(len, dataset.as_numpy_iterator()))


def main():
    import tensorflow

    for side in (32, 96, 224):
        ours, theirs = batches(headrace, side), batches(tensorflow, side)
        np.testing.assert_allclose(next(iter(ours)), next(iter(theirs)), atol=1e-6)
        sides = ("headrace", partial(count, ours)), ("TensorFlow", partial(count, theirs))
        compare(f"{side} x {side}", *sides)


if __name__ == "__main__":
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    main()
