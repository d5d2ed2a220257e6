"""Pipelines of the form that TensorFlow Datasets makes, split between consumers."""

import json
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from conformance import make
from resuming import flip_bit, number, outcomes

import headrace as hr
from headrace import records
from headrace.data import Dataset, Iterator, TFRecordDataset
from headrace.data.splitting import Share, split

LENGTHS = [30, 7, 0, 52, 31]
NAMES = [f"toy-train.tfrecord-{at:05}-of-00005" for at in range(5)]
RECORD_BYTES = 1016


def write_shard(at, count):
    numbers = range(sum(LENGTHS[:at]), sum(LENGTHS[:at]) + count)
    Path(NAMES[at]).write_bytes(make.framed([b"%1000d" % each for each in numbers]))


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for at, count in enumerate(LENGTHS):
        write_shard(at, count)
    splits = [{"name": "train", "shardLengths": LENGTHS}]
    Path("dataset_info.json").write_text(json.dumps({"name": "toy", "splits": splits}))


def loaded(sliced=False, shuffled=False, ids=False):
    skips, takes = np.int64([12, 0, 0, 0, 0]), np.int64([18, 7, 0, 52, 20])

    def read(name, skip, take):
        rows = TFRecordDataset(name).skip(skip).take(take) if sliced else TFRecordDataset(name)
        return Dataset.zip(Dataset.counter(skip * sliced).map(hr.as_string), rows) if ids else rows

    files = Dataset.from_tensor_slices((NAMES, skips, takes))
    files = files.shuffle(5, seed=3) if shuffled else files
    check = hr.data.experimental.assert_cardinality(97 if sliced else 120)
    rows = files.interleave(read, 3, 4, hr.data.AUTOTUNE).apply(check)
    return rows.map((lambda name, record: (name, number(record))) if ids else number)


def iterators(dataset, consumers):
    stages = [split(dataset.stage, Share(at, consumers, 0, 1)) for at in range(consumers)]
    return [Iterator(stage, numpy=True, epoch=0) for stage in stages]


def shares(dataset, consumers):
    return [list(outcomes(each)) for each in iterators(dataset, consumers)]


def together(parts):
    return Counter(repr(each) for part in parts for each in part)


PIPELINES = {
    "whole": loaded,
    "sliced": lambda: loaded(sliced=True, shuffled=True),
    "ids": lambda: loaded(sliced=True, ids=True).cache().prefetch(1),
    "enumerated": lambda: loaded(sliced=True, ids=True).enumerate(5),
    "shuffled_and_enumerated": lambda: loaded(shuffled=True).enumerate().repeat(2),
    "flattened": lambda: loaded().enumerate().interleave(lambda *x: Dataset.from_tensors(x), 2),
    "cached_and_zipped": lambda: Dataset.zip(loaded(True, True).cache(), Dataset.counter()),
}


@pytest.mark.parametrize("consumers", [2, 8])
@pytest.mark.parametrize("name", PIPELINES)
def test_each_element_arrives_once_and_is_read_once(name, consumers, monkeypatch):
    whole = list(outcomes(Iterator(PIPELINES[name]().stage, numpy=True, epoch=0)))
    ranges, plain_open = [], records.TFRecordFormat.open

    def noting_open(self, path, start=records.START, stop=None, workers=None):
        ranges.append((Path(path).stat().st_size if stop is None else stop) - start.offset)
        return plain_open(self, path, start, stop, workers)

    monkeypatch.setattr(records.TFRecordFormat, "open", noting_open)
    parts = shares(PIPELINES[name](), consumers)
    assert together(parts) == together([whole])
    assert sum(ranges) == len(whole) * RECORD_BYTES
    assert max(map(len, parts)) - min(map(len, parts)) <= 4


@pytest.mark.parametrize("name", PIPELINES)
def test_a_share_resumes(name):
    iterator = iterators(PIPELINES[name](), 3)[1]
    states, expected = [json.dumps(iterator.state_dict())], []
    for outcome in outcomes(iterator):
        expected.append(outcome)
        states.append(json.dumps(iterator.state_dict()))
    for step in [*range(0, len(states), 6), len(expected)]:
        resumed = iterators(PIPELINES[name](), 3)[1]
        resumed.load_state_dict(json.loads(states[step]))
        assert list(outcomes(resumed)) == expected[step:]


@pytest.mark.filterwarnings("ignore:.*is empty")
@pytest.mark.parametrize("enumerated", [False, True])
@pytest.mark.parametrize(("count", "said"), [(0, "fewer"), (51, "fewer"), (53, "more")])
def test_a_shard_of_another_length_is_an_error(count, said, enumerated):
    write_shard(3, count)
    dataset = loaded().enumerate() if enumerated else loaded()
    found = [each for part in shares(dataset, 4) for each in part if isinstance(each, str)]
    message = f"assert_cardinality: {NAMES[3]} should have 52 elements, but has {said}"
    assert set(found) == {f"FailedPreconditionError: {message}"}


def test_a_damaged_record_shifts_no_run():
    flip_bit(NAMES[3], 2 * RECORD_BYTES + 99)
    found = [each for part in shares(loaded(), 7) for each in part]
    assert sorted(each for each in found if isinstance(each, int)) == [*range(39), *range(40, 120)]
    assert any("DataLossError" in str(each) for each in found)


@pytest.mark.parametrize("indexed", [False, True])
@pytest.mark.parametrize("expected", [119, 120, 121])
def test_any_other_dataset_is_checked_too(expected, indexed):
    for name in NAMES * indexed:
        records.save_index(name)
    check = hr.data.experimental.assert_cardinality(expected)
    found = together(shares(TFRecordDataset(NAMES).map(number).shuffle(4).apply(check), 3))
    assert any("FailedPrecondition" in each for each in found) == (expected != 120)
    assert all(found[str(each)] == 1 for each in range(119))
