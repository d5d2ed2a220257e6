"""`headrace convert`."""

from __future__ import annotations

import os
import warnings
from argparse import ArgumentParser, Namespace
from contextlib import suppress

from headrace import errors, records
from headrace.cli.arguments import (
    COMPRESSIONS,
    UsageError,
    add_compression,
    add_files,
    at_least,
    check_outputs,
    output_compression,
)
from headrace.cli.terminal import FINE, progress_bar, say
from headrace.records.outputs import remove_partials
from headrace.tools import npy, npz, sharding
from headrace.tools.scanning import Scan
from headrace.tools.wording import counted, printable
from headrace.values import dtypes
from headrace.values.workers import Workers

SUMMARY = "Convert record files to .npy, .npz, .parquet or TFRecord, as the output's name says."
EXAMPLES = [
    "headrace convert windows.tfrecord -o windows.npy --dtype float32 --decompress zlib",
    "headrace convert *.bin -o images.npy --dtype uint8 --format fixed --record-bytes 3073",
    "headrace convert data/ -o table.parquet",
    "headrace convert table.parquet -o train.tfrecord --shards 8 --compression gzip",
]

_DTYPES = [dtype.name for dtype in (dtypes.bool, *dtypes.NUMBERS) if dtype is not dtypes.bfloat16]
_NO_TARGETS = (".csv", ".json", ".jsonl", ".txt", ".h5", ".arrow", ".pt", ".pkl")

# The input formats and the outputs that each option is for.
_BELONGS_TO = {
    "record_bytes": ["fixed"],
    "header_bytes": ["fixed"],
    "footer_bytes": ["fixed"],
    "encoding": ["lines"],
    "input_compression": ["tfrecord", "fixed", "lines"],
    "dtype": [".npy"],
    "decompress": [".npy"],
    "big_endian": [".npy"],
    "compression": ["TFRecord"],
    "shards": ["TFRecord"],
}
_SOURCES = {
    ".npy": ["tfrecord", "fixed", "lines"],
    ".npz": ["tfrecord"],
    ".parquet": ["tfrecord"],
    "TFRecord": ["tfrecord", "fixed", "lines", "parquet"],
}


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the arguments."""
    add_files(parser)
    parser.add_argument("-o", "--output", required=True, metavar="OUT", help="the file to write")
    source = parser.add_argument_group("input")
    source.add_argument(
        "--format",
        choices=_SOURCES["TFRecord"],
        help="default: parquet for names in .parquet, else tfrecord",
    )
    for part in ("record", "header", "footer"):
        source.add_argument(
            f"--{part}-bytes",
            type=at_least(int(part == "record")),
            metavar="N",
            help=f"for fixed: the size of each {part}",
        )
    source.add_argument("--encoding", metavar="NAME", help="for lines: recode from this to UTF-8")
    add_compression(
        source,
        "--input-compression",
        "of whole files (default: recognised; for fixed, none)",
        written=False,
    )
    array = parser.add_argument_group(".npy output, with a row for each record")
    array.add_argument(
        "--dtype", choices=_DTYPES, metavar="TYPE", help="of the numbers: float32, uint8, ..."
    )
    array.add_argument(
        "--decompress", type=str.lower, choices=["zlib", "gzip"], help="inflate each record first"
    )
    array.add_argument(
        "--big-endian", action="store_true", default=None, help="the numbers are big-endian"
    )
    target = parser.add_argument_group("TFRecord output")
    add_compression(target, "--compression", "default: gzip for a name in .gz, else none")
    target.add_argument(
        "--shards", type=at_least(1), metavar="N", help="write N files: OUT-00000-of-0000N, ..."
    )


def run(arguments: Namespace) -> int:
    """Write the output under a temporary name, and rename it once all has gone well."""
    target, output = _target(arguments.output), arguments.output
    paths = records.expand(arguments.files)
    if not arguments.format:
        is_table = all(path.lower().endswith(".parquet") for path in paths)
        arguments.format = "parquet" if is_table else "tfrecord"
    _check_options(arguments, target)
    outputs = sharding.shard_names(output, arguments.shards) if arguments.shards else [output]
    replaced = sharding.earlier_shards(outputs) if arguments.shards else []
    check_outputs(outputs + replaced, paths)
    write = {".npy": _to_npy, ".npz": _to_npz, ".parquet": _to_parquet}.get(target, _to_tfrecord)
    with Workers() as workers, progress_bar(len(paths)) as progress:
        written = write(arguments, Scan(_layout(arguments), progress, workers), paths)
    names = outputs[0] if len(outputs) == 1 else f"{outputs[0]} ... {outputs[-1]}"
    remove_partials(outputs[0])
    say(f"wrote {written} to {printable(names)}")
    if removed := set(replaced) - set(outputs):
        say(f"removed {counted(len(removed), 'shard')} of an earlier set with that name")
    if target == "TFRecord":
        _warn_of_other_form(output, bool(arguments.shards))
    return FINE


def _warn_of_other_form(output: str, is_sharded: bool) -> None:
    """One pattern would match both a single file and the shards with its name."""
    with suppress(errors.OpError):  # One may write without a right to look.
        if is_sharded:
            status = records.files.stat_if_there(output)
            others = [output] if status and not status.is_directory else []
        else:
            others = sharding.earlier_shards(sharding.shard_names(output, 1))
        if others:
            message = f"{others[0]} is still there, and may hold the same records"
            warnings.warn(message, errors.DataLossWarning, stacklevel=1)


def _target(output: str) -> str:
    suffix = os.path.splitext(output)[1].lower()
    if suffix in _NO_TARGETS:
        raise UsageError(f"convert writes .npy, .npz, .parquet and TFRecord files, not {suffix}")
    return suffix if suffix in _SOURCES else "TFRecord"


def _check_options(arguments: Namespace, target: str) -> None:
    source = arguments.format
    if source not in _SOURCES[target]:
        raise UsageError(f"{source} input cannot be converted to {target}")
    for option, owners in _BELONGS_TO.items():
        if getattr(arguments, option) is not None and not {source, target} & set(owners):
            use = f"{owners[0]} output" if owners[0] in _SOURCES else f"--format {'|'.join(owners)}"
            raise UsageError(f"--{option.replace('_', '-')} is only for {use}")
    if source == "fixed" and not arguments.record_bytes:
        raise UsageError("--format fixed needs --record-bytes")
    if target == ".npy" and not arguments.dtype:
        raise UsageError(".npy output needs --dtype; for Examples, write .npz or .parquet")


def _layout(arguments: Namespace) -> records.Format:
    compression = COMPRESSIONS.get(arguments.input_compression)
    if arguments.format == "fixed":
        around = arguments.header_bytes or 0, arguments.footer_bytes or 0
        return records.FixedFormat(arguments.record_bytes, *around, compression=compression)
    if arguments.format != "lines":
        return records.TFRecordFormat(compression)
    try:
        return records.TextFormat(compression, arguments.encoding)
    except errors.InvalidArgumentError as error:
        raise UsageError(error.message) from None


def _to_npy(arguments: Namespace, scan: Scan, paths: list[str]) -> str:
    compression = COMPRESSIONS[arguments.decompress or "none"]
    rows = npy.RowFormat(dtypes.as_dtype(arguments.dtype), compression, not arguments.big_endian)
    count, width = npy.write_npy(scan, paths, rows, arguments.output)
    return f"{counted(count, 'row')} of {counted(width, f'{arguments.dtype} value')}"


def _to_npz(arguments: Namespace, scan: Scan, paths: list[str]) -> str:
    count, names = npz.write_npz(scan, paths, arguments.output)
    return f"{counted(count, 'record')} as {counted(len(names), 'array')}"


def _to_parquet(arguments: Namespace, scan: Scan, paths: list[str]) -> str:
    from headrace.tools import parquet

    return counted(parquet.to_parquet(scan, paths, arguments.output), "row")


def _to_tfrecord(arguments: Namespace, scan: Scan, paths: list[str]) -> str:
    output, shards = arguments.output, arguments.shards
    compression = output_compression(arguments) or ""
    if arguments.format == "parquet":
        from headrace.tools import parquet

        count = parquet.from_parquet(paths, output, compression, shards, scan.progress)
    else:
        count = sharding.copy_records(scan, paths, output, compression, shards)
    return counted(count, "record")
