"""Examples to Parquet and back, over `headrace.arrow`. Import it only when it is needed."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from headrace import arrow, errors, records
from headrace.arrow.writing import check_writable, write_batches
from headrace.tools.scanning import Progress, Scan
from headrace.tools.sharding import copy_records
from headrace.values.names import import_extra

pa, pq = import_extra("pyarrow", "arrow"), import_extra("pyarrow.parquet", "arrow")

_ROW_GROUP_BYTES = 32 << 20
_ROWS_AT_ONCE = 1024
_READ_BYTES = 1 << 20


def to_parquet(scan: Scan, paths: Sequence[str], output: str) -> int:
    """Write a row for each Example, and return their number. A first pass finds the schema."""
    compression, progress = scan.layout.compression, scan.progress
    schema, count = arrow.infer_schema(paths, compression=compression), 0
    with records.replacing(output) as file, pq.ParquetWriter(file, schema) as writer:
        group: list[Any] = []
        size = 0
        for path in paths:
            for batch in arrow.read(path, schema, compression=compression):
                if size >= _ROW_GROUP_BYTES:
                    writer.write_table(pa.Table.from_batches(group))
                    group, size = [], 0
                group.append(batch)
                size, count = size + batch.nbytes, count + len(batch)
                progress(0, len(batch))
            progress(1, 0)
        writer.write_table(pa.Table.from_batches(group, schema))
    return count


def from_parquet(
    paths: Sequence[str], output: str, compression: str, shards: int | None, progress: Progress
) -> int:
    """Write an Example for each row, and return their number."""
    if shards:
        with tempfile.TemporaryDirectory() as folder:
            whole = os.path.join(folder, "examples")
            from_parquet(paths, whole, "", None, progress)
            return copy_records(Scan(), [whole], output, compression, shards)
    with _as_bad_data(paths[0] if len(paths) == 1 else "the Parquet files"):
        return write_batches(_batches(paths, progress), output, compression)


def _batches(paths: Sequence[str], progress: Progress) -> Iterator[Any]:
    for path in paths:
        with _as_bad_data(path), records.files.open_file(path, "rb") as file:
            table = pq.ParquetFile(file, buffer_size=_READ_BYTES, page_checksum_verification=True)
            check_writable(table.schema_arrow)
            for batch in table.iter_batches(_ROWS_AT_ONCE):
                yield batch
                progress(len(batch) / table.metadata.num_rows, len(batch))


@contextmanager
def _as_bad_data(source: str) -> Iterator[None]:
    try:
        yield
    except (pa.ArrowException, OSError, TypeError, ValueError) as error:
        raise errors.InvalidArgumentError(f"{source}: {str(error).strip()}") from error
