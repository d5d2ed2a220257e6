"""What ranks must have in common, since each works out its own share with no word from the rest."""

from __future__ import annotations

import warnings
import zlib
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from headrace import errors
from headrace.data.engine.stage import INFINITE, Stage
from headrace.data.engine.traits import Trait
from headrace.data.splitting import Dealer, Share
from headrace.data.splitting.files import OwnPart
from headrace.data.splitting.stages import Stride
from headrace.data.stages.interleave import Interleave

_REMEDIES = {
    "workers": "have different numbers of workers. Give all loaders the same num_workers",
    "files": "see different files or indexes. Give all ranks the same paths, and run "
    "`headrace index` on every copy of the files or on none",
    "order": "count positions in different orders. Before take, skip, zip or enumerate, give "
    "all ranks the same seeds, and give interleave a cycle_length",
    "epoch": "are in different epochs. Call set_epoch before each epoch",
}


class Terms(NamedTuple):
    """What one pass of one rank rests on, as numbers that fit an int32."""

    ranks: int
    workers: int
    files: int
    order: int
    epoch: int


def terms_of(rows: Stage, share: Share, dealer: Dealer, epoch: int) -> Terms:
    """Only what would lose records counts, so ranks may differ in the seeds of other stages."""
    counted = list(_counted_in(rows))
    random = [each for each in counted if each.seed and not each.plan]
    seeds = [each.seed.drawn for each in random if each.seed and each.seed.given]
    cycles = [each.cycle_length for each in counted if isinstance(each, Interleave)]
    known = [int(each) for each in cycles if each.is_eager]
    varies = any(Trait.SAME_IN_EACH_PASS not in each.traits for each in random)
    digests = map(_digest, (dealer.outlines(), [seeds, known], epoch if varies else 0))
    return Terms(share.ranks, share.workers, *digests)


def require_same(terms: Sequence[Terms]) -> None:
    """Raise if the shares of these ranks do not fit together."""
    for field, remedy in _REMEDIES.items():
        for rank, other in enumerate(terms):
            if getattr(other, field) != getattr(terms[0], field):
                raise errors.FailedPreconditionError(
                    f"records would be lost and repeated, since ranks 0 and {rank} {remedy}"
                )


def check_cycle_lengths(rows: Stage, has_peers: bool) -> None:
    """Warn if an order that several machines must share depends on the cores of each."""
    stages = rows.walk() if has_peers else _counted_in(rows)
    if cycles := [each for each in stages if isinstance(each, Interleave) and each.follows_cores]:
        warnings.warn(
            "ranks must agree on the order of an interleave that has no cycle_length, and so takes "
            "the machine's number of cores. If their machines differ in that, records are lost and "
            f"repeated. Write interleave(..., cycle_length={int(cycles[0].cycle_length)})",
            stacklevel=1,
        )


def _counted_in(rows: Stage) -> Iterator[Stage]:
    """The stages whose elements are dealt out by position. An endless stream loses none."""
    for dealing in rows.walk():
        if isinstance(dealing, Stride | OwnPart) and dealing.inputs[0].cardinality() != INFINITE:
            yield from dealing.inputs[0].walk()


def _digest(value: object) -> int:
    return zlib.crc32(ascii(value).encode()) >> 1
