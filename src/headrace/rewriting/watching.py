"""Notices each way in which rewritten code changes a Python object."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from headrace.graph.tracing import current_attempt, users_frame
from headrace.rewriting.blocks import open_blocks
from headrace.rewriting.changes import CONTAINERS, Changes, Revocable
from headrace.rewriting.libraries import is_library
from headrace.rewriting.places import Attribute, Item, Place

_CHANGING_METHODS = {
    *("add", "append", "appendleft", "extend", "extendleft", "insert", "setdefault", "update"),
    *("clear", "discard", "pop", "popitem", "popleft", "remove", "subtract"),
    *("difference_update", "intersection_update", "symmetric_difference_update"),
    *("fill", "put", "reverse", "rotate", "sort", "__setitem__", "__delitem__"),
}
_CHANGING_MODULES = {"heapq", "bisect", "operator", "random", "numpy"}
"""Libraries with functions that change an argument in place."""


def _accounts(caller: Any) -> Iterator[tuple[Changes, bool]]:
    """Each account that is being kept, and whether it is that of a block in this Python frame."""
    for block in open_blocks():
        yield block.changes, caller is not None and block.caller is caller
    if isinstance(attempt := current_attempt(), Revocable):
        yield attempt.changes, False


def _check_is_own(owner: Any) -> None:
    """Refuse a change to the stand-in for one of two containers, while variables hold both."""
    attempt = current_attempt()
    if isinstance(attempt, Revocable) and id(owner) in attempt.stand_ins:
        _, sides = attempt.stand_ins[id(owner)]
        held = {id(value) for value in users_frame().f_locals.values()}
        if len(held.intersection(map(id, sides))) == 2:
            attempt.refuse("it changes a list or a dict that a tensor has chosen")


def note_write(place: Place, caller: Any = None) -> None:
    """The code of a Python frame is about to write to a place."""
    _check_is_own(place.owner)
    for changes, is_direct in _accounts(caller):
        changes.note(place, is_direct)


def note_change(owner: Any, caller: Any = None) -> None:
    """It is about to change an object in place."""
    _check_is_own(owner)
    for changes, is_direct in _accounts(caller):
        changes.watch(owner, is_direct)


def note_operand(value: Any, caller: Any) -> Any:
    """The value is on the left of an operator such as `+=`."""
    if isinstance(value, CONTAINERS):
        note_change(value, caller)
    return value


def note_call(name: str, owner: Any) -> None:
    """A method of an object is about to be called."""
    if name in _CHANGING_METHODS and isinstance(owner, CONTAINERS):
        note_change(owner)


def watching_arguments(function: Any) -> Any:
    """What to call in place of a library's function, whose own writes cannot be seen."""
    if next(open_blocks(), None) is None or isinstance(function, type):
        return function
    module = getattr(function, "__module__", None) or type(function).__module__
    if type(getattr(function, "__self__", None)).__module__.startswith("numpy.random"):
        module = "numpy"
    if str(module).lstrip("_").partition(".")[0] not in _CHANGING_MODULES or not is_library(module):
        return function

    def call(*arguments: Any, **keywords: Any) -> Any:
        for each in (*arguments, *keywords.values()):
            if not isinstance(each, np.ndarray) or each.flags.writeable:
                note_operand(each, None)
        return function(*arguments, **keywords)

    return call


def note_loop(iterator: Iterator[Any]) -> None:
    """A `for` is about to go through an iterator."""
    note_change(iterator)
    if isinstance(attempt := current_attempt(), Revocable):
        attempt.used_up.append(iterator)


def _setattr(owner: Any, name: str, value: Any, /) -> None:
    note_write(Attribute(owner, name))
    setattr(owner, name, value)


def _delattr(owner: Any, name: str, /) -> None:
    note_write(Attribute(owner, name))
    delattr(owner, name)


def _next(iterator: Any, /, *default: Any) -> Any:
    if not hasattr(type(iterator), "_traced_steps"):
        note_change(iterator)
    return next(iterator, *default)


WATCHED_BUILTINS: dict[Any, Any] = {setattr: _setattr, delattr: _delattr, next: _next}


class WatchedItems:
    """Stands for an object while one of its items is assigned or deleted."""

    def __init__(self, owner: Any, caller: Any) -> None:
        self._owner, self._caller = owner, caller

    def __getitem__(self, index: Any) -> Any:
        return note_operand(self._owner[index], self._caller)

    def __setitem__(self, index: Any, value: Any) -> None:
        self._note(index, keeps_order=True)
        self._owner[index] = value

    def __delitem__(self, index: Any) -> None:
        self._note(index, keeps_order=False)
        del self._owner[index]

    def _note(self, index: Any, keeps_order: bool) -> None:
        owner = self._owner
        if isinstance(owner, Mapping):
            note_write(Item(owner, index), self._caller)
        elif isinstance(owner, list) and isinstance(index, int) and keeps_order and owner:
            note_write(Item(owner, index % len(owner)), self._caller)
        else:
            note_change(owner, self._caller)


class WatchedAttributes:
    """Stands for an object while one of its attributes is assigned or deleted."""

    def __init__(self, owner: Any, caller: Any) -> None:
        object.__setattr__(self, "_watched", (owner, caller))

    def __getattribute__(self, name: str) -> Any:
        owner, caller = object.__getattribute__(self, "_watched")
        return note_operand(getattr(owner, name), caller)

    def __setattr__(self, name: str, value: Any) -> None:
        owner, caller = object.__getattribute__(self, "_watched")
        note_write(Attribute(owner, name), caller)
        setattr(owner, name, value)

    def __delattr__(self, name: str) -> None:
        owner, caller = object.__getattribute__(self, "_watched")
        note_write(Attribute(owner, name), caller)
        delattr(owner, name)
