import numpy as np
import pytest
from oracle import check_rules

import headrace as tf

COUNTS = np.int32([3, 0, 5, 5])
DRAWS = {
    "uniform": lambda shape, **seed: tf.random.uniform(shape, **seed),
    "integers": lambda shape, **seed: tf.random.uniform(shape, -5, 1000, tf.int64, **seed),
    "normal": lambda shape, **seed: tf.random.normal(shape, dtype=tf.float64, **seed),
    "truncated": lambda shape, **seed: tf.random.truncated_normal(shape, **seed),
}


@pytest.fixture(autouse=True)
def global_seed():
    tf.random.set_seed(1)
    yield
    tf.random.set_seed(None)


@pytest.mark.parametrize("draw", DRAWS.values(), ids=DRAWS)
def test_draws_do_not_depend_on_the_chunk(draw):
    results = check_rules(lambda n: (draw([]), draw([4, 2]), draw([n, 3], seed=5)), COUNTS)
    assert [outputs[2].shape for outputs in results] == [(n, 3) for n in COUNTS]
    assert not np.array_equal(results[2][2], results[3][2])


@pytest.mark.parametrize("draw", DRAWS.values(), ids=DRAWS)
def test_global_seed_repeats_a_sequence(draw):
    first = [draw([5]).numpy().tolist() for _ in range(2)]
    tf.random.set_seed(1)
    assert [draw([5]).numpy().tolist() for _ in range(2)] == first
    assert first[0] != first[1]


def test_only_ops_with_the_same_seed_agree():
    def draws(_):
        return [tf.random.uniform([3], seed=seed) for seed in (0, 0, 1, None, None)]

    drawn = [tuple(each) for each in check_rules(draws, COUNTS)[0]]
    assert drawn[0] == drawn[1]
    assert len(set(drawn)) == 4


def test_each_element_has_its_own_bounds():
    results = check_rules(lambda n: tf.random.uniform([n + 50], n, 2 * n + 1, tf.int32), COUNTS)
    assert [set(drawn) for (drawn,) in results] == [set(range(n, 2 * n + 1)) for n in COUNTS]


def test_one_empty_range_fails_the_chunk():
    assert check_rules(lambda n: tf.random.uniform([], 0, n, tf.int32), COUNTS) is None


def test_widest_integer_range():
    drawn = tf.random.uniform([100], tf.int64.min, tf.int64.max, tf.int64).numpy()
    assert drawn.min() < -(2**62) < 2**62 < drawn.max()


@pytest.mark.parametrize("dtype", [tf.bfloat16, tf.float16, tf.float32, tf.float64])
def test_uniform_floats_fill_the_unit_interval(dtype):
    drawn = tf.random.uniform([40_000], dtype=dtype).numpy().astype(float)
    assert 0 <= drawn.min() < drawn.max() < 1
    np.testing.assert_allclose(np.histogram(drawn, 8, (0, 1))[0], 5000, rtol=0.06)


def test_normal_moments():
    drawn = tf.random.normal([40_000], 3, 2).numpy()
    within_one = (abs(drawn - 3) < 2).mean()
    np.testing.assert_allclose([drawn.mean(), drawn.std(), within_one], [3, 2, 0.683], rtol=0.02)


def test_truncated_normal_stays_within_two_deviations():
    drawn = tf.random.truncated_normal([40_000]).numpy()
    assert 1.99 < abs(drawn).max() < 2
    assert drawn.std() == pytest.approx(0.88, abs=0.01)


def test_stateless_draws_depend_only_on_their_seed():
    def draws(seed):
        return [
            tf.random.stateless_uniform([3], seed),
            tf.random.stateless_uniform([3], seed, 0, 10**6, tf.int32),
            tf.random.stateless_normal([3], seed),
        ]

    first, swapped, again = check_rules(draws, [[1, 2], [2, 1], [1, 2]])
    np.testing.assert_array_equal(first, again)
    np.testing.assert_array_equal(first, draws([1, 2]))
    assert not np.equal(first, swapped).any()


@pytest.mark.parametrize("lengths", [[9, 9, 9], [9, 1, 12]])
def test_shuffle_keeps_rows_whole(lengths):
    values = [[[b"%d" % row] * 2 for row in range(length)] for length in lengths]
    results = [shuffled.tolist() for (shuffled,) in check_rules(tf.random.shuffle, values)]
    assert results != values
    assert [sorted(rows) for rows in results] == [sorted(rows) for rows in values]
