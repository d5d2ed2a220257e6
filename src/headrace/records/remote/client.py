"""Single operations on any of fsspec's file systems. Each call is one attempt.

No name is ever taken for a pattern, and no answer comes from fsspec's cache of listings.
"""

from __future__ import annotations

import copy
import errno
import posixpath
import re
from contextlib import suppress
from typing import Any

from headrace import errors
from headrace.records.local import FileStatistics
from headrace.records.remote.failures import retried
from headrace.records.remote.ranges import Ranges
from headrace.values.names import import_extra

MOST_REQUESTS = 64
"""How many requests one reader has under way."""

_PLAIN_NAME = re.compile(r"\w[\w.=-]*")


def resolved(url: str, **options: Any) -> tuple[Any, str]:
    """The file system of a URL, and its path there."""
    core = import_extra("fsspec.core", "remote")

    def resolve() -> tuple[Any, str]:
        try:
            return core.url_to_fs(url, **options)
        except ValueError as error:
            raise errors.UnimplementedError(f"{url}: {error}") from error

    return retried(url, resolve)  # To open an archive is to read from it.


class Client:
    """Any fsspec file system, and a path in it."""

    uploads_whole = False
    """Whether a file gets its name only when it is closed."""

    def __init__(self, url: str) -> None:
        self.url = url
        self.system, self.path = resolved(url)

    @property
    def concurrent(self) -> bool:
        """Whether several requests may be under way at once."""
        return "::" not in self.url and self.system.async_impl

    def sibling(self, url: str) -> Client | None:
        """A client for a file in the same folder, if its name can mean nothing more to fsspec."""
        (folder, old), (other, new) = posixpath.split(self.url), posixpath.split(url)
        plain = _PLAIN_NAME.fullmatch(old) and _PLAIN_NAME.fullmatch(new)
        if not (plain and folder == other and self.concurrent and self.path.endswith(f"/{old}")):
            return None
        sibling = copy.copy(self)
        sibling.url, sibling.path = url, self.path.removesuffix(old) + new
        return sibling

    def ranges(self) -> Ranges:
        """The file's bytes, in a store that is `concurrent`."""
        return Ranges(self.url, self.system, self.path)

    def info(self) -> dict[str, Any]:
        """What the store says of the path just now."""
        self.system.invalidate_cache(self.path)
        return self.system.info(self.path)

    def stat(self) -> FileStatistics:
        """The size, time of change and kind."""
        info = self.info()
        modified = info.get("mtime") or info.get("LastModified") or 0
        seconds = modified.timestamp() if hasattr(modified, "timestamp") else modified
        nanoseconds = int(seconds * 1e9) if isinstance(seconds, int | float) else 0
        return FileStatistics(info.get("size") or 0, nanoseconds, info["type"] == "directory")

    def entries(self, prefix: str) -> dict[str, bool]:
        """The names in the folder, at least those with the prefix, and whether each is a folder.

        The name "" stands for an empty object `folder/`, by which consoles make a folder.
        """
        self.system.invalidate_cache(self.path)
        found: dict[str, bool] = {}
        for info in self._listing(prefix):
            name, is_folder = info["name"], info["type"] == "directory"
            if name.strip("/") != self.path.strip("/"):
                base = posixpath.basename(name.rstrip("/"))
                found[base] = is_folder or found.get(base, False)
            elif is_folder or name.endswith("/"):
                found[""] = False
            else:
                raise NotADirectoryError(errno.ENOTDIR, "this is a file, not a folder")
        return found

    def sizes(self, prefix: str) -> dict[str, int]:
        """By name: the sizes that a listing gives of the files, at least those with the prefix."""
        self.system.invalidate_cache(self.path)
        listed = [info for info in self._listing(prefix) if info["type"] == "file"]
        return {posixpath.basename(info["name"]): info["size"] for info in listed if info["size"]}

    def open_to_write(self, mode: str) -> Any:
        """The file system's own file object."""
        self.system.invalidate_cache(self.path)
        return self.system.open(self.path, mode)

    def makedirs(self) -> None:
        """Make the folder and its parents."""
        self.system.makedirs(self.path, exist_ok=True)

    def moved_to(self, target: Client) -> bool:
        """Move the file or folder, if the store has a way of its own to do that."""
        from fsspec import AbstractFileSystem

        if native := type(self.system).mv is not AbstractFileSystem.mv:
            self.system.mv(self.path, target.path)
        return native

    def copy_to(self, target: Client) -> None:
        """Copy the file within the store."""
        self.system.invalidate_cache(self.path)
        self.system.cp_file(self.path, target.path)

    def remove(self) -> None:
        """Delete the file."""
        self.system.rm_file(self.path)

    def remove_folder(self, marked: bool) -> None:
        """Delete the folder, which is empty but for the object that may mark it."""
        with suppress(FileNotFoundError):  # It may have gone with its last file.
            self.system.rmdir(self.path)

    def _listing(self, prefix: str) -> list[dict[str, Any]]:
        return self.system.ls(self.path, detail=True)


class ObjectClient(Client):
    """A store in which a folder is only the start of some names."""

    uploads_whole = True
    concurrent = True

    def makedirs(self) -> None:
        """Only check the bucket. The file system's own call would create it."""
        bucket = self.path.partition("/")[0]
        try:
            self._ask_about_bucket(bucket)
        except FileNotFoundError:
            raise FileNotFoundError(errno.ENOENT, f"there is no bucket {bucket!r}") from None

    def moved_to(self, target: Client) -> bool:
        return False

    def remove_folder(self, marked: bool) -> None:
        if marked:
            self.system.rm_file(self.path.rstrip("/") + "/")

    def _ask_about_bucket(self, bucket: str) -> None:
        self.system.invalidate_cache(bucket)
        self.system.info(bucket)
