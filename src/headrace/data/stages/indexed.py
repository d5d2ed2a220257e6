"""`IndexedRecords.shuffled`: the record for each index."""

from functools import partial
from typing import Any

import numpy as np

from headrace import errors
from headrace.data.engine import origins
from headrace.data.engine.chunk import Chunk, Deferred, Failure, Item
from headrace.data.engine.feed import Feed, Passing
from headrace.data.engine.stage import Context, Cursor, Stage, State
from headrace.data.engine.traits import Trait
from headrace.data.stages.files import RECORD
from headrace.graph.specs import Layout
from headrace.records.indexed_files import IndexedFiles, Places
from headrace.values.columns import Stacked

# Each record costs a system call, so a larger chunk gains nothing and delays the first batch.
_MOST_RECORDS = 4096


class RecordsAt(Stage):
    """The records whose indices the input gives. A damaged one is an error in its place."""

    name = "IndexedRecords"
    traits = Trait.ONE_TO_ONE

    def __init__(self, indices: Stage, files: IndexedFiles) -> None:
        super().__init__(Layout(RECORD), indices)
        self.files = files

    def settings(self) -> dict[str, Any]:
        return {"files": len(self.files.paths)}

    def paths(self) -> list[str]:
        return list(self.files.paths)

    def open(self, context: Context, state: State) -> Cursor:
        return _Cursor(Feed.of(self.inputs[0], context, state), self.files, context.chunk_bytes)


class _Cursor(Passing):
    def __init__(self, feed: Feed, files: IndexedFiles, chunk_bytes: int) -> None:
        super().__init__(feed)
        self._files = files
        self._ids = np.array([origins.file_id(path) for path in files.paths], np.int64)
        self._step = min(max(chunk_bytes * files.count // (files.nbytes + 1), 1), _MOST_RECORDS)

    def next(self, limit: int) -> Item | None:
        chunk = self.input.take(min(limit, self._step))
        if not isinstance(chunk, Chunk):
            return chunk
        places = self._files.places(np.asarray(chunk.columns[0].stacked()))
        return Deferred(partial(self._read, places))

    def _read(self, places: Places) -> list[Item]:
        count = len(places.files)
        try:
            records = self._files.read(places)
        except errors.OpError as error:
            if count == 1:
                return [Failure(error)]
            return self._read(places.cut(0, count // 2)) + self._read(places.cut(count // 2, count))
        table = np.stack([self._ids[places.files], places.numbers, places.offsets], axis=1)
        return [Chunk([Stacked(records)], Stacked(table))]
