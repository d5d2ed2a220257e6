"""`headrace run`."""

import os
import sys
from argparse import REMAINDER, ArgumentParser, Namespace

from headrace import standin
from headrace.cli.arguments import UsageError

SUMMARY = "Run a Python program, and those that it starts, with headrace as `tensorflow`."
EXAMPLES = ["headrace run train.py --epochs 3", "headrace run -m torch.distributed.run train.py"]


def add_arguments(parser: ArgumentParser) -> None:
    """All that follows the script or the module belongs to the program."""
    parser.usage = "%(prog)s [-h] (SCRIPT | -m MODULE) [ARGS ...]"
    parser.add_argument(
        "-m", dest="module", nargs=REMAINDER, help="a module to run, and its arguments"
    )
    parser.add_argument(
        "script", nargs=REMAINDER, metavar="SCRIPT", help="a file to run, and its arguments"
    )


def run(arguments: Namespace) -> int:
    """Become the program, so that its signals, streams and exit code are the command's."""
    if not arguments.module and not arguments.script:
        raise UsageError("name a script to run, or a module with -m")
    # argparse ends the module's arguments at a `--`, and gives the rest to the script.
    program = ["-m", *arguments.module] if arguments.module else []
    os.execve(sys.executable, [sys.executable, *program, *arguments.script], standin.environment())
