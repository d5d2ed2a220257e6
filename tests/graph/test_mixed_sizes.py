"""Elements that differ in every size, and large ones, take the lazy rules and keep their bits."""

import numpy as np
import pytest
from oracle import bits, check_rules

import headrace as tf
from headrace.kernels import _formula

v1 = tf.compat.v1
NUMBERS = np.array([1, 0, 2], np.int32)
SHAPES = {
    "mixed": [(21, 17, 3), (5, 40, 3), (33, 26, 3)],
    "mixed heights": [(21, 30, 3), (5, 30, 3), (33, 30, 3)],
    "large": [(59, 63, 3)] * 3,
}
ODD_FLOATS = [0.0, -0.0, np.inf, -np.inf, np.nan, 0.5, 1.5, 2.5, -1, 255.5, 256, 3e9, -3e9, 1e-40]


def images(shapes, dtype=np.uint8):
    rng = np.random.default_rng(0)
    return [rng.integers(0, 256, shape).astype(dtype) for shape in shapes]


def floats(x):
    return tf.cast(x, tf.float32)


def resized(method):
    return lambda x, n: [
        tf.image.resize(each, [7 + n, 50 - 20 * n], method, antialias=True)
        for each in (x, x[1:, n:], floats(x), floats(x[::-1, ::2]) / 255, tf.stack([x, x[::-1]]))
    ]


FUNCTIONS = {
    "measures": lambda x, n: (tf.shape(x), tf.size(x), tf.rank(floats(x))),
    "normalize": lambda x, n: (floats(x) - [1.5, 2, 3]) / [[[3.0, 5, 7]]] * floats(n),
    "round, clip and cast": lambda x, n: tf.cast(
        tf.clip_by_value(tf.round(floats(x) * 1.5 - 20), 0, 255), tf.uint8
    ),
    "a crop of what overflows": lambda x, n: tf.cast(floats(x) * 3 - 99, tf.uint8)[1:, n:],
    "crop after scale": lambda x, n: tf.slice(floats(x) * [1.0, 2, 3], [n, 1, 1], [3, -1, 2]),
    "slices": lambda x, n: (x[n:, :-2], x[::-2, n::3], x[n], x[None, :, n, ::-1], x[:, 9:2]),
    "channels": lambda x, n: tf.stack([floats(c) * 2 for c in tf.unstack(x, axis=2)][::-1], -1),
    "split": lambda x, n: (*tf.split(x, 3, 2), *tf.split(floats(x), [n, -1], 1)),
    "flips": lambda x, n: (
        tf.image.random_flip_left_right(floats(x) + 1),
        tf.image.random_flip_up_down(tf.stack([x, x, x])),
        tf.reverse(x, [0, 2]),
    ),
    "axes": lambda x, n: tf.squeeze(tf.transpose(floats(x)[None], [3, 2, 0, 1]), 2) + 1,
    "reshape": lambda x, n: (tf.reshape(x, [-1, 3]), tf.reshape(x[:, 1:], [3, -1, 1])),
    "pad": lambda x, n: (
        tf.pad(floats(x) / 2, [[n, 1], [2, n], [0, 0]], constant_values=floats(n)),
        tf.image.resize_with_crop_or_pad(x, 20, 28),
    ),
    "mirror": lambda x, n: [
        tf.pad(floats(x) + 1, [[n, 4], [3, 2 * n], [0, n]], mode)
        for mode in ("REFLECT", "SYMMETRIC")
    ],
    "concat": lambda x, n: (tf.concat([x, x[:, :n] + 1], 1), tf.concat([x, x[..., :1]], -1)),
    "tile": lambda x, n: (tf.tile(x[..., :1], [1, 1, 3]), tf.tile(x, [n, 2, 1])),
    "fill": lambda x, n: (tf.ones_like(x) + x, tf.broadcast_to(x[:1, :, :1], tf.shape(x))),
    "rows against columns": lambda x, n: tf.maximum(x[:, :1] * 3, x[:1] - 7),
    "select": lambda x, n: (
        tf.where((x > 9) & ~(x[..., :1] > 200), x, 255 - x),
        v1.where(x[:, 0, 0] > 99, x, x * 2),
    ),
    "a value read twice": lambda x, n: ((y := floats(x) * 2 + 1 - 3) * y, y[1:] + 1, y),
    "a long chain": lambda x, n: sum((floats(x) * step for step in range(40)), 0.5),
    "add_n": lambda x, n: tf.add_n([floats(x), floats(x) / 3, floats(x) / 7]),
    "ops without a loop": lambda x, n: (tf.exp(floats(x) / 99) ** 2, x // 3, tf.cast(x, tf.half)),
    "reductions": lambda x, n: [
        reduce(floats(x) / 7, axes, keepdims=keep)
        for reduce in (tf.reduce_sum, tf.reduce_mean, tf.reduce_max, tf.reduce_prod)
        for axes, keep in ((None, False), ([0, 1], True), (2, False), (1, True), ([], False))
    ],
    "other reductions": lambda x, n: (
        tf.argmax(x, 2),
        tf.argmin(x, 1),
        tf.reduce_any(x > 254, [1, 2]),
        tf.reduce_mean(tf.cast(x, tf.int32), [1, 0]),
        tf.reduce_min(x[:n], 1),
        tf.reduce_sum(x[:, :n], 1),
    ),
    "a table of colours": lambda x, n: (
        tf.gather(tf.range(256.0) ** 2, tf.cast(x, tf.int32)),
        tf.gather(tf.range(300) * n, tf.cast(x[1:, ::2], tf.int64) + 44),
    ),
    "gather": lambda x, n: (
        tf.gather(x, [2, 1, n], axis=-1),
        tf.gather(floats(x) * 2, tf.range(n)),
        tf.gather(x, [[n], [4]], axis=1),
    ),
    "ops on each item": lambda x, n: tf.strings.length(tf.strings.as_string(x[n:9, n:9])),
    "the shape of strings": lambda x, n: tf.shape(tf.strings.as_string(x[n:9, n:9])),
    "one_hot": lambda x, n: (tf.one_hot(x[..., 0] // 32, 7), tf.one_hot(x[n:, :n], 2, "y", "")),
    "noise": lambda x, n: floats(x) + tf.random.stateless_normal(tf.shape(x), [n, 1]),
    "map_fn": lambda x, n: tf.map_fn(lambda row: x[: 2 + n, n:] + row[0], x[: n + 1]),
    "contrast": lambda x, n: tf.image.adjust_contrast(x[n:], floats(n) + 0.3),
    **{name: resized(name) for name in ("nearest", "bilinear", "area", "lanczos3")},
}


@pytest.mark.parametrize("shapes", SHAPES)
@pytest.mark.parametrize("name", FUNCTIONS)
def test_no_op_loops(name, shapes, either_path):
    assert check_rules(FUNCTIONS[name], images(SHAPES[shapes]), NUMBERS)


@pytest.mark.parametrize(
    "function",
    [
        lambda x, n: tf.slice(floats(x), [0, 0, 0], [6, 6, 3]),
        lambda x, n: tf.slice(x, [n - 1, 0, 0], [1, 1, 1]),
        lambda x, n: x[:, 20],
        lambda x, n: x[:: n - 1],
        lambda x, n: tf.gather(x, [5]),
        lambda x, n: tf.gather(x[..., :0], [n - 1], axis=1),
        lambda x, n: tf.gather(tf.range(255), tf.cast(x, tf.int32)),
        lambda x, n: tf.argmax(x[:, :n], 1),
        lambda x, n: tf.split(x, 2, 1),
        lambda x, n: x + tf.transpose(x, [1, 0, 2]),
        lambda x, n: tf.concat([x, x[1:]], 1),
        lambda x, n: tf.pad(x, [[0, 0], [n - 1, 0], [0, 0]]),
        lambda x, n: tf.pad(x, [[5, 0], [0, 0], [0, 0]], "REFLECT"),
        lambda x, n: tf.reshape(x, [-1, 2]),
        lambda x, n: tf.squeeze(x[: n + 1], 0),
        lambda x, n: tf.ensure_shape(x, [None, 17, 3]),
        lambda x, n: tf.broadcast_to(x, [21, 17, 3]),
        lambda x, n: tf.tile(x, [1, n - 1, 1]),
        lambda x, n: tf.image.resize(x[:n], [4, 4]),
        lambda x, n: tf.cast(x, tf.int32) // n,
    ],
)
def test_a_chunk_fails_where_an_element_does(function):
    assert check_rules(function, images(SHAPES["mixed"]), NUMBERS) is None


@pytest.mark.parametrize("dtype", [np.uint8, np.int32, np.int64, np.float32, np.float64])
def test_each_loop_has_the_bits_of_numpy(dtype, either_path):
    if np.dtype(dtype).kind == "f":
        values = np.array(ODD_FLOATS, dtype)
    else:
        values = np.array([0, 1, 2, 127, 128, 255, np.iinfo(dtype).min, np.iinfo(dtype).max], dtype)
    left, right = np.meshgrid(values, values)

    def everything(x, y):
        results = [x + y, x - y, x * y, tf.maximum(x, y), tf.minimum(x, y), tf.where(x < y, x, y)]
        results += [x < y, x <= y, x > y, x >= y, tf.equal(x, y), tf.not_equal(x, y)]
        if x.dtype.is_floating:
            results += [x / y, -x, abs(x), tf.square(x), tf.round(x), tf.floor(x), tf.math.ceil(x)]
            results += [x % y, tf.clip_by_value(x, -y, y), tf.clip_by_value(x, y, 2.0)]
        else:
            results += [x & y, x | y, x ^ y, tf.bitwise.left_shift(x, y)]
            results += [tf.bitwise.right_shift(x, y)]
        targets = tf.uint8, tf.int32, tf.int64, tf.float32, tf.float64
        return [*results, *[tf.cast(each, target) for each in (x, x > y) for target in targets]]

    assert check_rules(everything, [left, left[1:, 1:]], [right, right[1:, 1:]])


def test_remainders_of_floats_of_every_size(either_path):
    rng = np.random.default_rng(1)
    divisors = (rng.normal(size=(60, 70)) * 10.0 ** rng.integers(-40, 30, (60, 70))).astype("f4")
    multiples = divisors * (2.0 ** rng.uniform(-2, 27, (60, 70))).round().astype("f4")
    for numbers in multiples, np.nextafter(multiples, 0), -np.nextafter(multiples, np.inf):
        sides = [[each[1:], each[:, 1:]] for each in (numbers, divisors)]
        assert check_rules(lambda x, y: x % y, *sides)


@pytest.mark.parametrize("name", [name for name in FUNCTIONS if name != "flips"])
def test_one_large_element_has_the_bits_of_eager_calls(name):
    (image,) = images([(110, 105, 3)])
    (fused,) = check_rules(FUNCTIONS[name], [image], NUMBERS[:1])
    eager = tf.nest.flatten(FUNCTIONS[name](tf.constant(image), tf.constant(NUMBERS[0])))
    assert list(map(bits, fused)) == [bits(tensor.known) for tensor in eager]


@pytest.mark.parametrize("method", ["nearest", "bilinear", "bicubic", "area", "lanczos3"])
def test_bytes_that_are_scaled_while_they_are_resized(method, either_path):
    def scaled(x, n):
        factors = 1 / 255, floats(n), [0.1, 0.2, 0.3], floats(x[:1, :1, :1])
        sources = [floats(x)[n:] * factor for factor in factors]
        sources.append(tf.image.convert_image_dtype(tf.stack([x, x[::-1]]), tf.float32))
        return [tf.image.resize(each, [21, 17 + 9 * n], method) for each in sources]

    assert check_rules(scaled, images(SHAPES["mixed"]), NUMBERS)


def test_values_that_are_not_aligned():
    def scaled(text, width):
        return (
            tf.reshape(tf.io.decode_raw(tf.strings.substr(text, 1, -1), "float32"), [-1, width]) * 2
        )

    texts = [b"x" + np.arange(size, dtype="f4").tobytes() for size in (1200, 3000)]
    assert check_rules(scaled, texts, [3, 5])


def test_a_crop_comes_before_the_cast_and_one_pass_does_all(monkeypatch):
    passes, evaluate = [], _formula.evaluate

    def counting(formula, out):
        passes.append(out.shapes.tolist())
        evaluate(formula, out)

    def prepare(x):
        x = floats(x) / 255
        return (x[tf.shape(x)[0] // 2 :][:2, :4] - [0.4, 0.5, 0.6]) * 2

    monkeypatch.setattr(_formula, "evaluate", counting)
    assert check_rules(prepare, images(SHAPES["mixed"]))
    assert passes == [[[2, 4, 3]] * 3]
