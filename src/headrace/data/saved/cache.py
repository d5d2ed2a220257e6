"""`cache(filename)`: keeps the first whole pass in a file, for this process and later ones."""

from __future__ import annotations

import os
import struct
import warnings
import zlib
from contextlib import ExitStack, suppress
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from headrace import errors, records
from headrace.data.checkpoint.digests import details_digest
from headrace.data.engine.chunk import MOST_ELEMENTS, Chunk, Failure
from headrace.data.engine.feed import Feed, Passing
from headrace.data.engine.stage import Context, Cursor, Stage, State
from headrace.data.saved.coding import Encoded, decoded, groups_in, stored_dtypes
from headrace.data.stages.cache import Cache
from headrace.data.stages.skip import Skip
from headrace.data.stages.slices import Tensors
from headrace.graph.graph import building
from headrace.kernels import _framing
from headrace.records import files, outputs, urls
from headrace.records.grouped import GroupedFormat
from headrace.records.resync import FRAMING_BYTES, HEADER_BYTES
from headrace.records.window import Window
from headrace.values import dtypes

SUFFIX = ".headrace-cache"
VERSION = 1

_MARK = b"headrace cache"
_TRAILER = struct.Struct("<14sHIIQ")


class _Trailer(NamedTuple):
    """The last record of a cache, without which the file is not whole."""

    mark: bytes
    version: int
    layout: int
    """A checksum of the dtypes and ranks."""
    order: int
    """A checksum of the seeds that the elements were drawn with."""
    end: int
    """Its own offset."""


class FileCache(Cache):
    """Whoever finds the file reads it, and does not run the input."""

    def __init__(self, input: Stage, filename: Any) -> None:
        super().__init__(input)
        self._width = len(stored_dtypes(input.layout))
        self._filename = self.parameter(filename, dtypes.string)
        self._whole = input

    def changed(self, **fields: Any) -> Self:
        other = super().changed(**fields)
        for derived in ("_suffix", "_encoded"):
            vars(other).pop(derived, None)
        return other

    @cached_property
    def _suffix(self) -> str:
        """One consumer's share of the input has a file of its own."""
        if self.inputs[0] is self._whole:
            return SUFFIX
        own, whole = map(_selection_digest, (self.inputs[0], self._whole))
        return SUFFIX if own == whole else f".share-{own:08x}{SUFFIX}"

    @cached_property
    def _encoded(self) -> Stage:
        with building(None):
            return Encoded(self.inputs[0], self._width)

    def open(self, context: Context, state: State) -> Cursor:
        if not (prefix := os.fsdecode(context.value(self._filename).item())):
            return super().open(context, state)
        path, state = prefix + self._suffix, state or {"given": 0}
        kinds = [(spec.dtype.name, spec.shape.rank) for spec in self.layout.components]
        seeds = [context.seeds.get(id(stage)) for stage in self.walk() if stage.seed]
        ours = _Trailer(_MARK, VERSION, _checksum(kinds), _checksum(seeds), 0)
        found, given, order = _trailer_of(path), state["given"], state.get("order")
        if found and found.layout != ours.layout:
            raise errors.FailedPreconditionError(
                f"{path} holds elements of other dtypes or ranks than {self.layout.structure}: "
                "delete it, or give this cache another name"
            )
        if found and order in (None, found.order):
            return _Giving(Feed.of(self._reader(path, found, given), context, None), found, given)
        if order not in (None, ours.order):
            raise errors.FailedPreconditionError(
                f"{path} has been deleted or replaced since the state was saved, and the "
                "pipeline would make it with other random numbers"
            )
        # The epoch is fixed, so that a resumed iterator fills the cache in the same order.
        feed = Feed.of(self._encoded, context._replace(epoch=0, branch=0), None)
        return _Filling(feed, ours, given, None if found else path)

    def _reader(self, path: str, trailer: _Trailer, given: int) -> Stage:
        with building(None):
            grouped = GroupedFormat(self._width, "", trailer.end)
            groups = groups_in("cache", Tensors(os.fsencode(path)), self.layout, grouped)
            return decoded(Skip(groups, given) if given else groups, self.layout)


def _checksum(value: Any) -> int:
    return zlib.crc32(ascii(value).encode())


def _selection_digest(stage: Stage) -> int:
    return _checksum([details_digest(s) for s in stage.walk() if s.settings() or s.details()])


def _trailer_of(path: str) -> _Trailer | None:
    if (stat := files.stat_if_there(path)) is None:
        return None
    size = _TRAILER.size + FRAMING_BYTES
    end = max(stat.length - size, 0)
    with records.open_source(path) as source:
        framed = np.asarray(Window(source).load(end, size, size)[:size]).tobytes()
    content = framed[HEADER_BYTES:][: _TRAILER.size]
    if content.startswith(_MARK) and framed == _framing.frame(content):
        trailer = _Trailer(*_TRAILER.unpack(content))
        if trailer.version > VERSION:
            raise errors.UnimplementedError(
                f"{path} is a cache of version {trailer.version}, which needs a newer headrace"
            )
        if trailer.end == end:
            return trailer
    warnings.warn(f"{path} is not a whole cache, so it is made again", stacklevel=1)
    return None


def _remove_rivals(path: str) -> None:
    """Delete the hidden files of the other writers of a finished cache, who may be dead."""
    folder, name = urls.split(path)
    with suppress(errors.OpError):
        for other in files.listdir(folder or "."):
            if outputs.is_partial(other) and other.startswith(f".{name}."):
                files.remove(urls.join(folder, other))


class _Giving(Passing):
    """Its state is the same whether the elements come from the file or from the input."""

    def __init__(self, feed: Feed, trailer: _Trailer, given: int) -> None:
        super().__init__(feed)
        self._trailer, self._given = trailer, given

    def next(self, limit: int) -> Chunk | Failure | None:
        item = self.input.take(min(limit, MOST_ELEMENTS))
        if item is not None:
            self._given += item.count if isinstance(item, Chunk) else 1
        return item

    def state(self) -> State:
        return {"given": self._given, "order": self._trailer.order}


class _Filling(_Giving):
    """Writes under a hidden name. A pass that fails or ends early leaves nothing."""

    def __init__(self, feed: Feed, trailer: _Trailer, given: int, path: str | None) -> None:
        super().__init__(feed, trailer, 0)
        self._path, self._to_skip = path, given
        self._writing = ExitStack()
        self._writer: records.RecordWriter | None = None
        self._size = 0
        if path is not None:
            files.makedirs(urls.split(path)[0] or ".")
            self._writer = records.RecordWriter(
                self._writing.enter_context(records.replacing(path))
            )

    def next(self, limit: int) -> Chunk | Failure | None:
        while self._given < self._to_skip and self._written(self._to_skip - self._given):
            pass
        return self._written(limit)

    def _written(self, limit: int) -> Chunk | Failure | None:
        item = super().next(limit)
        if item is None:
            self._publish()
        elif isinstance(item, Failure):
            self._abandon()  # A later pass must not lack this element in silence.
        else:
            groups: Any = item.columns[-1].stacked()
            if self._writer:
                self._writer.write_many(groups)
                self._size += int(groups.lengths.sum()) + groups.size * FRAMING_BYTES
            return Chunk(item.columns[:-1], item.origins)
        return item

    def _publish(self) -> None:
        writer, self._writer = self._writer, None
        if writer is None or self._path is None:
            return
        writer.write(_TRAILER.pack(*self._trailer._replace(end=self._size)))
        writer.close()
        try:
            self._writing.close()
        except errors.NotFoundError:
            if not files.exists(self._path):
                warnings.warn(f"{self._path} was deleted while it was written", stacklevel=1)
        _remove_rivals(self._path)

    def _abandon(self) -> None:
        writer, self._writer = self._writer, None
        if writer is not None:
            with suppress(errors.OpError), self._writing:
                writer.close()
                raise errors.CancelledError("the pass did not reach its end")

    def state(self) -> State:
        return super().state() | {"given": max(self._given, self._to_skip)}

    def close(self) -> None:
        self._abandon()
        super().close()
