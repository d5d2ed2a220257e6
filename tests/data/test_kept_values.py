"""A small value that the user keeps does not keep the records that it came from."""

import pytest

import headrace as tf

SPEC = {"id": tf.io.FixedLenFeature([], tf.string)}


@pytest.fixture
def records(tmp_path):
    columns = {"id": [b"n01440764"] * 40, "image": [bytes(100_000)] * 40}
    with tf.io.TFRecordWriter(tmp_path / "pictures") as writer:
        writer.write_many(tf.io.serialize_examples(columns))
    return tf.data.TFRecordDataset(tmp_path / "pictures")


def bytes_held(tensors):
    buffers = [tensor.known.data for tensor in tensors]
    owners = [buffer if buffer.base is None else buffer.base for buffer in buffers]
    return sum({id(owner): memoryview(owner).nbytes for owner in owners}.values())


def parsed_id(record):
    return tf.io.parse_single_example(record, SPEC)["id"]


def test_ids_from_a_dataset(records):
    assert bytes_held(list(records.map(parsed_id))) < 10_000


def test_ids_parsed_eagerly(records):
    assert bytes_held([parsed_id(record) for record in records]) < 10_000
