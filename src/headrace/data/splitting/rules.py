"""Rewrites a pipeline so that it gives one consumer's share.

Most stages do not care which elements they see, so the split moves through them to the source.
A stage that counts positions, such as `take`, keeps the meaning that it has in the whole dataset:
all consumers then run the stages before it alike, and deal out its elements. Functions and batches
are moved after the dealing where that gives the same elements.

Stored states depend on every choice made here. New rules go in `balancing.py`.
"""

from __future__ import annotations

import copy
import itertools
from collections.abc import Callable
from functools import partial
from typing import Any, Self

from headrace.data.checkpoint.known_files import once_in_order
from headrace.data.engine.seeds import Seed, value_of
from headrace.data.engine.stage import Stage
from headrace.data.engine.traits import Trait
from headrace.data.splitting.allotment import Allotment, Dealer
from headrace.data.splitting.files import Holding, OwnFiles
from headrace.data.splitting.shares import Share
from headrace.data.splitting.stages import Agreed, Salted, Stride
from headrace.graph.op import Effect
from headrace.graph.randomness import mix

MANY = 16
"""With this many things for each consumer, whole ones can be dealt out nearly evenly."""

_Pick = Callable[[Stage, int], Stage]
"""Selects from a stage, given how many of its elements go into each one that is dealt."""


class Splitter:
    """The rules under which each element reaches exactly one consumer."""

    def __init__(self, share: Share, dealer: Dealer) -> None:
        self.share, self.dealer = share, dealer
        self.allotment: Allotment | None = None
        """Inside `interleave`, it covers the files of all the inner datasets."""
        self.agreements = itertools.count(1)

    def but(self, **fields: Any) -> Self:
        """A splitter that differs in some attributes."""
        other = copy.copy(self)
        vars(other).update(fields)
        return other

    def split(self, stage: Stage) -> Stage:
        """The consumer's share of the stage."""
        if Trait.READS_FILES in stage.traits:
            return self._split_files(stage)
        if stage.inner and Trait.IGNORES_POSITIONS in stage.traits:
            return self.split_nested(stage, stage.inner)
        multiplies_few = Trait.MULTIPLIES in stage.traits and self.is_short(stage.inputs[0])
        better_after = multiplies_few and not stage.anywhere(Trait.CALLS_BACK)
        if Trait.IGNORES_POSITIONS in stage.traits and not better_after:
            return self.private(stage.with_inputs(self.split))
        return self.by_position(stage)

    def by_position(self, stage: Stage, run: int = 1) -> Stage:
        """Every n-th run of the stage's elements."""
        return self.dealt(
            stage, lambda whole, size: Stride(self.agreed(whole), self.share, size * run)
        )

    def _split_files(self, stage: Stage) -> Stage:
        names = stage.inputs[0]
        if names.anywhere(Trait.CALLS_BACK) or names.anywhere(Trait.READS_FILES):
            return stage.with_inputs(self.split)
        holding = Holding(self.allotment or self.dealer.dealt(stage), self.share.number)
        return OwnFiles(stage.with_inputs(self.in_full), holding)

    def split_nested(self, stage: Stage, inner: Stage) -> Stage:
        """Each consumer gets a share of every inner dataset, or else some of them whole."""
        if is_same_for_all(stage, inner):
            allotment = self.allotment or self.dealer.dealt(stage)
            by_file = (
                allotment.paths
                and inner.anywhere(Trait.READS_FILES)
                and not counts_positions(inner)
            )
            if by_file or self.is_short(once_in_order(stage.inputs[0])):
                return self.with_inner_split(stage.with_inputs(self.in_full), allotment)
        return self.private(stage.with_inputs(self.split))

    def with_inner_split(self, stage: Stage, allotment: Allotment) -> Stage:
        """The stage, with the consumer's share of each of its inner datasets."""
        return stage.with_inner(
            lambda each: self.but(allotment=allotment, agreements=itertools.count(1)).split(each)
        )

    def dealt(self, stage: Stage, pick: _Pick) -> Stage:
        """What `pick` selects from the stage, with the selection made as early as can be."""
        stage = _functions_last(stage)
        if Trait.KEEPS_POSITIONS in stage.traits:
            return self.private(stage.with_inputs(partial(self.dealt, pick=pick)))
        if size := stage.group_size():
            return stage.with_inputs(
                partial(self.dealt, pick=lambda rows, run: pick(rows, run * size))
            )
        if stage.inputs and stage.cut_in_groups(stage.inputs[0], 1):

            def pick_from_cut(rows: Stage, run: int) -> Stage:
                return pick(stage.cut_in_groups(rows, run) or rows, run)

            return self.dealt(stage.inputs[0], pick_from_cut)
        return pick(stage, 1)

    def in_full(self, stage: Stage) -> Stage:
        """All the stage's elements for every consumer, in any order."""
        if Trait.KEEPS_ELEMENTS in stage.traits:
            return self.private(stage.with_inputs(self.in_full))
        return self.agreed(stage)

    def agreed(self, stage: Stage) -> Stage:
        """All the stage's elements for every consumer, in the same order."""
        if stage.anywhere(Trait.OUTSIDE_SOURCE):
            raise refusal(
                "from_generator may give each process other elements. Start from files or "
                "from_tensor_slices and call the generator in flat_map, or pass split=False and "
                "let the generator pick its share"
            )
        if stage.anywhere(Trait.CALLS_BACK):
            raise refusal(
                "positions for take, skip, shard, zip or enumerate depend on a callback, which may "
                "give each process other results. Move that step before the callback"
            )
        if counts_positions(stage) and stage.anywhere(Trait.FIXED_BY_CHANCE):
            raise refusal(
                "it is cut after a shuffle that has reshuffle_each_iteration=False and no seed, so "
                "each process would cut elsewhere. Give the shuffle a seed"
            )
        if all(each.seed is None for each in stage.walk()):
            return stage
        return Agreed(stage, next(self.agreements))

    def private(self, stage: Stage) -> Stage:
        """The stage, with random numbers of this consumer's own. Its inputs keep theirs."""
        inner = stage.inner.walk() if stage.inner else ()
        if all(each.seed is None for each in (stage, *inner)):
            return stage
        if stage.seed is not None:
            seed = Seed(mix(value_of(stage.seed), self.salt), stage.seed.given)
            stage = stage.changed(seed=seed)
        return Salted(stage.with_inputs(partial(Salted, salt=self.salt)), self.salt)

    @property
    def salt(self) -> int:
        """A number of this consumer's own."""
        return mix(self.share.consumers, self.share.number)

    def is_short(self, stage: Stage) -> bool:
        """Whether the stage is known to have too few elements to deal out evenly."""
        return 0 <= stage.cardinality() < MANY * self.share.consumers


def _functions_last(stage: Stage) -> Stage:
    """`map(f).shuffle(n)` as `shuffle(n).map(f)`, and likewise for stages that ignore values."""
    if Trait.IGNORES_VALUES not in stage.traits:
        return stage
    function = _functions_last(stage.inputs[0])
    if Trait.ONE_TO_ONE not in function.traits:
        return stage
    moved = stage.changed(inputs=function.inputs, layout=function.inputs[0].layout)
    return function.with_inputs(lambda _: _functions_last(moved))


def counts_positions(stage: Stage) -> bool:
    """Whether the stage, or one that it opens, depends on where its elements stand."""
    return any(each.inputs and Trait.IGNORES_POSITIONS not in each.traits for each in stage.walk())


def is_same_for_all(stage: Stage, inner: Stage) -> bool:
    """Whether every consumer would make the same inner datasets, and could split them alike."""
    return not (
        stage.inputs[0].anywhere(Trait.CALLS_BACK)
        or (stage.plan and stage.plan.effects & (Effect.RANDOM | Effect.STATE))
        or inner.anywhere(Trait.OUTSIDE_SOURCE)
        or (inner.anywhere(Trait.CALLS_BACK) and counts_positions(inner))
    )


class UnsplittableError(ValueError):
    """The work of a pipeline cannot be shared."""


def refusal(reason: str) -> UnsplittableError:
    """The error that gives this reason."""
    return UnsplittableError(f"this dataset cannot be split between workers or ranks: {reason}")
