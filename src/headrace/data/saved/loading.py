"""`Dataset.load`: the elements that `save` wrote, here or in TensorFlow."""

from __future__ import annotations

import os
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np

from headrace import errors
from headrace.data.engine.chunk import Chunk, Failure, Item
from headrace.data.engine.feed import Counting
from headrace.data.engine.stage import AUTOTUNE, Context, Cursor, Stage, State
from headrace.data.engine.traits import Trait
from headrace.data.nested.spec import DatasetSpec
from headrace.data.saved.coding import decoded, groups_in, stored_dtypes
from headrace.data.saved.folders import SavedRun
from headrace.data.saved.saving import compression_of
from headrace.graph.specs import Layout
from headrace.graph.tensor import Tensor
from headrace.ragged.tensor import RaggedTensor
from headrace.records.grouped import GroupedFormat
from headrace.values.names import unsupported

_SECONDS_BETWEEN_LOOKS = 1


def load(
    path: Any,
    element_spec: Any,
    compression: str | None,
    reader_func: Callable[[Any], Any] | None,
    wait: bool,
) -> Stage:
    """The elements of the shards, which `reader_func` gets as a dataset of datasets."""
    dataset = DatasetSpec.value_type
    run, stated = _run_at(path, wait), compression_of(compression) or None
    layout = Layout(run.element_spec() if element_spec is None else element_spec)
    kinds = stored_dtypes(layout)
    shards = run.shards(kinds)
    parts = [path for shard in shards for path in shard]
    names = np.array(list(map(os.fsencode, parts)), object)
    counts = np.array(list(map(len, shards)), np.int64)
    rows = dataset.from_tensor_slices(RaggedTensor.from_row_lengths(names, counts, validate=False))

    def shard(paths: Any) -> Any:
        source, grouped = dataset.from_tensor_slices(paths), GroupedFormat(len(kinds), stated)
        groups = groups_in("load", source.stage, layout, grouped)
        return dataset(decoded(groups, layout))

    if reader_func is not None:
        stage = rows.map(shard).apply(reader_func).stage
    elif len(shards) == 1:
        stage = shard(shards[0]).stage
    else:
        stage = rows.interleave(shard, AUTOTUNE, num_parallel_calls=AUTOTUNE).stage
    if reader_func and not _gives_each_once(stage):
        return stage
    return _Counted(stage, run, parts, stated)


def _run_at(path: Any, wait: bool) -> SavedRun:
    if isinstance(path, Tensor):
        if path.known is None:
            raise unsupported("load", "a path that is not known in advance")
        path = path.known.item()
    while wait:
        with suppress(errors.NotFoundError):
            return SavedRun(os.fsdecode(path))
        time.sleep(_SECONDS_BETWEEN_LOOKS)
    return SavedRun(os.fsdecode(path))


def _gives_each_once(stage: Stage) -> bool:
    """Whether a `reader_func` only reorders the shards and their elements."""
    opened = 0
    while len(stage.inputs) == 1 and stage.inputs[0].inputs:
        if stage.inner and Trait.INDIVISIBLE in stage.inner.traits:
            opened += 1
        elif Trait.KEEPS_ELEMENTS not in stage.traits or Trait.REPEATS in stage.traits:
            return False
        stage = stage.inputs[0]
    return opened == 1 and len(stage.inputs) == 1 and stage.inner is None


class _Counted(Stage):
    """Knows how many elements were saved, and ends with an error if it has met fewer or more."""

    name = "saved"
    traits = Trait.IGNORES_POSITIONS | Trait.CHECKS_TOTAL

    def __init__(
        self, input: Stage, run: SavedRun, paths: list[str], compression: str | None
    ) -> None:
        super().__init__(input.layout, input)
        self.run, self.count = run, run.count
        self._paths, self._compression = paths, compression

    def cardinality(self) -> int:
        return self.count

    def settings(self) -> dict[str, Any]:
        return {"count": self.count}

    def check_total(self) -> None:
        self.run.check_total(self._paths, self._compression)

    def open(self, context: Context, state: State) -> Cursor:
        return _Cursor(self, context, state)


class _Cursor(Counting):
    def __init__(self, stage: _Counted, context: Context, state: State) -> None:
        super().__init__(stage.inputs[0], context, state)
        self._stage = stage

    def next(self, limit: int) -> Item | None:
        item, stage = self.input.take(limit), self._stage
        if item is not None:
            self.count += item.count if isinstance(item, Chunk) else 1
        elif self.count != stage.count:
            found, self.count = self.count, stage.count
            return Failure(stage.run.wrong_total(found), max(stage.count - found - 1, 0))
        return item
