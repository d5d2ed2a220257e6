"""Writes columns as Examples, and reads them back: `python examples/write_and_read.py`."""

import tempfile
from pathlib import Path

import numpy as np

import headrace as tf

FEATURES = {
    "point": tf.io.FixedLenFeature([3], tf.float32),
    "id": tf.io.FixedLenFeature([], tf.int64),
}

with tempfile.TemporaryDirectory() as folder:
    path = Path(folder, "points.tfrecord")
    columns = {"point": np.ones((100_000, 3), np.float32), "id": np.arange(100_000)}
    with tf.io.TFRecordWriter(path) as writer:
        writer.write_many(tf.io.serialize_examples(columns))

    rows = tf.data.TFRecordDataset(path).map(lambda row: tf.io.parse_single_example(row, FEATURES))
    print(sum(int(batch["id"].sum()) for batch in rows.batch(4096).as_numpy_iterator()))
