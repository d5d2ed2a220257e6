"""`headrace inspect`."""

import sys
from argparse import ArgumentParser, Namespace

from headrace import errors, records
from headrace.cli.arguments import add_files, at_least, check_outputs
from headrace.cli.terminal import BAD_DATA, FINE, as_json, complain, explained, progress_bar, say
from headrace.tools import tfds
from headrace.tools.inspection.page import as_page
from headrace.tools.inspection.spec import as_parser
from headrace.tools.inspection.summary import RECORDS_AT_ONCE, Summary
from headrace.tools.inspection.text import as_text
from headrace.tools.scanning import Scan
from headrace.values.workers import Workers

SUMMARY = "Describe TFRecord files: their compression, records and features."
EXAMPLES = [
    "headrace inspect 'data/*.tfrecord'",
    "headrace inspect data/ --spec > parser.py",
    "headrace inspect s3://bucket/train/ -n 1000 --html report.html",
]


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the arguments."""
    add_files(parser)
    form = parser.add_mutually_exclusive_group()
    form.add_argument("--json", action="store_true", help="print the facts as JSON")
    form.add_argument("--spec", action="store_true", help="print a parser for these files")
    parser.add_argument("--html", metavar="FILE", help="also write a page with charts and images")
    parser.add_argument(
        "-n",
        "--records",
        type=at_least(1),
        default=sys.maxsize,
        metavar="N",
        help="read only the first N records (default: all)",
    )


def run(arguments: Namespace) -> int:
    """Print the report. It covers the intact records of damaged files."""
    paths = list(dict.fromkeys(records.expand(arguments.files)))
    check_outputs([arguments.html] if arguments.html else [], paths)
    problems: list[errors.OpError] = []
    datasets = [
        tfds.facts_of(each, problems.append) for each in tfds.described(paths, problems.append)
    ]
    with Workers() as workers, progress_bar(len(paths)) as progress:
        scan = Scan(records.TFRecordFormat(), progress, workers, problems.append, RECORDS_AT_ONCE)
        summary = Summary(paths, scan.first(paths, arguments.records))
    summary.partial = summary.sizes.count == arguments.records
    summary.datasets = datasets
    for problem in problems:
        complain(problem)
    if problems and not summary.sizes.count:
        return BAD_DATA
    if arguments.html:
        with records.replacing(arguments.html) as file:
            file.write(as_page(summary).encode())
    if arguments.json:
        say(as_json(summary.facts() | {"damage": list(map(explained, problems))}, indent=2))
    else:
        say(as_parser(summary) if arguments.spec else as_text(summary))
    return BAD_DATA if problems else FINE
