"""The number of records in each shard, as TensorFlow Datasets states it beside the shards."""

from __future__ import annotations

import json
from contextlib import suppress
from functools import cache

from headrace import errors
from headrace.records import files, urls
from headrace.records.patterns import TFDS_INFO

_TEMPLATE = "{DATASET}-{SPLIT}.{FILEFORMAT}-{SHARD_X_OF_Y}"
_FORMAT = "tfrecord"


def stated_lengths(paths: list[str]) -> dict[str, int] | None:
    """The length of each file, if all of them have one."""
    lengths, lengths_in = {}, cache(_lengths_in)
    for path in paths:
        folder, name = urls.split(path)
        if _FORMAT not in name or name not in lengths_in(folder):
            return None
        lengths[path] = lengths_in(folder)[name]
    return lengths or None


def _lengths_in(folder: str) -> dict[str, int]:
    """By name. A passing failure raises, so that no two processes get different answers."""
    absent = errors.NotFoundError, errors.PermissionDeniedError
    malformed = ValueError, LookupError, TypeError, AttributeError
    with suppress(*absent, *malformed):
        info = json.loads(files.read_file(urls.join(folder or ".", TFDS_INFO)).item())
        return {
            _shard_name(info["name"], split, at): max(int(length), 0)
            for split in info["splits"]
            for at, length in enumerate(split.get("shardLengths", ()))
        }
    return {}


def _shard_name(dataset: str, split: dict[str, str], at: int) -> str:
    count = len(split["shardLengths"])
    digits = max(len(str(count)), 5)
    index, total = f"{at:0{digits}}", f"{count:0{digits}}"
    return split.get("filepathTemplate", _TEMPLATE).format(
        DATASET=dataset,
        SPLIT=split["name"],
        FILEFORMAT=_FORMAT,
        SHARD_INDEX=index,
        NUM_SHARDS=total,
        SHARD_X_OF_Y=f"{index}-of-{total}",
    )
