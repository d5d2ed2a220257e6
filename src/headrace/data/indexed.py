"""Random access to the records of uncompressed TFRecord files."""

from __future__ import annotations

import operator
from collections.abc import Iterable
from typing import SupportsIndex

import numpy as np

from headrace import records
from headrace.data.dataset import Dataset
from headrace.data.engine.stage import UNKNOWN
from headrace.data.stages.indexed import RecordsAt
from headrace.records.files import AnyPath
from headrace.records.indexed_files import IndexedFiles
from headrace.typing import TensorLike


class IndexedRecords:
    """The records of some files as one sequence of bytes. It is a map-style PyTorch dataset.

    `files` is one or more paths, URLs, patterns or folders. Each file's saved index is used if it
    is up to date; otherwise the record headers are read. Every read checks the checksums.
    """

    def __init__(self, files: AnyPath | Iterable[AnyPath]) -> None:
        self._files = IndexedFiles(records.expand(files))

    def __len__(self) -> int:
        return self._files.count

    def __getitem__(self, index: SupportsIndex) -> bytes:
        return self._files.record(self._checked(index))

    def __getitems__(self, indices: Iterable[SupportsIndex]) -> list[bytes]:
        """Several records, read in the order in which they are stored."""
        places = self._files.places(np.fromiter(map(self._checked, indices), np.int64))
        return self._files.read(places).to_bytes()

    def _checked(self, index: SupportsIndex) -> int:
        count, number = self._files.count, operator.index(index)
        if not -count <= number < count:
            raise IndexError(f"there is no record {number} among {count}")
        return number % count

    def shuffled(self, seed: TensorLike | None = None) -> Dataset:
        """All the records in a fully random order, which is new for each pass."""
        order = Dataset.range(len(self)).shuffle(UNKNOWN, seed)
        return Dataset(RecordsAt(order.stage, self._files))

    def __repr__(self) -> str:
        return f"<IndexedRecords: {len(self)} records in {len(self._files.paths)} files>"
