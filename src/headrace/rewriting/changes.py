"""Keeps account of what traced code does to Python's objects, so that it can be taken back."""

from __future__ import annotations

import copy
from collections import deque
from collections.abc import Hashable, Iterable, Iterator, MutableMapping
from contextlib import suppress
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from headrace.errors import OperatorNotAllowedInGraphError
from headrace.graph.tracing import Attempt
from headrace.rewriting.places import MISSING, Item, Place
from headrace.rewriting.reach import objects_within

CONTAINERS = (list, dict, set, deque, bytearray, np.ndarray)
"""Objects whose changes show in a comparison with a copy."""


class Write(NamedTuple):
    """A place that is written to, and what it held before."""

    place: Place
    before: Any
    is_direct: bool
    """Whether a block's own statements write to it, and not a function that they call."""


class Snapshot:
    """An object as it was before a change in place. One that is no container counts as changed."""

    def __init__(self, owner: Any) -> None:
        self.owner = owner
        self.is_direct = False
        self.has_items = isinstance(owner, list | dict)
        if self.has_items:
            self.held: Any = _items(owner)
        else:
            self.held = copy.copy(owner) if isinstance(owner, CONTAINERS) else None

    def changed_items(self) -> Iterator[Write]:
        """For a list or a dict: the items that are not as they were."""
        now = _items(self.owner)
        for index in self.held | now:
            before = self.held.get(index, MISSING)
            if before is not now.get(index, MISSING):
                yield Write(Item(self.owner, index), before, False)

    def has_changed(self) -> bool:
        """For any other object: whether it may differ."""
        owner, held = self.owner, self.held
        if isinstance(owner, np.ndarray):
            return owner.shape != held.shape or owner.tobytes() != held.tobytes()
        return held is None or list(map(id, owner)) != list(map(id, held))

    def restore(self) -> None:
        """For any other object: make it as it was, if that can be done."""
        owner: Any = self.owner
        if isinstance(owner, np.ndarray):
            owner[...] = self.held
        elif self.held is not None:
            owner.clear()
            (owner.update if isinstance(owner, set) else owner.extend)(self.held)


def _items(owner: Any) -> dict[Any, Any]:
    return dict(owner.items() if isinstance(owner, MutableMapping) else enumerate(owner))


class Changes:
    """The writes and the changes in place since it was made."""

    def __init__(self, places: Iterable[Place] = ()) -> None:
        self.writes: dict[Hashable, Write] = {
            place.key: Write(place, place.get(), True) for place in places
        }
        self.snapshots: dict[int, Snapshot] = {}

    def note(self, place: Place, is_direct: bool) -> None:
        """Take note of a place that is about to be written to."""
        earlier = self.writes.get(place.key)
        if earlier is None:
            snapshot = self.snapshots.get(id(place.owner))
            if snapshot and snapshot.has_items and isinstance(place, Item):
                earlier = Write(place, snapshot.held.get(place.index, MISSING), False)
            else:
                earlier = Write(place, place.get(), False)
        self.writes[place.key] = earlier._replace(is_direct=is_direct or earlier.is_direct)

    def watch(self, owner: Any, is_direct: bool) -> None:
        """Take note of an object that is about to be changed in place."""
        if id(owner) not in self.snapshots:
            self.snapshots[id(owner)] = Snapshot(owner)
        self.snapshots[id(owner)].is_direct |= is_direct

    def settle(self) -> None:
        """Turn the changes to lists and dicts into writes, and forget unchanged objects."""
        for key, snapshot in list(self.snapshots.items()):
            for write in snapshot.changed_items() if snapshot.has_items else ():
                self.writes.setdefault(write.place.key, write)
            if snapshot.has_items or not snapshot.has_changed():
                del self.snapshots[key]


class Revocable(Attempt):
    """An attempt at a function that may have to be called again, on the same Python values."""

    def __init__(self, function: Any, lenient: bool) -> None:
        super().__init__(lenient)
        self._function = function
        self.changes = Changes()
        self.used_up: list[Iterator[Any]] = []
        """The Python iterators that a `for` has gone through."""
        self.stand_ins: dict[int, tuple[Any, list[Any]]] = {}
        """By id: each container that stands for one of two, with those two."""
        self.plain_values: dict[int, Any] = {}
        """By id: each tensor that is a Python value in a plain call."""

    @cached_property
    def _lasting(self) -> dict[int, Any]:
        return objects_within([self._function], through_names=True)

    def lasts(self, owner: Any) -> bool:
        """Whether the object is one that the next call of the function would see again."""
        return id(owner) in self._lasting

    def revoke(self, reason: str) -> None:
        """Take back what the call has changed."""
        if any(map(self.lasts, self.used_up)):
            raise OperatorNotAllowedInGraphError(
                f"the function has to be called again, since {reason}, but its first call used up "
                "an iterator: give it a list"
            )
        self.changes.settle()
        for place, before, _ in reversed(self.changes.writes.values()):
            if place.get() is not before:
                with suppress(Exception):  # A property may take a value only once.
                    place.set(before)
        for snapshot in self.changes.snapshots.values():
            snapshot.restore()
