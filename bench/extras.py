#!/usr/bin/env python3
"""Time writing and `verify` against TensorFlow, and TorchDataset against plain NumPy batches.

pip install ".[bench]"
python bench/extras.py [write] [verify] [torch]
"""

import contextlib
import io
import os
import sys
import tempfile

import numpy as np
from race import rows
from timing import compare
from workloads import JOBS, files_for

import headrace
from headrace import cli, records

ROWS_FOR_TENSORFLOW = 2000


def write():
    """40 scalar features. TensorFlow's loop is too slow for all rows, and gets the first ones."""
    import tensorflow as tf

    rng, count = np.random.default_rng(0), 200_000
    reals = {f"real_{i}": rng.random(count, np.float32) for i in range(13)}
    whole = {f"id_{i}": rng.integers(0, 4 << i, count) for i in range(27)}

    def by_columns():
        with headrace.io.TFRecordWriter(path) as writer:
            writer.write_many(headrace.io.serialize_examples(reals | whole))
        return count

    def by_rows():
        with tf.io.TFRecordWriter(path + ".tf") as writer:
            for at in range(ROWS_FOR_TENSORFLOW):
                writer.write(example(at).SerializeToString())
        return ROWS_FOR_TENSORFLOW

    def example(at):
        train, feature = tf.train, {}
        for name, column in reals.items():
            feature[name] = train.Feature(float_list=train.FloatList(value=[column[at]]))
        for name, column in whole.items():
            feature[name] = train.Feature(int64_list=train.Int64List(value=[column[at]]))
        return train.Example(features=train.Features(feature=feature))

    with tempfile.TemporaryDirectory() as folder:
        path = os.path.join(folder, "out")
        compare("write", ("headrace", by_columns), ("train.Example loop", by_rows))


def verify():
    import tensorflow as tf

    paths = files_for("clicks")
    count = sum(map(records.count_records, paths))

    def by_command():
        with contextlib.redirect_stdout(io.StringIO()):
            return 0 if cli.main(["verify", *paths]) else count

    def by_batches():
        dataset = tf.data.TFRecordDataset(paths, buffer_size=4 << 20).batch(1024)
        return sum(len(batch) for batch in dataset.prefetch(tf.data.AUTOTUNE))

    compare("verify", ("headrace", by_command), ("batched TensorFlow loop", by_batches))


def torch():
    from torch.utils.data import DataLoader

    from headrace.torch import TorchDataset

    job, paths = JOBS["clicks"], files_for("clicks")

    def dataset():
        rows = job.source(headrace, paths).map(lambda record: job.decode(headrace, record, []))
        return rows.batch(job.batch).prefetch(headrace.data.AUTOTUNE)

    def as_tensors():
        return sum(map(rows, DataLoader(TorchDataset(dataset()), batch_size=None)))

    def as_arrays():
        return sum(map(rows, dataset().as_numpy_iterator()))

    compare("clicks", ("DataLoader", as_tensors), ("NumPy", as_arrays), passes=21)


if __name__ == "__main__":
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    benchmarks = {each.__name__: each for each in (write, verify, torch)}
    for name in sys.argv[1:] or benchmarks:
        benchmarks[name]()
