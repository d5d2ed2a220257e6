"""Two gloo ranks of two workers each. Each rank runs this file as a program."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from resuming import number, write_numbers
from torch import distributed
from torch.utils.data import DataLoader

import headrace as hr
from headrace.torch import TorchDataset, in_step

COUNT = 403


def loader_of(dataset):
    return DataLoader(dataset, batch_size=None, num_workers=2, multiprocessing_context="fork")


def run_rank(rank):
    store = distributed.FileStore("store", 2)
    distributed.init_process_group("gloo", store=store, rank=rank, world_size=2)
    names = hr.data.Dataset.list_files("part-*")
    numbers = names.interleave(hr.data.TFRecordDataset, 3).shuffle(50).map(lambda x: number(x))
    dataset, seen = TorchDataset(numbers.batch(8)), {}
    for epoch in range(2):
        dataset.set_epoch(epoch)
        seen[f"epoch {epoch}"] = [x for batch in loader_of(dataset) for x in batch.tolist()]
    spawned = DataLoader(dataset, None, num_workers=1, multiprocessing_context="spawn")
    seen["spawned"] = [x for batch in spawned for x in batch.tolist()]
    uneven = numbers.filter(lambda x: (x < 70) | (x % 5 == 0)).batch(8)
    seen["uneven"] = sum(1 for _ in loader_of(TorchDataset(uneven)))
    seen["steps"] = sum(1 for _ in loader_of(TorchDataset(uneven, steps=11)))
    seen["in_step"] = sum(1 for _ in in_step(loader_of(TorchDataset(uneven))))
    Path(f"seen-{rank}").write_text(json.dumps(seen))
    distributed.destroy_process_group()


@pytest.fixture(scope="module")
def seen(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("ranks"))
        patch.setenv("GLOO_SOCKET_IFNAME", "lo0" if sys.platform == "darwin" else "lo")
        patch.setenv("PYTHONPATH", str(Path(__file__).parents[1]), prepend=os.pathsep)
        write_numbers([COUNT - 103, 100, 3])
        ranks = [subprocess.Popen([sys.executable, __file__, str(rank)]) for rank in range(2)]
        try:
            assert [rank.wait(200) for rank in ranks] == [0, 0]
        finally:
            for rank in ranks:
                rank.kill()
        each = [json.loads(Path(f"seen-{rank}").read_text()) for rank in range(2)]
    return {key: [rank[key] for rank in each] for key in each[0]}


@pytest.mark.parametrize("epoch", ["epoch 0", "epoch 1", "spawned"])
def test_each_record_comes_once_in_nearly_equal_shares(seen, epoch):
    first, second = seen[epoch]
    assert sorted(first + second) == list(range(COUNT))
    assert abs(len(first) - len(second)) <= 3


def test_epochs_differ(seen):
    assert seen["epoch 0"][0] != seen["epoch 1"][0]


def test_ranks_can_be_made_to_take_the_same_number_of_steps(seen):
    assert seen["uneven"][0] > seen["uneven"][1] > 0
    assert seen["steps"] == [11, 11]
    assert seen["in_step"] == [min(seen["uneven"])] * 2


if __name__ == "__main__":
    run_rank(int(sys.argv[1]))
