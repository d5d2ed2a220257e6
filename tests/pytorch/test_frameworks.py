"""accelerate, transformers' Trainer and Lightning on two gloo ranks, for two epochs each.

Each rank runs this file as a program. Only those import the frameworks, which is slow.
"""

import contextlib
import warnings
from itertools import chain, product

import pytest
import torch
from processes import on_two_ranks, report
from resuming import number, write_numbers
from torch.utils.data import DataLoader
from torchdata.stateful_dataloader import StatefulDataLoader

import headrace as hr
from headrace.torch import TorchDataset, in_step

COUNT = 96
UNEVEN = 87
MODES = {
    f"dispatch {dispatch}, split {split}, {workers} workers": (dispatch, split, workers)
    for dispatch, split, workers in product([None, False], [False, True], [0, 2])
    if not (split and workers)
}
TRAINERS = {"Trainer": (None, 0), "Trainer, sharded by workers": (False, 2)}
LIGHTNING = {"Lightning": 0, "Lightning, workers": 2}
EXACT = [
    *MODES,
    *["batches", "batches, workers", "steps", "own rank", "whole", "spawned", "stateful"],
    *["unprepared", "uneven, gathered"],
    *TRAINERS,
    *LIGHTNING,
]


def records(pattern="part-*"):
    names = hr.data.Dataset.list_files(pattern)
    return names.interleave(hr.data.TFRecordDataset, 3).shuffle(30).map(number)


def two_epochs(loader, gather=lambda batch: batch):
    return [[x for batch in loader for x in gather(batch).tolist()] for _ in range(2)]


def under_accelerate():
    from accelerate import Accelerator, DataLoaderConfiguration

    def accelerator_with(**options):
        return Accelerator(cpu=True, dataloader_config=DataLoaderConfiguration(**options))

    def prepared(loader, **options):
        return two_epochs(accelerator_with(**options).prepare(loader))

    def loader_of(dataset, size=8, workers=0, **options):
        return DataLoader(TorchDataset(dataset, **options), size, num_workers=workers)

    def filled():
        with pytest.warns(UserWarning, match="gives 9 records a second time"):
            return prepared(loader_of(records("uneven-*")), dispatch_batches=False)[0]

    def gathered():
        accelerator = accelerator_with()
        loader = accelerator.prepare(loader_of(records("uneven-*"), workers=2))
        epochs = two_epochs(loader, accelerator.gather_for_metrics)
        return [epoch[accelerator.process_index :: 2] for epoch in epochs]

    def refusal(loader):
        with pytest.raises(ValueError) as caught:
            prepared(loader, dispatch_batches=False)
        return str(caught.value)

    seen = {
        name: prepared(loader_of(records(), 8, workers), dispatch_batches=mode, split_batches=split)
        for name, (mode, split, workers) in MODES.items()
    }
    rank = torch.distributed.get_rank()
    spawning = DataLoader(
        TorchDataset(records()),
        8,
        num_workers=1,
        multiprocessing_context="spawn",
        persistent_workers=True,
    )
    return seen | {
        "batches": prepared(loader_of(records().batch(8), None)),
        "batches, workers": prepared(loader_of(records().batch(8), None, 2)),
        "steps": prepared(loader_of(records().batch(8), None, steps=6)),
        "own rank": prepared(loader_of(records(), rank=rank, world_size=2)),
        "whole": prepared(loader_of(records(), rank=0, world_size=1), dispatch_batches=False),
        "spawned": prepared(spawning, dispatch_batches=False),
        "stateful": prepared(loader_of(records()), use_stateful_dataloader=True),
        "unprepared": two_epochs(in_step(loader_of(records().batch(8), None))),
        "uneven, gathered": gathered(),
        "filled": filled(),
        "refusals": [
            refusal(loader_of(records().batch(8), None)),
            refusal(loader_of(hr.data.Dataset.range(COUNT).shard(2, rank))),
        ],
    }


def under_trainer(dispatch, workers):
    from transformers import Trainer, TrainingArguments

    given = []

    class Model(torch.nn.Linear):
        def forward(self, ids):
            given.extend(ids.tolist())
            return {"loss": super().forward(ids[:, None].float()).mean()}

    arguments = TrainingArguments(
        "output",
        use_cpu=True,
        ddp_backend="gloo",
        max_steps=2 * COUNT // 16,
        per_device_train_batch_size=8,
        dataloader_num_workers=workers,
        accelerator_config={"dispatch_batches": dispatch},
        report_to="none",
        save_strategy="no",
        disable_tqdm=True,
    )
    dataset = TorchDataset(records().map(lambda x: {"ids": x}))
    Trainer(Model(1, 1), arguments, train_dataset=dataset).train()
    return [given[: COUNT // 2], given[COUNT // 2 :]]


def under_lightning(workers, pattern="part-*", epochs=2, resume=None, save_at=None):
    import lightning

    given = [[] for _ in range(epochs)]

    class Model(lightning.LightningModule):
        def __init__(self):
            super().__init__()
            self.weight = torch.nn.Parameter(torch.ones(()))

        def training_step(self, batch, _):
            given[self.current_epoch] += batch.tolist()
            return (self.weight * batch).mean()

        def on_train_batch_end(self, *_):
            if self.global_step == save_at:
                self.trainer.save_checkpoint("middle.ckpt")

        def configure_optimizers(self):
            return torch.optim.SGD(self.parameters(), 0.0)

    dataset = TorchDataset(records(pattern).batch(8))
    loader = in_step(StatefulDataLoader(dataset, None, num_workers=workers))
    trainer = lightning.Trainer(
        accelerator="cpu", devices=2, strategy="ddp", max_epochs=epochs, barebones=True
    )
    trainer.fit(Model(), loader, ckpt_path=resume)
    trainer.save_checkpoint("last.ckpt")
    return given


def run_rank():
    warnings.simplefilter("error", hr.errors.DataLossWarning)
    seen = under_accelerate()
    seen |= {name: under_trainer(*options) for name, options in TRAINERS.items()}
    seen |= {name: under_lightning(workers) for name, workers in LIGHTNING.items()}
    seen["Lightning, resumed"] = under_lightning(2, epochs=3, resume="last.ckpt")
    for workers in LIGHTNING.values():
        seen[f"unbroken, {workers}"] = under_lightning(workers, save_at=2)
        seen[f"from the middle, {workers}"] = under_lightning(workers, resume="middle.ckpt")
    report(seen)


@pytest.fixture(scope="module")
def seen(tmp_path_factory):
    with contextlib.chdir(folder := tmp_path_factory.mktemp("frameworks")):
        write_numbers([48, 32, 16])
        write_numbers([50, UNEVEN - 50], "uneven")
    return on_two_ranks(__file__, folder)


@pytest.mark.parametrize("name", EXACT)
def test_each_record_comes_once_in_each_epoch_and_epochs_differ(seen, name):
    first, second = (list(chain(*epoch)) for epoch in zip(*seen[name], strict=True))
    assert sorted(first) == sorted(second) == list(range(UNEVEN if "uneven" in name else COUNT))
    assert first != second


def test_a_last_step_that_accelerate_fills_loses_nothing(seen):
    given = list(chain(*seen["filled"]))
    assert (len(given), set(given)) == (COUNT, set(range(UNEVEN)))


def test_what_accelerate_would_get_wrong_is_refused_with_the_line_to_write(seen):
    for text in chain(*seen["refusals"]):
        assert "loader = in_step(DataLoader(TorchDataset(batches), batch_size=None))" in text


def test_lightning_goes_on_with_a_new_epoch_after_a_checkpoint(seen):
    (*done, third), (*_, other) = seen["Lightning, resumed"]
    assert (done, sorted(third + other)) == ([[], []], list(range(COUNT)))
    assert third not in seen["Lightning, workers"][0]


@pytest.mark.parametrize("workers", LIGHTNING.values())
def test_lightning_goes_on_with_the_next_batch_after_a_checkpoint_in_mid_epoch(seen, workers):
    rest = [[first[16:], second] for first, second in seen[f"unbroken, {workers}"]]
    assert seen[f"from the middle, {workers}"] == rest


if __name__ == "__main__":
    run_rank()
