import io
from collections import namedtuple
from itertools import islice

import numpy as np
import pytest
import torch
from resuming import flip_bit, number, numbers, plain, write_numbers
from torch.utils.data import DataLoader, get_worker_info
from torchdata.stateful_dataloader import StatefulDataLoader

import headrace as hr
from headrace.data import Dataset, TFRecordDataset
from headrace.torch import Ragged, Sparse, TorchDataset, in_step
from headrace.values.workers import Workers

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning:torch")

NUMERIC = """
    bool int8 int16 int32 int64 uint8 uint16 uint32 uint64
    bfloat16 float16 float32 float64 complex64 complex128
"""


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def loaded(dataset, workers=0):
    batches = iter(DataLoader(dataset, batch_size=None, num_workers=workers))
    try:
        return plain(list(batches))
    finally:
        if workers:  # After an error, the garbage collector would wait seconds for each worker.
            batches._shutdown_workers()


def shuffled_batches():
    records = Dataset.list_files("part-*").interleave(lambda name: TFRecordDataset(name), 2)
    return records.shuffle(10).map(lambda record: number(record)).batch(4)


def flat(batches):
    return sorted(x for batch in batches for x in batch)


@pytest.mark.parametrize("name", NUMERIC.split())
def test_every_dtype_arrives_without_a_copy(name, monkeypatch):
    rows, real_next = [], hr.data.Iterator.__next__

    def noting(iterator):
        rows.append(real_next(iterator))
        return rows[-1]

    monkeypatch.setattr(hr.data.Iterator, "__next__", noting)
    values = np.array([[0, 1], [1, 1]], getattr(hr, name).as_numpy_dtype)
    source = Dataset.from_tensors((values, values[0, 1]))
    ((matrix, scalar),) = DataLoader(TorchDataset(source), batch_size=None)
    assert (matrix.dtype, scalar.dtype) == (getattr(torch, name),) * 2
    assert (matrix.tolist(), scalar.tolist()) == ([[0, 1], [1, 1]], 1)
    assert matrix.data_ptr() == rows[0][0].ctypes.data


def test_a_worker_sends_small_tensors_of_one_dtype_in_one_storage():
    element = (np.eye(2), np.float64(3), np.zeros((0, 2)), np.int64(4), np.ones(1 << 17), b"a")
    dataset = TorchDataset(Dataset.from_tensors(element))
    (given,) = DataLoader(dataset, batch_size=None, num_workers=1)
    assert plain(given) == plain(element)
    assert [tensor.shape for tensor in given[:3]] == [(2, 2), (), (0, 2)]
    assert len({tensor.untyped_storage().data_ptr() for tensor in given[:5]}) == 3


def test_writing_to_a_tensor_changes_no_later_epoch():
    dataset = TorchDataset(Dataset.from_tensor_slices(np.ones((4, 2))).cache())
    for _ in range(2):
        assert sum(row.mul_(2).sum() for row in dataset) == 16


def test_strings_sparse_and_ragged_values():
    pair = namedtuple("pair", "left right")
    element = {
        "text": (b"a\0", [b"b", b""], [[b"c"], [b"d"]]),
        "sparse": hr.SparseTensor([[0, 2]], [b"x"], [1, 3]),
        "pair": pair(hr.ragged.constant([[[1], []], [[2, 3]]]), None),
    }
    (given,) = DataLoader(TorchDataset(Dataset.from_tensors(element)), batch_size=None)
    assert given["text"] == [b"a\0", [b"b", b""], [[b"c"], [b"d"]]]
    assert (type(given["sparse"]), plain(given["sparse"])) == (Sparse, [[[0, 2]], [b"x"], [1, 3]])
    assert (type(given["pair"].left.values), given["pair"].right) == (Ragged, None)
    assert plain(given["pair"].left) == [[[1, 2, 3], [0, 1, 1, 3]], [0, 2, 3]]


def test_tensors_speak_array_and_dlpack():
    (tensor,) = Dataset.range(3).batch(3)
    for take in (np.asarray, np.from_dlpack, torch.from_dlpack):
        assert take(tensor).tolist() == [0, 1, 2]


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_persistent_workers_share_the_records_and_follow_the_epoch(method):
    write_numbers([50, 3, 17])
    dataset = TorchDataset(shuffled_batches())
    loader = DataLoader(
        dataset, None, num_workers=2, persistent_workers=True, multiprocessing_context=method
    )
    epochs = []
    for epoch in (0, 1, 0):
        dataset.set_epoch(epoch)
        epochs.append(plain(list(loader)))
        assert flat(epochs[-1]) == list(range(70))
    assert epochs[1] != epochs[0] == epochs[2]


def test_a_cache_lasts_from_one_epoch_to_the_next(tmp_path):
    (name,) = write_numbers([10])
    dataset = TorchDataset(numbers().cache(), rank=1, world_size=2)
    first = loaded(dataset)
    (tmp_path / name).unlink()
    assert loaded(dataset) == first == [5, 6, 7, 8, 9]


def test_errors_keep_their_class_and_text():
    flip_bit(write_numbers([20])[0], 15 * 20 + 13)
    with pytest.raises(hr.errors.DataLossError, match="part-000: record 15 at byte offset 300"):
        loaded(TorchDataset(numbers()), 2)


def test_a_generator_is_refused_unless_it_splits_itself():
    dataset = Dataset.from_generator(lambda: range(get_worker_info().id, 6, 2), hr.int64)
    with pytest.raises(ValueError, match="split=False"):
        loaded(TorchDataset(dataset), 2)
    assert loaded(TorchDataset(dataset, split=False), 2) == list(range(6))


def test_threads_are_divided_between_workers(monkeypatch):
    monkeypatch.setattr(hr.limits, "threads", 6)
    counts = []
    monkeypatch.setattr(hr.data.iterator, "Workers", lambda n, **_: counts.append(n) or Workers(n))
    threads = Dataset.range(2).map(lambda _: hr.numpy_function(lambda: counts[-1], [], hr.int64))
    assert loaded(TorchDataset(threads)) == [6, 6]
    assert loaded(TorchDataset(threads), 2) == [3, 3]


def test_steps_cut_a_share_short_or_start_it_again():
    dataset = Dataset.range(10)
    assert loaded(TorchDataset(dataset, steps=3), 2) == [0, 1, 2]
    longer = TorchDataset(dataset, steps=13)
    assert (len(longer), loaded(longer)) == (13, [*range(10), 0, 1, 2])
    with pytest.raises(hr.errors.FailedPreconditionError, match="must take 3 steps"):
        loaded(TorchDataset(dataset.batch(20, drop_remainder=True), steps=3))


def test_in_step_without_ranks_gives_everything():
    assert list(in_step(range(3))) == [0, 1, 2]


@pytest.mark.parametrize("options", [{"rank": 0}, {"rank": 2, "world_size": 2}, {"steps": -1}])
def test_bad_arguments_are_refused(options):
    with pytest.raises(ValueError, match=r"rank|steps"):
        TorchDataset(Dataset.range(3), **options)


def test_indexed_records_are_a_map_style_dataset():
    records = hr.data.IndexedRecords(write_numbers([20, 11]))
    loader = DataLoader(records, batch_size=8, shuffle=True, num_workers=2)
    assert list(map(int, flat(loader))) == list(range(31))


def stateful(workers, persistent=False):
    dataset = TorchDataset(shuffled_batches())
    return StatefulDataLoader(dataset, None, num_workers=workers, persistent_workers=persistent)


def saved(loader):
    file = io.BytesIO()
    torch.save(loader.state_dict(), file)
    return torch.load(io.BytesIO(file.getvalue()))


def two_epochs(loader, first=0):
    for epoch in range(first, 2):
        loader.dataset.set_epoch(epoch)
        for batch in loader:
            yield epoch, batch.tolist()


@pytest.mark.parametrize(("workers", "persistent"), [(0, False), (2, False), (2, True)])
def test_a_stateful_loader_resumes_also_across_epochs(workers, persistent):
    write_numbers([13, 3, 6])
    loader, expected, states = stateful(workers, persistent), [], []
    for outcome in two_epochs(loader):
        expected.append(outcome)
        states.append(saved(loader))
    half = len(expected) // 2
    for step in [1, half - 1, half + 2] if workers else range(len(expected)):
        fresh = stateful(workers, persistent)
        fresh.load_state_dict(states[step])
        assert list(two_epochs(fresh, expected[step][0])) == expected[step + 1 :]


@pytest.mark.parametrize("workers", [0, 2])
def test_a_state_from_between_epochs_starts_the_next(workers):
    write_numbers([13, 3, 6])
    loader, fresh = stateful(workers), stateful(workers)
    list(loader)
    fresh.load_state_dict(saved(loader))
    assert list(two_epochs(fresh, 1)) == list(two_epochs(loader, 1))


def test_the_state_of_another_rank_is_refused():
    first, second = (iter(TorchDataset(Dataset.range(9), rank=r, world_size=2)) for r in (0, 1))
    assert plain(list(islice(first, 2))) == [0, 2]
    with pytest.raises(hr.errors.InvalidArgumentError, match=r"rank 0 of 2, but .* rank 1 of 2"):
        second.load_state_dict(first.state_dict())
    with pytest.raises(hr.errors.InvalidArgumentError, match="not the state"):
        second.load_state_dict({})


def test_without_a_process_group_the_launchers_variables_give_the_rank(monkeypatch):
    dataset, shares = TorchDataset(Dataset.range(9)), []
    monkeypatch.setenv("WORLD_SIZE", "2")
    for rank in "01":
        monkeypatch.setenv("RANK", rank)
        shares.append(loaded(dataset))
    assert shares == [[0, 2, 4, 6, 8], [1, 3, 5, 7]]
    assert len(loaded(TorchDataset(Dataset.range(9), rank=0, world_size=1))) == 9
    monkeypatch.setenv("RANK", "2")
    with pytest.raises(ValueError, match="no rank 2"):
        iter(dataset)
