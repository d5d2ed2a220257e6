"""The rules that keep a split fair and cheap where shares could be empty or files are many."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from headrace.data.checkpoint.known_files import file_name_in
from headrace.data.engine.stage import INFINITE, Stage
from headrace.data.engine.traits import Trait
from headrace.data.splitting import weighing
from headrace.data.splitting.allotment import Allotment
from headrace.data.splitting.files import Holding, OwnElements, OwnPart
from headrace.data.splitting.rules import (
    MANY,
    Splitter,
    UnsplittableError,
    counts_positions,
    is_same_for_all,
)
from headrace.data.splitting.scarce import Rounds, Watched
from headrace.data.splitting.stages import Salted

_CHEAP_BYTES = 256 << 20
"""Every consumer may read all of an input if together they read no more than this."""
_ELEMENT_BYTES = 256
"""What an element in memory counts as."""
_FEW_RECORDS_BYTES = 1 << 20
_MOST_TAKING_TURNS = 32
"""With more consumers, each would make too many rounds of a tiny input for one element."""


class BalancingSplitter(Splitter):
    """Also reads each file about once, and gives each consumer some of every input."""

    later = Trait.NONE
    """The traits of the stages that come after the one at hand."""
    shares_every_file = False
    """Inside `interleave`: whether each consumer has a part of each inner dataset."""

    def split(self, stage: Stage) -> Stage:
        if Trait.IGNORES_POSITIONS | Trait.CHECKS_TOTAL in stage.traits:
            if self.share.number == 0:  # No share has the total.
                stage.check_total()
            return self.split(stage.inputs[0])
        if self.allotment is None and (self._is_scarce(stage) or self._joins_scraps(stage)):
            with suppress(UnsplittableError):
                return self.by_position(stage)
        splitter = self.but(later=self.later | stage.traits)
        if Trait.MIXES in stage.traits and self.allotment is None:
            inputs = [
                Salted(each, self.salt) if at == stage.guide else splitter._ingredient(each)
                for at, each in enumerate(stage.inputs)
            ]
            return self.private(stage.changed(inputs=tuple(inputs)))
        if _is_endless_repeat(stage) and (self.allotment is None or self.shares_every_file):
            return splitter._rounds(stage.inputs[0])
        return Splitter.split(splitter, stage)

    def _is_scarce(self, stage: Stage) -> bool:
        """Whether the stage repeats too few elements for each consumer to repeat its own."""
        if _is_endless_repeat(stage):
            source, consumers = stage.inputs[0], self.share.consumers
            few = self.is_short(source) or self._has_fewer_records(source, consumers)
            return few and consumers <= _MOST_TAKING_TURNS
        repeats = Trait.REPEATS in stage.traits or (_reads(stage) and stage.anywhere(Trait.REPEATS))
        return repeats and self._has_fewer_records(stage, MANY * self.share.consumers)

    def _joins_scraps(self, stage: Stage) -> bool:
        """Whether it joins short inputs in memory, of which the first consumers would get most."""
        if len(stage.inputs) < 2 or stage.traits != Trait.IGNORES_POSITIONS:
            return False
        computes = any(each.plan or each.seed or _reads(each) for each in stage.walk())
        return not computes and all(map(self.is_short, _sources(stage)))

    def _ingredient(self, stage: Stage) -> Stage:
        """The share of one input of a mixture."""
        filtered, consumers = stage.anywhere(Trait.FILTERS), self.share.consumers
        uneven = filtered or self._has_fewer_records(stage, MANY * consumers)
        affordable = consumers <= _MOST_TAKING_TURNS or not _is_endless(stage)
        if uneven and affordable and self._is_cheap(stage):
            with suppress(UnsplittableError):
                return self.by_position(stage)
        own = self.split(stage)
        return Watched(own, self.share) if filtered and not _is_endless(stage) else own

    def _rounds(self, source: Stage) -> Stage:
        """`source.repeat()`."""

        def share_after(count: int) -> Stage:
            other = self.but(share=self.share.after(count), agreements=itertools.count(1))
            return other.split(source)

        # What a filter leaves of one share can be too little to stand for the whole, or nothing.
        uneven = Trait.FILTERS in self.later or (
            Trait.MIXES in self.later and source.anywhere(Trait.FILTERS)
        )
        rotates = uneven and not source.anywhere(Trait.HOLDS)
        whole = Salted(source, self.salt)
        return Rounds(self.split(source), whole, self.share, share_after if rotates else None)

    def split_nested(self, stage: Stage, inner: Stage) -> Stage:
        if self.allotment or not is_same_for_all(stage, inner):
            return super().split_nested(stage, inner)
        if _is_endless(inner) and self._must_share_every_file(stage):
            everyone = self.but(allotment=self.dealer.shared_by_all(stage), shares_every_file=True)
            return everyone.split_nested(stage, inner)
        if file_name_in(stage) is None or not self.dealer.files_of(stage).paths:
            return super().split_nested(stage, inner)
        alike = _is_endless(inner) or inner.anywhere(Trait.ENDS_EARLY)
        allotment = self.dealer.dealt(stage, alike)
        if counts_positions(inner) and not inner.anywhere(Trait.FIXED_BY_CHANCE):
            return self._by_part_of_file(stage, allotment)
        if counts_positions(inner) or any(len(each.inputs) > 1 for each in inner.walk()):
            return super().split_nested(stage, inner)
        return self.with_inner_split(self._with_own_elements(stage, allotment), allotment)

    def _must_share_every_file(self, stage: Stage) -> bool:
        """Endless inner datasets are a mixture, with a weight for each file."""
        return len(self.dealer.files_of(stage).paths) < 2 * self.share.consumers or (
            self._is_cheap(stage)
        )

    def _with_own_elements(self, stage: Stage, allotment: Allotment) -> Stage:
        """The stage, making no dataset of a file that the consumer has nothing of."""
        holding = Holding(allotment, self.share.number)
        return stage.with_inputs(lambda each: OwnElements(self.in_full(each), stage, holding))

    def _by_part_of_file(self, stage: Stage, allotment: Allotment) -> Stage:
        """Inner datasets that count positions are run in full, by the holders of their file."""
        name, holding = file_name_in(stage), Holding(allotment, self.share.number)
        assert name is not None

        def own_part(whole: Stage, run: int) -> Stage:
            return OwnPart(self.agreed(whole), name, holding, run)

        own = self._with_own_elements(stage, allotment)
        return own.with_inner(lambda each: self.dealt(each, own_part))

    def _is_cheap(self, stage: Stage) -> bool:
        total = 0
        for source in _sources(stage):
            if _reads(source):
                paths, sizes = self.dealer.files_of(source)
                size = sum(sizes.values()) if paths else -1
            else:
                size = source.cardinality() * _ELEMENT_BYTES
            if size < 0:
                return False
            total += size
        return total * self.share.consumers <= _CHEAP_BYTES

    def _has_fewer_records(self, stage: Stage, limit: int) -> bool:
        """Whether all its elements come from small files, which hold fewer records than this."""
        count = 0
        for source in _sources(stage):
            readers = (each for each in source.walk() if Trait.READS_FILES in each.traits)
            reader: Any = next(readers, None)
            if reader is None or any(not each.is_eager for each in reader.settings().values()):
                return False
            sizes = self.dealer.files_of(source).sizes
            paths = [path for path in sizes if sizes[path]]
            if not 0 < len(paths) < limit or sum(sizes.values()) > _FEW_RECORDS_BYTES:
                return False
            count += weighing.count_up_to(limit, paths, reader.format(lambda each: each.known))
        return count < limit


def _reads(stage: Stage) -> bool:
    """Whether the stage, or the datasets that it opens, read files."""
    inner = stage.inner
    return Trait.READS_FILES in stage.traits or bool(inner and inner.anywhere(Trait.READS_FILES))


def _sources(stage: Stage) -> Iterator[Stage]:
    """The stages that its elements come from: readers of files, and those with no input."""
    if _reads(stage) or not stage.inputs:
        yield stage
    else:
        for at, input in enumerate(stage.inputs):
            yield from () if at == stage.guide else _sources(input)


def _is_endless_repeat(stage: Stage) -> bool:
    return Trait.REPEATS in stage.traits and stage.cardinality() == INFINITE


def _is_endless(stage: Stage) -> bool:
    return any(map(_is_endless_repeat, stage.walk()))
