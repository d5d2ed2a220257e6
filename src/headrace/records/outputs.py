"""Writes files that get their names only once they are whole."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, BinaryIO

from headrace import errors
from headrace.records import files, urls
from headrace.records.os_errors import translating

PARTIAL_SUFFIX = ".partial"

_PARTIAL = re.compile(r"\.(?P<name>.+)\.[0-9a-f]{8}\.partial", re.S)
_MOST_LETTERS = 60  # In UTF-8, these and the rest fit in the 255 bytes of a name.


@contextmanager
def replacing(path: files.AnyPath) -> Iterator[BinaryIO]:
    """A file to write, which gets its name only if all goes well.

    Until then, and after a failure, any earlier file is untouched.
    """
    name = os.fsdecode(path)
    if files.uploads_whole(name):
        upload: Any = files.open_file(name, "wb")
        try:
            yield upload
            upload.close()
        finally:
            upload.discard()
    elif not urls.is_url(name) and os.path.exists(name) and not os.path.isfile(name):
        # Renaming would put a regular file in the place of a device or a FIFO.
        with translating(name), files.open_file(name, "wb") as file:
            yield file
    else:
        with Staging() as staging:
            with staging.writing(name) as file:
                yield file
            staging.publish()


class Staging:
    """Files under hidden names. Those that were not published are deleted at the end of `with`."""

    def __init__(self) -> None:
        self._targets: dict[str, str] = {}

    @contextmanager
    def writing(self, path: str) -> Iterator[BinaryIO]:
        """The file that is to become `path`. Errors name that, and not the hidden file."""
        target = os.path.realpath(path) if os.path.islink(path) else path
        folder, name = urls.split(target)
        hidden = urls.join(
            folder, f".{name[-_MOST_LETTERS:]}.{os.urandom(4).hex()}{PARTIAL_SUFFIX}"
        )
        self._targets[hidden] = target
        try:
            with translating(path), files.open_file(hidden, "wb") as file:
                yield file
        except errors.OpError as error:
            error.args = (error.message.replace(hidden, path),)
            raise

    def publish(self) -> None:
        """Give each file its name."""
        for hidden, target in list(self._targets.items()):
            files.rename(hidden, target)
            del self._targets[hidden]

    def __enter__(self) -> Staging:
        return self

    def __exit__(self, *_: object) -> None:
        for hidden in self._targets:
            with suppress(errors.OpError):
                files.remove(hidden)


def is_partial(path: str) -> bool:
    """Whether the path is that of a file that has not got its name."""
    return path.endswith(PARTIAL_SUFFIX) and bool(_PARTIAL.fullmatch(urls.split(path)[1]))


def remove_partials(path: str) -> None:
    """Delete what killed writers left of this file, or of any shard with its name."""

    def family(name: str) -> str:
        return re.sub(r"\d+-of-\d+", "", name[-_MOST_LETTERS:])

    folder, name = urls.split(os.path.realpath(path) if os.path.islink(path) else path)
    with suppress(errors.OpError):  # They do no harm, but take room.
        for other in files.entries(folder or "."):
            if (parts := _PARTIAL.fullmatch(other)) and family(parts["name"]) == family(name):
                files.remove(urls.join(folder, other))
