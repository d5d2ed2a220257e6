"""Files are read about once, in shares that are even."""

import json
import os
import runpy
from collections import Counter
from pathlib import Path

import fsspec
import numpy as np
import pytest
from resuming import number, outcomes
from sharing import consumers, run, shares, spread, together

import headrace as hr
from headrace import records
from headrace.data import Dataset, Iterator, TextLineDataset, TFRecordDataset
from headrace.data.splitting import weighing
from headrace.data.splitting.dealing import deal
from headrace.data.splitting.shares import Part

SIMULATION = runpy.run_path(Path(__file__).parents[2] / "bench" / "dealing.py")


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write_shards(counts, sizes=400, compression=None):
    """Records that start with their number. Compression leaves their sizes as they are."""
    options, first = hr.io.TFRecordOptions(compression, compression_level=0), 0
    for at, (count, size) in enumerate(np.broadcast(counts, sizes)):
        with hr.io.TFRecordWriter(f"part-{at:03}", options) as writer:
            for each in range(first, first + count):
                writer.write((b"%05d" % each).ljust(size))
        first += count
    return together([range(first)])


def numbered(dataset):
    return dataset.map(lambda record: number(hr.strings.substr(record, 0, 5)))


def interleaved(inner=TFRecordDataset, pattern="part-*"):
    return numbered(Dataset.list_files(pattern).interleave(inner, 4))


@pytest.fixture
def opened(monkeypatch):
    """How often each file has been opened for its records."""
    counts, make = Counter(), records.RecordFile.__init__

    def noting(file, path, *arguments):
        counts[path] += 1
        make(file, path, *arguments)

    monkeypatch.setattr(records.RecordFile, "__init__", noting)
    return counts


@pytest.mark.parametrize("sizes", SIMULATION["SIZES"])
@pytest.mark.parametrize(("count", "shards"), [(16, 32), (49, 99), (100, 290), (256, 1024)])
def test_the_data_is_read_less_than_one_and_a_half_times(sizes, count, shards):
    drawn = SIMULATION["SIZES"][sizes](np.random.default_rng(0), shards)
    weights = {str(at): int(size * 1e8) for at, size in enumerate(drawn)}
    reads, unevenness, _ = SIMULATION["simulate"](weights, count)
    assert reads < 1.5
    assert unevenness <= 0.02


@pytest.mark.parametrize("seed", range(20))
def test_any_weights_are_dealt_in_full_and_evenly_whatever_their_order(seed):
    chance = np.random.default_rng(seed)
    count = int(chance.integers(2, 40))
    drawn = chance.lognormal(5, seed / 5, chance.integers(1, 100))
    weights = {str(at): int(size) + 1 for at, size in enumerate(drawn)}
    holders = deal(weights, count)
    assert {path: sum(holders[path].values()) / count for path in holders} == weights
    assert SIMULATION["simulate"](weights, count)[1] <= 0.02 + 1e-9
    assert deal(dict(reversed(weights.items())), count) == holders


def test_no_file_is_cut_where_whole_ones_balance():
    weights = {"a": 70, "b": 30, "c": 50, "d": 50, "e": 100}
    assert [len(each) for each in deal(weights, 3).values()] == [1] * 5


def test_parts_of_any_sizes_share_out_a_run_of_numbers_in_proportion():
    sizes, numbers = (5, 1 << 40, 3 << 40), np.arange(777, 1777)
    held = np.array([Part(sizes, at).holds(numbers) for at in range(3)])
    assert (held.sum(0) == 1).all()
    assert np.abs(held.sum(1) - [0, 250, 750]).max() <= 2


READERS = {
    "interleave": interleaved,
    "names": lambda: numbered(TFRecordDataset(Dataset.list_files("part-*"))),
    "counting": lambda: interleaved(
        lambda name: TFRecordDataset(name).enumerate().map(lambda _, x: x)
    ),
}


@pytest.mark.parametrize("compression", [None, "GZIP"])
@pytest.mark.parametrize("shards", [8, 9, 11])
@pytest.mark.parametrize("reader", READERS)
def test_few_shards_for_each_consumer_are_opened_about_once(reader, shards, compression, opened):
    everything = write_shards([100 + at % 4 for at in range(shards)], compression=compression)
    parts = shares(READERS[reader])
    assert together(parts) == everything
    assert spread(parts) <= 8
    assert opened.total() < 1.5 * shards


def test_headers_are_skipped_once_in_files_that_are_dealt_or_cut(opened):
    for at in range(9):
        lines = [f"{number:05}".ljust(99) for number in range(100 * at, 100 * at + 100)]
        Path(f"part-{at}").write_text("\n".join(["header", *lines]))
    parts = shares(lambda: interleaved(lambda name: TextLineDataset(name).skip(1)))
    assert (together(parts), spread(parts), opened.total()) == (together([range(900)]), 0, 12)


def test_files_of_which_a_few_records_are_taken_weigh_the_same():
    write_shards([1000] + [20] * 7)
    parts = shares(lambda: interleaved(lambda name: TFRecordDataset(name).take(10)))
    assert list(map(len, parts)) == [20] * 4


def test_an_inner_dataset_with_a_second_source_loses_none_of_that():
    write_shards([100] * 8)

    def build():
        extra = Dataset.from_tensor_slices([b"99999"] * 4)
        return interleaved(lambda name: TFRecordDataset(name).concatenate(extra))

    assert together(shares(build)) == together([run(build().stage)])


@pytest.mark.parametrize("compression", [None, "GZIP"])
@pytest.mark.parametrize("reader", READERS)
def test_a_share_with_cut_files_resumes(reader, compression):
    write_shards([100, 400, 70, 90, 110], compression=compression)
    iterator = Iterator(consumers(READERS[reader], 2, 1)[1], numpy=True)
    states, given = [], []
    for outcome in outcomes(iterator):
        given.append(outcome)
        states.append(iterator.state_dict())
    fresh = Iterator(consumers(READERS[reader], 2, 1)[1], numpy=True)
    for step in range(0, len(given), 61):
        fresh.load_state_dict(states[step])
        assert list(outcomes(fresh)) == given[step + 1 :]


def test_indexes_balance_by_records(monkeypatch):
    monkeypatch.setattr(weighing, "_MOST_FILES_PROBED", 0)
    everything = write_shards([200, 800, 50, 150], [800, 188, 3000, 1000])
    assert spread(shares(interleaved)) > 500
    for path in Path().glob("part-*"):
        records.save_index(path)
    parts = shares(interleaved)
    assert (together(parts), spread(parts)) == (everything, 0)


def test_a_remote_file_with_an_index_is_cut_into_ranges():
    everything = write_shards([400])
    fsspec.filesystem("memory").pipe("/dealing/part", Path("part-000").read_bytes())
    records.save_index("memory://dealing/part")
    parts = shares(lambda: numbered(TFRecordDataset("memory://dealing/part")))
    assert together(parts) == everything
    assert [part[-1] - part[0] for part in parts] == [99] * 4


def test_many_remote_files_are_weighed_by_one_listing(monkeypatch):
    sizes = {f"memory://listed/part-{at:02}": at for at in range(40)}
    fsspec.filesystem("memory").pipe({path: bytes(size) for path, size in sizes.items()})
    asked, size_of = [], records.files.size
    monkeypatch.setattr(records.files, "size", lambda path: asked.append(path) or size_of(path))
    assert weighing.sizes_of([*sizes, "memory://listed/part-99"]) == sizes
    assert sorted(asked) == ["memory://listed/part-00", "memory://listed/part-99"]


def test_files_whose_records_plainly_differ_in_size_are_counted_or_reported(monkeypatch):
    everything = write_shards([200, 800], [800, 188])
    parts = shares(interleaved, 2, 1)
    assert (together(parts), spread(parts)) == (everything, 0)
    monkeypatch.setattr(weighing, "_MOST_BYTES_COUNTED", 1000)
    with pytest.warns(UserWarning, match="run `headrace index`"):
        assert together(shares(interleaved, 2, 1)) == everything


@pytest.mark.parametrize("indexed", [False, True])
def test_a_replaced_file_is_not_read_by_its_old_ranges(indexed):
    write_shards([300], 500)
    if indexed:
        records.save_index("part-000")
    stages, size = consumers(interleaved), os.path.getsize("part-000")
    assert len(together(map(run, stages))) == 300
    everything = write_shards([400], 371)
    assert os.path.getsize("part-000") == size
    assert together(map(run, stages)) == everything


def test_a_saved_dataset_is_shared_without_a_false_alarm():
    Dataset.range(300).save("saved", shard_func=lambda x: x % 3)
    parts = shares(lambda: Dataset.load("saved"))
    assert together(parts) == together([range(300)])
    assert spread(parts) <= 3


def test_consumers_in_one_process_do_not_share_a_cache():
    cached = Dataset.range(8).cache()
    assert shares(lambda: cached, 2, 1) == [[0, 2, 4, 6], [1, 3, 5, 7]]


def write_as_tfds(counts, sizes):
    """Compressed, so that nothing but the description tells how many records they have."""
    write_shards(counts, sizes, "GZIP")
    names = [f"toy-train.tfrecord-{at:05}-of-{len(counts):05}" for at in range(len(counts))]
    for at, name in enumerate(names):
        os.rename(f"part-{at:03}", name)
    splits = [{"name": "train", "shardLengths": list(map(str, counts))}, {"name": "test"}]
    Path("dataset_info.json").write_text(json.dumps({"name": "toy", "splits": splits}))
    return names


def test_the_lengths_that_tfds_states_balance_by_records(opened):
    write_as_tfds([200, 800, 50, 150] * 2, [800, 188, 3000, 1000] * 2)
    check = hr.data.experimental.assert_cardinality(2400)
    parts = shares(lambda: interleaved(pattern="toy-*").apply(check))
    assert together(parts) == together([range(2400)])
    assert spread(parts) <= 12
    assert opened.total() < 12


def test_slices_of_files_weigh_what_they_give():
    names = write_as_tfds([300] * 8, 100)

    def build():
        slices = Dataset.from_tensor_slices(
            (names, np.int64([280] + [0] * 7), np.int64([-1] * 7 + [30]))
        )
        return numbered(slices.interleave(lambda f, a, b: TFRecordDataset(f).skip(a).take(b), 4))

    parts = shares(build)
    assert together(parts) == together([range(280, 2130)])
    assert spread(parts) <= 10


@pytest.mark.parametrize("text", ["", "[]", '{"name": "toy", "splits": [{"shardLengths": [1]}]}'])
def test_a_description_that_says_nothing_is_passed_over(text):
    write_as_tfds([200] * 4, 100)
    Path("dataset_info.json").write_text(text)
    assert together(shares(lambda: interleaved(pattern="toy-*"))) == together([range(800)])


def test_a_shard_that_should_not_be_empty_is_reported():
    Path(write_as_tfds([200] * 8, 100)[3]).write_bytes(b"")
    with pytest.warns(hr.errors.DataLossWarning, match="00003-of-00008 is empty, but .* 200 rec"):
        shares(lambda: interleaved(pattern="toy-*"))


def test_shares_do_not_depend_on_the_folder_that_the_files_are_in(tmp_path):
    write_shards([300, 80, 180])
    found = []
    for name in "abcdefgh":
        (link := tmp_path / name).symlink_to(tmp_path)
        paths = sorted(map(str, link.glob("part-*")))
        found.append(shares(lambda paths=paths: TFRecordDataset(paths), 2, 2))
    assert all(each == found[0] for each in found)
