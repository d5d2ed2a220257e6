"""Rewrites a pipeline so that it gives one consumer's share.

Most stages do not care which elements they see, so the split moves through them to the source.
A stage that counts positions, such as `take`, keeps the meaning that it has in the whole dataset:
all consumers then run the stages before it alike, and deal out its elements. Functions and batches
are moved after the dealing where that gives the same elements.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from headrace.data.checkpoint.known_files import known_files, once_in_order
from headrace.data.engine.seeds import Seed, value_of
from headrace.data.engine.stage import Stage
from headrace.data.engine.traits import Trait
from headrace.data.splitting.files import MANY, Allotment, OwnFiles
from headrace.data.splitting.stages import Agreed, Salted, Share, Stride
from headrace.graph.op import Effect
from headrace.graph.randomness import mix

_Pick = Callable[[Stage, int], Stage]
"""Selects from a stage, given how many of its elements go into each one that is dealt."""


def split(stage: Stage, share: Share) -> Stage:
    """The pipeline of one consumer. Raises ValueError if the work cannot be shared."""
    if share.consumers == 1:
        return stage
    if share.ranks > 1 and stage.anywhere(Trait.SHARDS):
        raise _refusal(
            "it has a shard(), and a share that is split between ranks again would lose records. "
            "Remove shard(), or pass rank=0 and world_size=1 to split only between workers"
        )
    return _Splitter(share, None).split(stage)


class _Splitter:
    """Inside `interleave`, `allotment` covers the files of all the inner datasets."""

    def __init__(self, share: Share, allotment: Allotment | None) -> None:
        self._share, self._allotment = share, allotment
        self._agreements = 0

    def split(self, stage: Stage) -> Stage:
        if Trait.READS_FILES in stage.traits:
            return self._split_files(stage)
        if stage.inner and Trait.IGNORES_POSITIONS in stage.traits:
            return self._split_nested(stage, stage.inner)
        multiplies_few = Trait.MULTIPLIES in stage.traits and self._is_short(stage.inputs[0])
        better_after = multiplies_few and not stage.anywhere(Trait.CALLS_BACK)
        if Trait.IGNORES_POSITIONS in stage.traits and not better_after:
            return self._private(stage.with_inputs(self.split))
        return self._dealt(stage, lambda whole, run: Stride(self._agreed(whole), self._share, run))

    def _split_files(self, stage: Stage) -> Stage:
        names = stage.inputs[0]
        if names.anywhere(Trait.CALLS_BACK) or names.anywhere(Trait.READS_FILES):
            return stage.with_inputs(self.split)
        allotment = self._allotment or Allotment(known_files(stage), self._share)
        return OwnFiles(stage.with_inputs(self._in_full), allotment)

    def _split_nested(self, stage: Stage, inner: Stage) -> Stage:
        """Each consumer gets a share of every inner dataset, or else some of them whole."""
        if _is_same_for_all(stage, inner):
            allotment = self._allotment or Allotment(known_files(stage), self._share)
            by_file = (
                allotment.paths
                and inner.anywhere(Trait.READS_FILES)
                and not _counts_positions(inner)
            )
            if by_file or self._is_short(once_in_order(stage.inputs[0])):
                whole = stage.with_inputs(self._in_full)
                return whole.with_inner(lambda each: _Splitter(self._share, allotment).split(each))
        return self._private(stage.with_inputs(self.split))

    def _dealt(self, stage: Stage, pick: _Pick) -> Stage:
        """What `pick` selects from the stage, with the selection made as early as can be."""
        stage = _functions_last(stage)
        if Trait.KEEPS_POSITIONS in stage.traits:
            return self._private(stage.with_inputs(partial(self._dealt, pick=pick)))
        if size := stage.group_size():
            return stage.with_inputs(
                partial(self._dealt, pick=lambda rows, run: pick(rows, run * size))
            )
        if stage.inputs and stage.cut_in_groups(stage.inputs[0], 1):

            def pick_from_cut(rows: Stage, run: int) -> Stage:
                return pick(stage.cut_in_groups(rows, run) or rows, run)

            return self._dealt(stage.inputs[0], pick_from_cut)
        return pick(stage, 1)

    def _in_full(self, stage: Stage) -> Stage:
        """All the stage's elements for every consumer, in any order."""
        if Trait.KEEPS_ELEMENTS in stage.traits:
            return self._private(stage.with_inputs(self._in_full))
        return self._agreed(stage)

    def _agreed(self, stage: Stage) -> Stage:
        """All the stage's elements for every consumer, in the same order."""
        if stage.anywhere(Trait.OUTSIDE_SOURCE):
            raise _refusal(
                "from_generator may give each process other elements. Start from files or "
                "from_tensor_slices and call the generator in flat_map, or pass split=False and "
                "let the generator pick its share"
            )
        if stage.anywhere(Trait.CALLS_BACK):
            raise _refusal(
                "positions for take, skip, shard, zip or enumerate depend on a callback, which may "
                "give each process other results. Move that step before the callback"
            )
        if _counts_positions(stage) and stage.anywhere(Trait.FIXED_BY_CHANCE):
            raise _refusal(
                "it is cut after a shuffle that has reshuffle_each_iteration=False and no seed, so "
                "each process would cut elsewhere. Give the shuffle a seed"
            )
        if all(each.seed is None for each in stage.walk()):
            return stage
        self._agreements += 1
        return Agreed(stage, self._agreements)

    def _private(self, stage: Stage) -> Stage:
        """The stage, with random numbers of this consumer's own. Its inputs keep theirs."""
        inner = stage.inner.walk() if stage.inner else ()
        if all(each.seed is None for each in (stage, *inner)):
            return stage
        salt = mix(self._share.consumers, self._share.number)
        if stage.seed is not None:
            stage = stage.changed(seed=Seed(mix(value_of(stage.seed), salt), stage.seed.given))
        return Salted(stage.with_inputs(partial(Salted, salt=salt)), salt)

    def _is_short(self, stage: Stage) -> bool:
        return 0 <= stage.cardinality() < MANY * self._share.consumers


def _functions_last(stage: Stage) -> Stage:
    """`map(f).shuffle(n)` as `shuffle(n).map(f)`, and likewise for stages that ignore values."""
    if Trait.IGNORES_VALUES not in stage.traits:
        return stage
    function = _functions_last(stage.inputs[0])
    if Trait.ONE_TO_ONE not in function.traits:
        return stage
    moved = stage.changed(inputs=function.inputs, layout=function.inputs[0].layout)
    return function.with_inputs(lambda _: _functions_last(moved))


def _counts_positions(stage: Stage) -> bool:
    return any(each.inputs and Trait.IGNORES_POSITIONS not in each.traits for each in stage.walk())


def _is_same_for_all(stage: Stage, inner: Stage) -> bool:
    """Whether every consumer would make the same inner datasets, and could split them alike."""
    return not (
        stage.inputs[0].anywhere(Trait.CALLS_BACK)
        or (stage.plan and stage.plan.effects & (Effect.RANDOM | Effect.STATE))
        or inner.anywhere(Trait.OUTSIDE_SOURCE)
        or (inner.anywhere(Trait.CALLS_BACK) and _counts_positions(inner))
    )


def _refusal(reason: str) -> ValueError:
    return ValueError(f"this dataset cannot be split between workers or ranks: {reason}")
