"""Arguments that several subcommands take."""

from __future__ import annotations

import argparse
import os
from collections.abc import Callable, Iterable, Sequence

from headrace.records.sniff import WRITTEN

COMPRESSIONS = {"none": "", "gzip": "GZIP", "zlib": "ZLIB", "snappy": "SNAPPY", "zstd": "ZSTD"}


class UsageError(Exception):
    """The arguments do not go together."""


def add_files(parser: argparse.ArgumentParser) -> None:
    """The input of most subcommands, for `records.expand`."""
    parser.add_argument(
        "files", nargs="+", metavar="FILES", help="files, globs, folders, NAME@N or URLs"
    )


def add_compression(
    parser: argparse._ActionsContainer, flag: str, help: str, written: bool = True
) -> None:
    """An option whose value is a key of COMPRESSIONS, in any letter case."""
    choices = [name for name, kind in COMPRESSIONS.items() if kind in WRITTEN or not written]
    parser.add_argument(flag, type=str.lower, choices=choices, help=help)


def output_compression(arguments: argparse.Namespace) -> str | None:
    """The compression that `--compression` or the output's name asks for, if either does."""
    by_name = "GZIP" if arguments.output.lower().endswith(".gz") else None
    return COMPRESSIONS.get(arguments.compression, by_name)


def at_least(least: int) -> Callable[[str], int]:
    """The type of an integer argument."""

    def integer(text: str) -> int:
        if int(text) < least:
            raise argparse.ArgumentTypeError(f"must be at least {least}, not {text}")
        return int(text)

    return integer


def check_outputs(outputs: Iterable[str], inputs: Sequence[str]) -> None:
    """Refuse to write over an input, under any of its names."""
    taken = set(map(_identity, inputs))
    for output in outputs:
        if _identity(output) in taken:
            raise UsageError(f"{output} is also an input: choose another name for the output")


def _identity(path: str) -> object:
    try:
        found = os.stat(path.removeprefix("file://"))
    except OSError:
        return path
    return found.st_dev, found.st_ino
