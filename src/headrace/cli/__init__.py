"""The `headrace` command. Exit codes: 0 fine, 1 bad data, 2 bad usage."""

from __future__ import annotations

import argparse
import io
import sys
from collections.abc import Sequence

import headrace
from headrace import errors, limits
from headrace.cli import convert, count, head, index, inspect, repair, run, verify
from headrace.cli.arguments import UsageError, at_least
from headrace.cli.terminal import (
    BAD_DATA,
    BAD_USAGE,
    INTERRUPTED,
    complain,
    plain_warnings,
    stopping_cleanly,
)

_COMMANDS = (inspect, head, count, verify, repair, index, convert, run)


def main(argv: Sequence[str] | None = None) -> int:
    """Run one subcommand, and return its exit code."""
    arguments = _parser().parse_args(argv)
    limits.max_record_bytes = arguments.max_record_bytes
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        with stopping_cleanly(), plain_warnings():
            return arguments.run(arguments)
    except (UsageError, ImportError) as error:
        complain(error)
        return BAD_USAGE
    except (errors.OpError, OSError, MemoryError) as error:
        complain(error)
        return BAD_DATA
    except KeyboardInterrupt:
        return INTERRUPTED


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "headrace",
        description="Look inside record files, check them and convert them.",
        epilog="example: headrace inspect 'data/*.tfrecord'",
    )
    parser.add_argument("--version", action="version", version=f"headrace {headrace.__version__}")
    parser.set_defaults(max_record_bytes=limits.max_record_bytes)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for module in _COMMANDS:
        command = commands.add_parser(
            module.__name__.rpartition(".")[2],
            help=module.SUMMARY,
            description=module.SUMMARY,
            epilog="examples:\n" + "\n".join(f"  {line}" for line in module.EXAMPLES),
            formatter_class=argparse.RawDescriptionHelpFormatter,
        )
        command.set_defaults(run=module.run)
        module.add_arguments(command)
        if module is run:
            continue  # It reads no records itself.
        command.add_argument(
            "--max-record-bytes",
            type=at_least(1),
            default=limits.max_record_bytes,
            metavar="N",
            help="refuse records larger than this (default: %(default)s)",
        )
    return parser
