"""Math, random and debugging functions. Results that may differ in the last bits are rounded."""

import contextlib

import numpy as np
from conformance import make
from conformance.answers import error_names

NAN, INF = float("nan"), float("inf")
ODD = np.float32([-2.5, -1, 0, 0.5, 1.5, 2.5, NAN, INF, -INF])
CUBE = (make.noise(1, 24, 19) - 9).reshape(2, 3, 4).astype(np.int32)


def fractions(*shape, dtype=np.float32):
    return (make.noise(2, int(np.prod(shape)), 10**6) / 7919 - 50).astype(dtype).reshape(shape)


def rough(tensor):
    return [tensor.dtype.name, np.round(tensor.numpy().astype(np.float64), 4)]


def case_exact_functions(tf, tmp):
    names = "abs ceil floor is_finite is_inf is_nan negative rint round sign square"
    return [getattr(tf.math, name)(ODD) for name in names.split()]


def case_functions_of_integers(tf, tmp):
    x = np.int32([-(2**31), -3, 0, 50000])
    return [tf.abs(x), tf.negative(x), tf.sign(x), tf.square(x), tf.round(x), tf.nn.relu(x)]


def case_inexact_functions(tf, tmp):
    names = "acos asin atan cos exp expm1 log log1p reciprocal rsqrt sigmoid sin sqrt tan tanh"
    x = np.float32([-1, 0, 0.25, 0.75, 2, NAN])
    return {name: rough(getattr(tf.math, name)(x)) for name in names.split()}


def case_named_arithmetic(tf, tmp):
    x, y = np.float32([[7], [-7.5]]), np.float32([2, -0.1, 0])
    names = "add subtract multiply divide truediv floordiv floormod mod squared_difference"
    return {name: getattr(tf.math, name)(x, y) for name in names.split()}


def case_division_of_integers(tf, tmp):
    kinds = (np.uint8, np.int16, np.int32, np.uint32, np.int64)
    x, y = tf.constant([7, -7, -(2**31)]), tf.constant([[2], [-2], [-1]])
    return [[tf.divide(np.array([1, 5], kind), 3) for kind in kinds], x // y, x[:2] % y]


def case_remainder_of_floats(tf, tmp):
    return tf.math.floormod([1.0, -4, 4, -0.0, 1, -1], [0.1, 2, -2, 1, INF, INF])


def case_no_nan(tf, tmp):
    x, y = [1, NAN, INF, 0, -1], [0, 0, 0, NAN, 4]
    return tf.math.divide_no_nan(x, y), tf.math.multiply_no_nan(x, y)


def case_powers_and_angles(tf, tmp):
    return [
        tf.pow([2, 3, -2], [[0], [5], [40]]),
        tf.pow([0.1, -3.0, 0.0], 2),
        rough(tf.pow([2.0, -8.0, 0.0], [[0.5], [-1.0]])),
        rough(tf.atan2([1.0, -1, 0], [[-1.0], [0.0]])),
    ]


def case_nan_in_extremes(tf, tmp):
    rows = np.float32([[1, NAN, 2], [NAN, 3, 2], [NAN, NAN, NAN], [5, 5, 5]])
    reductions = (tf.reduce_max, tf.reduce_min, tf.argmax, tf.argmin)
    return [tf.maximum(rows, 2), tf.minimum(2.0, rows), [each(rows, 1) for each in reductions]]


def case_strings(tf, tmp):
    words = tf.constant([[b"a"], [b""], [b"a\0"]])
    return [
        words + tf.constant([b"x", b""]),
        tf.add(b"<", words),
        words == [b"a", b""],
        words != b"a",
    ]


def case_equality_of_unlike_shapes(tf, tmp):
    x, y = tf.constant([1, 2]), tf.constant([1, 2, 3])
    return [x == y, x != y, error_names(lambda: tf.equal(x, y))]


def case_bits(tf, tmp):
    x, y = tf.constant([-8, 5, 2**30]), tf.constant([[-1], [3], [40]])
    names = "bitwise_and bitwise_or bitwise_xor left_shift right_shift"
    named = [getattr(tf.bitwise, name)(x, y) for name in names.split()]
    flags = tf.math.logical_xor([True, False], [[True], [False]])
    return [named, tf.bitwise.invert(np.uint8([0, 9])), x & 6, x | 6, x ^ 6, ~x, flags]


def case_reductions_over_any_axes(tf, tmp):
    names = "reduce_sum reduce_mean reduce_prod reduce_max reduce_min count_nonzero"
    return {
        name: [getattr(tf.math, name)(CUBE, axis) for axis in (None, 0, -1, [0, 2], [2, 1])]
        for name in names.split()
    }


def case_reductions_of_nothing(tf, tmp):
    ints, floats = np.zeros((0, 2), np.int32), np.zeros((2, 0), np.float32)
    reductions = (tf.reduce_mean, tf.reduce_prod, tf.reduce_max)
    flags = [tf.reduce_all(floats > 0, 1), tf.reduce_any(floats > 0, 0)]
    return [[each(ints, 0), each(floats, 1), each(floats, 0)] for each in reductions], flags


def case_mean_of_integers_does_not_wrap(tf, tmp):
    return tf.reduce_mean(np.uint8([200, 250])), tf.reduce_mean([2**31 - 1, 2**31 - 1])


def case_float_sums_in_every_bit(tf, tmp):
    return [
        [tf.reduce_sum(fractions(3, length, dtype=dtype), 1) for length in (3, 8, 13, 32, 77, 1000)]
        for dtype in (np.float32, np.float64)
    ]


def case_float_means_in_every_bit(tf, tmp):
    return [
        tf.reduce_mean(fractions(7)),
        tf.reduce_mean(fractions(32, 32, 3)),
        tf.reduce_mean(fractions(5, 3), 0),
        tf.reduce_mean(fractions(2, 100), -1, keepdims=True),
    ]


def case_sums_of_short_floats(tf, tmp):
    return [tf.reduce_sum(tf.ones([5000], dtype)) for dtype in (tf.float16, tf.bfloat16)]


def case_statistics(tf, tmp):
    x = fractions(3, 4) / 50
    return [
        rough(tf.math.reduce_variance(x, 0)),
        rough(tf.math.reduce_std(x, keepdims=True)),
        [rough(tf.norm(x, order, -1)) for order in ("euclidean", 1, 3, np.inf)],
        rough(tf.norm(x)),
        rough(tf.math.l2_normalize(x, 1)),
        rough(tf.nn.l2_normalize([0.0, 0.0])),
        rough(tf.nn.softmax(x)),
        rough(tf.nn.softmax(x, 0)),
        tf.math.count_nonzero([b"", b"a"], dtype=tf.int32),
    ]


def case_positions_of_extremes(tf, tmp):
    return [tf.argmax(CUBE), tf.argmin(CUBE, -1, tf.int32), tf.argmax(CUBE > 0, 1)]


def case_running_totals(tf, tmp):
    x = fractions(2, 5)
    ways = [(exclusive, reverse) for exclusive in (False, True) for reverse in (False, True)]
    sums = [tf.cumsum(x, 1, *way) for way in ways]
    return [sums, tf.math.cumprod(CUBE, -2, exclusive=True), tf.cumsum(np.uint8([200, 100]))]


def case_sorting(tf, tmp):
    return [
        [tf.sort(x, axis, direction), tf.argsort(x, axis, direction, stable=True)]
        for x, axis in ((CUBE[0] // 4, -1), (fractions(3, 2), 0), (np.uint8([0, 255, 7, 0]), 0))
        for direction in ("ASCENDING", "DESCENDING")
    ]


def case_matrix_products(tf, tmp):
    return [
        tf.matmul(CUBE[0], CUBE[1], transpose_b=True),
        tf.matmul(CUBE[0], CUBE, transpose_a=True),
        tf.constant([[0.5, 2.0]]) @ [[4.0], [0.25]],
        tf.add_n([CUBE[0], CUBE[1], CUBE[0]]),
    ]


def case_mistakes(tf, tmp):
    ints = tf.constant([1, 2])
    return error_names(
        lambda: ints // 0,
        lambda: ints % [1, 0],
        lambda: ints**-1,
        lambda: ints / 2.0,
        lambda: ints / tf.constant([1, 2], tf.int64),
        lambda: tf.sqrt(ints),
        lambda: tf.negative(np.uint8([1])),
        lambda: tf.logical_and(ints, ints),
        lambda: tf.reduce_sum([[1]], [0, 0]),
        lambda: tf.reduce_sum(ints, 1),
        lambda: tf.reduce_sum([True]),
        lambda: tf.argmax(np.float32([])),
        lambda: tf.cumsum(ints, 1),
        lambda: tf.matmul([[1, 2]], [[1, 2]]),
        lambda: tf.add_n([ints, [1]]),
        lambda: tf.clip_by_value(1, [0, 2], 5),
        lambda: tf.math.reduce_std(ints),
        lambda: tf.sort(ints, direction="UP"),
    )


def case_static_shapes(tf, tmp):
    with tf.Graph().as_default():
        x = tf.compat.v1.placeholder(tf.float32, [None, 3, 4])
        anything = tf.compat.v1.placeholder(tf.float32)
        count = tf.compat.v1.placeholder(tf.int32, [])
        results = [
            tf.reduce_sum(x, 1),
            tf.reduce_max(x, [0, -1], keepdims=True),
            tf.reduce_mean(anything),
            tf.reduce_min(x, count, keepdims=True),
            tf.argmax(x, -1),
            tf.matmul(x, x, transpose_a=True),
            x[:, :1] + x[0],
            tf.random.uniform([count, 2]),
            tf.random.shuffle(x),
        ]
        mistakes = error_names(
            lambda: x - [1.0, 2.0], lambda: tf.reduce_sum(x, 3), lambda: x + count
        )
    return [str(result.shape) for result in results], mistakes


def case_version_1_names(tf, tmp):
    v1 = tf.compat.v1
    return [
        v1.reduce_sum(CUBE, reduction_indices=[1], keep_dims=True),
        v1.math.reduce_max(CUBE, 0, keep_dims=True),
        v1.argmax(CUBE, dimension=2),
        v1.count_nonzero(CUBE, reduction_indices=0),
        v1.div([7, -7], 2),
        v1.div([7.0], 2),
        v1.mod([7, -7], 2),
        v1.ceil([0.5]),
        v1.is_nan(ODD),
        rough(v1.log([2.0])),
        rough(v1.nn.softmax([[1.0], [2.0]], dim=0)),
        v1.random_uniform([2], 3, 4, tf.int64),
        error_names(
            lambda: v1.assert_equal(1, 2, ["why"]),
            lambda: v1.assert_positive([1, 2], None, 3, "why"),
            lambda: v1.reduce_sum(CUBE, 0, reduction_indices=0),
        ),
    ]


def case_random_dtypes_and_bounds(tf, tmp):
    drawn = [
        tf.random.uniform([2, 0]),
        tf.random.uniform([], 5, 6, tf.int32),
        tf.random.uniform([2], [1.0, 2.0], [1.0, 2.0], tf.float64),
        tf.random.normal([2], 3, 0, tf.float16),
        tf.random.truncated_normal([1], -1.0, 0.0),
        tf.random.stateless_uniform([2], [1, 2], -1, 0, tf.int64),
        tf.random.stateless_normal([2], [1, 2], 4.0, 0.0),
        tf.sort(tf.random.shuffle(tf.range(9))),
        tf.random.shuffle(b"alone"),
    ]
    return drawn, error_names(
        lambda: tf.random.uniform([2], 3, 3, tf.int32),
        lambda: tf.random.uniform([0], 3, 3, tf.int32),
        lambda: tf.random.uniform([2], dtype=tf.int32),
        lambda: tf.random.uniform([2], 0, 3, tf.uint8),
        lambda: tf.random.uniform([2], [0, 1], [3, 4], tf.int32),
        lambda: tf.random.uniform(2),
        lambda: tf.random.normal([-1]),
        lambda: tf.random.stateless_uniform([2], [1, 2, 3]),
    )


def case_assertions(tf, tmp):
    check = tf.debugging
    pairs = "equal none_equal less less_equal greater greater_equal"
    signs = "negative non_positive positive non_negative"
    results = {}
    for name in pairs.split():
        function = getattr(check, f"assert_{name}")
        results[name] = error_names(*[lambda x=x, f=function: f([x, x], 1) for x in (0, 1, 2)])
    for name in signs.split():
        function = getattr(check, f"assert_{name}")
        results[name] = error_names(*[lambda x=x, f=function: f([x]) for x in (-1.0, 0.0, 1.0)])
    return results, error_names(
        lambda: check.assert_equal([b"a"], [b"b"], message="why"),
        lambda: check.assert_equal([1, 2], [1, 2, 3]),
        lambda: check.assert_rank([1], 1),
        lambda: check.assert_rank(1, 1),
        lambda: check.assert_rank_at_least([[1]], 1),
        lambda: check.check_numerics([1.0], "why"),
        lambda: check.check_numerics([INF], "why"),
        lambda: check.assert_all_finite([NAN], "why"),
        lambda: tf.Assert(True, ["why"]),
        lambda: tf.Assert(False, ["why", 1]),
    )


def case_unused_assertion_runs_in_map(tf, tmp):
    def checked(x):
        tf.debugging.assert_less(x, tf.constant(3, tf.int64))
        return x

    seen = []
    with contextlib.suppress(tf.errors.InvalidArgumentError):
        seen.extend(tf.data.Dataset.range(6).map(checked))
    return seen


def case_print(tf, tmp):
    stream = f"file://{(tmp / 'out').resolve()}"
    tf.print("x:", tf.range(10), tf.constant(b"word"), 3, output_stream=stream)
    tf.print(tf.constant([1 / 3, 2, 1e-8]), tf.constant([b"a"]), sep="|", output_stream=stream)
    tf.print({"b": tf.constant(1), "a": [tf.constant([True])]}, end="!", output_stream=stream)
    tf.print(tf.constant(CUBE), summarize=1, output_stream=stream)
    return (tmp / "out").read_text()
