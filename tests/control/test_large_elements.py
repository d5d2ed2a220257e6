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
