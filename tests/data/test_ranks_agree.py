"""Ranks whose shares would not fit together are told so, and no others are."""

import contextlib
import os
import shutil
import warnings

import pytest
from resuming import write_numbers

import headrace as hr
from headrace import records
from headrace.data import Dataset, TFRecordDataset
from headrace.data.splitting import Share
from headrace.feeding.passes import Pass
from headrace.feeding.source import Consumer, Source
from headrace.feeding.terms import require_same


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.delenv("RANK", raising=False)
    with contextlib.chdir(tmp_path):
        yield


def pass_of(dataset, rank=0, ranks=2, **peers):
    return Pass(Source(dataset, None, True), Consumer(Share(rank, ranks, 0, 1), **peers), tuple)


def compare(build):
    require_same([pass_of(build(rank), rank)._terms() for rank in range(2)])


def interleaved(cycle_length=None):
    return Dataset.range(8).interleave(lambda x: Dataset.range(10 * x, 10 * x + 5), cycle_length)


def test_an_index_that_only_one_rank_sees_is_noticed():
    names = write_numbers([90, 50, 31, 20, 7])

    def build(rank):
        if rank:
            for name in names:
                records.save_index(name)
        return TFRecordDataset(names)

    with pytest.raises(hr.errors.FailedPreconditionError, match="different files or indexes"):
        compare(build)


def test_ranks_may_differ_in_folders_and_in_seeds_that_lose_nothing():
    names = write_numbers([30] * 4)
    for rank in "01":
        os.mkdir(rank)
        for name in names:
            shutil.copy(name, rank)

    def build(rank):
        files = Dataset.list_files(f"{rank}/part-*", seed=rank)
        return files.interleave(TFRecordDataset, 2 + rank).shuffle(9, seed=rank)

    compare(build)
    assert len({row for rank in range(2) for row in map(repr, pass_of(build(rank), rank))}) == 120


def test_a_cut_after_other_cycle_lengths_is_noticed():
    with pytest.raises(hr.errors.FailedPreconditionError, match="cycle_length"):
        compare(lambda rank: interleaved(2 + rank).skip(3))


@pytest.mark.parametrize("cycle_length", [None, hr.data.AUTOTUNE])
def test_an_order_that_follows_the_cores_is_warned_of_where_ranks_rely_on_it(
    cycle_length, monkeypatch
):
    monkeypatch.setattr(os, "cpu_count", lambda: 6)
    with pytest.warns(UserWarning, match="cycle_length=6"):
        pass_of(interleaved(cycle_length).skip(3))
    with pytest.warns(UserWarning, match="cycle_length=6"):
        pass_of(interleaved(cycle_length), ranks=1, has_peers=True)
    with warnings.catch_warnings(action="error"):
        pass_of(interleaved(cycle_length).batch(2))
        pass_of(interleaved(6).skip(3))
        for name, value in {"RANK": "0", "WORLD_SIZE": "2", "LOCAL_WORLD_SIZE": "2"}.items():
            monkeypatch.setenv(name, value)
        pass_of(interleaved(cycle_length).skip(3))


def test_a_machine_with_other_cores_refuses_the_state(monkeypatch):
    monkeypatch.setattr(os, "cpu_count", lambda: 6)
    state = iter(interleaved()).state_dict()
    monkeypatch.setattr(os, "cpu_count", lambda: 3)
    with pytest.raises(hr.errors.InvalidArgumentError, match="cycle_length=6"):
        iter(interleaved()).load_state_dict(state)
