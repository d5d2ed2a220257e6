"""Finds out which files a pipeline reads, without reading their records."""

from __future__ import annotations

import os
from itertools import islice

from headrace.data.engine.stage import Stage
from headrace.data.iterator import Iterator
from headrace.data.rewriting import calls_back, reads_files, with_inner, with_inputs
from headrace.data.stages.cache import Cache
from headrace.data.stages.concatenate import Concatenate
from headrace.data.stages.files import Files
from headrace.data.stages.interleave import Interleave
from headrace.data.stages.prefetch import Prefetch
from headrace.data.stages.repeat import Repeat
from headrace.data.stages.shuffle import Shuffle

_MOST_NAMES = 1 << 16


def known_files(stage: Stage) -> list[str]:
    """The paths, sorted, and the same in every process.

    The list is empty where the names come from chance, a callback or another file.
    """
    if not reads_files(stage):
        return []
    names = _names_in(stage)
    by_chance = any(each.seed is not None for each in names.walk())
    if names.symbolic or by_chance or calls_back(names) or reads_files(names):
        return []
    with Iterator(names, numpy=True) as iterator:
        return sorted(set(map(os.fsdecode, islice(iterator, _MOST_NAMES))))


def once_in_order(stage: Stage) -> Stage:
    """The pipeline without the stages that only reorder, repeat or hold elements."""
    if isinstance(stage, Shuffle | Repeat | Cache | Prefetch):
        return once_in_order(stage.inputs[0])
    return with_inputs(stage, once_in_order)


def _names_in(stage: Stage) -> Stage:
    """A pipeline that gives the names which the readers in this one are given."""
    if isinstance(stage, Files):
        return once_in_order(stage.inputs[0])
    if isinstance(stage, Interleave) and reads_files(stage.function.template):
        names = with_inner(with_inputs(stage, once_in_order), _names_in)
        names.layout = names.function.template.layout
        return names
    return Concatenate(*[_names_in(each) for each in stage.inputs if reads_files(each)])
