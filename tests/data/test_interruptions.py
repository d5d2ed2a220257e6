"""Ctrl-C at any moment loses no element, doubles none, and leaves the thread as it was."""

import gc
import itertools
import os
import resource
import sys
import threading

import numpy as np
import pytest
from conformance import make

import headrace as tf
from headrace.graph import runtime
from headrace.kernels import _memory


def interrupted(iterator, moment):
    """All the elements, and whether there was a Ctrl-C at that one of the chances for it.

    Python handles a signal when a function starts, or when a compiled one returns.
    """
    chances, elements = itertools.count(), []

    def interrupt(frame, event, _):
        ours = frame.f_code.co_filename.startswith(tf.__path__[0])
        if ours and event in ("call", "c_return") and next(chances) == moment:
            raise KeyboardInterrupt

    sys.setprofile(interrupt)
    try:
        elements.extend(iterator)
    except KeyboardInterrupt:
        elements.extend(iterator)
    finally:
        sys.setprofile(None)
    return elements, next(chances) > moment


# Python drops an interruption that falls in a finalizer, and pytest warns of that.
@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")
@pytest.mark.parametrize(("threads", "step"), [(1, 3), (3, 17), (32, 19)])
def test_ctrl_c_at_any_moment(tmp_path, monkeypatch, threads, step):
    monkeypatch.setattr(tf.limits, "threads", threads)
    monkeypatch.setattr("headrace.data.engine.lookahead._WORTH_A_THREAD", 0)
    path = make.tfrecord(tmp_path / "f", [bytes(size) for size in range(20)], "GZIP")
    sizes = tf.data.TFRecordDataset(path).map(tf.strings.length)
    list(sizes)
    before = np.geterr(), threading.active_count()
    for moment in itertools.count(0, step):
        elements, was_interrupted = interrupted(sizes.as_numpy_iterator(), moment)
        assert elements == list(range(20))
        assert (np.geterr(), _memory.set_allowance(-1)) == (before[0], -1)
        assert runtime.current().workers is None
        if not was_interrupted:
            break
    assert moment > 100
    assert threading.active_count() <= before[1]


def test_a_pipe_is_not_read_on_after_ctrl_c(tmp_path):
    def interrupt(record):
        raise KeyboardInterrupt

    os.mkfifo(tmp_path / "pipe")
    with open(tmp_path / "pipe", "r+b", buffering=0) as writer:
        writer.write(make.framed([b"read ahead"] * 3))
        records = tf.data.TFRecordDataset(tmp_path / "pipe")
        iterator = iter(records.map(lambda each: tf.numpy_function(interrupt, [each], tf.string)))
        with pytest.raises(KeyboardInterrupt):
            next(iterator)
        with pytest.raises(tf.errors.FailedPreconditionError, match="is a pipe"):
            next(iterator)


def test_a_generator_may_yield_inside_a_with_block():
    def numbers():
        with np.errstate(all="raise"):
            yield from range(3)

    dataset = tf.data.Dataset.from_generator(numbers, tf.int64)
    assert list(dataset.as_numpy_iterator()) == [0, 1, 2]
    with dataset.as_numpy_iterator() as iterator:
        assert next(iterator) == 0


def test_files_are_not_lost_to_opening_ahead_under_a_low_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(tf.limits, "threads", 8)
    dataset = tf.data.TFRecordDataset([make.tfrecord(tmp_path / "f", [b"a"], "GZIP")] * 20)
    list(dataset)
    gc.collect()
    spare = [os.open(os.devnull, os.O_RDONLY) for _ in range(3)]
    for number in spare:
        os.close(number)
    before = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(spare) + 1, before[1]))
    try:
        assert len(list(dataset)) == 20
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, before)


@pytest.mark.filterwarnings("error::headrace.errors.DataLossWarning")
def test_a_warning_made_an_error_is_reported_from_a_prefetch_thread(monkeypatch):
    reported = []
    monkeypatch.setattr(threading, "excepthook", lambda failure: reported.append(failure.exc_type))
    numbers = tf.data.Dataset.range(10**12).map(lambda x: 1 // x).ignore_errors()
    assert len(list(numbers.prefetch(1).take(3))) == 3
    assert reported == [tf.errors.DataLossWarning]


def test_a_generator_is_not_started_again_in_silence():
    def interrupted():
        for number in range(4):
            if number == 2 and not seen_once:
                seen_once.append(True)
                raise KeyboardInterrupt
            yield number

    seen_once = []
    iterator = tf.data.Dataset.from_generator(interrupted, tf.int32).as_numpy_iterator()
    assert [next(iterator), next(iterator)] == [0, 1]
    with pytest.raises(KeyboardInterrupt):
        next(iterator)
    with pytest.raises(tf.errors.FailedPreconditionError, match="interrupted is a generator"):
        next(iterator)
    iterator.load_state_dict(iterator.state_dict())
    assert list(iterator) == [2, 3]
