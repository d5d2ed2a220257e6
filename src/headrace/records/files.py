"""Local paths and fsspec URLs behind one interface. Failures are raised as `hr.errors`."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import BinaryIO

import numpy as np

from headrace import errors, limits
from headrace.records.local import FileStatistics, LocalStore
from headrace.records.os_errors import translating
from headrace.records.remote import RemoteStore, is_http
from headrace.records.sources import BrokenStreamError, Source, over_limit
from headrace.records.window import Window
from headrace.values.strings import Strings
from headrace.values.workers import Workers

AnyPath = str | bytes | os.PathLike

INDEX_SUFFIX = ".headrace-index"

_URL = re.compile(r"([A-Za-z][\w+.-]*::)*[A-Za-z][\w+.-]*://")
_WILDCARD = re.compile(r"[*?[\\]")
_LOCAL_SCHEME = "file://"


def is_url(path: str) -> bool:
    """Whether the path is one for fsspec."""
    return "://" in path and not path.startswith(_LOCAL_SCHEME) and bool(_URL.match(path))


@contextmanager
def _at(path: AnyPath) -> Iterator[tuple[LocalStore | RemoteStore, str]]:
    name = os.fsdecode(path)
    if "\0" in name:
        raise errors.InvalidArgumentError(f"a file name cannot hold a NUL: {name[:200]!r}")
    with translating(name):
        yield RemoteStore() if is_url(name) else LocalStore(), name.removeprefix(_LOCAL_SCHEME)


def open_source(path: AnyPath, workers: Workers | None = None) -> Source:
    """The file's bytes, for positional reads. A blocked read ends when `workers` is closed."""
    with _at(path) as (store, name):
        return store.open_source(name, workers)


def open_file(path: AnyPath, mode: str) -> BinaryIO:
    """A binary file object. Its own methods raise OSError."""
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


def glob(pattern: AnyPath, recursive: bool = False) -> list[str]:
    """The files and folders that match, sorted.

    `*`, `?` and `[...]` match within one name, hidden ones too. A backslash escapes.
    `**` is the same as `*`, unless `recursive` lets it stand for any number of folders.
    Saved indexes match only a pattern that ends as they do, so `folder/*` gives just the data.
    """
    text = os.fsdecode(pattern)
    one_page = is_http(text) and "*" not in text  # Its `?` starts a query.
    if one_page or not _WILDCARD.search(text):
        return [text] if exists(text) else []
    with _at(text) as (store, name):
        scheme = text.removesuffix(name)
        found = store.glob(_in_pythons_syntax(name, recursive))
        matches = sorted(scheme + match for match in found)
    wants_indexes = text.endswith(INDEX_SUFFIX)
    return [match for match in matches if wants_indexes or not match.endswith(INDEX_SUFFIX)]


def _in_pythons_syntax(pattern: str, recursive: bool) -> str:
    """`**` keeps its meaning only as a whole name."""

    def respell(match: re.Match[str]) -> str:
        if escaped := match[1]:
            return f"[{escaped}]" if escaped in "*?[" else escaped
        if match[0] == "[^":
            return "[!"
        return "**" if recursive and match[2] else "*"

    return re.sub(r"\\(.)|\[\^|(?<![^/])(\*\*)(?![^/])|\*\*+", respell, pattern)


def expand(paths: AnyPath | Iterable[AnyPath]) -> list[str]:
    """The files meant by names, patterns and folders, in the order given.

    A folder stands for all the files under it, except hidden ones and markers such as `_SUCCESS`.
    """
    found: list[str] = []
    for path in map(
        os.fsdecode, [paths] if isinstance(paths, str | bytes | os.PathLike) else paths
    ):
        matches = [path]
        if not exists(path):
            matches = [match.removeprefix("./") for match in glob(path, recursive=True)]
        # `**` matches both a folder and what is in it.
        files = dict.fromkeys(file for match in matches for file in _files_under(match))
        if not files:
            cause = "the folder holds no files" if matches else "no such file, and nothing matches"
            raise errors.NotFoundError(f"{path}: {cause}")
        found += files
    return found


def _files_under(path: str) -> Iterator[str]:
    if not isdir(path):
        yield path
        return
    for name in listdir(path):
        if not name.startswith((".", "_")):
            yield from _files_under(os.path.join(path, name))


def stat(path: AnyPath) -> FileStatistics:
    """The size, time of change and kind of a file."""
    with _at(path) as (store, name):
        return store.stat(name)


def _stat_if_there(path: AnyPath) -> FileStatistics | None:
    with suppress(errors.NotFoundError, errors.FailedPreconditionError):
        return stat(path)
    return None


def exists(path: AnyPath) -> bool:
    """Whether there is such a file or folder."""
    return _stat_if_there(path) is not None


def isdir(path: AnyPath) -> bool:
    """Whether there is such a folder."""
    found = _stat_if_there(path)
    return found is not None and found.is_directory


def size(path: AnyPath) -> int:
    """The number of bytes in the file, as stored."""
    return stat(path).length


def listdir(path: AnyPath) -> list[str]:
    """The names in a folder, sorted."""
    with _at(path) as (store, name):
        return sorted(store.listdir(name))


def makedirs(path: AnyPath) -> None:
    """Make the folder and its parents, where they are missing."""
    with _at(path) as (store, name):
        store.makedirs(name)


def rename(old: AnyPath, new: AnyPath) -> None:
    """Move a file or folder within its file system, replacing any file at `new`."""
    with _at(new) as (_, target), _at(old) as (store, name):
        if len({path.partition("://")[0] if is_url(path) else "" for path in (name, target)}) > 1:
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


@contextmanager
def replacing(path: AnyPath) -> Iterator[BinaryIO]:
    """A file to write, which gets its name only if all goes well.

    Until then, and after a failure, any earlier file is untouched.
    """
    name = os.fsdecode(path)
    if not is_url(name) and os.path.exists(name) and not os.path.isfile(name):
        # Renaming would put a regular file in the place of a device or a FIFO.
        with translating(name), open_file(name, "wb") as file:
            yield file
        return
    target = os.path.realpath(name) if os.path.islink(name) else name
    folder, base = os.path.split(target)
    temporary = os.path.join(folder, f".{base[:100]}.{os.urandom(4).hex()}.partial")
    try:
        with (
            _at(temporary) as (store, stored_as),
            translating(name),
            store.open(stored_as, "wb") as file,
        ):
            yield file
        rename(temporary, target)
    except BaseException:
        with suppress(errors.OpError):
            remove(temporary)
        raise
