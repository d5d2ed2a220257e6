"""Calls the code under test. Its own errors count as results, and any other escapes."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from headrace import errors
from headrace.records import Format

_FOLDER = tempfile.TemporaryDirectory(prefix="headrace-fuzz-")


def attempt(function: Callable[..., Any], *arguments: Any, **keywords: Any) -> Any:
    try:
        return function(*arguments, **keywords)
    except errors.OpError as error:
        return error


@contextmanager
def on_disk(data: bytes) -> Iterator[str]:
    """The path of a file with this content, alone in its folder and the same each time."""
    path = Path(_FOLDER.name, "input")
    path.write_bytes(data)
    yield str(path)
    for file in path.parent.iterdir():
        file.unlink()


def blocks_and_errors(file_format: Format, path: str, max_records: int) -> Iterator[Any]:
    """Read to the end of the file, going on after each error."""
    with file_format.open(path) as file:
        while (block := attempt(file.read, max_records, 1 << 20)) is not None:
            yield block
