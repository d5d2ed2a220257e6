"""Counts, verifies and repairs TFRecord files."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from headrace import errors, limits, records
from headrace.records.patterns import TFDS_INFO
from headrace.records.sniff import WRITTEN
from headrace.tools.scanning import Progress, Scan
from headrace.tools.wording import counted
from headrace.values.ahead import results_in_order
from headrace.values.workers import Workers

_FILES_AHEAD = 4
_REMOTE_FILES_AT_ONCE = 16


class Outcome(NamedTuple):
    """How many intact records a file has, and an error for each place where it has none."""

    path: str
    records: int
    problems: list[errors.OpError]


def count(paths: Sequence[str], progress: Progress) -> Iterator[Outcome]:
    """Each file's number of records, from the headers alone where it is uncompressed."""

    def count_one(path: str) -> Outcome:
        try:
            outcome = Outcome(path, records.count_records(path), [])
        except errors.OpError as error:
            outcome = Outcome(path, 0, [error])
        progress(1, outcome.records)
        return outcome

    with _workers_for(paths) as workers:
        yield from results_in_order(workers, (partial(count_one, p) for p in paths), _FILES_AHEAD)


def verify(
    paths: Sequence[str], progress: Progress, stated: Mapping[str, int]
) -> Iterator[Outcome]:
    """Check both checksums of every record, and go on after each damaged place.

    `stated` has the number of records that some files should have.
    """

    def verify_one(path: str) -> Outcome:
        problems: list[errors.OpError] = []
        scan, intact = Scan(progress=progress, workers=workers, on_damage=problems.append), 0
        try:
            for piece in scan.pieces([path]):
                intact += len(piece.records)
        except errors.OpError as error:
            problems.append(error)
        if not problems and intact != stated.get(path, intact):
            cause = f"{counted(intact, 'record')}, but {TFDS_INFO} states {stated[path]:,}"
            problems.append(errors.DataLossError(f"{path}: the file has {cause}"))
        return Outcome(path, intact, problems)

    with _workers_for(paths) as workers:
        yield from results_in_order(workers, (partial(verify_one, p) for p in paths), _FILES_AHEAD)


def repair(path: str, output: str, compression: str | None, progress: Progress) -> Outcome:
    """Copy the intact records, by default in the input's compression. There must be some."""
    problems: list[errors.OpError] = []
    with Workers() as workers:
        pieces = Scan(progress=progress, workers=workers, on_damage=problems.append).pieces([path])
        first, intact = list(itertools.islice(pieces, 1)), 0
        if problems and not first:
            raise errors.DataLossError(f"{problems[0].message}; there is no intact record to copy")
        if compression is None and first:
            compression = first[0].compression if first[0].compression in WRITTEN else "GZIP"
        with records.replacing(output) as file, records.RecordWriter(file, compression) as writer:
            for piece in itertools.chain(first, pieces):
                writer.write_many(piece.records)
                intact += len(piece.records)
    return Outcome(path, intact, problems)


def _workers_for(paths: Sequence[str]) -> Workers:
    """Threads that wait for a store need no core."""
    remote = any(map(records.files.is_url, paths))
    return Workers(max(limits.thread_count(), _REMOTE_FILES_AT_ONCE * remote))
