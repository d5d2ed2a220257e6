"""Finds out which files a pipeline reads, without reading their records."""

from __future__ import annotations

import os
from contextlib import closing

from headrace.data.engine.chunk import Failure
from headrace.data.engine.feed import Feed
from headrace.data.engine.stage import Context, Stage
from headrace.data.engine.traits import Trait
from headrace.data.stages.concatenate import Concatenate
from headrace.values.workers import Workers, computing

_MOST_NAMES = 1 << 16


def known_files(stage: Stage) -> list[str]:
    """The paths, sorted, and the same in every process.

    The list is empty where the names come from chance, a callback or another file.
    """
    if not stage.anywhere(Trait.READS_FILES):
        return []
    names = _names_in(stage)
    unknowable = Trait.CALLS_BACK | Trait.READS_FILES
    if names.symbolic or any(each.seed or each.traits & unknowable for each in names.walk()):
        return []
    paths: list[str] = []
    with computing(), closing(Feed.of(names, Context.of_pass(Workers(1)), None)) as feed:
        while len(paths) < _MOST_NAMES and (item := feed.take(_MOST_NAMES - len(paths))):
            if isinstance(item, Failure):
                raise item.error
            paths += [os.fsdecode(name.item()) for name in item.columns[0].values()]
    return sorted(set(paths))


def once_in_order(stage: Stage) -> Stage:
    """The pipeline without the stages that only reorder, repeat or hold elements."""
    if Trait.KEEPS_ELEMENTS in stage.traits:
        return once_in_order(stage.inputs[0])
    return stage.with_inputs(once_in_order)


def _names_in(stage: Stage) -> Stage:
    """A pipeline that gives the names which the readers in this one are given."""
    if Trait.READS_FILES in stage.traits:
        return once_in_order(stage.inputs[0])
    if stage.inner and stage.inner.anywhere(Trait.READS_FILES):
        names = stage.with_inputs(once_in_order).with_inner(_names_in)
        return names.changed(layout=_names_in(stage.inner).layout)
    reading = [each for each in stage.inputs if each.anywhere(Trait.READS_FILES)]
    return Concatenate(*map(_names_in, reading))
