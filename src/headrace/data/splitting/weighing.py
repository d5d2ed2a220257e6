"""Finds out how much each file holds, without reading it: records where known, and else bytes."""

from __future__ import annotations

import warnings
from collections.abc import Callable
from contextlib import suppress

from headrace import errors, records
from headrace.records import tfds
from headrace.records.headers import first_record_sizes
from headrace.records.index import indexed_count
from headrace.records.patterns import TFDS_INFO

_MOST_FILES_PROBED = 256
_RECORDS_PROBED = 16
_MOST_BYTES_COUNTED = 256 << 20


def sizes_of(paths: list[str]) -> dict[str, int]:
    """A missing file is left out, to be reported when it is due. Any other failure raises."""
    sizes = records.files.listed_sizes(paths)
    sizes |= _asked(records.files.size, [path for path in paths if path not in sizes])
    return {path: sizes[path] for path in paths if path in sizes}


def indexed_counts(sizes: dict[str, int]) -> dict[str, int] | None:
    """The number of records in each file, if all of them have an index."""

    def count_of(path: str) -> int | None:
        return indexed_count(path, sizes[path])

    paths = [path for path in sizes if sizes[path]]
    if not paths or count_of(paths[0]) is None:
        return None
    counts = _asked(count_of, paths)
    return counts if len(counts) == len(paths) else None


def stated_counts(sizes: dict[str, int]) -> dict[str, int] | None:
    """The number of records in each file, if TensorFlow Datasets has noted it for all of them."""
    counts = tfds.stated_counts(sizes)
    if not counts or len(counts) < len(sizes):
        return None
    for path, count in counts.items():
        # The pipeline may have no assert_cardinality to notice it.
        if count and not sizes[path]:
            message = f"{path} is empty, but {TFDS_INFO} gives it {count} records"
            warnings.warn(message, errors.DataLossWarning, stacklevel=1)
    return counts


def without_counts(sizes: dict[str, int]) -> dict[str, int]:
    """The sizes, unless they plainly say little about the records and counting those is quick."""
    if not _records_differ([path for path in sizes if sizes[path]]):
        return sizes
    if sum(sizes.values()) > _MOST_BYTES_COUNTED:
        warnings.warn(
            f"{min(sizes)} and the other files are dealt out by their bytes, but some hold larger "
            "records than others, so ranks will get different numbers of records. To deal them by "
            "records, run `headrace index` on them",
            stacklevel=1,
        )
        return sizes
    try:
        return {path: records.count_records(path, "") for path in sizes if sizes[path]}
    except errors.DataLossError:  # Reading reports it.
        return sizes


def count_up_to(limit: int, paths: list[str], format: records.Format) -> int:
    """How many records the files hold before any damage, or `limit` if they have that many."""
    count = 0
    for path in paths:
        damage = errors.DataLossError, errors.InvalidArgumentError
        with suppress(*damage), format.open(path) as file:
            while count < limit and (block := file.read(limit - count, 1 << 16)):
                count += len(block.offsets)
        if count == limit:
            break
    return count


def _records_differ(paths: list[str]) -> bool:
    """Whether all the first records of one plain TFRecord file are larger than those of another."""
    if not 1 < len(paths) <= _MOST_FILES_PROBED or any(map(records.files.is_url, paths)):
        return False
    samples = []
    for path in paths:
        samples.append(first_record_sizes(path, _RECORDS_PROBED))
        if not samples[-1]:
            return False
    # A file of few records is no fair sample, unless all are like that.
    longest = max(map(len, samples))
    samples = [sample for sample in samples if len(sample) == longest]
    return max(map(min, samples)) > min(map(max, samples))


def _asked(ask: Callable[[str], int | None], paths: list[str]) -> dict[str, int]:
    """The answer for each path that has one. Requests to a server overlap."""

    def answer(path: str) -> int | None:
        with suppress(errors.NotFoundError):
            return ask(path)
        return None

    answers = records.files.for_each(answer, paths)
    return {path: found for path, found in zip(paths, answers, strict=True) if found is not None}
