"""The saved state of an iterator, and the checks that it belongs to this pipeline and these files.

Stored states must load in every later release. Raise VERSION for any change to what a cursor
saves or to how random keys are made, and convert the older form in `Checkpoints.load`.
"""

from __future__ import annotations

import json
import os
import zlib
from collections.abc import Iterator
from typing import Any, NamedTuple

from headrace import errors, records
from headrace.data.engine.stage import Stage, State
from headrace.data.explain import signature_of

VERSION = 1

_SAMPLE_BYTES = 4096


class Place(NamedTuple):
    """All that decides what an iterator gives next."""

    epoch: int
    seeds: list[int]
    position: State


class Checkpoints:
    """Writes and reads the states of one pipeline."""

    def __init__(self, stage: Stage) -> None:
        self._pipeline = [signature_of(each) for each in stage.walk()]
        self._stamps: dict[str, list[int] | None] = {}

    def save(self, epoch: int, seeds: list[int], position: State) -> dict[str, Any]:
        """The state as new plain data."""
        place = Place(epoch, seeds, position)
        files = {path: self._stamp(path) for path in _open_files(place.position)}
        state = {"version": VERSION, "pipeline": self._pipeline, "files": files, **place._asdict()}
        return json.loads(json.dumps(state))

    def load(self, state: Any) -> Place:
        """The place in a saved state, unless that is for another pipeline or other files."""
        if not isinstance(state, dict) or not {"version", "pipeline"} <= state.keys():
            raise errors.InvalidArgumentError("this is not the state of a headrace iterator")
        if state["version"] > VERSION:
            raise errors.InvalidArgumentError(
                f"the state has version {state['version']}, which needs a newer headrace"
            )
        for saved, ours in zip(
            [*state["pipeline"], "nothing"], [*self._pipeline, "nothing"], strict=False
        ):
            if saved != ours:
                raise errors.InvalidArgumentError(
                    f"the state is from another pipeline: that had {saved} where this has {ours}"
                )
        self._stamps.clear()
        for path, stamp in state["files"].items():
            if self._stamp(path) != stamp:
                raise errors.FailedPreconditionError(
                    f"{path} has changed since the state was saved"
                )
        return Place(*json.loads(json.dumps([state[field] for field in Place._fields])))

    def _stamp(self, path: str) -> list[int] | None:
        if path not in self._stamps:
            self._stamps[path] = _stamp_of(path)
        return self._stamps[path]


def _stamp_of(path: str) -> list[int] | None:
    """The file's size and a checksum of both its ends. Its time is left out: copies change that."""
    if not records.files.is_url(path) and not os.path.isfile(path):
        return None
    size = records.files.size(path)
    with records.files.open_file(path, "rb") as file:
        head = file.read(_SAMPLE_BYTES)
        file.seek(max(size - _SAMPLE_BYTES, 0))
        return [size, zlib.crc32(head + file.read(_SAMPLE_BYTES))]


def _open_files(state: State) -> Iterator[str]:
    if isinstance(state, dict) and state.get("file"):
        yield state["file"]
    if isinstance(state, dict | list):
        for part in state.values() if isinstance(state, dict) else state:
            yield from _open_files(part)
