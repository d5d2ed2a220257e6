"""Images go through branches as views, and come out as the user's own arrays."""

from functools import partial

import numpy as np

import headrace as tf

STEPS = [
    tf.image.flip_left_right,
    tf.image.transpose,
    lambda x: 1 - x,
    lambda x: x[::-1, :, ::-1],
]


def augmented(image, draws):
    for at, step in enumerate(STEPS):
        image = tf.cond(draws[at] < 0.5, partial(step, image), partial(tf.identity, image))
    return image


def test_a_chain_of_conds_gives_what_plain_calls_give():
    rng = np.random.default_rng(0)
    images, draws = rng.random((24, 64, 64, 3), np.float32), rng.random((24, len(STEPS)))
    wanted = [augmented(*element).numpy() for element in zip(images, draws, strict=True)]
    dataset = tf.data.Dataset.from_tensor_slices((images, draws)).map(augmented)
    for each in (dataset, dataset.batch(5), dataset):
        found = list(each.as_numpy_iterator())
        np.testing.assert_array_equal(np.concatenate(found, None), np.ravel(wanted))
        for array in found:
            array[...] = 0


def jittered(image, order):
    steps = [
        lambda x: x * 1.5,
        lambda x: tf.image.adjust_contrast(x, 0.5 + tf.cast(order[0], tf.float32)),
        lambda x: tf.image.adjust_saturation(x[:, ::-1], tf.cast(order[1], tf.float32)),
        lambda x: tf.image.adjust_hue(x, tf.cast(order[2], tf.float32) / 7),
        lambda x: tf.image.resize(x[3:], [150, 151]),
        lambda x: x,
    ]
    image = scaled = tf.image.convert_image_dtype(image, tf.float32)
    for at in range(3):
        image = tf.switch_case(order[at], [partial(step, image) for step in steps])
        image = tf.clip_by_value(image, 0, 1)
    return image, scaled


def test_formulas_that_enter_branches_give_what_plain_calls_give():
    rng = np.random.default_rng(0)
    images, orders = rng.integers(0, 256, (20, 160, 149, 3), np.uint8), rng.integers(0, 6, (20, 3))
    orders = orders.astype(np.int32)
    dataset = tf.data.Dataset.from_tensor_slices((images, orders)).map(jittered)
    for found, *element in zip(dataset, images, orders, strict=True):
        for ours, wanted in zip(found, jittered(*element), strict=True):
            np.testing.assert_array_equal(ours, wanted, strict=True)
