"""Copies records to one TFRecord file or several, all or none."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence

from headrace import records
from headrace.records import urls
from headrace.records.outputs import Staging
from headrace.records.shards import ShardSet, sets_among
from headrace.tools.scanning import Scan, check_same_count, unobserved
from headrace.values.strings import Strings


def shard_names(output: str, shards: int) -> list[str]:
    """`output-00000-of-00004` and so on. A `.gz` stays at the end. A folder gets `part-...`."""
    if output.endswith("/") or records.files.isdir(output):
        output = urls.join(output, "part")
    stem = output.removesuffix(".gz")
    return ShardSet.named(stem, shards, output[len(stem) :]).names()


def earlier_shards(outputs: Sequence[str]) -> list[str]:
    """The shards, in any number and compression, that exist under the name of these."""
    folder, name = urls.split(outputs[0])
    (new,) = sets_among([name])
    names = records.files.listdir(folder or ".") if records.files.isdir(folder or ".") else []
    return [
        urls.join(folder, old.name(number))
        for old, numbers in sets_among(names).items()
        if old.stem == new.stem and old.digits == new.digits and old.suffix in ("", ".gz")
        for number in sorted(numbers)
    ]


def copy_records(
    scan: Scan, paths: Sequence[str], output: str, compression: str, shards: int | None
) -> int:
    """Write all records, in their order, and return their number. Shards take a pass to count."""
    batches, count = (piece.records for piece in scan.pieces(paths)), 0
    if shards:
        count = sum(
            len(piece.records) for piece in scan._replace(progress=unobserved).pieces(paths)
        )
        if output.endswith("/"):
            records.files.makedirs(output)
        _write_shards(batches, count, shard_names(output, shards), compression)
        return count
    with records.replacing(output) as file, records.RecordWriter(file, compression) as writer:
        for batch in batches:
            writer.write_many(batch)
            count += len(batch)
    return count


def _write_shards(
    batches: Iterator[Strings], total: int, outputs: Sequence[str], compression: str
) -> None:
    """No file gets its name, and no earlier shard is deleted, until all are complete."""
    pending, written = Strings.empty([0]), 0
    with Staging() as staging:
        for number, output in enumerate(outputs, 1):
            end = -(-total * number // len(outputs))
            with staging.writing(output) as file, records.RecordWriter(file, compression) as writer:
                while written < end:
                    if not len(pending):
                        pending = next(batches, pending)
                        check_same_count(total, total if len(pending) else written)
                    part, pending = pending[: end - written], pending[end - written :]
                    writer.write_many(part)
                    written += len(part)
        check_same_count(total, written + len(pending) + sum(map(len, batches)))
        # Old files go first: an interruption then leaves a gap in the numbers, and never a mix.
        for path in earlier_shards(outputs):
            if not (os.path.islink(path) and path in outputs):
                records.files.remove(path)
        staging.publish()
