"""Reads the record counts that TensorFlow Datasets saves beside its shards."""

from __future__ import annotations

import json
from collections.abc import Iterable
from contextlib import suppress

from headrace import errors, records
from headrace.records import urls
from headrace.records.patterns import TFDS_INFO
from headrace.records.shards import ShardSet, sets_among


def stated_counts(paths: Iterable[str]) -> dict[str, int]:
    """How many records each shard should have. They show a cut between two records."""
    counts: dict[str, int] = {}
    for folder in {urls.split(shards.stem)[0] for shards in sets_among(paths)}:
        # A description that is absent, or of another kind, says nothing about the records.
        with suppress(errors.OpError, ValueError, LookupError, TypeError):
            info = json.loads(records.read_file(urls.join(folder, TFDS_INFO)).item())
            for split in info["splits"]:
                lengths = list(map(int, split["shardLengths"]))
                name = urls.join(folder, f"{info['name']}-{split['name']}.tfrecord")
                counts |= zip(ShardSet.named(name, len(lengths)).names(), lengths, strict=True)
    return counts
