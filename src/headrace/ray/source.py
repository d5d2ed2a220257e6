"""Shares out TFRecord files between Ray's read tasks."""

from __future__ import annotations

import inspect
import math
from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from typing import Any, NamedTuple

import pyarrow as pa
import ray
from ray.data import Dataset, Datasource, ReadTask
from ray.data.block import BlockMetadata

from headrace.arrow.decoding import Decoder
from headrace.arrow.reading import Files, Part, batches, decoder_for, paths_of
from headrace.ray.paths import absolute
from headrace.records import TFRecordFormat, files
from headrace.records.splits import Split
from headrace.values.ahead import results_in_order
from headrace.values.workers import Workers

MIN_SHARE_BYTES = 64 << 20
"""A file up to this size is split only to meet `override_num_blocks`."""

_SHARES_FOR_EACH_CPU = 2
_THREADS_FOR_SIZES = 16


def read_tfrecords(
    paths: Files,
    schema: pa.Schema | None = None,
    *,
    columns: Sequence[str] | None = None,
    compression: str | None = None,
    override_num_blocks: int | None = None,
    **options: Any,
) -> Dataset:
    """A Ray Dataset of the Examples in files that every node can reach.

    The first arguments are those of `headrace.arrow.read`. The schema is settled here, once, for
    all tasks. `override_num_blocks` and the other options go to `ray.data.read_datasource`.
    """
    # `read_datasource` takes any keyword, and drops those that it does not know.
    if unknown := options.keys() - _keywords_of_read_datasource():
        raise TypeError(f"read_tfrecords() got an unexpected keyword argument {min(unknown)!r}")
    if override_num_blocks is not None and override_num_blocks < 1:
        raise ValueError(f"override_num_blocks must be at least 1, not {override_num_blocks}")
    names, format_ = [absolute(path) for path in paths_of(paths)], TFRecordFormat(compression)
    decoder = decoder_for(names, format_, schema, columns)
    source = TFRecordDatasource(names, format_, decoder, override_num_blocks)
    return ray.data.read_datasource(source, override_num_blocks=override_num_blocks, **options)


def _keywords_of_read_datasource() -> set[str]:
    parameters = inspect.signature(ray.data.read_datasource).parameters.values()
    return {each.name for each in parameters if each.kind is each.KEYWORD_ONLY}


class _Piece(NamedTuple):
    part: Part
    size: int


class TFRecordDatasource(Datasource):
    """Reads each record once. `shares` is the number of tasks to split large files for."""

    def __init__(
        self, paths: list[str], format_: TFRecordFormat, decoder: Decoder, shares: int | None
    ) -> None:
        super().__init__()
        self._format = format_
        self._decoder = decoder
        self._shares = shares
        with Workers(_THREADS_FOR_SIZES) as workers:
            sizes = results_in_order(workers, (partial(files.size, path) for path in paths))
            self._files = list(map(_Piece, map(Part, paths), sizes))
        self._size = sum(file.size for file in self._files)

    def estimate_inmemory_data_size(self) -> int:
        """The size of the files. Ray cuts blocks by their real size, so a rough figure will do."""
        return self._size

    def get_read_tasks(
        self, parallelism: int, per_task_row_limit: int | None = None, **_: Any
    ) -> list[ReadTask]:
        """Up to `parallelism` tasks of about equal size, with the records in their order."""
        pieces = self._files if parallelism == 1 else self._pieces
        return [self._task(run, per_task_row_limit) for run in _runs(pieces, parallelism)]

    @cached_property
    def _pieces(self) -> list[_Piece]:
        """The files, with those cut up that would hold the other tasks back.

        Only the headers tell exactly where records start, and going through them takes a pass
        over the file. So that is done once, on the cluster, and for no more files than need it.
        """
        share = self._share_bytes()
        find_splits = ray.remote(_splits)
        pending = {
            file: find_splits.remote(self._format, file.part.path, math.ceil(file.size / share))
            for file in self._files
            if file.size > share
        }
        found = dict(zip(pending, ray.get(list(pending.values())), strict=True))
        return [piece for file in self._files for piece in _cut(file, found.get(file))]

    def _share_bytes(self) -> int:
        if self._shares:
            return math.ceil(self._size / self._shares)
        cpus = max(1, ray.cluster_resources().get("CPU", 1))
        return max(MIN_SHARE_BYTES, math.ceil(self._size / (_SHARES_FOR_EACH_CPU * cpus)))

    def _task(self, pieces: list[_Piece], row_limit: int | None) -> ReadTask:
        parts = [piece.part for piece in pieces]
        metadata = BlockMetadata(
            num_rows=None,  # Ray would trust a number, and count without reading.
            size_bytes=sum(piece.size for piece in pieces),
            input_files=[part.path for part in parts],
            exec_stats=None,
        )
        read = partial(_tables, parts, self._format, self._decoder)
        return ReadTask(read, metadata, schema=self._decoder.schema, per_task_row_limit=row_limit)


def _splits(format_: TFRecordFormat, path: str, count: int) -> list[Split] | None:
    return format_.splits(path, count)


def _cut(file: _Piece, splits: list[Split] | None) -> list[_Piece]:
    if splits is None:
        return [file]
    return [
        _Piece(Part(file.part.path, start, stop), min(stop, file.size) - start.offset)
        for start, stop in splits
        if start.offset < stop
    ]


def _runs(pieces: list[_Piece], count: int) -> list[list[_Piece]]:
    """Up to `count` runs of neighbours. Each piece joins the share in which its middle lies."""
    if len(pieces) <= count:
        return [[piece] for piece in pieces]
    total = sum(piece.size for piece in pieces) + 1
    runs: dict[int, list[_Piece]] = {}
    before = 0
    for piece in pieces:
        runs.setdefault((before + piece.size // 2) * count // total, []).append(piece)
        before += piece.size
    return list(runs.values())


def _tables(parts: list[Part], format_: TFRecordFormat, decoder: Decoder) -> Iterator[pa.Table]:
    # Ray runs a task on each CPU already.
    for batch in batches(parts, format_, decoder, threads=1):
        yield pa.Table.from_batches([batch])
