import numpy as np
import pytest
from oracle import check_rules

import headrace as tf

LENGTHS = [3, 0, 1, 40, 9, 9, 130]
FILLED = [length for length in LENGTHS if length]
UNARY = (
    "abs acos asin atan ceil cos exp expm1 floor is_finite is_inf is_nan log log1p negative "
    "reciprocal round rsqrt sigmoid sign sin sqrt square tan tanh"
)
BINARY = (
    "add atan2 divide divide_no_nan equal floordiv floormod greater less_equal maximum minimum "
    "multiply multiply_no_nan not_equal pow squared_difference subtract"
)
REDUCTIONS = ["reduce_sum", "reduce_mean", "reduce_prod", "reduce_max", "reduce_min"]
NUMBER_TYPES = [np.uint8, np.int32, np.float16, np.float32, np.float64, tf.bfloat16.as_numpy_dtype]


def numbers(lengths, *inner, dtype=np.float32):
    rng = np.random.default_rng(len(lengths))
    return [(rng.normal(size=(length, *inner)) * 9).astype(dtype) for length in lengths]


def forms(*inner, dtype=np.float32, lengths=LENGTHS):
    """The values of a Stacked column, and those of a Varying one."""
    return numbers([37] * 5, *inner, dtype=dtype), numbers(lengths, *inner, dtype=dtype)


@pytest.mark.parametrize("name", UNARY.split())
@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
def test_function_of_each_element(name, dtype):
    function = getattr(tf.math, name)
    for values in forms(2, dtype=dtype):
        assert check_rules(lambda x: (function(x), function(x[:, ::-1])), values)


@pytest.mark.parametrize("name", BINARY.split())
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_function_of_two_tensors(name, dtype):
    function = getattr(tf.math, name)
    for values in forms(3, dtype=dtype):
        scalars = np.resize(np.array([2, 0.5, 0, -1, 3.3], dtype), len(values))
        assert check_rules(
            lambda x, y: (function(x, y), function(y, x), function(x, x), function(x, [1, 2, 0])),
            values,
            scalars,
        )


@pytest.mark.parametrize("shape", [(3,), (1, 1, 3)])
def test_arithmetic_for_each_channel_of_images(shape):
    images, means = numbers([20] * 5, 20, 3), np.float32([1, 2, 3]).reshape(shape)
    results = check_rules(lambda x: (x - means) / means, images)
    np.testing.assert_array_equal(results[4][0], (images[4] - means) / means)


def test_one_zero_divisor_fails_the_chunk():
    assert check_rules(lambda x, y: x // y, np.int32([4, 5, 6]), np.int32([2, 0, 1])) is None


def test_zero_divisor_of_no_elements_is_harmless():
    assert check_rules(lambda x, y: x % y, numbers([2, 0], dtype=np.int32), np.int32([2, 0]))


def test_strings_are_joined_and_compared():
    words = [[b"a", b""], [b"a\0"], [b"b", b"ab", b"a"]]
    results = check_rules(lambda x, y: (x + y, x == y, x != b"a"), words, [b"a", b"a", b""])
    assert [each.tolist() for each in results[0]] == [[b"aa", b"a"], [True, False], [False, True]]


def test_unlike_shapes_are_unequal():
    results = check_rules(lambda x: x == [1, 2], [[1, 2], [1, 2, 3], [2]], loops=["Equal"])
    assert [each.tolist() for (each,) in results] == [[True, True], False, [False, True]]


@pytest.mark.parametrize("name", REDUCTIONS)
@pytest.mark.parametrize("dtype", NUMBER_TYPES)
def test_reduction(name, dtype):
    reduce = getattr(tf, name)
    axes = (None, 0, 1, -1, [0, 1], [0, 2], [])
    for values in forms(2, 3, dtype=dtype):
        assert check_rules(lambda x: [reduce(x, axis) for axis in axes], values)
        assert check_rules(lambda x: reduce(x[:, 1, 0], keepdims=True), values)


def test_long_sum_is_the_same_in_any_chunk_and_precise():
    values = [np.full(length, 0.1, np.float32) for length in (1_000_003, 8193, 5)]
    sums = [total for (total,) in check_rules(tf.reduce_sum, values)]
    np.testing.assert_allclose(sums, [100_000.3, 819.3, 0.5], rtol=1e-5)


def test_complex_sum():
    values = [np.complex64([1 + 2j, 3j]), np.complex64([4])]
    assert [total for (total,) in check_rules(tf.reduce_sum, values)] == [1 + 5j, 4]


def test_extremes_order_the_two_zeros():
    values = [np.float32([0, -0.0] * 20), np.float32([-0.0, 0]), np.float32([-0.0])]
    results = check_rules(lambda x: (tf.reduce_max(x), tf.reduce_min(x)), values)
    assert np.signbit(results).tolist() == [[False, True], [False, True], [True, True]]


def test_boolean_reductions():
    for values in forms(2):
        assert check_rules(lambda x: (tf.reduce_any(x > 9, 0), tf.reduce_all(x > -20)), values)


@pytest.mark.parametrize("dtype", [*NUMBER_TYPES, bool])
def test_position_of_extreme(dtype):
    for values in forms(2, dtype=dtype, lengths=FILLED):
        assert check_rules(lambda x: (tf.argmax(x), tf.argmin(x), tf.argmax(x, 1)), values)


def test_position_of_extreme_passes_over_nan():
    values = [np.float32([np.nan, 1, 3]), np.float32([np.nan])]
    assert check_rules(lambda x: (tf.argmax(x), tf.argmin(x)), values) == [[2, 1], [0, 0]]


def test_empty_element_has_no_position():
    assert check_rules(tf.argmax, numbers(LENGTHS)) is None


@pytest.mark.parametrize("exclusive", [False, True])
@pytest.mark.parametrize("reverse", [False, True])
@pytest.mark.parametrize("dtype", [np.int32, np.float16, np.float32])
def test_running_totals(exclusive, reverse, dtype):
    def totals(x):
        scans = (tf.cumsum, tf.math.cumprod)
        return [scan(x, axis, exclusive, reverse) for scan in scans for axis in (0, -1)]

    for values in forms(2, dtype=dtype):
        assert check_rules(totals, values)


@pytest.mark.parametrize("direction", ["ASCENDING", "DESCENDING"])
@pytest.mark.parametrize("dtype", NUMBER_TYPES)
def test_sorting(direction, dtype):
    for values in forms(dtype=dtype):
        assert check_rules(
            lambda x: (tf.sort(x, 0, direction), tf.argsort(x, 0, direction)), values
        )


def test_functions_built_from_reductions():
    def statistics(x):
        return [
            tf.math.reduce_std(x, 0),
            tf.norm(x),
            tf.math.l2_normalize(x, -1),
            tf.nn.softmax(x, 0),
            tf.math.count_nonzero(x),
            tf.clip_by_value(x, -1, 1),
            tf.add_n([x, x, x]),
        ]

    for values in forms(3):
        assert check_rules(statistics, values)


def test_matrix_product():
    (weights,) = numbers([20], 4)
    matrices = numbers([9] * 5, 20)
    assert check_rules(lambda x: (x @ weights, tf.matmul(x, x, transpose_b=True)), matrices)


def test_add_n_does_not_broadcast():
    assert check_rules(lambda x: tf.add_n([x, [1.0]]), numbers([1, 2])) is None
