"""Writes the two sample files beside this script. It needs the `image` extra."""

import zlib
from pathlib import Path

import numpy as np

import headrace as tf

HERE = Path(__file__).parent
COLOURS = {"red": (214, 69, 65), "green": (38, 166, 91), "blue": (52, 120, 219)}
SHAPES = {
    "disc": lambda x, y: np.hypot(x, y),
    "square": lambda x, y: np.maximum(abs(x), abs(y)),
    "diamond": lambda x, y: abs(x) + abs(y),
}


def write_windows(rng):
    """16 windows of 256 float32 readings, each compressed by itself."""
    with tf.io.TFRecordWriter(HERE / "windows.tfrecord") as writer:
        for window in np.round(rng.normal(size=(16, 256)).cumsum(axis=1)):
            writer.write(zlib.compress(window.astype("<f4").tobytes()))


def write_shapes(rng):
    """40 Examples, each with a small drawing and its description."""
    with tf.io.TFRecordWriter(HERE / "shapes.tfrecord.gz", "GZIP") as writer:
        for _ in range(40):
            writer.write(shape_example(rng).SerializeToString(deterministic=True))


def shape_example(rng):
    label, colour = int(rng.integers(len(SHAPES))), rng.choice(list(COLOURS))
    shape, radius = list(SHAPES)[label], round(rng.normal(9, 2), 1)
    centre = rng.integers(12, 20, size=2)
    y, x = np.mgrid[:32, :32] - centre[:, None, None]
    inside = SHAPES[shape](x, y) < radius
    pixels = np.where(inside[..., None], COLOURS[colour], 240).astype(np.uint8)
    features = {
        "image": strings([tf.io.encode_png(pixels).numpy()]),
        "caption": strings([f"a {colour} {shape}".encode()]),
        "label": integers([label]),
        "centre": integers(centre),
        "radius": tf.train.Feature(float_list=tf.train.FloatList(value=[radius])),
    }
    if tags := [tag for tag in (b"checked", b"rare") if rng.random() < 0.4]:
        features["tags"] = strings(tags)
    return tf.train.Example(features=tf.train.Features(feature=features))


def strings(values):
    return tf.train.Feature(bytes_list=tf.train.BytesList(value=values))


def integers(values):
    return tf.train.Feature(int64_list=tf.train.Int64List(value=values))


if __name__ == "__main__":
    write_windows(np.random.default_rng(1))
    write_shapes(np.random.default_rng(2))
