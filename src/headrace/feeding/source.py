"""A dataset as one consumer after another reads it: its pipeline, its epochs and its seeds."""

from __future__ import annotations

import operator
import pickle
from typing import Any, NamedTuple

from headrace import limits
from headrace.data import Dataset
from headrace.data.engine import seeds
from headrace.data.engine.stage import INFINITE, Stage
from headrace.data.engine.traits import Trait
from headrace.data.splitting import Dealer, FirstDealer, Share, Steps, split, split_in_runs
from headrace.data.splitting.rules import counts_positions
from headrace.data.splitting.stages import Agreed
from headrace.data.stages.options import WithOptions, options_of
from headrace.data.stages.repeat import Repeat
from headrace.data.stages.take import Take
from headrace.feeding.launchers import is_on_one_machine, ranks_on_this_machine
from headrace.feeding.ledger import Ledger
from headrace.feeding.terms import check_cycle_lengths
from headrace.graph.randomness import global_seed, mix
from headrace.graph.specs import Layout
from headrace.values.names import import_extra


class Consumer(NamedTuple):
    """Whom a pass is for."""

    share: Share
    repeatable: bool = False
    """Whether any other process with this share must get the same elements."""
    has_peers: bool = False
    """Whether there is known to be such a process."""
    serves: int = 1
    """The number of ranks between which a framework divides what this one reads."""
    run: int | None = None
    """If set, workers take turns at this many elements, in place of having files of their own."""


class Dealing(NamedTuple):
    """How files are dealt. A state holds it, since its place means nothing under another."""

    version: int
    indexed: list[int] | None = None
    """The sets of files that are weighed by their indexes. None: all that have them."""


class Pipeline(NamedTuple):
    """What one consumer runs. It gives flat rows of NumPy values."""

    rows: Stage
    consumer: Consumer
    dealer: Dealer

    @property
    def dealing(self) -> Dealing:
        """How its files were dealt."""
        return Dealing(1 if isinstance(self.dealer, FirstDealer) else 2, list(self.dealer.indexed))

    @property
    def needs_one_epoch(self) -> bool:
        """Whether its rank loses records if another is in another epoch."""
        deals_an_order = any(isinstance(each, Agreed) and each.varies for each in self.rows.walk())
        endless = any(each.cardinality() == INFINITE and each.inputs for each in self.rows.walk())
        return self.consumer.share.ranks > 1 and deals_an_order and not endless


class Source:
    """With `steps`, each rank gets that many elements. Without `splits`, each gets them all."""

    def __init__(self, dataset: Dataset, steps: int | None, splits: bool) -> None:
        if not isinstance(dataset, Dataset):
            raise TypeError(f"expected a headrace Dataset, but got {dataset!r}")
        if steps is not None and operator.index(steps) < 0:
            raise ValueError(f"steps must be at least 0, but it is {steps}")
        self.stage, self.steps, self.splits = dataset.stage, steps, splits
        self.ledger = Ledger()
        self._global_seed = global_seed()
        self._kept: Pipeline | None = None

    def set_epoch(self, epoch: int) -> None:
        """Give all later passes this epoch."""
        with self.ledger.page() as page:
            page.pinned_epoch = operator.index(epoch)

    def pipeline_of(self, consumer: Consumer, dealing: Dealing) -> Pipeline:
        """The consumer's pipeline. It is kept for later passes, with all that it has cached."""
        kept = self._kept
        if not (
            kept
            and kept.consumer == consumer
            and dealing in (kept.dealing, Dealing(kept.dealing.version))
            and (self.stage.anywhere(Trait.HOLDS) or not kept.dealer.is_outdated())
        ):
            kind = FirstDealer if dealing.version == 1 else Dealer
            dealer = kind(consumer.share.consumers, dealing.indexed)
            rows = _as_rows(self._share_of(consumer, dealer), consumer.share.workers)
            if (consumer.share.ranks > 1 or consumer.has_peers) and not is_on_one_machine():
                check_cycle_lengths(rows, consumer.has_peers)
            kept = self._kept = Pipeline(rows, consumer, dealer)
        return kept

    def _share_of(self, consumer: Consumer, dealer: Dealer) -> Stage:
        stage, share = self.stage, consumer.share
        steps = None if self.steps is None else self.steps * consumer.serves
        if consumer.run:
            whole = stage if steps is None else Take(Repeat(stage, -1), steps)
            return split_in_runs(whole, share, consumer.run)
        if self.splits:
            stage = split(stage, share, dealer)
        if steps is None:
            return stage
        return Steps(Repeat(stage, -1), len(range(share.worker, steps, share.workers)))

    def seeds_of(self, pipeline: Pipeline) -> list[int]:
        """The value of each of its seeds, where no state has restored them."""
        values = seeds.values_for(pipeline.rows)
        if not pipeline.consumer.repeatable:
            return values
        share = pipeline.consumer.share
        own = share.number if self.splits else share.rank
        # An order that is drawn once and cut stays, since another dataset may have the other side.
        stays = counts_positions(self.stage) and (
            self.stage.anywhere(Trait.FIXED_BY_CHANCE) or not pipeline.consumer.has_peers
        )
        kept = set(seeds.lasting_seeds(self.stage)) if stays else set()
        return [
            value if seed.given or seed in kept else mix(self._global_seed or 0, own, at)
            for at, (seed, value) in enumerate(
                zip(seeds.seeds_in(pipeline.rows), values, strict=True)
            )
        ]

    def is_cut_by_chance(self) -> bool:
        """Whether positions are counted in an order that each process draws once for itself."""
        by_chance = self._global_seed is None and self.stage.anywhere(Trait.FIXED_BY_CHANCE)
        return by_chance and counts_positions(self.stage)

    def __getstate__(self) -> dict[str, Any]:
        # Plain pickle cannot take a lambda.
        stage = import_extra("cloudpickle", "torch").dumps(self.stage)
        return {**vars(self), "stage": stage, "_kept": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, stage=pickle.loads(state["stage"]))


def _as_rows(stage: Stage, workers: int) -> Stage:
    """The stage without its structure, and with its part of this machine's threads."""
    options = options_of(stage)
    if not options.threading.private_threadpool_size:
        threads = limits.thread_count() // (workers * ranks_on_this_machine())
        options.threading.private_threadpool_size = max(threads, 1)
    return WithOptions(stage, options).changed(layout=Layout(tuple(stage.layout.components)))
