"""Writes Arrow data as a TFRecord file of Examples."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from headrace import limits
from headrace.arrow.kinds import is_list, stored_dtype, value_type
from headrace.records import RecordWriter, replacing
from headrace.records.examples import FeatureColumn, encode_examples
from headrace.records.files import AnyPath
from headrace.values import dtypes
from headrace.values.ahead import results_in_order
from headrace.values.arrays import Value
from headrace.values.columns import splits_of
from headrace.values.strings import Strings
from headrace.values.workers import Workers, computing

_MAX_ROWS = 8192


def write(table: Any, path: AnyPath, compression: str | None = None) -> int:
    """Write each row as an Example, and return how many there were.

    `table` is a Table, a RecordBatch, a RecordBatchReader, or anything with `__arrow_c_stream__`,
    such as a pandas or Polars DataFrame. A null is a missing feature, and floats are rounded to
    float32. The file gets its name only once it is complete. `compression` is "GZIP" or "ZLIB".
    """
    reader = _reader_of(table)
    check_writable(reader.schema)
    return write_batches(reader, path, compression)


def _reader_of(table: Any) -> pa.RecordBatchReader:
    # Arrow's C interface would cut names at a NUL, and change the class of a reader's errors.
    match table:
        case pa.RecordBatchReader():
            return table
        case pa.Table():
            return table.to_reader()
        case pa.RecordBatch():
            return pa.RecordBatchReader.from_batches(table.schema, [table])
    return pa.RecordBatchReader.from_stream(table)


def check_writable(schema: pa.Schema) -> None:
    """Raise unless Examples can hold columns of these names and types."""
    for name, count in Counter(schema.names).items():
        if count > 1:
            raise ValueError(
                f"{count} columns are named {name!r}, but features need distinct names"
            )
    for field in schema:
        if stored_dtype(value_type(field.type)) is None:
            raise TypeError(
                f"column {field.name!r} is {field.type}, which an Example cannot hold: "
                "convert it to numbers, strings or bytes, or to lists of them"
            )


def write_batches(
    batches: Iterable[pa.RecordBatch],
    path: AnyPath,
    compression: str | None,
    threads: int | None = None,
) -> int:
    """`write` for batches whose schemas have passed `check_writable`."""
    count = 0
    with (
        replacing(path) as file,
        RecordWriter(file, compression) as writer,
        Workers(threads) as workers,
    ):
        for records in results_in_order(workers, _steps(batches)):
            writer.write_many(records)
            count += len(records)
    return count


def _steps(batches: Iterable[pa.RecordBatch]) -> Iterator[Callable[[], Strings]]:
    first_row = 0
    for batch in batches:
        fitting = len(batch) * limits.chunk_bytes // max(1, _size_of(batch))
        rows = max(1, min(fitting, _MAX_ROWS))
        for start in range(0, len(batch), rows):
            yield partial(_encoded, batch[start : start + rows], first_row + start)
        first_row += len(batch)


def _size_of(batch: pa.RecordBatch) -> int:
    try:
        return batch.nbytes
    except pa.ArrowTypeError:  # Older releases cannot tell what part of a view column is in use.
        return batch.get_total_buffer_size()


@computing()
def _encoded(batch: pa.RecordBatch, first_row: int) -> Strings:
    if not batch.num_columns:
        return Strings.empty([len(batch)])
    named = zip(batch.schema.names, batch.columns, strict=True)
    return encode_examples({name: _feature(name, array, first_row) for name, array in named})


def _feature(name: str, array: pa.Array, first_row: int) -> FeatureColumn:
    array = _plain(array)
    present = array.is_valid().to_numpy(zero_copy_only=False) if array.null_count else None
    if not is_list(array.type):
        splits = None if present is None else splits_of(present)
        return FeatureColumn(_values(array.drop_null()), splits, present)
    splits = splits_of(pc.list_value_length(array).fill_null(0).to_numpy())
    items = _plain(array.flatten())
    if items.null_count:
        row = first_row + splits.searchsorted(items.is_null().index(True).as_py(), "right") - 1
        raise ValueError(
            f"column {name!r} has a null inside the list in row {row}, which an Example cannot hold"
        )
    return FeatureColumn(_values(items), splits, present)


def _plain(array: pa.Array) -> pa.Array:
    """The same values with no extension type or dictionary, and all strings as large_binary."""
    if isinstance(array, pa.ExtensionArray):
        return array.storage
    if pa.types.is_dictionary(array.type):
        return _plain(array.dictionary).take(array.indices)
    return array.cast(pa.large_binary()) if stored_dtype(array.type) is dtypes.string else array


def _values(array: pa.Array) -> Value:
    if array.type != pa.large_binary():
        return array.to_numpy(zero_copy_only=False)
    if not len(array):
        return Strings.empty([0])
    _, offsets, data = array.buffers()
    bounds = np.frombuffer(offsets, np.int64, len(array) + 1, 8 * array.offset)
    return Strings(np.frombuffer(data or b"", np.uint8), bounds[:-1], np.diff(bounds))
