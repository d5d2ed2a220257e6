"""Sets of files named `NAME-00000-of-00004`, and the gaps in them."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import NamedTuple

_SHARD = re.compile(
    r"(?P<stem>.*[-_.])(?P<number>\d{1,9})-of-(?P<count>\d{1,9})(?P<suffix>\D[^/]*)?"
)
_SHORTHAND = re.compile(r"(?P<name>.*[^/])@(?P<count>[1-9]\d{0,5})(?P<suffix>\.[^/@]*)?")
_MOST_LOOKED_AT = 1 << 17
_MOST_NAMED = 5


class ShardSet(NamedTuple):
    """The names `{stem}{number}-of-{of}{suffix}`, with numbers of at least `digits` digits."""

    stem: str
    digits: int
    of: str
    suffix: str

    @classmethod
    def named(cls, name: str, count: int, suffix: str = "") -> ShardSet:
        """The set that `name@count` stands for."""
        return cls(f"{name}-", 5, f"{count:05}", suffix)

    def name(self, number: int) -> str:
        """The name of one shard."""
        return f"{self.stem}{number:0{self.digits}}-of-{self.of}{self.suffix}"

    def names(self) -> list[str]:
        """All the names, counted from 0."""
        return list(map(self.name, range(int(self.of))))

    @property
    def pattern(self) -> str:
        """The names with `*` for the number."""
        return f"{self.stem}*-of-{self.of}{self.suffix}"


class Gap(NamedTuple):
    """The shards that a set lacks."""

    shards: ShardSet
    missing: list[str]

    def __str__(self) -> str:
        count, named = len(self.missing), ", ".join(self.missing[:_MOST_NAMED])
        more = f" and {count - _MOST_NAMED:,} more" if count > _MOST_NAMED else ""
        verb = "is" if count == 1 else "are"
        return f"{count:,} of {int(self.shards.of):,} shards {verb} missing: {named}{more}"


def shorthand(path: str) -> ShardSet | None:
    """The set meant by `name@4` or `name@4.gz`, if the path has that form."""
    parts = _SHORTHAND.fullmatch(path)
    return parts and ShardSet.named(parts["name"], int(parts["count"]), parts["suffix"] or "")


def sets_among(paths: Iterable[str]) -> dict[ShardSet, set[int]]:
    """The sets that the paths belong to, each with the numbers that are there."""
    spelled: dict[tuple[str, str, str], list[str]] = {}
    for path in paths:
        if "-of-" in path and (parts := _SHARD.fullmatch(path)):
            key = parts["stem"], parts["count"], parts["suffix"] or ""
            spelled.setdefault(key, []).append(parts["number"])
    return {
        ShardSet(stem, min(map(len, numbers)), of, suffix): set(map(int, numbers))
        for (stem, of, suffix), numbers in spelled.items()
        if max(map(int, numbers)) <= int(of)
    }


def gaps(
    paths: Iterable[str], is_missing: Callable[[str], bool], least_given: int = 1
) -> Iterator[Gap]:
    """`is_missing` is asked about each name that the sets among the paths lack."""
    for shards, numbers in sets_among(paths).items():
        count = int(shards.of)
        first = int(count in numbers and 0 not in numbers)  # Some writers count from 1.
        absent = (number for number in range(first, first + count) if number not in numbers)
        names = map(shards.name, islice(absent, _MOST_LOOKED_AT))
        if len(numbers) >= least_given and (missing := list(filter(is_missing, names))):
            yield Gap(shards, missing)


def mixtures(paths: Iterable[str]) -> Iterator[str]:
    """A remark for each name that has sets of several sizes, as an earlier run leaves them."""
    by_stem: dict[str, dict[int, ShardSet]] = {}
    for shards in sets_among(paths):
        by_stem.setdefault(shards.stem, {})[int(shards.of)] = shards
    for sets in by_stem.values():
        if len(sets) > 1:
            names = " and ".join(shards.pattern for shards in sets.values())
            yield f"{names} may hold the same records, from different runs"
