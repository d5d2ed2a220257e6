"""Iterators end promptly and leave nothing behind, and their results belong to the user."""

import gc
import os
import signal
import subprocess
import sys
import threading
import time

import numpy as np
import pytest
from conformance import make

import headrace as tf

pytestmark = pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")


def held():
    return threading.active_count(), len(os.listdir("/dev/fd"))


@pytest.fixture(autouse=True)
def nothing_is_left(monkeypatch):
    """The collector is off, so that only prompt release passes."""
    monkeypatch.setattr(tf.limits, "threads", 3)
    monkeypatch.setattr(tf.limits, "chunk_bytes", 4096)
    monkeypatch.setattr("headrace.data.engine.lookahead._WORTH_A_THREAD", 0)
    gc.collect()
    gc.disable()
    before = held()
    try:
        yield
        assert held() == before
    finally:
        gc.enable()


@pytest.fixture
def busy(tmp_path):
    """A pipeline with pool threads, two prefetch threads and several open files."""
    data = make.framed([b"%04d" % n for n in range(2000)])
    paths = [make.file(tmp_path / kind, data, kind) for kind in ("plain", "GZIP", "ZLIB")]
    names = tf.data.Dataset.from_tensor_slices(paths)
    records = names.interleave(lambda name: tf.data.TFRecordDataset(name).prefetch(1), 2)
    return records.map(lambda r: tf.strings.to_number(r, tf.int32)).batch(8).prefetch(2)


def test_the_end_releases_all_while_the_iterator_lives(busy):
    before, iterator = held(), iter(busy)
    assert sum(len(batch) for batch in iterator) == 6000
    assert held() == before


def test_leaving_a_loop_early(busy):
    before = held()
    for _ in busy.repeat():
        assert held() > before
        break


def test_a_closed_iterator_says_so_and_still_has_a_state(busy):
    with busy.as_numpy_iterator() as iterator:
        next(iterator)
    with pytest.raises(tf.errors.CancelledError):
        next(iterator)
    with busy.as_numpy_iterator() as resumed:
        resumed.load_state_dict(iterator.state_dict())
        assert next(resumed).tolist() == [4, 4, 5, 5, 6, 6, 7, 7]


def test_an_error_that_leaves_the_loop(busy):
    def consume():
        try:
            for _ in busy.map(lambda batch: 1 // (batch - 500)).prefetch(1):
                pass
        except tf.errors.InvalidArgumentError as error:
            return error.message

    assert "zero" in consume()


def test_a_bug_in_a_worker_thread_reaches_the_caller(busy, monkeypatch):
    def broken(*_):
        raise RuntimeError("broken rule")

    monkeypatch.setattr(tf.ops.StringToNumber, "batch", broken)
    before, iterator = held(), iter(busy)
    with pytest.raises(RuntimeError, match="broken rule"):
        list(iterator)
    assert held() == before


@pytest.mark.parametrize("prefetch", [0, 2])
def test_ctrl_c_during_a_blocked_read(tmp_path, prefetch):
    os.mkfifo(tmp_path / "pipe")
    writer = os.open(tmp_path / "pipe", os.O_RDWR)
    os.write(writer, make.framed([b"first"]))
    iterator = tf.data.TFRecordDataset(tmp_path / "pipe").prefetch(prefetch).as_numpy_iterator()
    assert next(iterator) == b"first"
    timer = threading.Timer(0.1, os.kill, [os.getpid(), signal.SIGINT])
    timer.start()
    with pytest.raises(KeyboardInterrupt):
        next(iterator)
    timer.join()
    os.close(writer)


def test_after_ctrl_c_no_element_is_lost():
    interrupts = [KeyboardInterrupt()]

    def once(x):
        if x == 4 and interrupts:
            raise interrupts.pop()
        return x

    numbers = tf.data.Dataset.range(9).map(lambda x: tf.numpy_function(once, [x], tf.int64))
    iterator = numbers.batch(3).as_numpy_iterator()
    assert next(iterator).tolist() == [0, 1, 2]
    with pytest.raises(KeyboardInterrupt):
        next(iterator)
    assert [batch.tolist() for batch in iterator] == [[3, 4, 5], [6, 7, 8]]


def test_new_and_inherited_iterators_work_in_a_forked_child(busy):
    expected = np.concatenate(list(busy.as_numpy_iterator()))
    with busy.as_numpy_iterator() as inherited:
        first = next(inherited)
        child = os.fork()
        if child == 0:
            try:
                signal.alarm(20)
                passes = [[first, *inherited], list(busy.as_numpy_iterator())]
                os._exit(not all((np.concatenate(each) == expected).all() for each in passes))
            finally:
                os._exit(2)
        assert os.waitpid(child, 0)[1] == 0
        assert (np.concatenate([first, *inherited]) == expected).all()


def test_the_interpreter_exits_with_an_iterator_at_work():
    program = (
        "import headrace as tf\n"
        "kept = iter(tf.data.Dataset.range(10**12).map(lambda x: x * x).batch(9).prefetch(2))\n"
        "print(next(kept).numpy()[-1])"
    )
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, timeout=60)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"64\n", b"")


def test_threads_may_share_an_iterator(busy):
    iterator, counts = busy.as_numpy_iterator(), []
    threads = [threading.Thread(target=lambda: counts.extend(map(len, iterator))) for _ in "abc"]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert sum(counts) == 6000


def test_callbacks_run_only_on_demand():
    calls = []

    def noted(x):
        calls.append(int(x))
        return x

    numbers = tf.data.Dataset.range(100).map(lambda x: tf.numpy_function(noted, [x], tf.int64))
    with iter(numbers.map(lambda x: x + 1).shuffle(3).repeat().batch(2)) as iterator:
        next(iterator)
        time.sleep(0.02)
    assert calls == [0, 1, 2, 3]


@pytest.mark.parametrize(
    "stage",
    [
        lambda d: d,
        lambda d: d.batch(4),
        lambda d: d.cache().batch(1),
        lambda d: d.map(lambda x: (x, x, x[:1], tf.transpose(x), tf.constant([7]))).batch(3),
        lambda d: d.map(lambda x: [x + 1] * 2),
        lambda d: d.map(lambda x: (x + 1, tf.constant([7]))).repeat(2).shuffle(5, 1, False),
    ],
)
def test_results_are_contiguous_writable_and_share_nothing(stage):
    dataset = stage(tf.data.Dataset.from_tensor_slices(np.arange(240).reshape(40, 2, 3)))
    arrays = tf.nest.flatten(list(dataset.as_numpy_iterator()))
    expected = [array.copy() for array in arrays]
    for array, before in zip(arrays, expected, strict=True):
        assert array.flags.carray
        assert (array == before).all()
        array[...] = -1
    again = tf.nest.flatten(list(dataset.as_numpy_iterator()))
    assert all((new == old).all() for new, old in zip(again, expected, strict=True))
