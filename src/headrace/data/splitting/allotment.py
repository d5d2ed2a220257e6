"""What each consumer reads of each file. It depends on names and weights, never on their order."""

from __future__ import annotations

import os
import zlib
from collections.abc import Collection
from functools import cached_property, lru_cache
from typing import NamedTuple

from headrace import errors, records
from headrace.data.checkpoint.known_files import file_name_in, known_files
from headrace.data.engine import origins
from headrace.data.engine.stage import Stage
from headrace.data.splitting import weighing
from headrace.data.splitting.dealing import Holders, deal
from headrace.data.splitting.shares import WHOLE, Part
from headrace.data.splitting.yields import yields_of
from headrace.graph.randomness import mix
from headrace.records.splits import Split

_MOST_NAMES = 1 << 22
# The sizes of a few tiny files say little about their records, and reading them all costs nothing.
_TINY_BYTES = 64 << 10


class Allotment:
    """The holders of some files. Any other file is shared equally by all consumers."""

    def __init__(
        self,
        sizes: dict[str, int],
        paths: list[str],
        consumers: int,
        holders: dict[str, Holders],
        indexed: bool = False,
    ) -> None:
        self.sizes, self.paths, self.consumers = sizes, paths, consumers
        self._holders, self._indexed = holders, indexed
        shared = [path for path in paths if path not in holders]
        self._turns = {path: turn for turn, path in enumerate(shared)}
        # The parts rotate from file to file, which spreads remainders.
        cut = sorted(path for path in holders if len(holders[path]) > 1)
        self._turns |= {path: turn for turn, path in enumerate(cut)}

    @cached_property
    def digest(self) -> int:
        """A checksum of who holds what."""
        holders = [(path, *self._holders[path].items()) for path in sorted(self._holders)]
        return zlib.crc32(ascii(holders).encode())

    @cached_property
    def outline(self) -> int:
        """A checksum that is the same wherever the shares fit together, in whatever folder."""
        dealt = [
            (list(holders.items()), self._indexed) if len(holders) > 1 else list(holders)
            for _, holders in sorted(self._holders.items())
        ]
        return zlib.crc32(ascii([len(self.paths), dealt]).encode())

    def includes(self, path: str, consumer: int) -> bool:
        """Whether any of the file is for this consumer."""
        return path not in self._holders or consumer in self._holders[path]

    def part_of(self, path: str, consumer: int) -> Part:
        """The consumer's part of a file that it has some of."""
        holders = self._holders.get(path)
        if holders and len(holders) == 1:
            return WHOLE
        turn = self._turns[path] if path in self._turns else mix(origins.file_id(path))
        if holders:
            at = (list(holders).index(consumer) + turn) % len(holders)
            sizes = list(holders.values())
            cut = -turn % len(sizes)
            return Part((*sizes[cut:], *sizes[:cut]), at)
        return Part.equal((consumer - turn) % self.consumers, self.consumers)

    def range_of(self, path: str, format: records.Format, part: Part) -> Split | None:
        """Where the part lies in the file, or None if its records must be picked from all of it."""
        if part == WHOLE:
            return records.START, records.ENDED
        if os.path.exists(path) and not os.path.isfile(path) and not os.path.isdir(path):
            raise errors.FailedPreconditionError(
                f"{path} is a pipe or a device, which several workers or ranks cannot share"
            )
        # Without an index, finding the ranges takes a pass over the file. That is dear where it
        # is remote, and no gain where it is one of many.
        one_of_many = path in self._holders and len(self.paths) >= 2 * self.consumers
        light = one_of_many and self.total_bytes >= max(
            self.sizes[path] * self.consumers, _TINY_BYTES
        )
        if not self._indexed and (light or records.files.is_url(path)):
            return None
        return _range_in(path, _version_of(path), format, part)

    @cached_property
    def total_bytes(self) -> int:
        """The size of all the files, as stored."""
        return sum(self.sizes.values())


def _version_of(path: str) -> tuple[int, ...]:
    """Numbers that change when the file is replaced."""
    if os.path.isfile(path):
        status = os.stat(path)
        return status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino
    return tuple(records.files.stat(path))


@lru_cache(4096)
def _range_in(path: str, version: object, format: records.Format, part: Part) -> Split | None:
    ranges = format.splits(path, part.sizes)
    return ranges[part.at] if ranges else None


class _Files(NamedTuple):
    paths: list[str]
    sizes: dict[str, int]


class Dealer:
    """Makes the allotments of one pipeline, each of them once.

    With `indexed`, as a saved state gives it, indexes made since then are not used.
    """

    most_names = _MOST_NAMES

    def __init__(self, consumers: int, indexed: Collection[int] | None = None) -> None:
        self.consumers, self._may_use = consumers, indexed
        self.indexed: list[int] = []
        """A checksum of the names in each set of files that was weighed by its indexes."""
        self._files: dict[Stage, _Files] = {}
        self._dealt: dict[tuple[Stage, bool], Allotment] = {}

    def files_of(self, reader: Stage) -> _Files:
        """The paths that a stage is known to read, and the sizes of those that exist."""
        if reader not in self._files:
            paths = known_files(reader, self.most_names)
            self._files[reader] = _Files(paths, weighing.sizes_of(paths))
        return self._files[reader]

    def is_outdated(self) -> bool:
        """Whether a local file has come, gone or changed its size since it was weighed."""
        for paths, sizes in self._files.values():
            local = [path for path in paths if not records.files.is_url(path)]
            if weighing.sizes_of(local) != {path: sizes[path] for path in local if path in sizes}:
                return True
        return False

    def outlines(self) -> list[int]:
        """The outline of each allotment that it has dealt."""
        return [allotment.outline for allotment in self._dealt.values()]

    def shared_by_all(self, reader: Stage) -> Allotment:
        """An equal part of every file for every consumer."""
        paths, sizes = self.files_of(reader)
        return Allotment(sizes, paths, self.consumers, {})

    def dealt(self, reader: Stage, alike: bool = False) -> Allotment:
        """The stage's files, dealt out by weight. With `alike`, size says nothing of that."""
        if (reader, alike) not in self._dealt:
            self._dealt[reader, alike] = self._deal(reader, alike)
        return self._dealt[reader, alike]

    def _deal(self, reader: Stage, alike: bool) -> Allotment:
        paths, sizes = self.files_of(reader)
        if len(paths) < 2 * self.consumers and sum(sizes.values()) <= _TINY_BYTES:
            return self.shared_by_all(reader)
        indexed = self._indexed_counts(sizes)
        counts = indexed or weighing.stated_counts(sizes)
        weights = self._weights(reader, sizes, counts, alike)
        # A pipe has no size, and is refused when it turns out to be shared.
        weights = {path: weight for path, weight in weights.items() if weight and sizes.get(path)}
        holders = deal(weights, self.consumers)
        return Allotment(sizes, paths, self.consumers, holders, indexed=bool(indexed))

    def _weights(
        self, reader: Stage, sizes: dict[str, int], counts: dict[str, int] | None, alike: bool
    ) -> dict[str, int]:
        # An inner dataset with more stages than a name and a reader may leave records out.
        inner = reader.inner if file_name_in(reader) is not None else None
        changes_counts = inner and len(list(inner.walk())) > 2
        if counts and changes_counts and (yields := yields_of(reader, counts, self.most_names)):
            return yields
        return dict.fromkeys(sizes, 1) if alike else counts or weighing.without_counts(sizes)

    def _indexed_counts(self, sizes: dict[str, int]) -> dict[str, int] | None:
        names = zlib.crc32(ascii(list(sizes)).encode())
        if self._may_use is not None and names not in self._may_use:
            return None
        if counts := weighing.indexed_counts(sizes):
            self.indexed.append(names)
        return counts
