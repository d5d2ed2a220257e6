"""`num_parallel_calls` runs so many callbacks at once, and nothing else shows it."""

import threading
import time
from itertools import islice

import numpy as np
import pytest

import headrace as tf
from headrace.data import Dataset


def calling(function, count, parallel_calls, through=tf.numpy_function):
    return Dataset.range(count).map(lambda n: through(function, [n], tf.int64), parallel_calls)


@pytest.mark.parametrize("through", [tf.numpy_function, tf.py_function])
@pytest.mark.parametrize("threads", [1, 32])
def test_just_so_many_calls_run_at_once_and_come_in_order(monkeypatch, threads, through):
    monkeypatch.setattr(tf.limits, "threads", threads)
    meeting, running, counts = threading.Barrier(4, timeout=30), set(), []

    def meet(n):
        running.add(int(n))
        meeting.wait()
        counts.append(len(running))
        time.sleep((3 - int(n) % 4) / 1000)
        running.remove(int(n))
        return n

    assert list(calling(meet, 16, 4, through).as_numpy_iterator()) == list(range(16))
    assert max(counts) == 4


def test_autotune_spreads_calls_that_wait(monkeypatch):
    monkeypatch.setattr(tf.limits, "threads", 4)
    callers = set()

    def wait(n):
        callers.add(threading.get_ident())
        time.sleep(0.003)
        return n

    assert list(calling(wait, 30, tf.data.AUTOTUNE).as_numpy_iterator()) == list(range(30))
    assert len(callers) > 2


@pytest.mark.parametrize("parallel_calls", [None, 1])
def test_otherwise_calls_stay_on_the_asking_thread(parallel_calls):
    callers = calling(lambda n: np.int64(threading.get_ident()), 5, parallel_calls)
    assert set(callers.as_numpy_iterator()) == {threading.get_ident()}


def test_an_error_comes_in_its_place():
    iterator = calling(lambda n: np.int64(6 // (int(n) - 2)), 5, 3).as_numpy_iterator()
    assert [next(iterator), next(iterator)] == [-3, -6]
    with pytest.raises(tf.errors.OpError, match="ZeroDivisionError"):
        next(iterator)
    assert list(iterator) == [6, 3]


def test_a_state_leaves_out_calls_that_are_under_way_and_closing_ends_their_threads():
    before = threading.active_count()
    with calling(np.square, 20, 8).as_numpy_iterator() as iterator:
        assert list(islice(iterator, 3)) == [0, 1, 4]
    assert threading.active_count() <= before
    resumed = calling(np.square, 20, None).as_numpy_iterator()
    resumed.load_state_dict(iterator.state_dict())
    assert list(resumed) == [n * n for n in range(3, 20)]
