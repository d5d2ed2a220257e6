"""Random pipelines give the same values, order and errors whatever the chunks and threads."""

import random

import numpy as np
import pytest
from conformance import make
from conformance.answers import plain

import headrace as tf
from headrace.data.engine.feed import Feed

SPEC = {"n": tf.io.FixedLenFeature([], tf.int64), "x": tf.io.VarLenFeature(tf.int64)}


def parse(record):
    row = tf.io.parse_single_example(record, SPEC)
    return row["n"], tf.sparse.to_dense(row["x"])


def branching(n, x):
    if n % 3 == 0:
        return n, x[::-1]
    if tf.size(x) > 2:
        x = x[1:]
    return n + 1, x


def looping(n, x):
    for value in x:
        n += value
    return n, x


def through_floats(n, x):
    real = tf.cast(x, tf.float32) / 7
    return n + tf.cast(tf.reduce_sum(real * real) * 1e4, tf.int64), x


def through_text(n, x):
    words = tf.strings.split(tf.strings.reduce_join(tf.strings.as_string(x), separator=" "))
    return n, tf.strings.to_number(words, tf.int64)


# Each takes and gives a scalar and a vector. Several fail for some elements.
FUNCTIONS = [
    lambda n, x: (n * 2, x + n),
    lambda n, x: (x[0], x),
    lambda n, x: (100 // (n % 5), x),
    lambda n, x: (n, x[: n % 4]),
    lambda n, x: (tf.reduce_max(x), x % 7),
    lambda n, x: (tf.size(x, tf.int64), tf.concat([[n], x, [0]], 0)),
    lambda n, x: (n, tf.pad(x[:6], [[0, 6 - tf.size(x[:6])]])),
    lambda n, x: (n, tf.reduce_sum(tf.reshape(x, [-1, 2]), 1)),
    lambda n, x: (n, tf.boolean_mask(x, x % 2 == 0)),
    lambda n, x: (n, tf.gather(x, [0, n % 3])),
    lambda n, x: (n, tf.where(x > n, x, -x)),
    lambda n, x: (n, tf.range(n % 5)),
    lambda n, x: (n, tf.reshape(x[:3, None] * x[:2], [-1])),
    lambda n, x: (n, tf.map_fn(lambda value: value * n, x)),
    lambda n, x: (tf.cond(tf.size(x) > 1, lambda: x[1], lambda: n), x),
    lambda n, x: (n + tf.random.uniform([], 0, 9, tf.int64, seed=4), tf.random.shuffle(x, seed=5)),
    lambda n, x: (tf.ensure_shape(tf.numpy_function(np.negative, [n], tf.int64), []), x),
    branching,
    looping,
    through_floats,
    through_text,
]


def rows_of(n, x):
    return tf.data.Dataset.from_tensor_slices(x[:3]).map(lambda value: (value, x))


STAGES = [
    lambda d, r: d.filter(lambda n, x: n % 3 != 0),
    lambda d, r: d.filter(lambda n, x: x[0] > 3),
    lambda d, r: d.shuffle(r.choice([1, 2, 7, 1000]), seed=1),
    lambda d, r: d.skip(r.randint(0, 9)),
    lambda d, r: d.take(r.randint(20, 70)),
    lambda d, r: d.shard(2, r.randint(0, 1)),
    lambda d, r: d.repeat(2),
    lambda d, r: d.cache(),
    lambda d, r: d.prefetch(r.choice([1, tf.data.AUTOTUNE])),
    lambda d, r: d.ignore_errors(),
    lambda d, r: d.batch(r.randint(1, 3)).unbatch(),
    lambda d, r: d.padded_batch(r.randint(1, 5)).unbatch(),
    lambda d, r: d.bucket_by_sequence_length(lambda n, x: tf.size(x), [2, 5], [2, 3, 4]).unbatch(),
    lambda d, r: d.take(5).concatenate(d),
    lambda d, r: d.enumerate().map(lambda at, pair: (at + pair[0], pair[1])),
    lambda d, r: tf.data.Dataset.zip(d, d.skip(1)).map(lambda a, b: (a[0], b[1])),
    lambda d, r: tf.data.Dataset.sample_from_datasets([d, d.take(9)], [2.0, 1.0], seed=2),
    lambda d, r: d.interleave(rows_of, r.randint(1, 3), r.randint(1, 2)),
]


def write_files(folder, rng):
    same_length = rng.random() < 0.4

    def record():
        length = 4 if same_length and rng.random() < 0.95 else rng.randint(0, 7)
        row = {
            "n": [rng.randint(0, 20)],
            "x": np.int64([rng.randint(0, 20) for _ in range(length)]),
        }
        return make.example({**row, "n": b"text"} if rng.random() < 0.04 else row)

    paths = []
    for name in "abc":
        data = make.framed([record() for _ in range(rng.randint(0, 30))])
        if data and rng.random() < 0.2:
            at = rng.randrange(len(data))
            data = data[:at] + bytes([data[at] ^ 4]) + data[at + 1 :]
        paths.append(make.file(folder / name, data, rng.choice(["", "", "GZIP"])))
    return paths


def pipeline(paths, seed):
    rng = random.Random(seed)
    dataset = tf.data.TFRecordDataset(paths, num_parallel_reads=rng.choice([None, 2, 3])).map(parse)
    for _ in range(rng.randint(2, 6)):
        if rng.random() < 0.55:
            dataset = dataset.map(rng.choice(FUNCTIONS))
        else:
            dataset = rng.choice(STAGES)(dataset, rng)
    return dataset.padded_batch(3) if rng.random() < 0.3 else dataset


def events(dataset):
    seen, iterator = [], dataset.as_numpy_iterator()
    while True:
        try:
            seen.append(plain(next(iterator)))
        except tf.errors.OpError as error:
            seen.append((type(error).__name__, error.message))
        except StopIteration:
            return seen


def run_with(paths, seed, chunk_size, threads):
    """With chunks of 1, no batching rule runs: that is the oracle."""
    ready = Feed.ready

    def capped(feed, limit=1):
        available = ready(feed, min(limit, chunk_size))
        return available and min(available, chunk_size)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(tf.limits, "threads", threads)
        patch.setattr("headrace.data.engine.lookahead._WORTH_A_THREAD", 0)
        patch.setattr("headrace.data.engine.sizing._FIRST_COUNT", chunk_size or 1000)
        if chunk_size:
            patch.setattr(tf.limits, "chunk_bytes", 1 if chunk_size == 1 else 200)
            patch.setattr("headrace.data.engine.sizing.MOST_ELEMENTS", chunk_size)
            patch.setattr(Feed, "ready", capped)
        return events(pipeline(paths, seed))


@pytest.mark.filterwarnings("ignore::headrace.errors.DataLossWarning")
@pytest.mark.parametrize("seed", range(60))
def test_chunk_size_and_threads_change_nothing(tmp_path, seed):
    paths = write_files(tmp_path, random.Random(seed))
    expected = run_with(paths, seed, chunk_size=1, threads=1)
    for chunk_size, threads in [(1, 3), (3, 1), (3, 32), (None, 1), (None, 32)]:
        assert run_with(paths, seed, chunk_size, threads) == expected, (chunk_size, threads)
