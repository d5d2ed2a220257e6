"""`headrace repair`."""

from argparse import ArgumentParser, Namespace

from headrace import records
from headrace.cli.arguments import UsageError, add_compression, check_outputs, output_compression
from headrace.cli.terminal import FINE, explained, progress_bar, say
from headrace.records.outputs import remove_partials
from headrace.tools import checking
from headrace.tools.wording import counted, printable

SUMMARY = "Copy every intact record of a TFRecord file, and say what was lost."
EXAMPLES = ["headrace repair damaged.tfrecord -o mended.tfrecord"]


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the arguments."""
    parser.add_argument("file", metavar="FILE", help="a file or URL, which is never changed")
    parser.add_argument("-o", "--output", required=True, metavar="OUT", help="the file to write")
    add_compression(parser, "--compression", "default: gzip for a name in .gz, else as the input")


def run(arguments: Namespace) -> int:
    """Write the copy, and list the places that were left out."""
    paths, output = records.expand([arguments.file]), arguments.output
    if len(paths) > 1:
        raise UsageError(f"repair takes one file, but {arguments.file} stands for {len(paths)}")
    check_outputs([output], paths)
    compression = output_compression(arguments)
    with progress_bar(1) as progress:
        _, intact, problems = checking.repair(paths[0], output, compression, progress)
    remove_partials(output)
    for problem in problems:
        say(f"lost: {explained(problem)}")
    loss = "nothing was lost"
    if problems:
        skipped = counted(sum(problem.skipped_bytes for problem in problems), "byte")
        loss = f"left out {counted(len(problems), 'damaged place')}, of at least {skipped}"
    say(f"wrote {counted(intact, 'record')} to {printable(output)}; {loss}")
    return FINE
