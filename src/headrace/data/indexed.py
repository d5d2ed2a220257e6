"""Random access to the records of uncompressed TFRecord files."""

from __future__ import annotations

import operator
import os
from collections.abc import Iterable
from typing import Any, SupportsIndex

import numpy as np

from headrace import records
from headrace.data.dataset import Dataset
from headrace.data.engine.stage import UNKNOWN
from headrace.data.stages.indexed import RecordsAt
from headrace.records.files import AnyPath
from headrace.records.indexed_files import IndexedFiles


class IndexedRecords:
    """The records of some files as one sequence of bytes. It is a map-style PyTorch dataset.

    `files` is one or more paths, URLs, patterns or folders. Each file's saved index is used if it
    is up to date; otherwise the record headers are read. Every read checks the checksums.
    """

    def __init__(self, files: AnyPath | Iterable[AnyPath]) -> None:
        given = [files] if isinstance(files, str | bytes | os.PathLike) else files
        self._files = IndexedFiles(records.expand(given))

    def __len__(self) -> int:
        return self._files.count

    def __getitem__(self, index: SupportsIndex) -> bytes:
        return self.__getitems__([index])[0]

    def __getitems__(self, indices: Iterable[SupportsIndex]) -> list[bytes]:
        """Several records, with each file opened once."""
        count, wanted = len(self), list(map(operator.index, indices))
        for index in wanted:
            if not -count <= index < count:
                raise IndexError(f"there is no record {index} among {count}")
        places = self._files.places(np.array([index % count for index in wanted], np.int64))
        return self._files.read(places).to_bytes()

    def shuffled(self, seed: Any = None) -> Dataset:
        """All the records in a fully random order, which is new for each pass."""
        order = Dataset.range(len(self)).shuffle(UNKNOWN, seed)
        return Dataset(RecordsAt(order.stage, self._files))

    def __repr__(self) -> str:
        return f"<IndexedRecords: {len(self)} records in {len(self._files.paths)} files>"
