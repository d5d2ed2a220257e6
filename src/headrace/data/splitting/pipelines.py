"""The pipeline of one consumer."""

from __future__ import annotations

from headrace.data.engine.stage import Stage
from headrace.data.engine.traits import Trait
from headrace.data.splitting.allotment import Dealer
from headrace.data.splitting.counted import CountingSplitter
from headrace.data.splitting.rules import Splitter, refusal
from headrace.data.splitting.shares import Share
from headrace.data.splitting.version_1 import FirstDealer


def split(stage: Stage, share: Share, dealer: Dealer | None = None) -> Stage:
    """The consumer's share of the stage. Raises ValueError if the work cannot be shared."""
    if share.consumers == 1:
        return stage
    if share.ranks > 1 and stage.anywhere(Trait.SHARDS):
        raise refusal(
            "it has a shard(), and a share that is split between ranks again would lose records. "
            "Remove shard(), or pass rank=0 and world_size=1 to split only between workers"
        )
    rules = Splitter if isinstance(dealer, FirstDealer) else CountingSplitter
    return rules(share, dealer or Dealer(share.consumers)).split(stage)


def split_in_runs(stage: Stage, share: Share, run: int) -> Stage:
    """Runs of `run` elements for each consumer in turn, so that only the last of all is short."""
    if share.consumers == 1:
        return stage
    return Splitter(share, Dealer(share.consumers)).by_position(stage, run)
