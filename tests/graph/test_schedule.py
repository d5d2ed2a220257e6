"""A plan spares itself constant and repeated steps, and nobody can tell."""

import numpy as np
import pytest

import headrace as tf
from headrace import ops
from headrace.kernels import _formula


def calls_to(monkeypatch, owner, name):
    calls, original = [], getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *args: calls.append(args) or original(*args))
    return calls


def test_what_reads_only_constants_is_worked_out_once(monkeypatch):
    dataset = tf.data.Dataset.range(100).map(lambda n: tf.sin(tf.range(999.0))[n])
    calls = calls_to(monkeypatch, ops.Sin, "compute")
    for _ in range(2):
        np.testing.assert_array_equal(list(dataset), np.sin(np.arange(100, dtype="f4")))
    assert len(calls) == 1


def test_a_folded_result_belongs_to_whoever_gets_it():
    with tf.Graph().as_default(), tf.compat.v1.Session() as session:
        numbers = tf.range(999) + 1
        session.run(numbers)[:] = 0
        assert session.run(numbers)[0] == 1


def test_a_constant_step_that_fails_does_so_at_its_turn_in_each_run():
    seen = []

    def function(n):
        tf.numpy_function(seen.append, [n], [])
        return tf.range(999) // 0

    iterator = iter(tf.data.Dataset.range(3).map(function))
    for _ in range(3):
        with pytest.raises(tf.errors.InvalidArgumentError, match="division by zero"):
            next(iterator)
    assert seen == [0, 1, 2]


def test_a_repeated_step_runs_once_and_its_results_share_no_memory(monkeypatch):
    with tf.Graph().as_default(), tf.compat.v1.Session() as session:
        x = tf.compat.v1.placeholder(tf.float32)
        fetches = [x * 2.0, x * 2.0, x * 0.0, x * -0.0]
        calls = calls_to(monkeypatch, ops.Mul, "compute")
        first, second, zero, negative_zero = session.run(fetches, {x: [1, 2]})
    assert len(calls) == 3
    assert first.tolist() == second.tolist() == [2, 4]
    assert not np.shares_memory(first, second)
    assert (np.signbit(zero[0]), np.signbit(negative_zero[0])) == (False, True)


def test_random_steps_are_never_merged():
    pairs = tf.data.Dataset.range(9).map(lambda _: [tf.random.uniform([]) for _ in range(2)])
    assert all(first != second for first, second in pairs.as_numpy_iterator())


def test_running_leaves_a_state_as_it_was():
    def build():
        return tf.data.Dataset.range(50).map(
            lambda n: (n + 1) * (n + 1) + tf.range(300, dtype="int64")
        )

    used = build()
    list(used)
    iterator = used.as_numpy_iterator()
    next(iterator)
    resumed = build().as_numpy_iterator()
    resumed.load_state_dict(iterator.state_dict())
    np.testing.assert_array_equal(next(resumed), next(iterator))


def test_one_large_value_is_fused_too(monkeypatch):
    def prepare(x):
        return (tf.cast(x, tf.float32) / 255 - [0.4, 0.5, 0.6])[:, ::-1]

    image = np.random.default_rng(0).integers(0, 256, (120, 130, 3), np.uint8)
    expected = (image.astype("f4") / 255 - np.float32([0.4, 0.5, 0.6]))[:, ::-1]
    with tf.Graph().as_default(), tf.compat.v1.Session() as session:
        x = tf.compat.v1.placeholder(tf.uint8)
        passes = calls_to(monkeypatch, _formula, "evaluate")
        assert session.run(prepare(x), {x: image}).tobytes() == expected.tobytes()
        assert len(passes) == 1
        with pytest.raises(tf.errors.InvalidArgumentError, match=r"Sub: .*\(120,130,2\)"):
            session.run(prepare(x), {x: image[..., :2]})
