"""Repeating a tiny input opens few passes, and gives what opening each would."""

from itertools import islice

import numpy as np
import pytest
from conformance import make

import headrace as tf
from headrace.data import Dataset
from headrace.data.stages.files import Files
from headrace.data.stages.slices import Slices, Tensors


def passes_of(monkeypatch, kind):
    opened, original = [], kind.open
    monkeypatch.setattr(kind, "open", lambda *args: opened.append(1) or original(*args))
    return opened


@pytest.mark.parametrize("rows", [[[1, 2]], [[1, 2], [3, 4], [5, 6]]])
@pytest.mark.parametrize("taken", [0, 1, 3, 700, 1000])
def test_rounds_in_memory(monkeypatch, rows, taken):
    opened, dataset = passes_of(monkeypatch, Tensors), Dataset.from_tensor_slices(rows).repeat(1000)
    iterator, given = dataset.as_numpy_iterator(), []
    for row in islice(iterator, taken):
        given.append(row.tolist())
        row[:] = 0
    resumed = dataset.as_numpy_iterator()
    resumed.load_state_dict(iterator.state_dict())
    assert given + np.array(list(resumed)).tolist() == rows * 1000
    assert len(opened) < 10


def test_a_shuffled_round_is_not_given_again():
    rounds = Dataset.range(5).shuffle(5, seed=1).repeat(20).batch(5).as_numpy_iterator()
    assert len(set(map(tuple, rounds))) > 10


def test_the_first_batch_opens_few_files(tmp_path, monkeypatch):
    opened, path = passes_of(monkeypatch, Files), make.tfrecord(tmp_path / "f", [b"a", b"b"])
    monkeypatch.setattr(tf.limits, "threads", 1)
    names = Dataset.from_tensor_slices([path]).repeat().shuffle(2)
    records = names.interleave(lambda name: tf.data.TFRecordDataset(name).repeat(), 2)
    assert len(next(iter(records.batch(4)))) == 4
    assert len(opened) <= 20


def test_interleave_opens_few_short_datasets_before_its_first_batches(monkeypatch):
    opened = passes_of(monkeypatch, Slices)
    monkeypatch.setattr(tf.limits, "threads", 1)
    episodes = Dataset.counter().map(lambda n: tf.fill([30], n))
    batches = episodes.interleave(Dataset.from_tensor_slices, 2).shuffle(50).batch(64)
    assert len(list(islice(batches, 10))) == 10
    assert len(opened) < 300
