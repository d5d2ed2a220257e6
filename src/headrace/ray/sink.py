"""Writes a Ray Dataset as TFRecord files, which appear only once every task has succeeded.

Each attempt at a task writes a file of its own in a hidden folder. Ray reports one attempt for
each task, and only the files of those are moved into place.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any, NamedTuple

import pyarrow as pa
from ray.data import Dataset, Datasink
from ray.data.block import Block, BlockAccessor
from ray.data.datasource import WriteResult
from ray.data.extensions import ArrowVariableShapedTensorType

from headrace import errors
from headrace.arrow.kinds import is_list, stored_dtype, value_type
from headrace.arrow.writing import check_writable, write_batches
from headrace.ray.paths import absolute
from headrace.records import files
from headrace.records.examples.kinds import KIND_NAMES, KIND_OF
from headrace.records.sniff import WRITTEN, compression_named

_SUFFIXES = {"": "", "GZIP": ".gz", "ZLIB": ".zlib"}
_OUTPUT_NAME = re.compile(r"part-\d+-of-\d+\.tfrecord(\.gz|\.zlib)?")


def write_tfrecords(
    dataset: Dataset,
    folder: files.AnyPath,
    compression: str | None = None,
    *,
    overwrite: bool = False,
    **options: Any,
) -> list[str]:
    """Write each row as an Example, in a folder that every node can reach. Returns the files.

    The folder must be new or empty. With `overwrite`, it may hold the output of an earlier call,
    which is replaced once all tasks have succeeded. Other options go to `Dataset.write_datasink`.
    """
    sink = TFRecordDatasink(absolute(folder), compression, overwrite)
    # Ray's own hook for this runs only after the first input has been computed.
    sink.prepare()
    try:
        dataset.write_datasink(sink, **options)
        staged = sink.finished_files()
    except BaseException:
        sink.clean_up()
        raise
    return sink.publish(staged)


class _Written(NamedTuple):
    task: int
    path: str
    rows: int
    kinds: set[tuple[str, str]]


class TFRecordDatasink(Datasink):
    """The tasks' side of `write_tfrecords`, and the steps on the driver before and after."""

    def __init__(self, folder: str, compression: str | None, overwrite: bool) -> None:
        self._folder = folder
        self._compression = compression_named(compression, WRITTEN) or ""
        self._overwrite = overwrite
        self._staging = os.path.join(folder, f"_unfinished-{os.urandom(8).hex()}")
        self._written: list[_Written] = []

    def prepare(self) -> None:
        """Check the folder, and make the hidden one in it."""
        self._earlier_output()
        files.makedirs(self._staging)

    def write(self, blocks: Iterable[Block], ctx: Any) -> _Written:
        """One attempt at one task."""
        path = os.path.join(self._staging, f"{ctx.task_idx}-{os.urandom(8).hex()}")
        kinds: set[tuple[str, str]] = set()
        rows = write_batches(_batches(blocks, kinds), path, self._compression, threads=1)
        return _Written(ctx.task_idx, path, rows, kinds)

    def on_write_complete(self, write_result: WriteResult) -> None:
        """Note which attempts count."""
        self._written = sorted(write_result.write_returns, key=lambda written: written.task)

    def finished_files(self) -> list[str]:
        """The tasks' files, if they agree on the kind of each feature. There is at least one."""
        kinds: dict[str, str] = {}
        for name, kind in sorted(set().union(*(written.kinds for written in self._written))):
            if kinds.setdefault(name, kind) != kind:
                raise TypeError(
                    f"column {name!r} would be {kinds[name]} in some records and {kind} in "
                    "others: give it the same type in every block"
                )
        if paths := [written.path for written in self._written if written.rows]:
            return paths
        empty = os.path.join(self._staging, "empty")
        write_batches([], empty, self._compression)
        return [empty]

    def publish(self, staged: list[str]) -> list[str]:
        """Move the files into place. If that fails, the hidden folder keeps the rest."""
        # Old files go first: an interruption then leaves a gap in the numbers, and never a mix.
        for name in self._earlier_output():
            files.remove(os.path.join(self._folder, name))
        ending = f"-of-{len(staged):05}.tfrecord{_SUFFIXES[self._compression]}"
        paths = [os.path.join(self._folder, f"part-{n:05}{ending}") for n in range(len(staged))]
        for old, new in zip(staged, paths, strict=True):
            files.rename(old, new)
        self.clean_up()
        return paths

    def clean_up(self) -> None:
        """Delete the hidden folder. Readers skip it, so a failure here does no harm."""
        with suppress(errors.OpError):
            files.rmtree(self._staging)

    def _earlier_output(self) -> list[str]:
        """The files to replace. Anything else that a reader would take for data is an error."""
        listed = files.listdir(self._folder) if files.isdir(self._folder) else []
        names = [name for name in listed if name and not name.startswith((".", "_"))]
        if strangers := [name for name in names if not _OUTPUT_NAME.fullmatch(name)]:
            raise errors.AlreadyExistsError(
                f"{self._folder} holds {strangers[0]!r}, which write_tfrecords did not write: "
                "choose a new or empty folder"
            )
        if names and not self._overwrite:
            raise errors.AlreadyExistsError(
                f"{self._folder} holds earlier output: pass overwrite=True to replace it"
            )
        return names


def _batches(blocks: Iterable[Block], kinds: set[tuple[str, str]]) -> Iterator[pa.RecordBatch]:
    """The blocks as batches to write. Each column's name and kind are added to `kinds`."""
    for block in blocks:
        accessor = BlockAccessor.for_block(block)
        if not accessor.num_rows():
            continue
        for batch in map(_writable, accessor.to_arrow().to_batches()):
            check_writable(batch.schema)
            for field in batch.schema:
                type_ = value_type(field.type)
                if (dtype := stored_dtype(type_)) and not pa.types.is_null(type_):
                    kinds.add((field.name, KIND_NAMES[KIND_OF[dtype]]))
            yield batch


def _writable(batch: pa.RecordBatch) -> pa.RecordBatch:
    return pa.RecordBatch.from_arrays(list(map(_for_examples, batch.columns)), batch.schema.names)


def _for_examples(array: pa.Array) -> pa.Array:
    if isinstance(array.type, ArrowVariableShapedTensorType):
        # This is what lists of unequal lengths become on their way through NumPy.
        return array.storage.flatten()[array.type.storage_type.get_field_index("data")]
    if is_list(array.type) and pa.types.is_null(array.type.value_type) and not array.flatten():
        # Any kind chosen for these empty lists could contradict the other blocks.
        return pa.nulls(len(array))
    return array
