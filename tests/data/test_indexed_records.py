import os
import pickle
import shutil
from pathlib import Path

import fsspec
import numpy as np
import pytest
from resuming import flip_bit, outcomes, write_numbers

import headrace as hr
from headrace import records
from headrace.data import IndexedRecords

STORED = Path(__file__).with_name("stored_index.bin")


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def scans(monkeypatch):
    scanned = []

    def noting(path):
        scanned.append(path)
        return records.scan_offsets(path)

    monkeypatch.setattr(records.index, "scan_offsets", noting)
    return scanned


def texts(numbers):
    return [b"%04d" % number for number in numbers]


def test_records_by_index():
    indexed = IndexedRecords(write_numbers([0, 5, 0, 0, 7, 0]))
    assert (len(indexed), list(indexed)) == (12, texts(range(12)))
    assert [indexed[-1], indexed[-12], indexed[np.int32(5)]] == texts([11, 0, 5])
    assert indexed.__getitems__([9, 2, 9, -3, 4]) == texts([9, 2, 9, 9, 4])
    assert indexed.__getitems__([]) == []
    for index in (12, -13, 1 << 70):
        with pytest.raises(IndexError, match=f"no record {index} among 12"):
            indexed[index]
    with pytest.raises(TypeError):
        indexed[1.0]


def test_records_of_any_length():
    payloads = [b"", b"a\0", os.urandom(1 << 20), b""]
    with hr.io.TFRecordWriter("data") as writer:
        for payload in payloads:
            writer.write(payload)
    assert IndexedRecords(Path("data")).__getitems__([3, 2, 1, 0]) == payloads[::-1]


def test_it_pickles_and_all_readers_together_hold_few_files_open():
    write_numbers([1] * 100)
    before = len(os.listdir("/dev/fd"))
    first = IndexedRecords("part-*")
    assert list(first) == texts(range(100))
    second = pickle.loads(pickle.dumps(first))
    assert second.__getitems__(range(100)) == texts(range(100))
    assert len(os.listdir("/dev/fd")) <= before + 64
    del first, second
    assert len(os.listdir("/dev/fd")) <= before


def test_a_new_reader_does_not_get_a_file_that_an_old_one_holds_open():
    old = IndexedRecords(write_numbers([2]))
    assert old[0] == b"0000"
    os.remove("part-000")
    with hr.io.TFRecordWriter("part-000") as writer:
        writer.write(b"next")
    new = IndexedRecords("part-000")
    assert (list(new), old[1]) == ([b"next"], b"0001")


def test_urls(scans):
    fsspec.filesystem("memory").pipe("/indexed/a", Path(write_numbers([9])[0]).read_bytes())
    assert records.save_index("memory://indexed/a") == "memory://indexed/.a.headrace-index"
    assert IndexedRecords("memory://indexed/*").__getitems__([8, 0, 3]) == texts([8, 0, 3])
    assert len(scans) == 1


def test_a_compressed_file_is_refused_with_advice():
    (name,) = write_numbers([3], compression="GZIP")
    for use in (IndexedRecords, records.save_index):
        with pytest.raises(hr.errors.FailedPreconditionError, match=f"convert {name} -o OUT"):
            use(name)


def test_a_damaged_record_is_an_error_that_names_it():
    flip_bit(write_numbers([4, 6])[1], 2 * 20 + 13)
    indexed, said = IndexedRecords("part-*"), "part-001: record 2 at byte offset 40: .*checksum"
    for use in (lambda: indexed[6], lambda: indexed.__getitems__([0, 6, 7])):
        with pytest.raises(hr.errors.DataLossError, match=said):
            use()
    given = list(outcomes(indexed.shuffled().as_numpy_iterator()))
    assert len(given) == 10
    assert sorted(each for each in given if type(each) is bytes) == texts([*range(6), 7, 8, 9])


def test_a_cut_file_is_an_error_before_and_after_indexing():
    (name,) = write_numbers([4])
    indexed = IndexedRecords(name)
    assert indexed[3] == b"0003"
    os.truncate(name, 70)
    for use in (lambda: indexed[3], lambda: IndexedRecords(name)):
        with pytest.raises(hr.errors.DataLossError, match="record 3 at byte offset 60"):
            use()


def test_a_file_that_was_replaced_gives_no_other_record():
    indexed = IndexedRecords(write_numbers([4]))
    with hr.io.TFRecordWriter("part-000") as writer:
        writer.write(b"")
        writer.write(b"x" * 100)
    with pytest.raises(hr.errors.DataLossError, match="changed since it was indexed"):
        indexed[0]


def test_a_record_over_the_limit_is_refused(monkeypatch):
    indexed = IndexedRecords(write_numbers([1]))
    monkeypatch.setattr(hr.limits, "max_record_bytes", 3)
    with pytest.raises(hr.errors.ResourceExhaustedError, match="max_record_bytes"):
        indexed[0]


def test_shuffled_is_fully_random_and_new_each_epoch():
    indexed = IndexedRecords(write_numbers([300, 200]))
    dataset = indexed.shuffled(seed=1)
    first, second = (list(dataset.as_numpy_iterator()) for _ in range(2))
    assert len(dataset) == 500
    assert sorted(first) == sorted(second) == texts(range(500))
    assert second != first == list(indexed.shuffled(seed=1).as_numpy_iterator())
    assert abs(np.corrcoef(list(map(int, first)), range(500))[0, 1]) < 0.15


def test_a_later_error_names_the_shuffled_record():
    dataset = IndexedRecords(write_numbers([3, 3])).shuffled()
    failing = dataset.map(lambda record: 1 // (hr.strings.to_number(record, hr.int64) - 4))
    with pytest.raises(hr.errors.InvalidArgumentError, match=r"part-001. record 1 at byte offset"):
        list(failing)


def test_a_saved_index_is_used_and_none_is_made_unasked(scans):
    names = write_numbers([5, 5])
    index = records.save_index(names[0])
    assert len(IndexedRecords(names)) == 10
    assert scans == names
    assert sorted(os.listdir()) == [index, *names]


def test_an_index_is_not_taken_for_data():
    os.mkdir("data")
    names = write_numbers([2, 2], "data/train")
    indexes = list(map(records.save_index, names))
    for pattern in ("data/*", "data/train-*", "data/*train*"):
        assert hr.io.gfile.glob(pattern) == records.expand([pattern]) == names
    assert records.expand(["data"]) == names
    assert hr.io.gfile.glob("data/*.headrace-index") == indexes


@pytest.mark.parametrize(
    ("spoil", "count"),
    [
        (lambda index: write_numbers([7]), 7),
        (lambda index: os.utime("part-000", ns=(0, 0)), 5),
        (lambda index: flip_bit(index, 48), 5),
        (lambda index: flip_bit(index, 8), 5),
        (lambda index: os.truncate(index, 48), 5),
        (lambda index: os.truncate(index, 0), 5),
    ],
)
def test_a_stale_or_damaged_index_is_rebuilt_once(spoil, count, scans):
    spoil(records.save_index(write_numbers([5])[0]))
    for _ in range(2):
        assert list(IndexedRecords("part-000")) == texts(range(count))
    assert len(scans) == 2


def test_a_read_only_folder(monkeypatch):
    records.save_index(write_numbers([5])[0])
    write_numbers([7])
    store = records.local.LocalStore
    real_open = store.open

    def read_only(self, path, mode):  # Permissions do not bind the root user.
        if mode != "rb":
            raise PermissionError(path)
        return real_open(self, path, mode)

    monkeypatch.setattr(store, "open", read_only)
    assert list(IndexedRecords("part-000")) == texts(range(7))
    with pytest.raises(hr.errors.PermissionDeniedError):
        records.save_index("part-000")


def test_the_stored_index_is_still_read_and_written(scans):
    (name,) = write_numbers([5])
    os.utime(name, (1_700_000_000, 1_700_000_000))
    shutil.copyfile(STORED, records.index.index_path(name))
    assert (list(IndexedRecords(name)), scans) == (texts(range(5)), [])
    assert Path(records.save_index(name)).read_bytes() == STORED.read_bytes()
