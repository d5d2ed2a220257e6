"""Names that mean the same file in every process."""

import os

from headrace.records import files


def absolute(path: files.AnyPath) -> str:
    """A URL as it is, and a local path in full, since workers have other working folders."""
    name = os.fsdecode(path)
    return name if files.is_url(name) else os.path.join(os.getcwd(), name.removeprefix("file://"))
