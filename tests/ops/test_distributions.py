"""What each random op draws for the elements of a dataset has the distribution that it states."""

import math

import numpy as np
import pytest

import headrace as tf

COUNT = 4000
GREY = np.full((1, 1, 1), 0.5, np.float32)
PAIR = np.float32([0.4, 0.6]).reshape(1, 2, 1)
PINK = np.float32([0.8, 0.4, 0.4]).reshape(1, 1, 3)
CYAN = 1 - PINK
WHOLE = [[[0.0, 0.0, 1.0, 1.0]]]


@pytest.fixture(params=["", "stateless_"])
def drawn(request):
    """Calls the op of a name for each element, in its form with a seed tensor or without."""

    def draw(namespace, name, *arguments, then=lambda value: value, count=COUNT, **keywords):
        def one(number):
            seed = tf.stack([number, 5]) if request.param else 5
            return then(getattr(namespace, request.param + name)(*arguments, seed=seed, **keywords))

        return next(tf.data.Dataset.range(count).map(one).batch(count).as_numpy_iterator())

    return draw


def check_distribution(numbers, cumulative):
    """Kolmogorov's test, with a bound that right numbers pass 999 times in 1000."""
    shares = np.vectorize(cumulative)(np.sort(numbers.ravel().astype(float)))
    assert abs(shares - np.linspace(0, 1, len(shares))).max() < 1.95 / math.sqrt(len(shares))


def check_uniform(numbers, low, high):
    assert low - 1e-5 < numbers.min() < numbers.max() < high + 1e-5
    check_distribution(numbers, lambda x: (x - low) / (high - low))


def check_shares(numbers, shares):
    """Each of the integers from 0 comes within four standard deviations of its share."""
    counts, expected = np.bincount(numbers.ravel()), numbers.size * np.array(shares)
    assert len(counts) == len(shares)
    assert (abs(counts - expected) <= 4 * np.sqrt(expected)).all()


def normal(x):
    return (1 + math.erf(x / math.sqrt(2))) / 2


def test_uniform(drawn):
    check_uniform(drawn(tf.random, "uniform", [2], minval=-1, maxval=3), -1, 3)
    check_shares(drawn(tf.random, "uniform", [], maxval=5, dtype=tf.int64), [0.2] * 5)


def test_normal(drawn):
    check_distribution(drawn(tf.random, "normal", [3], stddev=2), lambda x: normal(x / 2))


def test_truncated_normal(drawn):
    numbers = drawn(tf.random, "truncated_normal", [5])
    check_distribution(numbers, lambda x: (normal(x) - normal(-2)) / (normal(2) - normal(-2)))


def test_categorical(drawn):
    logits = [[math.log(1), -math.inf, math.log(3), math.log(6)]]
    check_shares(drawn(tf.random, "categorical", logits, 2), [0.1, 0, 0.3, 0.6])


@pytest.mark.parametrize(
    ("alpha", "cumulative"),
    [
        (0.5, lambda x: math.erf(math.sqrt(x))),
        (1.0, lambda x: 1 - math.exp(-x)),
        (3.0, lambda x: 1 - math.exp(-x) * (1 + x + x * x / 2)),
    ],
)
def test_gamma(drawn, alpha, cumulative):
    check_distribution(drawn(tf.random, "gamma", [2], alpha=alpha, beta=4.0) * 4, cumulative)


@pytest.mark.parametrize(
    ("a", "b", "cumulative"),
    [(0.5, 0.5, lambda x: 2 / math.pi * math.asin(math.sqrt(x))), (3.0, 1.0, lambda x: x**3)],
)
def test_beta(a, b, cumulative):
    numbers = tf.compat.v1.distributions.Beta(a, b).sample(COUNT, seed=1)
    check_distribution(numbers.numpy(), cumulative)


def test_shuffle(drawn):
    class Both:
        shuffle, stateless_shuffle = tf.random.shuffle, tf.random.experimental.stateless_shuffle

    orders = drawn(Both, "shuffle", [0, 1, 2])
    check_shares(np.unique(orders, return_inverse=True, axis=0)[1], [1 / 6] * 6)


def test_brightness(drawn):
    check_uniform(drawn(tf.image, "random_brightness", GREY, 0.2), 0.3, 0.7)


def test_contrast(drawn):
    pairs = drawn(tf.image, "random_contrast", PAIR, 0.5, 2)
    check_uniform(np.diff(pairs, axis=2) / 0.2, 0.5, 2)


def test_hue(drawn):
    colours = drawn(tf.image, "random_hue", CYAN, 0.3, then=tf.image.rgb_to_hsv)
    check_uniform(colours[..., 0], 0.2, 0.8)


def test_saturation(drawn):
    colours = drawn(tf.image, "random_saturation", PINK, 0.4, 1.8, then=tf.image.rgb_to_hsv)
    check_uniform(colours[..., 1], 0.2, 0.9)


def test_jpeg_quality(drawn):
    image = np.random.default_rng(0).integers(0, 256, (8, 8, 1), np.uint8)
    known = [tf.image.adjust_jpeg_quality(image, at).numpy().tobytes() for at in range(20, 24)]
    images = drawn(tf.image, "random_jpeg_quality", image, 20, 24, count=600)
    check_shares(np.array([known.index(each.tobytes()) for each in images]), [0.25] * 4)


def test_crop(drawn):
    corners = drawn(tf.image, "random_crop", np.arange(9).reshape(3, 3), [2, 1])[:, 0, 0]
    check_shares(corners, [1 / 6] * 6)


@pytest.mark.parametrize(("name", "shape"), [("left_right", (1, 2, 1)), ("up_down", (2, 1, 1))])
def test_flips(drawn, name, shape):
    images = drawn(tf.image, f"random_flip_{name}", np.arange(2).reshape(shape))
    check_shares(images[:, 0, 0, 0], [0.5, 0.5])


def test_distorted_boxes(drawn):
    ranges = {"aspect_ratio_range": (0.5, 2), "area_range": (0.01, 0.25), "min_object_covered": 0}
    size = np.array([9000, 8000, 3])
    begin, sides, _ = drawn(tf.image, "sample_distorted_bounding_box", size, WHOLE, **ranges)
    # It is the side that is drawn evenly, and so the root of the area.
    check_distribution(np.sqrt(sides[:, :2].prod(1) / size[:2].prod()), lambda x: (x - 0.1) / 0.4)
    check_distribution(sides[:, 1] / sides[:, 0], lambda x: (x - 0.5) / 1.5)
    check_uniform((begin / (size - sides))[:, :2], 0, 1)


def test_distorted_boxes_cover_their_object(drawn):
    box = [[[0.5, 0.5, 0.7, 0.9]]]
    *_, found = drawn(
        tf.image, "sample_distorted_bounding_box", [200, 300, 3], box, min_object_covered=0.8
    )
    corners = found.reshape(-1, 2, 2).clip([0.5, 0.5], [0.7, 0.9])
    assert 0.79 < np.diff(corners, axis=1).prod(2).min() / 0.08 < 0.82
