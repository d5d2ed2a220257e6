"""`headrace verify`."""

from argparse import Namespace

from headrace import records
from headrace.cli.arguments import add_files
from headrace.cli.terminal import BAD_DATA, FINE, explained, progress_bar, say
from headrace.tools import checking
from headrace.tools.wording import counted

SUMMARY = "Check every checksum of TFRecord files, and list each damaged place."
EXAMPLES = ["headrace verify 'data/train-*'"]

add_arguments = add_files


def run(arguments: Namespace) -> int:
    """Print each problem, and then the totals."""
    paths, intact, places, bad_files = records.expand(arguments.files), 0, 0, 0
    with progress_bar(len(paths)) as progress:
        for _, count, problems in checking.verify(paths, progress):
            for problem in problems:
                if not say(explained(problem)):
                    return BAD_DATA
            intact += count
            places += len(problems)
            bad_files += bool(problems)
    files = counted(len(paths), "file")
    if not places:
        say(f"ok: {counted(intact, 'record')} in {files}")
        return FINE
    found = f"{counted(places, 'problem')} in {bad_files:,} of {files}"
    say(f"failed: {found}; {counted(intact, 'intact record')}")
    return BAD_DATA
