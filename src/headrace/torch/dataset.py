"""A Dataset as PyTorch's `IterableDataset`."""

from __future__ import annotations

import warnings
from typing import Any

import torch
from torch.utils.data import IterableDataset, get_worker_info

from headrace import errors
from headrace.data import Dataset
from headrace.data.engine.traits import Trait
from headrace.data.splitting import Share, UnsplittableError, split_in_runs
from headrace.feeding.launchers import checked_rank, launched_rank, scheduled_rank
from headrace.feeding.ledger import Worker
from headrace.feeding.passes import Pass
from headrace.feeding.source import Consumer, Dealing, Source
from headrace.feeding.terms import Terms
from headrace.torch.accelerate import OWN_SHARES, Division, current_division, watching_sizes
from headrace.torch.devices import Delivery, delivery_to
from headrace.torch.ranks import current_rank
from headrace.torch.tensors import host_builder

_CUT_BY_CHANCE = (
    "the dataset is cut after an unseeded shuffle whose order is fixed, so each process cuts "
    "elsewhere. Give the shuffle a seed"
)
_SHARDED_TWICE = (
    "accelerate divides the data between ranks, so records are lost if each rank has its own "
    f"shard() of it. Remove shard(), or {OWN_SHARES}"
)


class TorchDataset(IterableDataset):
    """Gives each worker of each rank its share of a dataset, as torch tensors.

    `rank` and `world_size` default to those of `torch.distributed`, or else of the launcher.
    Processes that are given the same ones get the same elements. With `steps`, every rank gives
    exactly that many elements in an epoch: its share is cut short, or starts again. With
    `split=False`, every worker runs the whole dataset. With a `device`, tensors are copied there
    a few elements ahead.
    """

    def __init__(
        self,
        dataset: Dataset,
        *,
        steps: int | None = None,
        rank: int | None = None,
        world_size: int | None = None,
        split: bool = True,
        device: torch.device | str | int | None = None,
    ) -> None:
        self._source = Source(dataset, steps, split)
        self._rank = None if rank is world_size is None else checked_rank(rank, world_size)
        self._device = torch.device("cpu" if device is None else device)
        # A spawned worker is in no process group, and does not see who started it.
        self._parents_rank: tuple[int, int] | None = None
        self._parents_division: Division | None = None

    def set_epoch(self, epoch: int) -> None:
        """Give later passes the shuffles and random numbers of this epoch, and count no more."""
        current_division()  # accelerate calls this first, so a set-up can be refused here.
        self._source.set_epoch(epoch)

    def __len__(self) -> int:
        if self._source.steps is None:
            raise TypeError("a TorchDataset has a length only if it was given `steps`")
        return self._source.steps * self._ranks_served(current_division())

    def __bool__(self) -> bool:
        return True

    def __iter__(self) -> TorchIterator:
        info = get_worker_info()
        worker = info and Worker(info.id, info.num_workers, crew=info.seed - info.id)
        if worker and self._device.type != "cpu":
            raise ValueError(
                f"a worker process cannot deliver to {self._device}. Use num_workers=0, or leave "
                "out `device` and give the loader pin_memory=True"
            )
        place = (worker.number, worker.crew_size) if worker else (0, 1)
        division = current_division() or (self._parents_division if worker else None)
        own = Share(*(self._rank or self._process_rank() or (0, 1)), *place)
        consumer = self._under(division, own) if division else self._on_its_own(own)
        return TorchIterator(self._source, consumer, own, worker, self._device, division)

    def _count_at_least(self, epochs: int) -> None:
        with self._source.ledger.page() as page:
            page.next_epoch = max(page.next_epoch, epochs)

    def _take_terms(self) -> Terms | None:
        """Those of the pass that began last, if one has since the last call."""
        with self._source.ledger.page() as page:
            terms, page.terms = page.terms, None
        return Terms(*terms) if terms else None

    def _process_rank(self) -> tuple[int, int] | None:
        return current_rank() or self._parents_rank or launched_rank()

    def _on_its_own(self, share: Share) -> Consumer:
        if self._rank is None:
            scheduled = self._source.splits and not self._process_rank() and scheduled_rank()
            return Consumer(Share(*scheduled, share.worker, share.workers) if scheduled else share)
        has_peers = (self._process_rank() or self._rank)[1] > share.ranks
        if has_peers and share.consumers == 1 and self._source.is_cut_by_chance():
            warnings.warn(_CUT_BY_CHANCE, stacklevel=3)
        # No other process of the job has this one's own rank, so its seeds can be left to chance.
        repeatable = self._rank != self._process_rank() or self._rank == (0, 1)
        return Consumer(share, repeatable, has_peers)

    def _under(self, division: Division, own: Share) -> Consumer:
        """accelerate divides the data between ranks, so each of them offers all of it."""
        source, share = self._source, own._replace(rank=0, ranks=1)
        if self._rank and own.ranks not in (1, division.ranks):
            raise ValueError(
                f"accelerate divides the data between {division.ranks} ranks, and would lose "
                f"records of a share for one of {own.ranks}. Write TorchDataset(dataset) without "
                f"rank and world_size, or {OWN_SHARES}"
            )
        if source.stage.anywhere(Trait.SHARDS):
            if source.splits and self._rank != (0, 1):
                raise ValueError(_SHARDED_TWICE)
            warnings.warn(_SHARDED_TWICE, errors.DataLossWarning, stacklevel=1)
        if not division.dispatches and source.is_cut_by_chance():
            raise ValueError(f"accelerate needs the same order on all ranks, but {_CUT_BY_CHANCE}")
        run = self._run_of(division, share) if source.splits and share.workers > 1 else None
        return Consumer(share, True, not division.dispatches, self._ranks_served(division), run)

    def _run_of(self, division: Division, share: Share) -> int | None:
        """accelerate copes with one short batch, at the end, and not with one from each worker."""
        run = division.batch_size or 1
        try:
            split_in_runs(self._source.stage, share, run)
        except UnsplittableError:
            warnings.warn(
                "each worker has a short last batch, of which accelerate may drop or repeat "
                f"records. Use at most one worker, or {OWN_SHARES}",
                errors.DataLossWarning,
                stacklevel=1,
            )
            return None
        return run

    def _ranks_served(self, division: Division | None) -> int:
        return division.ranks if division and self._rank != (0, 1) else 1

    def __getstate__(self) -> dict[str, Any]:
        rank = current_rank() or self._parents_rank
        return {**vars(self), "_parents_rank": rank, "_parents_division": current_division()}


class TorchIterator(Pass):
    """One worker's pass over its share. `StatefulDataLoader` saves and restores it."""

    def __init__(
        self,
        source: Source,
        consumer: Consumer,
        unaided: Share,
        worker: Worker | None,
        device: torch.device,
        division: Division | None,
    ) -> None:
        """`unaided` is the share that it would have without accelerate, SLURM or MPI."""
        self._unaided, layout = unaided, source.stage.layout
        self._division, self._given = division, 0
        self._delivery: Delivery | None = None
        if device.type != "cpu":
            self._delivery = delivery_to(device, layout)
        prepare = self._delivery.send if self._delivery else host_builder(layout)
        if division and division.cuts_batches:
            prepare = watching_sizes(prepare, division.ranks)
        super().__init__(source, consumer, prepare, worker=worker, ahead=bool(self._delivery))

    def __next__(self) -> Any:
        try:
            prepared = super().__next__()
        except StopIteration:
            if self._division:
                self._division.check_total(self._given)
            raise
        self._given += 1
        return self._delivery.receive(prepared) if self._delivery else prepared

    def _consumer_for(self, share: Share, dealing: Dealing) -> Consumer:
        # When states had version 1, those three had no say.
        if dealing.version == 1 and share == self._unaided:
            return Consumer(share)
        return super()._consumer_for(share, dealing)
