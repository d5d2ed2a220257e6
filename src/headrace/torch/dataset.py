"""A Dataset as PyTorch's `IterableDataset`."""

from __future__ import annotations

import operator
import os
import pickle
from typing import Any, Self

import numpy as np
import torch
from torch.utils.data import IterableDataset, get_worker_info

from headrace import errors, limits
from headrace.data import Dataset, Iterator
from headrace.data.engine.seeds import Seed, restore, value_of
from headrace.data.engine.stage import Stage
from headrace.data.splitting import Share, Steps, split
from headrace.data.stages.options import WithOptions, options_of
from headrace.data.stages.repeat import Repeat
from headrace.graph.specs import Layout
from headrace.torch.ranks import checked_rank, current_rank, launched_rank
from headrace.torch.tensors import element_builder
from headrace.values.names import import_extra


class TorchDataset(IterableDataset):
    """Gives each worker of each rank its share of a dataset, as torch tensors.

    `rank` and `world_size` default to those of `torch.distributed`, or else to the variables RANK
    and WORLD_SIZE. With `steps`, every rank gives exactly that many elements in an epoch: its share
    is cut short, or starts again. With `split=False`, every worker runs the whole dataset.
    """

    def __init__(
        self,
        dataset: Dataset,
        *,
        steps: int | None = None,
        rank: int | None = None,
        world_size: int | None = None,
        split: bool = True,
    ) -> None:
        if not isinstance(dataset, Dataset):
            raise TypeError(f"expected a headrace Dataset, but got {dataset!r}")
        if steps is not None and operator.index(steps) < 0:
            raise ValueError(f"steps must be at least 0, but it is {steps}")
        self._rank = None if rank is world_size is None else checked_rank(rank, world_size)
        self._parents_rank: tuple[int, int] | None = None
        self._stage, self._steps, self._splits = dataset.stage, steps, split
        # Shared memory carries the epoch to persistent workers, and restored seeds back from any.
        self._epoch = torch.zeros((), dtype=torch.int64).share_memory_()
        self._restored_seeds = torch.zeros(len(self._unseeded()), dtype=torch.int64).share_memory_()
        self._pipelines: dict[tuple[Share, tuple[int, ...]], Stage] = {}

    def set_epoch(self, epoch: int) -> None:
        """Pick the shuffles and random numbers of later passes. Call it before each epoch."""
        self._epoch.fill_(operator.index(epoch))

    def __len__(self) -> int:
        if self._steps is None:
            raise TypeError("a TorchDataset has a length only if it was given `steps`")
        return self._steps

    def __bool__(self) -> bool:
        return True

    def __iter__(self) -> TorchIterator:
        rank, ranks = self._rank or current_rank() or self._parents_rank or launched_rank()
        info = get_worker_info()
        share = Share(rank, ranks, *((info.id, info.num_workers) if info else (0, 1)))
        restored = self._restored_seeds.numpy().view(np.uint64)
        for seed, value in zip(self._unseeded(), restored.tolist(), strict=True):
            restore(seed, value or value_of(seed))
        seeds = tuple(map(value_of, self._unseeded()))
        # The pipeline is kept for later epochs, with what it has cached and learned about files.
        if (share, seeds) not in self._pipelines:
            self._pipelines = {(share, seeds): self._pipeline_of(share)}
        rows = Iterator(self._pipelines[share, seeds], numpy=True, epoch=int(self._epoch))
        return TorchIterator(rows, self._stage.layout, share, list(seeds), restored)

    def _unseeded(self) -> list[Seed]:
        return [each.seed for each in self._stage.walk() if each.seed and not each.seed.given]

    def _pipeline_of(self, share: Share) -> Stage:
        stage = split(self._stage, share) if self._splits else self._stage
        if self._steps is not None:
            stage = Steps(Repeat(stage, -1), len(range(share.worker, self._steps, share.workers)))
        options = options_of(stage)
        if not options.threading.private_threadpool_size:
            neighbours = share.workers * int(os.environ.get("LOCAL_WORLD_SIZE", 1))
            options.threading.private_threadpool_size = max(limits.thread_count() // neighbours, 1)
        return WithOptions(stage, options).changed(layout=Layout(tuple(stage.layout.components)))

    def __getstate__(self) -> dict[str, Any]:
        # A spawned worker is in no process group, and plain pickle cannot take a lambda.
        stage = import_extra("cloudpickle", "torch").dumps(self._stage)
        rank = current_rank() or self._parents_rank
        return {**vars(self), "_stage": stage, "_parents_rank": rank, "_pipelines": {}}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state, _stage=pickle.loads(state["_stage"]))
        self._epoch.share_memory_()
        self._restored_seeds.share_memory_()


class TorchIterator:
    """One worker's pass over its share. `StatefulDataLoader` saves and restores it."""

    def __init__(
        self, rows: Iterator, layout: Layout, share: Share, seeds: list[int], restored: np.ndarray
    ) -> None:
        self._rows, self._element_of, self._share = rows, element_builder(layout), share
        self._seeds, self._restored_seeds = seeds, restored

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Any:
        return self._element_of(next(self._rows))

    def state_dict(self) -> dict[str, Any]:
        """The place after the last element given, as plain data."""
        place = self._rows.state_dict()
        return {"share": list(self._share), "seeds": list(self._seeds), "iterator": place}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        """Go on from a place that the same worker of the same rank saved."""
        match state:
            case {"share": [_, _, _, _] as share, "seeds": [*seeds], "iterator": place}:
                saved = Share(*share)
            case _:
                raise errors.InvalidArgumentError("this is not the state of a TorchDataset")
        if saved != self._share:
            raise errors.InvalidArgumentError(
                f"the state is for {_described(saved)}, but this is {_described(self._share)}"
            )
        self._rows.load_state_dict(place)
        self._restored_seeds[:] = self._seeds = seeds

    def close(self) -> None:
        """Stop the threads and close the files."""
        self._rows.close()


def _described(share: Share) -> str:
    return f"worker {share.worker} of {share.workers} in rank {share.rank} of {share.ranks}"
