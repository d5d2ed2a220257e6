"""The rules for a dataset of asserted length, as TensorFlow Datasets makes them.

Where each file's number of records is known, a consumer needs no other's files: neither to check
the total, nor to know the positions of its own elements.
"""

from __future__ import annotations

import warnings
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from headrace import errors
from headrace.data.checkpoint.known_files import file_name_in
from headrace.data.engine.stage import INFINITE, UNKNOWN, Stage
from headrace.data.engine.traits import Trait
from headrace.data.splitting import weighing
from headrace.data.splitting.balancing import BalancingSplitter
from headrace.data.splitting.files import Holding, OwnElements
from headrace.data.splitting.rules import UnsplittableError, counts_positions, is_same_for_all
from headrace.data.splitting.runs import AmongBlanks, BesideRun, Cuts, Flagged, OwnRun
from headrace.data.splitting.yields import yields_of
from headrace.data.stages.cache import Cache
from headrace.data.stages.concatenate import Concatenate
from headrace.data.stages.repeat import Repeat
from headrace.data.stages.slices import Tensors
from headrace.data.stages.zip import Zip
from headrace.graph.tensor import Tensor
from headrace.records.tfds import stated_counts

_FEW = 2


class _Cut(NamedTuple):
    """`reader.skip(skip).take(take)`."""

    reader: Stage
    skip: Tensor | None
    take: Tensor | None

    @classmethod
    def of(cls, stage: Stage) -> _Cut | None:
        if (take := stage.takes) is not None:
            stage = stage.inputs[0]
        if (skip := stage.skips) is not None:
            stage = stage.inputs[0]
        return cls(stage, skip, take) if Trait.READS_FILES in stage.traits else None


class CountingSplitter(BalancingSplitter):
    """Also keeps the check of `assert_cardinality`, and reads no more for it than it must."""

    is_repeated = False
    """Whether the stage at hand, or one after it, makes pass after pass."""

    def split(self, stage: Stage) -> Stage:
        if Trait.REPEATS in stage.traits and not self.is_repeated:
            return self.but(is_repeated=True).split(stage)
        return super().split(stage)

    def by_position(self, stage: Stage, run: int = 1) -> Stage:
        if self.allotment is None and run == 1:
            if Trait.CHECKS_TOTAL in stage.traits:
                return self._checked(stage)
            if Trait.KEEPS_POSITIONS in stage.traits and (own := self._side_by_side(stage)):
                return own
        return super().by_position(stage, run)

    def is_short(self, stage: Stage) -> bool:
        """Episodes are large, so even a few each are dealt whole, and not read by everyone."""
        counted = stage.anywhere(Trait.CHECKS_TOTAL) and stage.anywhere(Trait.READS_FILES)
        # Over many passes, uneven shares would give some episodes more weight than others.
        if not counted or (self.is_repeated and self._is_cheap(stage)):
            return super().is_short(stage)
        return 0 <= stage.cardinality() < _FEW * self.share.consumers

    def _checked(self, check: Stage) -> Stage:
        source, expected = check.inputs[0], check.cardinality()
        if expected != UNKNOWN and expected in (source.cardinality(), self._indexed_total(source)):
            return self.split(source)
        if Trait.ONE_TO_ONE in source.traits or _reorders(source):
            earlier = check.changed(inputs=source.inputs, layout=source.inputs[0].layout)
            return self.split(source.with_inputs(lambda _: earlier))
        if cuts := self._cuts_under(check):
            own_files = partial(OwnElements, nested=source, holding=cuts.holding)
            nested = source.with_inputs(lambda names: own_files(self.in_full(names)))
            return nested.with_inner(partial(self._own_run, cuts))
        try:
            return super().by_position(check)
        except UnsplittableError:
            own = self.split(source)
        warnings.warn(
            "assert_cardinality is not checked: no worker or rank sees all that a callback gives. "
            "Put it before the callback",
            errors.DataLossWarning,
            stacklevel=1,
        )
        return own

    def _indexed_total(self, stage: Stage) -> int | None:
        """The number of records that a reader gives, by the indexes of its files."""
        if Trait.READS_FILES not in stage.traits:
            return None
        paths, sizes = self.dealer.files_of(stage)
        once_each = len(paths) == len(sizes) == stage.inputs[0].cardinality()
        counts = weighing.indexed_counts(sizes) if once_each else None
        return sum(counts.values()) if counts else None

    def _cuts_under(self, check: Stage) -> Cuts | None:
        """The cuts of an `interleave` over files whose stated lengths give the asserted total."""
        nested: Any = check.inputs[0]
        name = file_name_in(nested)
        if name is None or nested.symbolic or not is_same_for_all(nested, nested.inner):
            return None
        names = nested.inputs[0]
        by_chance = counts_positions(names) and any(each.seed for each in names.walk())
        sources = [each for each in self._sources(nested.inner) if each.cardinality() != INFINITE]
        cut = _Cut.of(sources[0]) if len(sources) == 1 else None
        if cut is None or by_chance or names.anywhere(Trait.REPEATS):
            return None
        paths, sizes = self.dealer.files_of(nested)
        counts = stated_counts(paths) or weighing.indexed_counts(sizes)
        if not counts or len(counts) < len(paths):
            return None
        yields = yields_of(nested, counts, self.dealer.most_names)
        if yields is None or sum(yields.values()) != check.cardinality():
            return None
        holding = Holding(self.dealer.dealt(nested), self.share.number)
        return Cuts(name, cut.skip, cut.take, counts, holding)

    def _sources(self, stage: Stage) -> list[Stage]:
        """The stages whose n-th elements make its n-th. None, if batches come between."""
        found: list[tuple[Stage, int]] = []

        def note(source: Stage, run: int) -> Stage:
            found.append((source, run))
            return source

        self.dealt(stage, note)
        return [source for source, _ in found] if all(run == 1 for _, run in found) else []

    def _own_run(self, cuts: Cuts, inner: Stage) -> Stage:
        def pick(source: Stage, _: int) -> Stage:
            cut = _Cut.of(source) if source.cardinality() != INFINITE else None
            return OwnRun(cut.reader, source, cuts) if cut else BesideRun(self.agreed(source), cuts)

        return self.dealt(inner, pick)

    def _side_by_side(self, stage: Stage) -> Stage | None:
        """The share of an `enumerate` or a `zip`, one of whose inputs is such a dataset.

        All consumers interleave all the files alike, with blanks for the records of the others.
        """
        sources = self._sources(stage)
        reading = [source for source in sources if source.anywhere(Trait.READS_FILES)]
        check = _check_under(reading[0]) if len(reading) == 1 else None
        if check is None or (cuts := self._cuts_under(check)) is None:
            return None
        others = [source.cardinality() for source in sources if source is not reading[0]]
        long_enough = all(count == INFINITE or count >= check.cardinality() for count in others)
        if not long_enough or any(spec.shape.rank != 0 for spec in check.layout.components):
            return None
        nested = check.inputs[0].with_inputs(self.agreed)
        records = _with_inner(nested, lambda each: AmongBlanks(cuts, self._own_run(cuts, each)))
        flags = _with_inner(nested, lambda _: AmongBlanks(cuts))
        if reading[0].anywhere(Trait.HOLDS):
            flags = Cache(flags)
        # A zip must not end before an error about the last file has come.
        flags = Concatenate(flags, Repeat(Tensors(True), -1))

        def own(source: Stage, _: int = 1) -> Stage:
            if not source.anywhere(Trait.READS_FILES):
                return Flagged(Zip((self.agreed(source), flags)))
            if Trait.CHECKS_TOTAL in source.traits:
                return Flagged(records)
            return self.private(source.with_inputs(own))

        return self.dealt(stage, own)


def _reorders(stage: Stage) -> bool:
    return Trait.KEEPS_ELEMENTS in stage.traits and Trait.REPEATS not in stage.traits


def _check_under(stage: Stage) -> Stage | None:
    """The `assert_cardinality` whose elements the stage gives one for one, in the same order."""
    while Trait.ONE_TO_ONE in stage.traits or Trait.HOLDS in stage.traits:
        stage = stage.inputs[0]
    return stage if Trait.CHECKS_TOTAL in stage.traits else None


def _with_inner(nested: Stage, rewrite: Callable[[Stage], Stage]) -> Stage:
    """`with_inner`, for a rewrite that changes the elements' structure."""
    other: Any = nested.with_inner(rewrite)
    return other.changed(layout=other.inner.layout)
