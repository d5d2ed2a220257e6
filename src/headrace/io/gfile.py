"""Files and folders, local or behind fsspec URLs, as in `tf.io.gfile`."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator

from headrace import errors
from headrace.io.file_object import GFile
from headrace.records import files, patterns, replacing, urls
from headrace.records.files import AnyPath, exists, isdir, makedirs, remove, rmtree, stat
from headrace.values.names import offer

__all__ = [
    "GFile",
    "copy",
    "exists",
    "glob",
    "isdir",
    "join",
    "listdir",
    "makedirs",
    "mkdir",
    "remove",
    "rename",
    "rmtree",
    "stat",
    "walk",
]


def glob(pattern: AnyPath | Iterable[AnyPath]) -> list[str]:
    """The paths that match a pattern, sorted; for several patterns, those of each in turn."""
    given = [pattern] if isinstance(pattern, str | bytes | os.PathLike) else pattern
    return [match for each in given for match in patterns.glob(each)]


def join(path: AnyPath, *paths: AnyPath) -> str:
    """The parts as one path or URL."""
    return urls.join(os.fsdecode(path), *map(os.fsdecode, paths))


def listdir(path: AnyPath) -> list[str]:
    """The names in a folder, sorted."""
    try:
        return files.listdir(path)
    except errors.FailedPreconditionError:
        raise errors.NotFoundError(f"{os.fsdecode(path)}: no such folder") from None


def mkdir(path: AnyPath) -> None:
    """Make a folder, unless it exists. Its parent must."""
    name = os.fsdecode(path)
    parent = os.path.dirname(name.rstrip("/"))
    if parent and not files.is_url(name) and not exists(parent):
        raise errors.NotFoundError(f"{name}: there is no folder {parent}")
    makedirs(name)


def rename(src: AnyPath, dst: AnyPath, overwrite: bool = False) -> None:
    """Move a file or folder."""
    _check_free(dst, overwrite)
    files.rename(src, dst)


def copy(src: AnyPath, dst: AnyPath, overwrite: bool = False) -> None:
    """Copy a file. The copy gets its name only once it is whole."""
    import shutil

    _check_free(dst, overwrite)
    with files.open_file(src, "rb") as source, replacing(dst) as target:
        shutil.copyfileobj(source, target, 1 << 20)


def _check_free(path: AnyPath, overwrite: bool) -> None:
    if not overwrite and exists(path):
        raise errors.AlreadyExistsError(f"{os.fsdecode(path)} exists; pass overwrite=True")


def walk(
    top: AnyPath, topdown: bool = True, onerror: Callable[[errors.OpError], object] | None = None
) -> Iterator[tuple[str, list[str], list[str]]]:
    """Each folder from `top` down, with the names of the folders and of the files in it."""
    top = os.fsdecode(top)
    try:
        entries = files.entries(top)
    except (errors.NotFoundError, errors.FailedPreconditionError):
        if onerror is not None:
            onerror(errors.NotFoundError(f"{top}: no such folder"))
        return
    folders = sorted(name for name in entries if entries[name])
    here = top, folders, sorted(name for name in entries if not entries[name])
    if topdown:
        yield here
    for folder in folders:
        yield from walk(join(top, folder), topdown, onerror)
    if not topdown:
        yield here


offer(__name__)
