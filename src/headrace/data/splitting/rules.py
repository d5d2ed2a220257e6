"""Rewrites a pipeline so that it gives one consumer's share.

Most stages do not care which elements they see, so the split moves through them to the source.
A stage that counts positions, such as `take`, keeps the meaning that it has in the whole dataset:
all consumers then run the stages before it alike, and deal out its elements. Functions and batches
are moved after the dealing where that gives the same elements.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from headrace.data.engine.function_stage import FunctionStage
from headrace.data.engine.stage import Stage
from headrace.data.known_files import known_files, once_in_order
from headrace.data.rewriting import calls_back, reads_files, with_inner, with_inputs
from headrace.data.splitting.files import MANY, Allotment, OwnFiles
from headrace.data.splitting.stages import Agreed, Salted, Share, Stride
from headrace.data.stages.batch import Batch
from headrace.data.stages.bucket import Bucket
from headrace.data.stages.cache import Cache
from headrace.data.stages.concatenate import Concatenate
from headrace.data.stages.files import Files
from headrace.data.stages.generator import Generator
from headrace.data.stages.ignore_errors import IgnoreErrors
from headrace.data.stages.indexed import RecordsAt
from headrace.data.stages.interleave import Interleave
from headrace.data.stages.map import Map
from headrace.data.stages.options import WithOptions
from headrace.data.stages.prefetch import Prefetch
from headrace.data.stages.repeat import Repeat
from headrace.data.stages.sample import Sample
from headrace.data.stages.shard import Shard
from headrace.data.stages.shuffle import Shuffle
from headrace.data.stages.skip import Skip
from headrace.data.stages.take import Take
from headrace.data.stages.unbatch import Unbatch
from headrace.data.stages.zip import Zip
from headrace.graph.op import Effect
from headrace.graph.randomness import mix
from headrace.graph.static import known_int

_ONE_FOR_ONE = (Map, RecordsAt, Prefetch, WithOptions)
_BLIND_TO_POSITION = (
    *_ONE_FOR_ONE,
    *(FunctionStage, Batch, Bucket, Unbatch, Shuffle, Repeat, Cache, IgnoreErrors),
    *(Concatenate, Sample, Interleave, Files),
)

_Pick = Callable[[Stage, int], Stage]
"""Selects from a stage, given how many of its elements go into each one that is dealt."""


def split(stage: Stage, share: Share) -> Stage:
    """The pipeline of one consumer. Raises ValueError if the work cannot be shared."""
    if share.consumers == 1:
        return stage
    if share.ranks > 1 and any(isinstance(each, Shard) for each in stage.walk()):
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
        if isinstance(stage, Files):
            return self._split_files(stage)
        if isinstance(stage, Interleave):
            return self._split_interleave(stage)
        multiplies_few = isinstance(stage, Repeat | Unbatch) and self._is_short(stage.inputs[0])
        if isinstance(stage, _BLIND_TO_POSITION) and not (multiplies_few and not calls_back(stage)):
            return self._private(with_inputs(stage, self.split))
        return self._dealt(stage, lambda whole, run: Stride(self._agreed(whole), self._share, run))

    def _split_files(self, stage: Files) -> Stage:
        names = stage.inputs[0]
        if calls_back(names) or reads_files(names):
            return with_inputs(stage, self.split)
        allotment = self._allotment or Allotment(known_files(stage), self._share)
        return OwnFiles(with_inputs(stage, self._in_full), allotment)

    def _split_interleave(self, stage: Interleave) -> Stage:
        """Each consumer gets a share of every inner dataset, or else some of them whole."""
        outer, inner = stage.inputs[0], stage.function.template
        if _is_same_for_all(stage):
            allotment = self._allotment or Allotment(known_files(stage), self._share)
            by_file = allotment.paths and reads_files(inner) and not _counts_positions(inner)
            if by_file or self._is_short(once_in_order(outer)):
                whole = with_inputs(stage, self._in_full)
                return with_inner(whole, lambda each: _Splitter(self._share, allotment).split(each))
        return self._private(with_inputs(stage, self.split))

    def _dealt(self, stage: Stage, pick: _Pick) -> Stage:
        """What `pick` selects from the stage, with the selection made as early as can be."""
        stage = _functions_last(stage)
        if isinstance(stage, (*_ONE_FOR_ONE, Zip)):
            return self._private(with_inputs(stage, partial(self._dealt, pick=pick)))
        if isinstance(stage, Batch) and (size := known_int(stage.size)):
            return with_inputs(
                stage, partial(self._dealt, pick=lambda rows, run: pick(rows, run * size))
            )
        if isinstance(stage, Take | Skip) and (count := known_int(stage.count)) is not None:
            cut = type(stage)
            return self._dealt(stage.inputs[0], lambda rows, run: pick(cut(rows, count * run), run))
        return pick(stage, 1)

    def _in_full(self, stage: Stage) -> Stage:
        """All the stage's elements for every consumer, in any order."""
        if isinstance(stage, Shuffle | Repeat | Cache | Prefetch | WithOptions):
            return self._private(with_inputs(stage, self._in_full))
        return self._agreed(stage)

    def _agreed(self, stage: Stage) -> Stage:
        """All the stage's elements for every consumer, in the same order."""
        if _has_generator(stage):
            raise _refusal(
                "from_generator may give each process other elements. Start from files or "
                "from_tensor_slices and call the generator in flat_map, or pass split=False and "
                "let the generator pick its share"
            )
        if calls_back(stage):
            raise _refusal(
                "positions for take, skip, shard, zip or enumerate depend on a callback, which may "
                "give each process other results. Move that step before the callback"
            )
        if _counts_positions(stage) and any(map(_is_fixed_by_chance, stage.walk())):
            raise _refusal(
                "it is cut after a shuffle that has reshuffle_each_iteration=False and no seed, so "
                "each process would cut elsewhere. Give the shuffle a seed"
            )
        if all(each.seed is None for each in stage.walk()):
            return stage
        self._agreements += 1
        return Agreed(stage, self._agreements)

    def _private(self, stage: Stage) -> Stage:
        """Gives a copied stage random numbers of this consumer's own. Its inputs keep theirs."""
        inner = stage.function.template.walk() if isinstance(stage, Interleave) else ()
        if all(each.seed is None for each in (stage, *inner)):
            return stage
        salt = mix(self._share.consumers, self._share.number)
        if stage.seed is not None:
            stage.seed = mix(stage.seed, salt)
        return Salted(with_inputs(stage, partial(Salted, salt=salt)), salt)

    def _is_short(self, stage: Stage) -> bool:
        return 0 <= stage.cardinality() < MANY * self._share.consumers


def _functions_last(stage: Stage) -> Stage:
    """`map(f).shuffle(n)` as `shuffle(n).map(f)`, and likewise for stages that ignore values."""
    if not isinstance(stage, Shuffle | Repeat | Shard | Take | Skip):
        return stage
    function = _functions_last(stage.inputs[0])
    if not isinstance(function, _ONE_FOR_ONE):
        return stage
    moved = with_inputs(stage, lambda _: function.inputs[0])
    moved.layout = function.inputs[0].layout
    return with_inputs(function, lambda _: _functions_last(moved))


def _counts_positions(stage: Stage) -> bool:
    return any(each.inputs and not isinstance(each, _BLIND_TO_POSITION) for each in stage.walk())


def _has_generator(stage: Stage) -> bool:
    return any(isinstance(each, Generator) for each in stage.walk())


def _is_same_for_all(stage: Interleave) -> bool:
    """Whether every consumer would make the same inner datasets, and could split them alike."""
    inner = stage.function.template
    return not (
        calls_back(stage.inputs[0])
        or stage.function.plan.effects & (Effect.RANDOM | Effect.STATE)
        or _has_generator(inner)
        or (calls_back(inner) and _counts_positions(inner))
    )


def _is_fixed_by_chance(stage: Stage) -> bool:
    return isinstance(stage, Shuffle) and not stage.reshuffle and not stage.seeded


def _refusal(reason: str) -> ValueError:
    return ValueError(f"this dataset cannot be split between workers or ranks: {reason}")
