"""The saved state of an iterator, and the checks that it belongs to this pipeline and these files.

Stored states must load in every later release. Raise VERSION for any change to what a cursor
saves or to how random keys are made, and convert the older form in `_upgraded`.
"""

from __future__ import annotations

import json
import zlib
from collections.abc import Iterator
from itertools import zip_longest
from typing import Any, NamedTuple

from headrace import errors
from headrace.data.checkpoint import digests
from headrace.data.engine.stage import Stage, State
from headrace.data.engine.traits import Trait
from headrace.data.stages.prefetch import PREFETCHED, is_prefetched

VERSION = 2


class Place(NamedTuple):
    """All that decides what an iterator gives next."""

    epoch: int
    seeds: list[int]
    position: State
    ended: bool


class Checkpoints:
    """Writes and reads the states of one pipeline. What is slow to find out is found out once."""

    def __init__(self, stage: Stage) -> None:
        self._stage = stage
        self._stages = [each for each in stage.walk() if Trait.ONLY_TUNES not in each.traits]
        self._pipeline = list(map(digests.signature_of, self._stages))
        self._details = list(map(digests.details_digest, self._stages))
        self._functions = list(map(digests.function_digest, self._stages))
        self._stamps: dict[str, list[int] | None] = {}
        self._known_files: list[int] | None = None

    def save(self, place: Place) -> dict[str, Any]:
        """The state as new plain data."""
        place = place._replace(position=_without_prefetch(place.position))
        self._known_files = self._known_files or digests.files_digest(self._stage)
        text = _text_of(
            {
                "version": VERSION,
                "pipeline": self._pipeline,
                "details": self._details,
                "build": digests.build_digest(),
                "functions": self._functions,
                "files": {path: self._stamp(path) for path in _open_files(place.position)},
                "known_files": self._known_files,
                **place._asdict(),
            }
        )
        return json.loads(text) | {"checksum": zlib.crc32(text.encode())}

    def load(self, state: Any) -> Place:
        """The place in a saved state, unless that is for another pipeline or other files."""
        state = _upgraded(_intact(state))
        self._check_pipeline(state)
        self._check_files(state)
        # A changed file also changes how files are dealt, and is the better thing to report.
        if state["details"] is not None:
            self._check_digests(state["details"], self._details, "other settings")
        return Place(*[state[field] for field in Place._fields])

    def _check_pipeline(self, state: dict[str, Any]) -> None:
        for saved, ours in zip_longest(state["pipeline"], self._pipeline, fillvalue="nothing"):
            if saved != ours:
                raise errors.InvalidArgumentError(
                    f"the state is from another pipeline: that had {saved} where this has {ours}"
                )
        if state["build"] == digests.build_digest():
            self._check_digests(state["functions"], self._functions, "another function")

    def _check_digests(self, saved: list[int], ours: list[int], difference: str) -> None:
        for at, (one, other) in enumerate(zip(saved, ours, strict=True)):
            if one != other:
                raise errors.InvalidArgumentError(
                    f"the state is from another pipeline: that had {difference} in "
                    f"{self._stages[at].name}, which is stage {at + 1}"
                )

    def _check_files(self, state: dict[str, Any]) -> None:
        self._stamps.clear()
        for path, stamp in state["files"].items():
            if self._stamp(path) != stamp:
                raise errors.FailedPreconditionError(
                    f"{path} has changed since the state was saved"
                )
        self._known_files = digests.files_digest(self._stage)
        if state["known_files"] != self._known_files:
            raise errors.FailedPreconditionError(
                f"one of the pipeline's {state['known_files'][0]} files has changed since the "
                "state was saved"
            )

    def _stamp(self, path: str) -> list[int] | None:
        if path not in self._stamps:
            self._stamps[path] = digests.file_stamp(path)
        return self._stamps[path]


def _text_of(state: dict[str, Any]) -> str:
    return json.dumps(state, sort_keys=True)


def _intact(state: Any) -> dict[str, Any]:
    """A copy of the state, if it is just as `save` gave it."""
    if not isinstance(state, dict) or type(state.get("version")) is not int:
        raise errors.InvalidArgumentError("this is not the state of a headrace iterator")
    if state["version"] > VERSION:
        raise errors.InvalidArgumentError(
            f"the state has version {state['version']}, which needs a newer headrace"
        )
    damaged = errors.InvalidArgumentError(
        "the state is damaged: it does not match its checksum. Store it whole, with its 64-bit "
        "integers exact, as json, pickle and torch.save do"
    )
    try:
        text = _text_of({key: value for key, value in state.items() if key != "checksum"})
    except (TypeError, ValueError) as error:
        raise damaged from error
    if zlib.crc32(text.encode()) != state.get("checksum"):
        raise damaged
    return json.loads(text)


def _upgraded(state: dict[str, Any]) -> dict[str, Any]:
    """The state in the current version. What an earlier one did not record is not checked."""
    if state["version"] == 1:
        state |= {"version": 2, "details": None, "ended": False}
    return state


def _without_prefetch(state: State) -> State:
    """The same place, as the pipeline would state it if it had no `prefetch`."""
    if type(state) is list:
        return list(map(_without_prefetch, state))
    if type(state) is not dict:
        return state
    while is_prefetched(state.get("state")):
        inner = state["state"][PREFETCHED]
        state = {"state": inner["state"], "skip": inner["skip"] + state["skip"]}
    return {key: _without_prefetch(part) for key, part in state.items()}


def _open_files(state: State) -> Iterator[str]:
    if isinstance(state, dict) and state.get("file"):
        yield state["file"]
    if isinstance(state, dict | list):
        for part in state.values() if isinstance(state, dict) else state:
            yield from _open_files(part)
