"""Saved datasets and cache files: whole or refused, resumable, and right under a split."""

import json
import os
import shutil
import threading
from itertools import islice
from pathlib import Path

import cloudpickle
import numpy as np
import pytest
from data.saved_samples.make import batches, in_two, sample
from resuming import failing, flip_bit, numbers, outcomes, write_numbers
from sharing import shares, together

import headrace as hr
from headrace.data import Dataset

SAMPLES = Path(__file__).parent / "saved_samples"


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def listed(dataset):
    return list(outcomes(dataset.as_numpy_iterator()))


def pairs(count):
    return Dataset.range(count).map(lambda n: (n, hr.strings.as_string(hr.range(n % 3))))


def in_turn(shards):
    return shards.interleave(lambda shard: shard, 2)


def only_shard(folder):
    (path,) = Path(folder).glob("*/*.shard/*.snapshot")
    return path


@pytest.mark.parametrize("folder", sorted(p.parent.name for p in SAMPLES.glob("*/*.metadata")))
def test_stored_saves_load(folder):
    loaded = Dataset.load(SAMPLES / folder, reader_func=in_turn)
    assert len(loaded) == 5
    assert listed(loaded) == listed(cloudpickle.loads(cloudpickle.dumps(loaded)))
    assert listed(loaded) == listed(sample(hr))
    assert loaded.element_spec["pair"]._fields == ("second", "first")
    assert loaded.element_spec["sparse"] == hr.SparseTensorSpec([9], hr.string)


def test_batches_that_tensorflow_stored_row_by_row_load():
    assert listed(Dataset.load(SAMPLES / "batches" / "tensorflow")) == listed(batches(hr))


def test_the_stored_cache_is_read():
    assert listed(sample(hr).take(0).cache(SAMPLES / "version-1")) == listed(sample(hr))


@pytest.mark.parametrize("compression", [None, "GZIP", "ZLIB", "SNAPPY"])
@pytest.mark.parametrize("chunk_bytes", [100, 1 << 20])
def test_what_is_saved_comes_back(compression, chunk_bytes, monkeypatch):
    monkeypatch.setattr(hr.limits, "chunk_bytes", chunk_bytes)
    dataset = sample(hr).repeat(3)
    dataset.save("saved", compression)
    loaded = Dataset.load("saved")
    assert listed(loaded) == listed(dataset)
    assert loaded.element_spec == dataset.element_spec
    assert "loop" not in loaded.explain()


@pytest.mark.parametrize("compression", [None, "SNAPPY"])
def test_many_and_large_elements(compression):
    rows = np.random.default_rng(0).random((3000, 150))
    Dataset.from_tensor_slices((rows, np.arange(3000), rows[:, 0])).save("saved", compression)
    found, labels, _ = Dataset.load("saved").batch(3000).get_single_element()
    assert (found.numpy() == rows).all()
    assert labels.numpy().tolist() == list(range(3000))


def test_no_elements_none_and_urls():
    Dataset.range(0).save("empty")
    assert listed(Dataset.load("empty")) == []
    Dataset.from_tensors((None, 3)).save("memory://saved-with-none")
    assert listed(Dataset.load("memory://saved-with-none")) == [[None, 3]]
    assert listed(Dataset.range(2).cache("memory://caches/a").repeat(2)) == [0, 1, 0, 1]


def test_a_graph_saves_when_it_runs():
    with hr.Graph().as_default(), hr.compat.v1.Session() as session:
        count = hr.compat.v1.placeholder(hr.int64, [])
        saving = Dataset.range(count).save("saved")
        assert os.listdir() == []
        session.run(saving, {count: 3})
    assert listed(Dataset.load("saved")) == [0, 1, 2]


def test_a_failed_save_changes_nothing():
    with pytest.raises(hr.errors.InvalidArgumentError):
        failing().save("saved")
    with pytest.raises(hr.errors.NotFoundError, match="no finished save"):
        Dataset.load("saved")
    pairs(3).save("saved")
    before = sorted(Path("saved").rglob("*"))
    with pytest.raises(hr.errors.InvalidArgumentError):
        failing().save("saved")
    assert sorted(Path("saved").rglob("*")) == before
    assert listed(Dataset.load("saved")) == listed(pairs(3))


def test_a_dataset_may_be_saved_over_its_source():
    Dataset.range(3).save("saved")
    Dataset.load("saved").batch(2).save("saved")
    assert listed(Dataset.load("saved")) == [[0, 1], [2]]


def test_load_can_wait():
    later = threading.Timer(0.1, pairs(3).save, ["saved"])
    later.start()
    assert len(Dataset.load("saved", wait=True)) == 3
    later.join()


def test_a_save_that_tensorflow_did_not_finish_is_refused():
    metadata = Path(shutil.copytree(SAMPLES / "tensorflow-gzip", "saved"), "snapshot.metadata")
    metadata.write_bytes(metadata.read_bytes()[:-3])
    with pytest.raises(hr.errors.NotFoundError, match="no finished save"):
        Dataset.load("saved")


def test_lost_files_are_noticed():
    Dataset.range(4).save("ours")
    os.truncate(only_shard("ours"), only_shard("ours").stat().st_size // 2)
    with pytest.raises(hr.errors.DataLossError, match="saved with 120 bytes, but has 60"):
        Dataset.load("ours")
    shutil.rmtree(min(Path(shutil.copytree(SAMPLES / "tensorflow-plain", "tf")).glob("*/*.shard")))
    assert listed(Dataset.load("tf"))[-1].endswith("5 elements were saved, but 2 are there")


def test_a_split_notices_that_tensorflows_save_lacks_a_shard(monkeypatch):
    shutil.copytree(SAMPLES / "tensorflow-plain", "tf")
    assert len(together(shares(lambda: Dataset.load("tf"), 2, 1))) == 5
    shutil.rmtree(min(Path("tf").glob("*/*.shard")))
    with pytest.raises(hr.errors.DataLossError, match="5 elements were saved, but 2 are there"):
        shares(lambda: Dataset.load("tf"), 2, 1)
    monkeypatch.setattr("headrace.data.saved.folders._MOST_BYTES_COUNTED", 10)
    with pytest.warns(UserWarning, match="would not be noticed"):
        shares(lambda: Dataset.load("tf"), 2, 1)


def test_damage_never_mixes_elements():
    Dataset.range(9).map(lambda n: (n, -n)).save("saved")
    flip_bit(only_shard("saved"), 4 * 30 + 2)
    *sound, damage, total = listed(Dataset.load("saved"))
    assert sound == [[0, 0], [1, -1]]
    assert "the rest of the file cannot be read" in damage
    assert "9 elements were saved" in total


@pytest.mark.parametrize(
    ("call", "error", "said"),
    [
        (lambda: Dataset.range(3).repeat().save("a"), ValueError, "no end"),
        (lambda: Dataset.range(3).window(2).save("a"), TypeError, "can be stored"),
        (lambda: Dataset.from_tensors({1: 2}).save("a"), TypeError, "text keys"),
        (lambda: Dataset.range(3).save("a", shard_func=lambda n: n / 2), TypeError, "integer"),
        (lambda: Dataset.range(3).save("a", "LZ4"), hr.errors.InvalidArgumentError, "LZ4"),
        (
            lambda: Dataset.load(SAMPLES / "headrace-1", hr.TensorSpec([], hr.int64)),
            hr.errors.InvalidArgumentError,
            "does not fit",
        ),
    ],
)
def test_mistakes(call, error, said):
    with pytest.raises(error, match=said):
        call()
    assert os.listdir() == []


def test_only_a_whole_pass_makes_a_cache():
    assert listed(pairs(9).cache("cache").take(3)) == listed(pairs(3))
    assert listed(failing().cache("cache").repeat(2)) == listed(failing()) * 2
    assert os.listdir() == []


def test_a_cut_cache_is_made_again_and_another_is_refused():
    listed(Dataset.range(9).cache("cache"))
    os.truncate("cache.headrace-cache", 4 * 30)
    with pytest.warns(UserWarning, match="not a whole cache"):
        assert len(list(Dataset.range(9).cache("cache"))) == 9
    with pytest.raises(hr.errors.FailedPreconditionError, match="other dtypes"):
        list(pairs(9).cache("cache").ignore_errors().prefetch(1))


def test_two_passes_may_fill_one_cache():
    dataset = pairs(9).cache("deep/er/cache")
    assert listed(Dataset.zip(dataset, dataset)) == [[each, each] for each in listed(pairs(9))]
    assert os.listdir("deep/er") == ["cache.headrace-cache"]


def loaded(**options):
    if not os.path.exists("saved"):
        pairs(11).save("saved", **options)
    return Dataset.load("saved")


@pytest.mark.parametrize("chunk_bytes", [70, 1 << 20])
@pytest.mark.parametrize(
    "build",
    [
        loaded,
        lambda: loaded(compression="GZIP", shard_func=lambda n, _: n % 3),
        lambda: pairs(7).shuffle(7).cache("cache").repeat(2),
    ],
)
def test_resumes_at_every_step(build, chunk_bytes, monkeypatch):
    monkeypatch.setattr(hr.limits, "chunk_bytes", chunk_bytes)
    iterator, states, expected = build().as_numpy_iterator(), [], []
    for element in outcomes(iterator):
        states.append(json.dumps(iterator.state_dict()))
        expected.append(element)
    for at, state in enumerate(states, 1):
        if at % 2:
            Path("cache.headrace-cache").unlink(missing_ok=True)
        iterator = build().as_numpy_iterator()
        iterator.load_state_dict(json.loads(state))
        assert list(outcomes(iterator)) == expected[at:]


def test_a_state_is_refused_if_its_order_cannot_be_made_again():
    def build():
        return pairs(7).shuffle(7).cache("cache").as_numpy_iterator()

    list(build())
    reading, resumed = build(), build()
    list(islice(reading, 3))
    os.remove("cache.headrace-cache")
    resumed.load_state_dict(reading.state_dict())
    with pytest.raises(hr.errors.FailedPreconditionError, match="deleted or replaced"):
        list(resumed)


@pytest.mark.parametrize("compression", [None, "GZIP"])
@pytest.mark.parametrize("shard_func", [None, in_two])
def test_a_load_is_split(compression, shard_func):
    sample(hr).repeat(12).save("saved", compression, shard_func)
    parts = shares(lambda: Dataset.load("saved"), 3, 1)
    assert together(parts) == together([listed(Dataset.load("saved"))])
    assert all(parts)


@pytest.mark.parametrize("source", [numbers, lambda: Dataset.range(60).shuffle(9)])
def test_each_share_has_its_own_cache(source):
    write_numbers([20, 30, 10])
    for ranks in (3, 3, 2):
        parts = shares(lambda: source().cache("caches/a"), ranks, 1)
        assert sorted(together(parts)) == list(range(60))
    assert len(os.listdir("caches")) == 5
