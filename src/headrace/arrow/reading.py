"""Streams TFRecord files of Examples as Arrow record batches."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import NamedTuple, Self

import pyarrow as pa

from headrace import errors, limits
from headrace.arrow.decoding import Decoder
from headrace.arrow.inference import inferred_schema
from headrace.records import ENDED, START, Position, TFRecordFormat, expand
from headrace.records.files import AnyPath
from headrace.records.record_file import MAX_RUN
from headrace.records.upcoming import in_turn
from headrace.values.ahead import results_in_order
from headrace.values.workers import Workers, computing

Files = AnyPath | Iterable[AnyPath]

_Decoded = tuple[pa.RecordBatch | None, errors.OpError | None]

# Records that lack most columns take far more memory as rows than they do in the file.
_MAX_EMPTY_BATCH_BYTES = 16 << 20


class Part(NamedTuple):
    """The records of a file from `start` on that begin before the offset `stop`."""

    path: str
    start: Position = START
    stop: int = ENDED


def read(
    files: Files,
    schema: pa.Schema | None = None,
    *,
    columns: Sequence[str] | None = None,
    compression: str | None = None,
) -> pa.RecordBatchReader:
    """Stream the Examples or SequenceExamples in files, patterns, folders or URLs, in order.

    Without a `schema`, one is inferred from a sample, and a record that contradicts it is an
    error. A given schema, like `columns`, reads only the features that it names.
    Compression is recognised unless it is stated.
    """
    paths, format_ = paths_of(files), TFRecordFormat(compression)
    decoder = decoder_for(paths, format_, schema, columns)
    stream = batches(map(Part, paths), format_, decoder)
    return pa.RecordBatchReader.from_batches(decoder.schema, _StayingFailed(stream))


def infer_schema(
    files: Files, *, columns: Sequence[str] | None = None, compression: str | None = None
) -> pa.Schema:
    """The schema that fits every record. Unlike `read`, this goes through all of the files."""
    schema = inferred_schema(paths_of(files), TFRecordFormat(compression), columns, sample=False)
    return _selected(schema, columns, "the files")


def paths_of(files: Files) -> list[str]:
    """The files meant by one or more names, patterns and folders."""
    paths = expand(files)
    if not paths:
        raise ValueError("the list of files is empty")
    return paths


def decoder_for(
    paths: Sequence[str],
    format_: TFRecordFormat,
    schema: pa.Schema | None,
    columns: Sequence[str] | None,
) -> Decoder:
    """The decoder for `read`'s arguments."""
    if schema is not None:
        given = schema if isinstance(schema, pa.Schema) else pa.schema(schema)
        schema = _selected(given, columns, "the schema")
        return Decoder(schema, inferred=False, exhaustive=False)
    schema = inferred_schema(paths, format_, columns, sample=True)
    schema = _selected(schema, columns, "the sampled records (pass schema= if it comes later)")
    return Decoder(schema, inferred=True, exhaustive=columns is None)


def _selected(schema: pa.Schema, columns: Sequence[str] | None, source: str) -> pa.Schema:
    if columns is None:
        return schema
    if isinstance(columns, str):
        raise TypeError(f"columns must be a list of names, such as [{columns!r}]")
    for name in columns:
        if schema.get_field_index(name) < 0:
            raise ValueError(f"there is no column {name!r} in {source}")
    return pa.schema([schema.field(name) for name in columns])


def batches(
    parts: Iterable[Part], format_: TFRecordFormat, decoder: Decoder, threads: int | None = None
) -> Iterator[pa.RecordBatch]:
    """The rows of the parts, up to the first error. Dropping the iterator ends its threads."""
    with Workers(threads) as workers:
        results = results_in_order(workers, _steps(parts, format_, decoder, workers))
        # The setting is entered anew each time, since any thread may ask for the next batch.
        while result := computing()(next)(results, None):
            batch, failure = result
            if batch:
                yield batch
            if failure:
                raise failure


def _steps(
    parts: Iterable[Part], format_: TFRecordFormat, decoder: Decoder, workers: Workers
) -> Iterator[Callable[[], _Decoded]]:
    rows = max(1, min(MAX_RUN, _MAX_EMPTY_BATCH_BYTES // decoder.row_bytes))
    parts = list(parts)
    try:
        paths = in_turn([path for path, _, _ in parts], workers)
        for path, (_, start, stop) in zip(paths, parts, strict=True):
            with format_.open(path, start, stop, workers) as file:
                while block := file.read(rows, limits.chunk_bytes):
                    file.read_ahead(min(4 * limits.chunk_bytes, limits.read_ahead_bytes))
                    yield partial(decoder.decode, path, block)
    except errors.OpError as error:
        failure = error  # It waits its turn behind the blocks that are being decoded.
        yield lambda: (None, failure)


class _StayingFailed:
    """A generator that has raised looks finished, and a second read would pass for complete."""

    def __init__(self, stream: Iterator[pa.RecordBatch]) -> None:
        self._stream = stream
        self._failure: BaseException | None = None

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> pa.RecordBatch:
        if self._failure is None:
            try:
                return next(self._stream)
            except BaseException as error:
                self._failure = error
        raise self._failure
