"""Finds the files that a pattern, a folder or `name@N` stands for."""

from __future__ import annotations

import os
import re
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache

from headrace import errors
from headrace.records import files, outputs, shards, urls
from headrace.records.files import AnyPath
from headrace.records.shards import Gap

_WILDCARD = re.compile(r"[*?[\\]")
_NOT_DATA = (".", "_")
_SPARK_MARKER = re.compile(
    r"_SUCCESS|_temporary|_(common_|spark_)?metadata|_(started|committed)_\d+|\..*\.crc"
)
TFDS_INFO = "dataset_info.json"
_TFDS_COMPANION = re.compile(r".*\.(json|txt|tsv|subwords|tokens)|LICENSE")

_Expanded = tuple[list[str], Callable[[str], bool] | None]
"""Some files, and which other names would have been among them: None for one that was named."""


def glob(pattern: AnyPath) -> list[str]:
    """The files and folders that match, sorted. It warns if a set of shards has a gap.

    `*`, `?` and `[...]` match within one name, hidden ones too. A backslash escapes.
    Saved indexes and unfinished outputs match only a pattern that ends as they do.
    """
    text = os.fsdecode(pattern)
    if not _has_wildcards(text):
        if files.exists(text):
            return [text]
        if (named := shards.shorthand(text)) is None:
            return []
        found = _existing(named)
        _warn(shards.gaps(found, lambda _: True))
        return found
    found = list(_matches(text, recursive=False))
    _warn(shards.gaps(found, _matcher(text)))
    _warn(shards.mixtures(found))
    return found


def spelled_out(paths: list[str]) -> list[str]:
    """The paths, with all N names for each `name@N` that is no file and has some shards."""

    def names_for(path: str) -> list[str]:
        named = shards.shorthand(path)
        with suppress(errors.OpError):  # Reading the path will report it.
            if named is not None and not files.exists(path) and _existing(named):
                return named.names()
        return [path]

    return [name for names in files.for_each(names_for, paths) for name in names]


def expand(
    paths: AnyPath | Iterable[AnyPath], on_gaps: Callable[[list[Gap]], None] | None = None
) -> list[str]:
    """The files meant by names, patterns, folders and `name@N`, in the order given.

    Folders and wildcards pass over names that start with `.` or `_`, and what TensorFlow Datasets
    keeps beside its shards. `**` stands for any number of folders. A gap in a set of shards is a
    warning, unless there is an `on_gaps` to give it to.
    """
    given = [paths] if isinstance(paths, str | bytes | os.PathLike) else paths
    wanted = _without_companions(list(map(os.fsdecode, given)))
    found: list[str] = []
    named: list[str] = []
    gaps: list[Gap] = []
    for matches, is_missing in files.for_each(_expanded, wanted):
        found += matches
        if is_missing is None:
            named += matches
        else:
            gaps += shards.gaps(matches, is_missing)
    # A shell hands over names, and not its pattern, so only the folder can tell what is missing.
    names_in = cache(_names_in)
    gaps += shards.gaps(named, lambda path: _is_absent(path, names_in), least_given=2)
    (on_gaps or _warn)(gaps)
    _warn(shards.mixtures(found))
    return found


def _expanded(path: str) -> _Expanded:
    if status := files.stat_if_there(path):
        if not status.is_directory:
            return [path], None
        if found := list(_files_under(path)):
            return found, lambda _: True
        raise errors.NotFoundError(f"{path}: the folder holds no files")
    if _has_wildcards(path):
        matches = _data_matches(path)
        # `**` matches both a folder and what is in it.
        under = [_files_under(match) if matches[match] else [match] for match in matches]
        if found := _without_companions(list(dict.fromkeys(f for some in under for f in some))):
            fits = _matcher(path)
            folders = tuple(f"{match}/" for match in matches if matches[match])
            return found, lambda name: fits(name) or name.startswith(folders)
    elif (named := shards.shorthand(path)) and (found := _existing(named)):
        return found, lambda _: True
    raise errors.NotFoundError(f"{path}: no such file, and nothing matches")


def _has_wildcards(path: str) -> bool:
    if urls.is_http(path):
        return "*" in path.partition("?")[0]  # Its `?` starts a query.
    return bool(_WILDCARD.search(path))


def _matches(pattern: str, recursive: bool) -> dict[str, bool]:
    found = files.matches(_in_pythons_syntax(pattern, recursive))
    return {path: found[path] for path in sorted(found) if not _is_hidden_from(pattern, path)}


def _is_hidden_from(pattern: str, path: str) -> bool:
    if path.endswith(files.INDEX_SUFFIX):
        return not pattern.endswith(files.INDEX_SUFFIX)
    return outputs.is_partial(path) and not pattern.endswith(outputs.PARTIAL_SUFFIX)


def _data_matches(pattern: str) -> dict[str, bool]:
    """The matches in which no wildcard stands for the `.` or `_` at the start of a name."""
    parts = _in_pythons_syntax(pattern, recursive=True).split("/")
    asked_for = [_matcher(part) for part in parts if part.startswith(_NOT_DATA)]
    return {
        path.removeprefix("./"): is_folder
        for path, is_folder in _matches(pattern, recursive=True).items()
        if all(
            name in (".", "..") or any(fits(name) for fits in asked_for)
            for name in path.split("/")
            if name.startswith(_NOT_DATA)
        )
    }


def _in_pythons_syntax(pattern: str, recursive: bool) -> str:
    """`**` keeps its meaning only as a whole name."""

    def respell(match: re.Match[str]) -> str:
        if escaped := match[1]:
            return f"[{escaped}]" if escaped in "*?[" else escaped
        if match[0] == "[^":
            return "[!"
        return "**" if recursive and match[2] else "*"

    return re.sub(r"\\(.)|\[\^|(?<![^/])(\*\*)(?![^/:])|\*\*+", respell, pattern)


def _matcher(pattern: str) -> Callable[[str], bool]:
    """Whether the last name of a path fits that of the pattern."""
    from fnmatch import fnmatchcase

    last = _in_pythons_syntax(urls.split(pattern)[1], recursive=False)
    return lambda path: fnmatchcase(urls.split(path)[1], last)


def _files_under(folder: str) -> Iterator[str]:
    entries = files.entries(folder)
    for name in _without_companions(sorted(entries)):
        if not name.startswith(_NOT_DATA):
            path = urls.join(folder, name)
            yield from _files_under(path) if entries[name] else [path]


def _without_companions(paths: list[str]) -> list[str]:
    """The paths but for those that Spark and TensorFlow Datasets write beside their data."""
    places = list(map(urls.split, paths))
    described = {folder for folder, name in places if name == TFDS_INFO}
    return [
        path
        for path, (folder, name) in zip(paths, places, strict=True)
        if not _SPARK_MARKER.fullmatch(name)
        and not (folder in described and _TFDS_COMPANION.fullmatch(name))
    ] or paths


def _names_in(folder: str) -> set[str] | None:
    with suppress(errors.OpError):
        return set(files.entries(folder or "."))
    return None


def _is_absent(path: str, names_in: Callable[[str], set[str] | None]) -> bool:
    folder, name = urls.split(path)
    return not urls.is_http(path) and name not in (names_in(folder) or [name])


def _existing(named: shards.ShardSet) -> list[str]:
    if listed := _names_in(urls.split(named.stem)[0]):
        return [path for path in named.names() if urls.split(path)[1] in listed]
    return list(filter(files.exists, named.names()))


def _warn(remarks: Iterable[object]) -> None:
    for remark in remarks:
        warnings.warn(str(remark), errors.DataLossWarning, stacklevel=3)
