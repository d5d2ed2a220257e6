"""What only happens with many threads gives the elements, errors and states of one thread."""

import json
import random
import threading
from itertools import islice

import numpy as np
import pytest
from conformance import make
from resuming import flip_bit

import headrace as tf
from headrace.data import Dataset
from headrace.records import ahead

pytestmark = pytest.mark.filterwarnings("ignore::headrace.errors.DataLossWarning")


@pytest.fixture(autouse=True)
def everything_is_worth_a_job(monkeypatch):
    monkeypatch.setattr("headrace.data.engine.lookahead._WORTH_A_THREAD", 0)
    monkeypatch.setattr("headrace.data.engine.copies._WORTH_A_JOB_BYTES", 0)
    monkeypatch.setattr("headrace.records.record_file._WORTH_A_JOB_BYTES", 0)
    monkeypatch.setattr("headrace.records.record_file._OVERLAP", 0)
    monkeypatch.setattr("headrace.records.record_file._MIN_READ_BYTES", 64)
    monkeypatch.setattr(tf.limits, "chunk_bytes", 512)
    monkeypatch.setattr(tf.limits, "threads", None)


def started(dataset, threads):
    tf.limits.threads = threads
    return dataset.as_numpy_iterator()


def events(iterator):
    while True:
        try:
            element = next(iterator)
        except tf.errors.OpError as error:
            yield type(error).__name__, error.message
        except StopIteration:
            return
        else:
            yield [np.asarray(leaf, object).tolist() for leaf in tf.nest.flatten(element)]


def check(dataset):
    """The events, which must be the same on 32 threads, and after resuming there."""
    expected = list(events(started(dataset(), 1)))
    iterator, half = started(dataset(), 32), len(expected) // 2
    assert list(islice(events(iterator), half)) == expected[:half]
    state = json.loads(json.dumps(iterator.state_dict()))
    assert list(events(iterator)) == expected[half:]
    resumed = started(dataset(), 32)
    resumed.load_state_dict(state)
    assert list(events(resumed)) == expected[half:]
    return expected


def payloads(rng, count):
    """Some hold whole records, which a search for a header finds. A few are far longer."""
    decoy = make.framed([b"decoy"] * 4)
    sizes = [rng.choice([0, 5, 40, 90]) if rng.random() < 0.99 else 6000 for _ in range(count)]
    return [decoy if rng.random() < 0.2 else rng.randbytes(size) for size in sizes]


@pytest.mark.parametrize("seed", range(8))
def test_records_with_decoys_and_damage(tmp_path, seed):
    rng = random.Random(seed)
    paths = [make.tfrecord(tmp_path / str(n), payloads(rng, 500)) for n in range(4)]
    for _ in range(seed):
        flip_bit(rng.choice(paths), rng.randrange(20_000))
    paths.insert(2, str(tmp_path / "missing"))
    assert len(check(lambda: tf.data.TFRecordDataset(paths))) > 1500


@pytest.mark.parametrize("start", [b"", b"\xef\xbb\xbf", b"\xff\xfe"])
@pytest.mark.parametrize("end", [b"\n", b"\r\n"])
def test_lines(tmp_path, start, end):
    rng = random.Random(0)
    lines = [b"x" * rng.choice([0, 1, 30, 30, 30, 400]) for _ in range(600)] + [b"last"]
    paths = [
        make.file(tmp_path / name, mark + end.join(lines))
        for name, mark in [("a", b""), ("b", start)]
    ]
    given = check(lambda: tf.data.TextLineDataset(paths))
    assert len(given) == (602 if start == b"\xff\xfe" else 1202)


def test_most_records_are_framed_by_the_workers(tmp_path, monkeypatch):
    framed, original = [], ahead.RunsAhead._framed

    def noting(*arguments):
        run = original(*arguments)
        framed.append((threading.current_thread().name, len(run.starts) if run else 0))
        return run

    monkeypatch.setattr(ahead.RunsAhead, "_framed", noting)
    path = make.tfrecord(tmp_path / "f", [b"%20d" % n for n in range(5000)])
    assert len(list(started(tf.data.TFRecordDataset([path] * 2), 32))) == 10_000
    assert {name for name, _ in framed} == {"headrace-worker"}
    assert 9000 < sum(count for _, count in framed) < 11_000


SHAPES = {
    "even": lambda n: (n, tf.fill([3], n)),
    "uneven": lambda n: tf.range(n % 5) + n,
    "strings": lambda n: (tf.strings.as_string(n**2), tf.strings.as_string(tf.range(n % 3))),
    "irregular": lambda n: tf.fill([n % 2 + 1, n % 3], n),
    "changing": lambda n: tf.fill([n // 700 + 1, n // 1400 + 1], n),
    "failing": lambda n: n // (n % 97),
}


@pytest.mark.parametrize("size", [7, 300])
@pytest.mark.parametrize("name", SHAPES)
def test_shuffle(name, size):
    given = check(lambda: Dataset.range(2000).map(SHAPES[name]).shuffle(size, seed=1))
    in_order = events(started(Dataset.range(2000).map(SHAPES[name]), 1))
    assert sorted(map(repr, given)) == sorted(map(repr, in_order))


@pytest.mark.parametrize("threads", [1, 32])
def test_batches_larger_than_chunks_are_whole_and_stay_so(threads):
    rows = Dataset.range(250).map(lambda n: (tf.fill([40, 3], n)[::-1], n))
    batches = list(started(rows.batch(100), threads))
    assert [images.shape for images, _ in batches] == [(100, 40, 3), (100, 40, 3), (50, 40, 3)]
    assert np.concatenate([numbers for _, numbers in batches]).tolist() == list(range(250))
    for images, numbers in batches:
        assert images.flags.carray
        assert (images == numbers[:, None, None]).all()


def test_a_large_batch_whose_rows_change_shape():
    rows = Dataset.range(200).map(lambda n: tf.fill([100 + n // 180], n))
    (whole,), (kind, message) = check(lambda: rows.batch(100))
    assert whole == [[n] * 100 for n in range(100)]
    assert kind == "InvalidArgumentError"
    assert "element 0 has [100] and element 80 has [101]" in message
    _, (padded,) = check(lambda: rows.padded_batch(100))
    assert padded == [[n] * 100 + [n * (n >= 180)] for n in range(100, 200)]


@pytest.mark.parametrize("size", [1, 7, 100])
@pytest.mark.parametrize("name", SHAPES)
def test_chunks_far_larger_than_the_shuffle_buffer_leave_in_the_same_order(name, size):
    def shuffled():
        return Dataset.range(1500).map(SHAPES[name]).shuffle(size, seed=1)

    tf.limits.chunk_bytes = 64
    expected = list(events(started(shuffled(), 1)))
    tf.limits.chunk_bytes = 4096
    assert check(shuffled) == expected
