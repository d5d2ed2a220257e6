"""Turns captions and tags into padded batches of word numbers: `python examples/words.py`."""

from pathlib import Path

import headrace as tf

FEATURES = {
    "caption": tf.io.FixedLenFeature([], tf.string),
    "tags": tf.io.VarLenFeature(tf.string),
}


def word_numbers(record):
    row = tf.io.parse_single_example(record, FEATURES)
    words = tf.concat([tf.strings.split(row["caption"]), row["tags"].values], 0)
    return tf.strings.to_hash_bucket_fast(words, 999) + 1


records = tf.data.TFRecordDataset(Path(__file__).parent / "data" / "shapes.tfrecord.gz")
dataset = records.map(word_numbers).filter(lambda numbers: len(numbers) > 3).padded_batch(10)
for batch in dataset.as_numpy_iterator():
    print(batch.shape)
print(dataset.explain())
