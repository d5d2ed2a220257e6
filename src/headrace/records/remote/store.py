"""`LocalStore`'s operations, on URLs."""

from __future__ import annotations

import io
import posixpath
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import partial
from typing import BinaryIO, TypeVar, cast

from headrace import errors
from headrace.records import urls
from headrace.records.local import FileStatistics
from headrace.records.remote.clients import behind_cache, client_for
from headrace.records.remote.downloads import Downloads, RemoteFile
from headrace.records.remote.failures import reporting, retried
from headrace.records.remote.file_objects import Download, Upload
from headrace.records.remote.sequential import sequential_file
from headrace.records.sources import Source
from headrace.records.urls import Url
from headrace.values.workers import Workers

T = TypeVar("T")

_BUFFER_BYTES = 64 << 10
_CALLS_AT_ONCE = 10
_BEFORE_WILDCARDS = re.compile(r"[^*?[]*")


class RemoteStore:
    """Operations on URLs. They raise `hr.errors`, after several attempts where those may help."""

    def open_source(self, url: str, workers: Workers | None) -> Source:
        downloads = Downloads.of(workers)
        file = downloads.take_expected(url)
        if file is None:
            client = downloads.client(url)
            if not client.concurrent:
                info = retried(url, client.info)
                if info["type"] == "directory":
                    raise _is_a_folder(url)
                return sequential_file(url, info, workers)
            downloads.admit(file := RemoteFile(client.ranges(), downloads, workers))
        try:
            file.wait_until_open()
        except errors.NotFoundError:
            is_folder = False
            with suppress(errors.OpError):
                is_folder = not urls.is_http(url) and self.stat(url).is_directory
            if is_folder:
                raise _is_a_folder(url) from None
            raise
        return file

    def expect(self, url: str, workers: Workers) -> RemoteFile | None:
        """Start on a file that `open_source` will be asked for, if the store allows that."""
        downloads = Downloads.of(workers)
        client = None if "::" in url else downloads.client(url)
        if client is None or not client.concurrent:
            return None
        return downloads.expect(client.ranges(), workers)

    def open(self, url: str, mode: str) -> BinaryIO:
        if mode == "rb":
            return io.BufferedReader(Download(self.open_source(url, None)), _BUFFER_BYTES)
        client = client_for(url)
        if urls.is_http(url):
            raise errors.UnimplementedError(f"{url}: files on a web server can only be read")
        if mode == "ab" and Url.of(url).scheme in ("gs", "gcs", "hf"):
            return self._rewritten(url)
        return cast(BinaryIO, Upload(url, retried(url, partial(client.open_to_write, mode))))

    def uploads_whole(self, url: str) -> bool:
        return client_for(url).uploads_whole

    def glob(self, pattern: str) -> dict[str, bool]:
        """fsspec's own would leave out a folder that it cannot list."""
        url = Url.of(pattern)
        start = _BEFORE_WILDCARDS.match(url.path)
        root, slash, _ = url.path[: start.end() if start else 0].rpartition("/")
        if start and start.end() == len(url.path):  # The wildcard is in the rest of the chain.
            with suppress(errors.NotFoundError):
                return {pattern: self.stat(pattern).is_directory}
            return {}
        found = {root or slash: True}
        listings: dict[str, dict[str, bool]] = {}
        for part in filter(None, url.path[len(root + slash) :].split("/")):
            folders = [path for path, is_folder in found.items() if is_folder]
            found = self._matches(url, folders, part, listings)
        return {url.at(path): is_folder for path, is_folder in found.items()}

    def stat(self, url: str) -> FileStatistics:
        return retried(url, behind_cache(url).stat)

    def entries(self, url: str) -> dict[str, bool]:
        found = self._entries(url)
        found.pop("", None)
        return found

    def sizes(self, url: str, prefix: str) -> dict[str, int]:
        return retried(url, partial(behind_cache(url).sizes, prefix))

    def makedirs(self, url: str) -> None:
        client = behind_cache(url)
        try:
            retried(url, client.makedirs)
        except errors.PermissionDeniedError:
            if not client.uploads_whole:  # One may write in a bucket without a right to see it.
                raise

    def rename(self, old: str, new: str) -> None:
        """Nothing is deleted until all has been copied."""
        source, target = behind_cache(old), behind_cache(new)
        is_folder = self.stat(old).is_directory
        here, there = source.path.rstrip("/") + "/", target.path.rstrip("/") + "/"
        if here == there:
            return
        if there.startswith(here):
            raise errors.InvalidArgumentError(f"cannot move {old} into itself, to {new}")
        if self._entries_if_folder(new):
            raise errors.FailedPreconditionError(f"{new} is a folder that is not empty")
        with reporting(old):
            if source.moved_to(target):
                return
        if not is_folder:
            _copy(old, new)
            return _remove(old)
        tree = self._tree(old)
        if not target.uploads_whole:
            for folder in tree:
                self.makedirs(urls.join(new, folder))
        names = _files_in(tree)
        _each(old, [partial(_copy, urls.join(old, n), urls.join(new, n)) for n in names])
        self._remove_tree(old, tree)
        self._check_gone(old, "moved")

    def remove(self, url: str) -> None:
        if self.stat(url).is_directory:  # S3 deletes what is not there without a word.
            raise _is_a_folder(url)
        _remove(url)

    def rmtree(self, url: str) -> None:
        if not self.stat(url).is_directory:
            return _remove(url)
        self._remove_tree(url, self._tree(url))
        if self._entries_if_folder(url):  # A folder may have hidden a file with its name.
            self._remove_tree(url, self._tree(url))
            self._check_gone(url, "deleted")

    def _rewritten(self, url: str) -> BinaryIO:
        """For a store that cannot append: a new upload, which starts with what is there."""
        import shutil

        upload = cast(Upload, self.open(url, "wb"))
        try:
            earlier = None
            with suppress(errors.NotFoundError):
                earlier = self.open(url, "rb")
            with earlier or io.BytesIO() as content:
                shutil.copyfileobj(content, upload)
        except BaseException:
            upload.discard()
            raise
        return cast(BinaryIO, upload)

    def _entries(self, url: str, prefix: str = "") -> dict[str, bool]:
        return retried(url, partial(behind_cache(url).entries, prefix))

    def _entries_if_folder(self, url: str, prefix: str = "") -> dict[str, bool]:
        try:
            found = self._entries(url, prefix)
        except (errors.NotFoundError, errors.FailedPreconditionError):
            return {}
        return {name: is_folder for name, is_folder in found.items() if name}

    def _matches(
        self, url: Url, folders: list[str], part: str, listings: dict[str, dict[str, bool]]
    ) -> dict[str, bool]:
        """The paths in the folders that match one part of a pattern, and which are folders."""
        start = _BEFORE_WILDCARDS.match(part)
        prefix = start[0] if start else ""
        found = dict.fromkeys(folders if part == "**" else [], True)
        while folders:
            new = [folder for folder in folders if folder not in listings]
            calls = [partial(self._entries_if_folder, url.at(folder), prefix) for folder in new]
            listed = dict(zip(new, _each(url.at(folders[0]), calls), strict=True))
            if not prefix:
                listings |= listed
            level = {
                posixpath.join(folder, name): is_folder
                for folder in folders
                for name, is_folder in (listed if folder in listed else listings)[folder].items()
                if fnmatchcase(name, part)
            }
            found |= level
            folders = [path for path, is_folder in level.items() if is_folder and part == "**"]
        return found

    def _tree(self, url: str) -> dict[str, dict[str, bool]]:
        """The entries of each folder from this one down, by its path from here, top first."""
        tree: dict[str, dict[str, bool]] = {}
        level = [""]
        while level:
            calls = [partial(self._entries, urls.join(url, folder)) for folder in level]
            tree |= zip(level, _each(url, calls), strict=True)
            level = [
                posixpath.join(folder, name)
                for folder in level
                for name, is_folder in tree[folder].items()
                if is_folder
            ]
        return tree

    def _check_gone(self, url: str, how: str) -> None:
        if left := self._entries_if_folder(url):
            raise errors.FailedPreconditionError(
                f"{urls.join(url, min(left))} was not {how}: it is new, a folder had its name, "
                "or it holds a key that is no path, such as one with //"
            )

    def _remove_tree(self, url: str, tree: dict[str, dict[str, bool]]) -> None:
        _each(url, [partial(_remove, urls.join(url, name)) for name in _files_in(tree)])
        for folder, entries in reversed(tree.items()):
            path = urls.join(url, folder)
            retried(path, partial(behind_cache(path).remove_folder, "" in entries))


def _files_in(tree: dict[str, dict[str, bool]]) -> list[str]:
    return [
        posixpath.join(folder, name)
        for folder, entries in tree.items()
        for name, is_folder in entries.items()
        if name and not is_folder
    ]


def _copy(old: str, new: str) -> None:
    retried(f"{old} (to {new})", partial(behind_cache(old).copy_to, behind_cache(new)))


def _remove(url: str) -> None:
    with suppress(errors.NotFoundError):  # An attempt that seemed to fail may have done it.
        retried(url, behind_cache(url).remove)


def _each(url: str, calls: Iterable[Callable[[], T]]) -> list[T]:
    """The results of calls to the store of `url`, made at once where it allows that."""
    with Workers(_CALLS_AT_ONCE if behind_cache(url).system.async_impl else 1) as workers:
        return [job.result() for job in [workers.submit(call) for call in calls]]


def _is_a_folder(url: str) -> errors.OpError:
    return errors.FailedPreconditionError(f"{url}: this is a folder, not a file")
