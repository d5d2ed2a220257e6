"""Reads what TensorFlow Datasets states about its shards, in the `dataset_info.json` by them."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import Any, NamedTuple

from headrace import errors
from headrace.records import files, urls
from headrace.records.patterns import TFDS_INFO

_DEFAULT_TEMPLATE = "{DATASET}-{SPLIT}.{FILEFORMAT}-{SHARD_X_OF_Y}"
_LEAST_DIGITS = 5
_SHARD = re.compile(rf"(?=.*\d{{{_LEAST_DIGITS}}}).*(tfrecord|array_record|riegeli|parquet)")
_MOST_LEVELS = 3
"""A template may put the shards in folders below the description."""


class Description(NamedTuple):
    """One version of a dataset."""

    folder: str
    name: str
    """As `tfds.load` takes it, such as `pairs/de-en:1.0.0`."""
    file_format: str
    splits: dict[str, dict[str, int]]
    """For each split, the path of each shard and its number of records."""

    @property
    def counts(self) -> dict[str, int]:
        """The number of records in each shard of every split."""
        return {path: count for shards in self.splits.values() for path, count in shards.items()}


def stated_counts(paths: Iterable[str]) -> dict[str, int]:
    """How many records each file should have, for those that a sound description names.

    A passing failure raises, so that no two processes get different answers.
    """
    paths = list(paths)
    found = descriptions_of(paths, lambda _: None)
    counts = {path: count for each in found for path, count in each.counts.items()}
    return {path: counts[path] for path in paths if path in counts}


def descriptions_of(
    paths: Iterable[str], on_damage: Callable[[errors.OpError], None]
) -> list[Description]:
    """The descriptions that name any of these files."""
    found: dict[str, Description] = {}
    named: set[str] = set()

    @cache
    def look_in(folder: str) -> Description | None:
        try:
            return description_in(folder)
        except errors.DataLossError as error:
            on_damage(error)
            return None

    for path in paths:
        if path not in named and _SHARD.match(urls.split(path)[1]):
            for description in filter(None, map(look_in, _folders_above(path))):
                if description.folder not in found and path in (counts := description.counts):
                    found[description.folder] = description
                    named.update(counts)
                break
    return list(found.values())


def description_in(folder: str) -> Description | None:
    """None if it is absent, or another library's file of that name. Damaged JSON raises."""
    info = json_in(urls.join(folder, TFDS_INFO))
    try:
        name = "/".join(filter(None, [info["name"], info.get("configName")]))
        name = ":".join(filter(None, [name, info.get("version")]))
        fields = {"DATASET": info["name"], "FILEFORMAT": info.get("fileFormat", "tfrecord")}
        splits = {split["name"]: _shards_of(split, folder, fields) for split in info["splits"]}
    except (AttributeError, LookupError, TypeError, ValueError):
        return None
    return Description(folder, name, fields["FILEFORMAT"], splits)


def json_in(path: str) -> Any:
    """The content of a JSON file, or None if there is none."""
    try:
        return json.loads(files.read_file(path).item())
    except (errors.NotFoundError, errors.PermissionDeniedError):
        return None  # A store that may not be listed denies access to what it lacks.
    except (ValueError, RecursionError) as error:
        raise errors.DataLossError(f"{path}: the file is not valid JSON: {error}") from None


def _folders_above(path: str) -> Iterator[str]:
    for _ in range(_MOST_LEVELS):
        path, name = urls.split(path)
        if not name:
            return
        yield path
        if "-of-" in name:
            return  # The usual template, which spares a store the other requests.


def _shards_of(split: Any, folder: str, fields: dict[str, str]) -> dict[str, int]:
    lengths = [max(int(length), 0) for length in split.get("shardLengths", [])]
    template = split.get("filepathTemplate") or _DEFAULT_TEMPLATE
    digits = max(len(str(len(lengths))), _LEAST_DIGITS)
    values = {**fields, "SPLIT": split["name"], "NUM_SHARDS": f"{len(lengths):0{digits}}"}
    shards = {}
    for number, length in enumerate(lengths):
        values["SHARD_INDEX"] = f"{number:0{digits}}"
        values["SHARD_X_OF_Y"] = f"{values['SHARD_INDEX']}-of-{values['NUM_SHARDS']}"
        shards[urls.join(folder, re.sub(r"\{(\w+)\}", lambda m: values[m[1]], template))] = length
    return shards
