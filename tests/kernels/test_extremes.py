"""The compiled maxima and minima against NumPy's, at sizes on both sides of their lanes."""

import numpy as np
import pytest

import headrace as tf

SHAPES = [(1, 1), (7, 1), (1000, 1), (500, 3), (9, 191), (3, 193), (5, 600)]


@pytest.mark.parametrize("dtype", ["u1", "i1", "u4", "i8", "u8", "f2", "f4", "f8"])
@pytest.mark.parametrize("shape", SHAPES)
def test_extremes_and_their_places(shape, dtype):
    values = np.random.default_rng(0).integers(-99, 99, shape).astype(dtype)
    for ours, theirs in [
        (tf.reduce_max, np.max),
        (tf.reduce_min, np.min),
        (tf.argmax, np.argmax),
        (tf.argmin, np.argmin),
    ]:
        np.testing.assert_array_equal(ours(values, 0), theirs(values, 0), strict=True)


@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize("at", [0, 1, 500, 999])
def test_one_nan_or_other_zero_is_found_anywhere(at, dtype):
    values = np.full(1000, -0.0, dtype)
    values[at] = 0
    assert not np.signbit(tf.reduce_max(values).numpy())
    assert np.signbit(tf.reduce_min(-values).numpy())
    values[at] = np.nan
    assert np.isnan([tf.reduce_max(values), tf.reduce_min(values)]).all()
    assert tf.argmax(values) == tf.argmin(values) == int(at == 0)
