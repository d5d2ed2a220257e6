"""What `verify` and `inspect` make of the folders that TensorFlow Datasets writes."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from typing import Any

from headrace import errors
from headrace.records import urls
from headrace.records.patterns import TFDS_INFO
from headrace.records.tfds import Description, descriptions_of, json_in

_MOST_NAMED = 5

_OnDamage = Callable[[errors.OpError], None]


def described(paths: Sequence[str], on_damage: _OnDamage) -> list[Description]:
    """The datasets of these files. One in another format is refused: all would look damaged."""
    descriptions = descriptions_of(paths, on_damage)
    for each in descriptions:
        if each.file_format != "tfrecord":
            raise errors.FailedPreconditionError(
                f"{each.folder or '.'}: the shards of {each.name} are in the format "
                f"{each.file_format}, and this command reads only TFRecord files"
            )
    return descriptions


def absent_shards(
    descriptions: Sequence[Description], given: Sequence[str], seen: set[str]
) -> list[str]:
    """The shards that are stated and not seen, in the folders that the arguments cover whole."""
    return [
        path
        for each in descriptions
        if any(_covers(argument, urls.join(each.folder, TFDS_INFO)) for argument in given)
        for path in each.counts
        if path not in seen
    ]


def _covers(argument: str, path: str) -> bool:
    return path.startswith(urls.join(argument, "")) or fnmatchcase(path, argument)


def in_words(absent: Sequence[str]) -> list[str]:
    """A line about these shards, if there are any."""
    named, rest = ", ".join(absent[:_MOST_NAMED]), len(absent) - _MOST_NAMED
    more = f" and {rest:,} more" * (rest > 0)
    return [f"missing, though stated in {TFDS_INFO}: {named}{more}"] * bool(absent)


def facts_of(description: Description, on_damage: _OnDamage) -> dict[str, Any]:
    """The dataset's splits and features, as data for JSON."""
    splits = {
        name: {"examples": sum(shards.values()), "shards": len(shards)}
        for name, shards in description.splits.items()
    }
    features = {}
    # Features in a layout that is not known here are still in the table of the records' own.
    with suppress(AttributeError, LookupError, TypeError, ValueError, RecursionError):
        try:
            features = dict(
                _leaves(json_in(urls.join(description.folder, "features.json")), "", [])
            )
        except errors.DataLossError as error:
            on_damage(error)
    named = {"name": description.name, "folder": description.folder}
    return named | {"splits": splits, "features": features}


def _leaves(node: Any, key: str, within: list[str]) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each feature under the key that it has in the records. `within` names its sequences."""
    kind, content = _kind_and_content(node)
    if kind == "FeaturesDict":
        for name, child in sorted(content.items()):
            yield from _leaves(child, f"{key}/{name}" if key else name, within)
    elif "feature" in content:
        yield from _leaves(content["feature"], key, [*within, kind])
    elif kind:
        facts: dict[str, Any] = {"type": kind, "within": within}
        if "dtype" in content:
            facts["dtype"] = str(content["dtype"])
        if "shape" in content:
            facts["shape"] = _shape_of(content["shape"])
        if classes := content.get("numClasses") or content.get("num_classes"):
            facts["classes"] = int(classes)
        names = "encoding", "encodingFormat", "encoding_format"
        encoding = next(filter(None, map(content.get, names)), "none").lower()
        if encoding != "none":
            facts["encoding"] = encoding
        yield key, facts


def _kind_and_content(node: dict[str, Any]) -> tuple[str, dict[str, Any]]:
    """A node's class and settings, in the present layout or in one of the two older ones."""
    kind = (node.get("pythonClassName") or node.get("type") or "").rpartition(".")[2]
    if "content" in node:
        content = node["content"]
        content = json.loads(content) if isinstance(content, str) else content
        is_dict = kind == "FeaturesDict" and "proto_cls" in node
        return kind, content.get("features", {}) if is_dict else content or {}
    if "featuresDict" in node:
        return "FeaturesDict", node["featuresDict"].get("features", {})
    return kind, next((each for each in node.values() if isinstance(each, dict)), {})


def _shape_of(shape: Any) -> list[int | None]:
    sizes = shape.get("dimensions", []) if isinstance(shape, dict) else shape
    return [None if size is None or int(size) < 0 else int(size) for size in sizes]
