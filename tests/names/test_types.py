"""mypy knows every name, passes a user's parser, and finds the mistakes in a wrong one."""

import re
import subprocess
import sys

import pytest
from names.offered import OFFERED

PARSER = """
import numpy as np

import headrace as tf
from headrace.typing import TensorLike

FEATURES = {
    "image": tf.io.FixedLenFeature([], tf.string),
    "label": tf.io.FixedLenFeature((), tf.int64, default_value=-1),
    "words": tf.io.VarLenFeature(tf.string),
}


def normalized(image: TensorLike) -> tf.Tensor:
    return (tf.image.resize(image, [224, 224]) - np.float32(127.5)) / 127.5


def parse(record: tf.Tensor) -> dict[str, tf.Tensor]:
    found = tf.io.parse_single_example(record, FEATURES)
    image = tf.io.decode_jpeg(found["image"], channels=3)
    image.set_shape([None, None, 3])
    side = tf.minimum(tf.shape(image)[0], tf.shape(image)[1])
    image = tf.slice(image, [0, 0, 0], [side, side, 3])
    lengths = tf.strings.length(tf.sparse.to_dense(found["words"]))
    return {
        "image": normalized(image),
        "label": tf.one_hot(tf.cast(found["label"], "int32"), 10),
        "letters": tf.reduce_sum(lengths, axis=0),
    }


names = tf.data.Dataset.list_files("train-*", shuffle=True)
dataset = names.interleave(tf.data.TFRecordDataset, num_parallel_calls=tf.data.AUTOTUNE)
for batch in dataset.map(parse).shuffle(100).batch(8).as_numpy_iterator():
    print(batch["image"].shape)
"""

MISTAKES = {
    "tf.reduce_summ([1])": "attr-defined",
    "tf.io.parse_exampel(b'', {})": "attr-defined",
    "tf.data.Dataset.rnage(3)": "attr-defined",
    "tf.data.Dataset.range(3).bacth(2)": "attr-defined",
    "tf.reduce_sum([1], keep_dims=True)": "call-arg",
    "tf.reshape({'a': 1}, [1])": "arg-type",
    "tf.zeros([2], dtype=[3])": "arg-type",
    "count: int = tf.size([1]) + 1": "assignment",
}


@pytest.fixture(scope="module")
def errors(tmp_path_factory):
    """What mypy reports, as the codes for each file."""
    folder = tmp_path_factory.mktemp("typed")
    programs = {
        "parser_": PARSER,
        "mistakes": "\n".join(["import headrace as tf", *MISTAKES]),
        "names": "\n".join(["import headrace as tf", *OFFERED]),
    }
    for name, text in programs.items():
        (folder / f"{name}.py").write_text(text)
    command = [sys.executable, "-m", "mypy", "--strict", *[f"{name}.py" for name in programs]]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert "checked 3 source files" in done.stdout, done
    return {
        name: re.findall(rf"^{name}.py:\d+: error: (.*)", done.stdout, re.M) for name in programs
    }


def test_a_parser_passes(errors):
    assert errors["parser_"] == []


def test_every_offered_name_is_known(errors):
    assert errors["names"] == []


def test_each_mistake_is_found(errors):
    assert [re.search(r"\[(\S+)\]$", error)[1] for error in errors["mistakes"]] == [
        *MISTAKES.values()
    ]
