"""What differs between stores, over fsspec's file systems. Each call is one attempt.

No name is ever taken for a pattern, and no answer comes from fsspec's cache of listings.
"""

from __future__ import annotations

import errno
import posixpath
from contextlib import suppress
from typing import Any

from headrace import errors
from headrace.records.local import FileStatistics
from headrace.records.remote.failures import retried
from headrace.records.remote.ranges import GcsRanges, HubRanges, Ranges, S3Ranges, WebRanges
from headrace.records.urls import Url
from headrace.values.names import import_extra

MOST_REQUESTS = 64
"""How many requests one reader has under way."""

_CACHES = ("simplecache::", "filecache::", "blockcache::", "cached::")


def client_for(url: str) -> Client:
    """Never keep it: a file system that was made before a fork fails after it."""
    parts = Url.of(url)
    kind = Client if parts.wrappers or parts.rest else _BY_SCHEME.get(parts.scheme, Client)
    return kind(url)


def behind_cache(url: str) -> Client:
    """The client for all but the contents of files, which is all that fsspec's caches hold."""
    wrappers = Url.of(url).wrappers
    return client_for(url.removeprefix(wrappers) if wrappers in _CACHES else url)


def _resolved(url: str, **options: Any) -> tuple[Any, str]:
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
        self.system, self.path = _resolved(url)

    @property
    def concurrent(self) -> bool:
        """Whether several requests may be under way at once."""
        return "::" not in self.url and self.system.async_impl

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


class _Objects(Client):
    """A store in which a folder is only the start of some names."""

    uploads_whole = True
    concurrent = True

    def makedirs(self) -> None:
        """Only check the bucket. The file system's own call would create it."""
        bucket = self.path.partition("/")[0]
        self.system.invalidate_cache(bucket)
        try:
            self.system.info(bucket)
        except FileNotFoundError:
            raise FileNotFoundError(errno.ENOENT, f"there is no bucket {bucket!r}") from None

    def moved_to(self, target: Client) -> bool:
        return False

    def remove_folder(self, marked: bool) -> None:
        if marked:
            self.system.rm_file(self.path.rstrip("/") + "/")


class _S3(_Objects):
    def ranges(self) -> Ranges:
        # botocore's default is ten connections.
        config = {"max_pool_connections": MOST_REQUESTS} | self.system.config_kwargs
        system, _ = _resolved(self.url, config_kwargs=config)
        return S3Ranges(self.url, system, self.path)

    def _listing(self, prefix: str) -> list[dict[str, Any]]:
        from fsspec.asyn import sync

        if not prefix or not self.path:
            return super()._listing(prefix)
        try:
            return sync(self.system.loop, self.system._lsdir, self.path, True, prefix=prefix)
        finally:
            self.system.invalidate_cache(self.path)  # Some versions keep it as the whole folder.


class _Gcs(_Objects):
    def ranges(self) -> Ranges:
        return GcsRanges(self.url, self.system, self.path)

    def _listing(self, prefix: str) -> list[dict[str, Any]]:
        return self.system.ls(self.path, detail=True, prefix=prefix)


class _Hub(_Objects):
    def ranges(self) -> Ranges:
        return HubRanges(self.url, self.system, self.path)

    def stat(self) -> FileStatistics:
        """The file system would list the whole folder for each file."""
        with suppress(errors.NotFoundError, errors.InvalidArgumentError):
            return FileStatistics(self.ranges().measured(), 0, False)
        self.entries("")
        return FileStatistics(0, 0, True)

    def makedirs(self) -> None:
        self.system.resolve_path(self.path)

    def remove_folder(self, marked: bool) -> None:
        pass


class _Web(Client):
    concurrent = True

    def ranges(self) -> Ranges:
        own = "get_client" in self.system.storage_options
        system = self.system if own else _resolved(self.url, get_client=_unlimited_session)[0]
        return WebRanges(self.url, system, self.path)

    def stat(self) -> FileStatistics:
        if self.path.endswith("/") and self.entries(""):
            return FileStatistics(0, 0, True)
        return FileStatistics(self.ranges().measured(), 0, False)

    def makedirs(self) -> None:
        raise NotImplementedError("files on a web server can only be read")

    def _listing(self, prefix: str) -> list[dict[str, Any]]:
        """The page's links to what is directly in the folder."""
        folder = self.path.rstrip("/") + "/"
        names = [link.removeprefix(folder) for link in self.system.ls(folder, detail=False)]
        return [
            {"name": folder + name, "type": "directory" if name.endswith("/") else "file"}
            for name in (name.removeprefix("./") for name in names)
            if name.strip("./") and name[0] not in "?#" and "/" not in name.rstrip("/")
        ]


async def _unlimited_session(**options: Any) -> Any:
    """A server that ignores Range holds a connection for each open file. aiohttp allows 100."""
    import aiohttp

    if "connector" not in options:
        options["connector"] = aiohttp.TCPConnector(limit=0)
    return aiohttp.ClientSession(**options)


_BY_SCHEME: dict[str, type[Client]] = {
    **dict.fromkeys(("s3", "s3a"), _S3),
    **dict.fromkeys(("gs", "gcs"), _Gcs),
    **dict.fromkeys(("http", "https"), _Web),
    "hf": _Hub,
}
