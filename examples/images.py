"""Decodes, augments and batches images: `python examples/images.py`."""

from pathlib import Path

import headrace as tf

FEATURES = {
    "image": tf.io.FixedLenFeature([], tf.string),
    "label": tf.io.FixedLenFeature([], tf.int64),
}


def parse(record):
    row = tf.io.parse_single_example(record, FEATURES)
    image = tf.image.convert_image_dtype(tf.io.decode_png(row["image"], channels=3), tf.float32)
    image = tf.image.random_flip_left_right(tf.image.random_crop(image, [28, 28, 3]))
    return image, tf.one_hot(row["label"], 3)


records = tf.data.TFRecordDataset(Path(__file__).parent / "data" / "shapes.tfrecord.gz")
dataset = records.shuffle(100).map(parse).batch(16).prefetch(tf.data.AUTOTUNE)
for images, labels in dataset.as_numpy_iterator():
    print(images.shape, labels.shape)
