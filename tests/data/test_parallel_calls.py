"""`num_parallel_calls` runs so many callbacks at once, and nothing else shows it."""

import os
import queue
import threading
import time
from itertools import islice

import numpy as np
import pytest

import headrace as tf
from headrace.data import Dataset
from headrace.values.workers import Job, Workers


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


@pytest.mark.parametrize("parallel_calls", [4, tf.data.AUTOTUNE])
def test_a_result_does_not_wait_for_the_generators_next_element(monkeypatch, parallel_calls):
    monkeypatch.setattr(tf.limits, "threads", 4)
    replies, askers, results = queue.SimpleQueue(), set(), []

    def requests():
        for _ in range(8):
            askers.add(threading.get_ident())
            yield replies.get(timeout=30)

    def slow_successor(n):
        time.sleep(0.002)
        return n + 1

    dataset = Dataset.from_generator(requests, tf.int64).map(
        lambda n: tf.numpy_function(slow_successor, [n], tf.int64), parallel_calls
    )
    replies.put(0)
    for result in dataset.as_numpy_iterator():
        results.append(result)
        replies.put(result)
    assert results == list(range(1, 9))
    assert len(askers) == 1


def test_a_result_does_not_wait_for_a_pipes_next_line():
    reading, writing = os.pipe()
    lines = tf.data.TextLineDataset(f"/dev/fd/{reading}")
    dataset = lines.map(lambda line: tf.numpy_function(bytes.upper, [line], tf.string), 4)
    with open(reading), open(writing, "wb", 0) as pipe, dataset.as_numpy_iterator() as iterator:
        watchdog = threading.Timer(30, iterator.close)
        watchdog.start()
        try:
            for line in (b"mill", b"weir", b"race"):
                pipe.write(line + b"\n")
                assert next(iterator) == line.upper()
        finally:
            watchdog.cancel()


def test_closing_ends_a_generator_that_feeds_parallel_calls_and_its_state_resumes():
    before, ended = threading.active_count(), threading.Event()

    def numbers():
        try:
            yield from range(20)
        finally:
            ended.set()

    dataset = Dataset.from_generator(numbers, tf.int64).map(
        lambda n: tf.numpy_function(np.square, [n], tf.int64), 4
    )
    with dataset.as_numpy_iterator() as iterator:
        assert list(islice(iterator, 3)) == [0, 1, 4]
    assert ended.wait(30)
    assert threading.active_count() <= before
    resumed = dataset.as_numpy_iterator()
    resumed.load_state_dict(iterator.state_dict())
    assert list(resumed) == [n * n for n in range(3, 20)]


def test_a_job_ends_though_an_interrupted_waiter_has_kept_its_lock():
    class KeptOnceFree:
        def release(self):
            pass

    job = Job(Workers(1), lambda: 7)
    job._unfinished = KeptOnceFree()
    assert job.finish() == 7
