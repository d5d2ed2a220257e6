"""`headrace verify`."""

from argparse import Namespace

from headrace import errors, records
from headrace.cli.arguments import add_files
from headrace.cli.terminal import BAD_DATA, FINE, explained, progress_bar, say
from headrace.records.shards import Gap
from headrace.tools import checking, tfds
from headrace.tools.wording import counted, printable

SUMMARY = "Check every checksum of TFRecord files, and list each damaged place and missing shard."
EXAMPLES = ["headrace verify 'data/train-*'", "headrace verify tensorflow_datasets/mnist/3.0.1"]

add_arguments = add_files


def run(arguments: Namespace) -> int:
    """Print each problem, and then the totals."""
    gaps: list[Gap] = []
    paths, intact, places, bad_files = records.expand(arguments.files, gaps.extend), 0, 0, 0
    unreadable: list[errors.OpError] = []
    descriptions = tfds.described(paths, unreadable.append)
    stated = {path: count for each in descriptions for path, count in each.counts.items()}
    in_gaps = [path for gap in gaps for path in gap.missing]
    absent = tfds.absent_shards(descriptions, arguments.files, {*paths, *in_gaps})
    for remark in [*map(str, gaps), *tfds.in_words(absent), *map(explained, unreadable)]:
        say(printable(remark))
    with progress_bar(len(paths)) as progress:
        for _, count, problems in checking.verify(paths, progress, stated):
            for problem in problems:
                if not say(explained(problem)):
                    return BAD_DATA
            intact += count
            places += len(problems)
            bad_files += bool(problems)
    files = counted(len(paths), "file")
    if not (places or gaps or absent or unreadable):
        say(f"ok: {counted(intact, 'record')} in {files}")
        return FINE
    missing = counted(len(in_gaps) + len(absent), "missing shard")
    damaged = f"{counted(places, 'problem')} in {bad_files:,} of {files}"
    found = [missing] * bool(gaps or absent) + [damaged] * bool(places)
    found += [counted(len(unreadable), "damaged description")] * bool(unreadable)
    say(f"failed: {'; '.join(found)}; {counted(intact, 'intact record')}")
    return BAD_DATA
