"""Finds out which files a pipeline reads, without reading their records."""

from __future__ import annotations

import os
from contextlib import closing
from typing import Any

from headrace.data.engine.chunk import Chunk, Failure, Item
from headrace.data.engine.feed import Feed
from headrace.data.engine.function_stage import FunctionStage
from headrace.data.engine.stage import Context, Stage
from headrace.data.engine.traits import Trait
from headrace.data.stages.concatenate import Concatenate
from headrace.data.stages.files import RECORD
from headrace.graph.specs import Layout
from headrace.graph.tensor import Tensor
from headrace.values.columns import Column
from headrace.values.workers import Workers, computing

_MOST_NAMES = 1 << 16


def known_files(stage: Stage, most: int = _MOST_NAMES) -> list[str]:
    """The paths among the first `most` names, sorted, and the same in every process.

    The list is empty where the names come from chance, a callback or another file.
    """
    if not stage.anywhere(Trait.READS_FILES):
        return []
    names = _names_in(stage)
    unknowable = Trait.CALLS_BACK | Trait.READS_FILES
    if names.symbolic or any(each.seed or each.traits & unknowable for each in names.walk()):
        return []
    columns = [chunk.columns[0] for chunk in first_elements(names, most)]
    return sorted({os.fsdecode(name.item()) for column in columns for name in column.values()})


def first_elements(stage: Stage, most: int) -> list[Chunk]:
    """Up to `most` elements, computed on this thread. An error among them is raised."""
    chunks = []
    with computing(), closing(Feed.of(stage, Context.of_pass(Workers(1)), None)) as feed:
        while most and (item := feed.take(most)):
            if isinstance(item, Failure):
                raise item.error
            chunks.append(item)
            most -= item.count
    return chunks


def once_in_order(stage: Stage) -> Stage:
    """The pipeline without the stages that only reorder, repeat or hold elements."""
    if Trait.KEEPS_ELEMENTS in stage.traits:
        return once_in_order(stage.inputs[0])
    return stage.with_inputs(once_in_order)


def file_name_in(nested: Stage) -> Tensor | None:
    """The parameter that names the file, if each inner dataset of the stage reads exactly one."""
    if nested.inner is None or nested.seed or Trait.CALLS_BACK in nested.traits:
        return None
    stages = list(nested.inner.walk())
    readers = [each for each in stages if Trait.READS_FILES in each.traits]
    if len(readers) != 1 or not (names := readers[0].inputs[0]).tensors:
        return None
    own = {id(tensor) for tensor in nested.inner.symbolic}
    return names.tensors[0] if names.cardinality() == 1 and id(names.tensors[0]) in own else None


class FileOfEach(FunctionStage):
    """For each element, the file that `nested` would read for it. No inner dataset is opened."""

    name = "file_of_each"

    def __init__(self, elements: Stage, nested: Any) -> None:
        super().__init__(elements, nested.function, Layout(RECORD))
        self.name_at = list(map(id, nested.inner.symbolic)).index(id(file_name_in(nested)))

    def output(self, chunk: Chunk, results: list[Column]) -> list[Item]:
        return [Chunk([results[self.name_at]], chunk.origins)]


def _names_in(stage: Stage) -> Stage:
    """A pipeline that gives the names which the readers in this one are given."""
    if Trait.READS_FILES in stage.traits:
        return once_in_order(stage.inputs[0])
    if file_name_in(stage) is not None:
        return FileOfEach(once_in_order(stage.inputs[0]), stage)
    if stage.inner and stage.inner.anywhere(Trait.READS_FILES):
        names = stage.with_inputs(once_in_order).with_inner(_names_in)
        return names.changed(layout=_names_in(stage.inner).layout)
    reading = [each for each in stage.inputs if each.anywhere(Trait.READS_FILES)]
    return Concatenate(*map(_names_in, reading))
