"""Two gloo ranks of two workers each. Each rank runs this file as a program."""

import contextlib
import warnings

import pytest
from processes import on_two_ranks, report
from resuming import number, write_numbers
from torch import distributed
from torch.utils.data import DataLoader
from torchdata.stateful_dataloader import StatefulDataLoader

import headrace as hr
from headrace.torch import TorchDataset, in_step

COUNT = 403


def loader_of(dataset):
    return DataLoader(dataset, batch_size=None, num_workers=2, multiprocessing_context="fork")


def stepped(loader):
    with warnings.catch_warnings(record=True, action="always") as caught:
        steps = [sum(1 for _ in loader) for _ in range(2)]
    said = [str(each.message) for each in caught if each.category is hr.errors.DataLossWarning]
    return {"steps": steps, "left out": loader.left_out, "said": said}


def around_a_state(batches):
    """The second epoch with and without a resume, where rank 0 has no end and rank 1 a near one."""
    steps = 3 if distributed.get_rank() else 5000
    first, second = (
        in_step(StatefulDataLoader(TorchDataset(batches, steps=steps), None)) for _ in range(2)
    )
    list(first)
    second.load_state_dict(first.state_dict())
    return [[batch.tolist() for batch in loader] for loader in (first, second)]


def refusal(loader):
    with pytest.raises(hr.errors.FailedPreconditionError) as caught:
        list(in_step(loader))
    return str(caught.value)


def at_odds(numbers):
    rank = distributed.get_rank()
    cut = hr.data.Dataset.range(40).shuffle(40, seed=rank).skip(4)
    drawn = TorchDataset(hr.data.Dataset.range(40).shuffle(40, seed=1).skip(4))
    drawn.set_epoch(rank)
    return {
        "cycle_length": refusal(loader_of(TorchDataset(cut))),
        "set_epoch": refusal(drawn),
        "num_workers": refusal(DataLoader(TorchDataset(numbers), None, num_workers=2 * rank)),
    }


def with_own_rank():
    shuffled = hr.data.Dataset.range(60).shuffle
    rank = distributed.get_rank()
    return [list(map(int, TorchDataset(shuffled(30), rank=rank, world_size=2))) for _ in "12"]


def run_rank():
    distributed.init_process_group("gloo")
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
    seen["in_step"] = stepped(in_step(loader_of(TorchDataset(uneven))))
    # No tensor of the CPU can be reduced in such a group, just as in one that has only NCCL.
    only_gpus = distributed.new_group(backend="cuda:gloo")
    seen["only GPUs"] = stepped(in_step(TorchDataset(uneven), only_gpus))
    seen["even"] = stepped(in_step(TorchDataset(uneven, steps=3)))
    seen["after a state"] = around_a_state(numbers.batch(8))
    seen["at odds"] = at_odds(numbers)
    seen["own rank"] = with_own_rank()
    report(seen)
    distributed.destroy_process_group()


@pytest.fixture(scope="module")
def seen(tmp_path_factory):
    with contextlib.chdir(folder := tmp_path_factory.mktemp("ranks")):
        write_numbers([COUNT - 103, 100, 3])
    return on_two_ranks(__file__, folder)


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
    assert [each["steps"] for each in seen["in_step"]] == [[min(seen["uneven"])] * 2] * 2


def test_in_step_says_what_it_left_out(seen):
    more, fewer = seen["uneven"]
    for each in seen["in_step"]:
        assert each["left out"] == [more - fewer, 0]
        assert f"left out {more - fewer} of {more + fewer} batches" in each["said"][0]
    assert seen["even"] == [{"steps": [3, 3], "left out": [0, 0], "said": []}] * 2


def test_a_state_from_after_in_step_ended_starts_a_new_epoch_on_all_ranks(seen):
    for unbroken, resumed in seen["after a state"]:
        assert (len(resumed), resumed) == (3, unbroken)


def test_in_step_works_in_a_group_that_has_no_backend_for_the_cpu(seen):
    first, second = seen["only GPUs"]
    assert first == second
    assert min(first["steps"]) > 0


def test_in_step_refuses_shares_that_do_not_fit_together_on_all_ranks(seen):
    for refusals in seen["at odds"]:
        assert [remedy in text for remedy, text in refusals.items()] == [True] * 3


def test_a_process_that_is_given_its_own_rank_shuffles_anew_in_each_run(seen):
    for one, other in seen["own rank"]:
        assert one != other and sorted(one) == sorted(other)


if __name__ == "__main__":
    run_rank()
