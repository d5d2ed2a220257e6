"""Starts on remote files before their turn comes."""

from __future__ import annotations

import weakref
from collections.abc import Generator, Sequence
from contextlib import closing, suppress
from typing import TYPE_CHECKING

from headrace import errors
from headrace.records.urls import is_url
from headrace.values.workers import Workers

if TYPE_CHECKING:
    from headrace.records.remote.downloads import Downloads, RemoteFile

MOST_FILES_AHEAD = 32

downloads_of: weakref.WeakKeyDictionary[Workers, Downloads] = weakref.WeakKeyDictionary()
"""Has an entry once a URL has been opened with the workers, so local reading pays nothing."""


class Upcoming:
    """Files that will be opened with these workers. Opening one takes over its requests."""

    def __init__(self, workers: Workers, side_by_side: int = 1) -> None:
        self._workers = workers
        self._side_by_side = side_by_side
        self._files: list[RemoteFile] = []

    @property
    def has_room(self) -> bool:
        """Whether it would help to `add` another file now."""
        downloads = downloads_of.get(self._workers)
        if downloads is None:
            return False
        downloads.width = max(downloads.width, self._side_by_side)
        return downloads.has_room

    def add(self, path: str) -> None:
        """Start on a file. Any failure waits for its turn."""
        if not is_url(path):
            return
        from headrace.records.remote.store import RemoteStore

        self._files = [file for file in self._files if file.is_expected]
        with suppress(errors.OpError, ImportError):
            if file := RemoteStore().expect(path, self._workers):
                self._files.append(file)

    def close(self) -> None:
        """Give up the files that were not opened."""
        while self._files:
            self._files.pop().withdraw()


def in_turn(
    paths: Sequence[str], workers: Workers | None, at_once: bool = False
) -> Generator[str, None, None]:
    """The paths, for a loop that opens each with the workers, while the next ones are fetched.

    Fetching gathers pace as the loop goes on, unless it is to start `at_once`.
    """
    if workers is None:
        yield from paths
        return
    ahead = 0
    with closing(Upcoming(workers)) as upcoming:
        for number, path in enumerate(paths):
            ahead, last = max(ahead, number), min(number + MOST_FILES_AHEAD, len(paths))
            while ahead < last and (at_once or upcoming.has_room):
                upcoming.add(paths[ahead])
                ahead += 1
            yield path
