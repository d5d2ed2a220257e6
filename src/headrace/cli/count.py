"""`headrace count`."""

from argparse import Namespace

from headrace import records
from headrace.cli.arguments import add_files
from headrace.cli.terminal import BAD_DATA, FINE, complain, progress_bar, say
from headrace.tools import checking
from headrace.tools.wording import counted, printable

SUMMARY = "Count the records in each TFRecord file, and in all."
EXAMPLES = ["headrace count data/train/"]

add_arguments = add_files


def run(arguments: Namespace) -> int:
    """Print the counts. A file that cannot be counted does not stop the others."""
    paths, total, failed = records.expand(arguments.files), 0, 0
    with progress_bar(len(paths)) as progress:
        for path, count, problems in checking.count(paths, progress):
            if problems:
                complain(problems[0])
                failed += 1
            elif say(f"{count:>12}  {printable(path)}"):
                total += count
            else:
                break
    if failed < len(paths):
        say(f"{total:>12}  total" + f", without {counted(failed, 'bad file')}" * bool(failed))
    return BAD_DATA if failed else FINE
