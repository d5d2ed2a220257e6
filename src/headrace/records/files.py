"""Local paths and fsspec URLs behind one interface. Failures are raised as `hr.errors`."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from typing import TYPE_CHECKING, BinaryIO, TypeVar

import numpy as np

from headrace import errors, limits
from headrace.records import urls
from headrace.records.local import FileStatistics, LocalStore
from headrace.records.os_errors import translating
from headrace.records.sources import BrokenStreamError, Source, over_limit
from headrace.records.urls import LOCAL_SCHEME, is_url as is_url
from headrace.records.window import Window
from headrace.values.strings import Strings
from headrace.values.workers import Workers

if TYPE_CHECKING:
    from headrace.records.remote.store import RemoteStore

T = TypeVar("T")
AnyPath = str | bytes | os.PathLike

INDEX_SUFFIX = ".headrace-index"

_CALLS_AT_ONCE = 16


@contextmanager
def _at(path: AnyPath) -> Iterator[tuple[LocalStore | RemoteStore, str]]:
    name = os.fsdecode(path)
    if "\0" in name:
        raise errors.InvalidArgumentError(f"a file name cannot hold a NUL: {name[:200]!r}")
    with translating(name):
        if is_url(name):
            from headrace.records.remote.store import RemoteStore

            yield RemoteStore(), name
        else:
            yield LocalStore(), name.removeprefix(LOCAL_SCHEME)


def for_each(function: Callable[[str], T], paths: Sequence[str]) -> list[T]:
    """The function's result for each path. For URLs, several calls wait for the store at once."""
    if len(paths) < 2 or not any(map(is_url, paths)):
        return list(map(function, paths))
    with Workers(_CALLS_AT_ONCE) as workers:
        return [job.result() for job in [workers.submit(partial(function, p)) for p in paths]]


def open_source(path: AnyPath, workers: Workers | None = None) -> Source:
    """The file's bytes, for positional reads. A blocked read ends when `workers` is closed."""
    with _at(path) as (store, name):
        return store.open_source(name, workers)


def uploads_whole(path: AnyPath) -> bool:
    """Whether a file written there gets its name only when it is closed."""
    with _at(path) as (store, name):
        return store.uploads_whole(name)


def open_file(path: AnyPath, mode: str) -> BinaryIO:
    """A binary file object. Its own methods raise OSError, or `hr.errors` for a URL."""
    with _at(path) as (store, name):
        return store.open(name, mode)


def read_file(path: AnyPath, workers: Workers | None = None) -> Strings:
    """The whole file as a scalar string, if it is within `limits.max_record_bytes`."""
    with open_source(path, workers) as source:
        if (source.size or 0) <= limits.max_record_bytes:
            window = Window(source)
            data = window.load(0, limits.max_record_bytes + 1, 1 << 16)
            if isinstance(window.failure, BrokenStreamError):
                raise errors.DataLossError(f"{source.name}: {window.failure}")
            if window.failure is not None:
                raise window.failure
            if len(data) <= limits.max_record_bytes:
                return Strings(data, np.array(0), np.array(len(data)))
        raise errors.ResourceExhaustedError(f"{source.name}: {over_limit('the file')}")


def matches(pattern: str) -> dict[str, bool]:
    """The paths that match a pattern in Python's syntax, and whether each is a folder."""
    with _at(pattern) as (store, name):
        scheme = pattern.removesuffix(name)
        return {scheme + path: is_folder for path, is_folder in store.glob(name).items()}


def stat(path: AnyPath) -> FileStatistics:
    """The size, time of change and kind of a file."""
    with _at(path) as (store, name):
        return store.stat(name)


def stat_if_there(path: AnyPath) -> FileStatistics | None:
    """`stat`, or None if there is no such file or folder."""
    with suppress(errors.NotFoundError, errors.FailedPreconditionError):
        return stat(path)
    return None


def exists(path: AnyPath) -> bool:
    """Whether there is such a file or folder."""
    return stat_if_there(path) is not None


def isdir(path: AnyPath) -> bool:
    """Whether there is such a folder."""
    found = stat_if_there(path)
    return found is not None and found.is_directory


def size(path: AnyPath) -> int:
    """The number of bytes in the file, as stored."""
    return stat(path).length


def listed_sizes(paths: Sequence[str]) -> dict[str, int]:
    """The sizes of those remote files that a listing tells more quickly than `size` would."""
    folders: dict[str, dict[str, str]] = defaultdict(dict)
    for path in paths:
        if is_url(path) and not urls.is_http(path) and "::" not in path:
            folder, name = urls.split(path)
            folders[folder][name] = path
    sizes: dict[str, int] = {}
    for folder, named in folders.items():
        if len(named) > _CALLS_AT_ONCE:
            from headrace.records.remote.store import RemoteStore

            # One may read files without a right to list them.
            with suppress(errors.OpError), translating(folder):
                prefix = os.path.commonprefix(list(named))  # noqa: RUF071
                listed = RemoteStore().sizes(folder, prefix)
                sizes |= {path: listed[name] for name, path in named.items() if name in listed}
    return sizes


def listdir(path: AnyPath) -> list[str]:
    """The names in a folder, sorted."""
    return sorted(entries(path))


def entries(path: AnyPath) -> dict[str, bool]:
    """The names in a folder, and whether each is that of a folder."""
    with _at(path) as (store, name):
        return store.entries(name)


def makedirs(path: AnyPath) -> None:
    """Make the folder and its parents, where they are missing."""
    with _at(path) as (store, name):
        store.makedirs(name)


def rename(old: AnyPath, new: AnyPath) -> None:
    """Move a file or folder within its file system, replacing any file at `new`."""
    with _at(new) as (_, target), _at(old) as (store, name):
        if len({is_url(path) and urls.Url.of(path).scheme for path in (name, target)}) > 1:
            raise errors.UnimplementedError(f"cannot rename {name} to {target}: copy it instead")
        store.rename(name, target)


def remove(path: AnyPath) -> None:
    """Delete a file."""
    with _at(path) as (store, name):
        store.remove(name)


def rmtree(path: AnyPath) -> None:
    """Delete a folder and all that is in it."""
    with _at(path) as (store, name):
        store.rmtree(name)
