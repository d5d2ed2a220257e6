"""`headrace head`."""

from argparse import ArgumentParser, Namespace

from headrace import records
from headrace.cli.arguments import add_files, at_least
from headrace.cli.terminal import FINE, as_json, progress_bar, say
from headrace.tools.scanning import Scan
from headrace.tools.showing import shown_record

SUMMARY = "Print the first records of TFRecord files, as one JSON object to a line."
EXAMPLES = ["headrace head train.tfrecord -n 3", "headrace head train.tfrecord --full | jq .label"]


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the arguments."""
    add_files(parser)
    parser.add_argument(
        "-n", "--records", type=at_least(0), default=10, metavar="N", help="how many (default: 10)"
    )
    parser.add_argument(
        "--full", action="store_true", help="shorten nothing, and give binary values in base64"
    )


def run(arguments: Namespace) -> int:
    """Print the records."""
    paths = records.expand(arguments.files)
    with progress_bar(len(paths)) as progress:
        for piece in Scan(progress=progress).first(paths, arguments.records):
            for row in range(len(piece.records)):
                if not say(as_json(shown_record(piece.records[row : row + 1], arguments.full))):
                    return FINE
    return FINE
