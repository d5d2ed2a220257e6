"""`headrace verify`."""

from argparse import Namespace

from headrace import records
from headrace.cli.arguments import add_files
from headrace.cli.terminal import BAD_DATA, FINE, explained, progress_bar, say
from headrace.records.shards import Gap
from headrace.tools import checking
from headrace.tools.wording import counted, printable

SUMMARY = "Check every checksum of TFRecord files, and list each damaged place and missing shard."
EXAMPLES = ["headrace verify 'data/train-*'"]

add_arguments = add_files


def run(arguments: Namespace) -> int:
    """Print each problem, and then the totals."""
    gaps: list[Gap] = []
    paths, intact, places, bad_files = records.expand(arguments.files, gaps.extend), 0, 0, 0
    for gap in gaps:
        say(printable(str(gap)))
    with progress_bar(len(paths)) as progress:
        for _, count, problems in checking.verify(paths, progress):
            for problem in problems:
                if not say(explained(problem)):
                    return BAD_DATA
            intact += count
            places += len(problems)
            bad_files += bool(problems)
    files = counted(len(paths), "file")
    if not places and not gaps:
        say(f"ok: {counted(intact, 'record')} in {files}")
        return FINE
    missing = counted(sum(len(gap.missing) for gap in gaps), "missing shard")
    damaged = f"{counted(places, 'problem')} in {bad_files:,} of {files}"
    found = [missing] * bool(gaps) + [damaged] * bool(places)
    say(f"failed: {'; '.join(found)}; {counted(intact, 'intact record')}")
    return BAD_DATA
