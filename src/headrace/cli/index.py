"""`headrace index`."""

from argparse import Namespace

from headrace import errors, records
from headrace.cli.arguments import add_files
from headrace.cli.terminal import BAD_DATA, FINE, complain, progress_bar, say
from headrace.records.index import save_index
from headrace.tools.wording import printable

SUMMARY = "Save an index beside each uncompressed TFRecord file, for quick random access."
EXAMPLES = ["headrace index data/train/"]

add_arguments = add_files


def run(arguments: Namespace) -> int:
    """Write the indexes. A file that cannot have one does not stop the others."""
    paths, code = records.expand(arguments.files), FINE
    with progress_bar(len(paths)) as progress:
        for path in paths:
            try:
                say(f"wrote {printable(save_index(path))}")
            except errors.OpError as error:
                complain(error)
                code = BAD_DATA
            progress(1, 0)
    return code
