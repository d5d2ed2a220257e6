"""Writes the samples beside it: `python make.py tensorflow`, or `python make.py headrace`.

Those of headrace stand for a stored version. Add new ones for a new version, and keep these.
"""

import collections
import importlib
import sys
from pathlib import Path

Pair = collections.namedtuple("Pair", "second first")


def sample(tf):
    """Five elements with every kind of leaf."""

    def element(n):
        row = tf.range(n)
        return {
            "pair": Pair(n, tf.strings.as_string(row)),
            "ragged": tf.RaggedTensor.from_row_lengths(tf.cast(row, tf.float32), [0, n]),
            "sparse": tf.SparseTensor(row[:, None] * 2, tf.strings.as_string(row), [9]),
            "tuple": (n > 2, tf.cast(n, tf.float16)),
        }

    return tf.data.Dataset.range(5).map(element)


def batches(tf):
    """TensorFlow stores a batch of ragged or sparse tensors row by row."""

    def element(n):
        row = tf.range(n)
        return (
            tf.RaggedTensor.from_row_lengths(tf.strings.as_string(row), [0, n]),
            tf.SparseTensor(row[:, None] * 2, row, [n * 2]),
            tf.ones([n, 2]) * tf.cast(n, tf.float32),
        )

    once = tf.data.Dataset.range(5).map(element).ragged_batch(2)
    return tf.data.Dataset.zip((once.skip(1), once.take(2).repeat(2).batch(2)))


def in_two(element):
    return element["pair"].second % 2


if __name__ == "__main__":
    library, here = sys.argv[1], Path(__file__).parent
    tf = importlib.import_module(library)
    dataset = sample(tf)
    if library == "headrace":
        dataset.save(str(here / "headrace-1"), shard_func=in_two)
        list(dataset.cache(str(here / "version-1")))
    else:
        batches(tf).save(str(here / "batches" / "tensorflow"))
        dataset.save(str(here / "tensorflow-plain"), shard_func=in_two)
        for compression in ("GZIP", "ZLIB", "SNAPPY"):
            dataset.save(str(here / f"tensorflow-{compression.lower()}"), compression)
