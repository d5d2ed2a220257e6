"""Each pass is a new epoch, and what a process reads depends on who it is told that it is."""

import copy
import json
import pickle
from itertools import islice
from types import SimpleNamespace

import pytest
import torch
from resuming import plain
from torch.utils.data import DataLoader
from torchdata.stateful_dataloader import StatefulDataLoader

import headrace as hr
from headrace.data import Dataset
from headrace.torch import TorchDataset, in_step

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning:torch")

WORKERS = {
    "none": {},
    "forked": {"num_workers": 2},
    "persistent": {"num_workers": 2, "persistent_workers": True},
}


def noisy(seed=None):
    numbers = Dataset.range(48).shuffle(48, seed)
    return numbers.map(lambda x: (x, hr.random.uniform([], seed=seed))).batch(8)


def epoch_of(loader):
    return plain(list(loader))


@pytest.mark.parametrize("workers", WORKERS)
def test_passes_count_the_epochs_that_set_epoch_names(workers):
    dataset = TorchDataset(noisy())
    loader = DataLoader(dataset, None, **WORKERS[workers])
    first, second = epoch_of(loader), epoch_of(loader)
    assert all(
        a != b for pair in zip(first, second, strict=True) for a, b in zip(*pair, strict=True)
    )
    dataset.set_epoch(1)
    assert epoch_of(loader) == epoch_of(loader) == second


@pytest.mark.parametrize("workers", WORKERS)
def test_workers_agree_on_the_epoch_after_a_pass_that_was_cut_short(workers):
    cut = Dataset.range(48).shuffle(48).take(48).batch(4)
    loader, seen = DataLoader(TorchDataset(cut), None, **WORKERS[workers]), []
    for _ in range(2):
        torch.manual_seed(0)
        next(iter(loader))
        torch.manual_seed(0)
        seen.append(torch.cat(list(loader)).tolist())
    assert sorted(seen[0]) == sorted(seen[1]) == list(range(48))
    assert seen[0] != seen[1]


@pytest.mark.parametrize("workers", WORKERS)
@pytest.mark.parametrize("steps", [2, 99])
def test_epochs_follow_on_from_a_state(workers, steps):
    first, second = (
        in_step(StatefulDataLoader(TorchDataset(noisy()), None, **WORKERS[workers])) for _ in "12"
    )
    epoch_of(first)
    batches = iter(first)
    ended = len(list(islice(batches, steps))) < steps
    second.load_state_dict(first.state_dict())
    if not ended:
        assert epoch_of(second) == epoch_of(batches)
    assert epoch_of(second) == epoch_of(first)


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda each: pickle.loads(pickle.dumps(each))])
def test_a_copy_counts_on_by_itself(clone):
    dataset = TorchDataset(noisy())
    first = epoch_of(dataset)
    other = clone(dataset)
    assert epoch_of(other) == epoch_of(dataset) != first


def test_a_look_at_one_batch_is_reported_where_ranks_must_be_in_one_epoch():
    def look_and_run(dataset):
        shared = TorchDataset(dataset, rank=0, world_size=2)
        next(iter(shared))
        return [len(epoch_of(shared)) for _ in range(2)]

    with pytest.warns(hr.errors.DataLossWarning, match="Call set_epoch") as said:
        assert look_and_run(Dataset.range(20).shuffle(20).take(10)) == [5, 5]
        assert look_and_run(Dataset.range(20).shuffle(20, 1, False).take(10)) == [5, 5]
        assert look_and_run(Dataset.range(20).take(10).shuffle(20)) == [5, 5]
    assert len(said) == 1


def test_in_step_goes_on_from_the_epoch_that_lightning_has_reached():
    dataset = TorchDataset(hr.data.Dataset.range(30).shuffle(30, seed=1))
    loop = SimpleNamespace(epoch_progress=SimpleNamespace(current=SimpleNamespace(processed=2)))
    names = {"__name__": "lightning.pytorch.loops.fit_loop", "loader": in_step(dataset)}
    resumed = eval("lambda self: list(map(int, loader))", names)(loop)
    dataset.set_epoch(2)
    assert resumed == list(map(int, dataset))


def test_in_step_makes_a_new_pass_for_each_loop():
    loader = in_step(DataLoader(TorchDataset(noisy()), None))
    assert [len(list(loader)) for _ in range(3)] == [6] * 3
    assert not hasattr(loader, "state_dict")


@pytest.mark.parametrize("ranks", [1, 2])
def test_peers_with_one_rank_get_the_same_batches_in_each_epoch(ranks):
    one, other = (TorchDataset(noisy(), rank=0, world_size=ranks) for _ in "12")
    first, second = epoch_of(one), epoch_of(one)
    assert first == epoch_of(other) != second == epoch_of(other)


LAUNCHERS = {
    "srun": ("SLURM_PROCID", "SLURM_NTASKS"),
    "Open MPI": ("OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"),
    "MPICH": ("PMI_RANK", "PMI_SIZE"),
}


@pytest.mark.parametrize("launcher", LAUNCHERS)
def test_a_scheduled_task_reads_its_share_and_says_so(launcher, monkeypatch):
    for name, value in zip(LAUNCHERS[launcher], "13", strict=True):
        monkeypatch.setenv(name, value)
    with pytest.warns(UserWarning, match="task 1 of 3"):
        assert epoch_of(TorchDataset(Dataset.range(7))) == [1, 4]
    assert len(epoch_of(TorchDataset(Dataset.range(7), rank=0, world_size=1))) == 7


def test_a_batch_script_is_not_one_of_its_jobs_tasks(monkeypatch):
    for name, value in {"SLURM_PROCID": "0", "SLURM_NTASKS": "4", "ENVIRONMENT": "BATCH"}.items():
        monkeypatch.setenv(name, value)
    assert len(epoch_of(TorchDataset(Dataset.range(7)))) == 7


def test_a_default_device_changes_nothing():
    with torch.device("meta"):
        iterator = iter(TorchDataset(Dataset.range(3)))
        assert json.dumps(iterator.state_dict())
        assert epoch_of(iterator) == [0, 1, 2]
