"""Keeps the Python values that a function can see now, for one that will run for each element.

Tracing reads those values once. A function that runs eagerly would read them later, when a loop
variable has moved on or a setting has been changed.
"""

from __future__ import annotations

import copy
import dis
import functools
import sys
import types
from collections.abc import Iterator
from typing import Any

import numpy as np

_LIBRARIES = {"headrace", "numpy", *sys.stdlib_module_names}
_PLAIN_OBJECTS = ("SimpleNamespace", "Namespace")
_DEEPEST = 12


class Frozen:
    """Calls a copy of the function, which has its own variables, containers and arrays.

    It has the user's objects themselves, so that `is` holds, but for those whose attributes were
    changed before its first call.
    """

    def __init__(self, function: Any) -> None:
        copier = _Copier({})
        self._copy = copier.copied(function)
        self._objects = copier.objects

    @functools.cached_property
    def _function(self) -> Any:
        return self.thawed()

    @property
    def contents(self) -> Any:
        """The copy, to be looked at and not called."""
        return vars(self).get("_copy") or self._function

    def thawed(self) -> Any:
        """A new copy of the function, whose calls leave this one as it is."""
        twins = {id(original): twin for original, twin in self._objects}
        unchanged = {
            id(twin): original
            for original, twin in self._objects
            if _is_same(original, twin, twins, set())
        }
        return _Copier(unchanged).copied(self._copy)

    def __call__(self, *arguments: Any) -> Any:
        return self._function(*arguments)

    def __getstate__(self) -> dict[str, Any]:
        return {"_function": self._function}


def unfrozen(function: Any) -> Any:
    """The function that a frozen one was copied from, for callbacks, which see live values."""
    return getattr(function, "_frozen_from", function)


def _is_same(value: Any, twin: Any, twins: dict[int, Any], seen: set[int]) -> bool:
    """Whether a value still equals the copy that was made of it. `twins` has objects' copies."""
    if value is twin or id(value) in seen or (callable(twin) and value is unfrozen(twin)):
        return True
    if type(value) is not type(twin):
        return False
    seen.add(id(value))
    if twins.get(id(value)) is twin:
        value, twin = vars(value), vars(twin)
    if isinstance(value, dict):
        return list(value) == list(twin) and all(
            _is_same(item, twin[key], twins, seen) for key, item in value.items()
        )
    if isinstance(value, list | tuple):
        pairs = zip(value, twin, strict=False)
        return len(value) == len(twin) and all(_is_same(*pair, twins, seen) for pair in pairs)
    if isinstance(value, np.ndarray):
        return value.tobytes() == twin.tobytes()
    return isinstance(value, set | str | bytes | int | float) and value == twin


def _is_library(module_name: str | None) -> bool:
    return (module_name or "").partition(".")[0] in _LIBRARIES


class _Copier:
    def __init__(self, copies: dict[int, Any]) -> None:
        self._copies = copies
        self._depth = 0
        self.objects: list[tuple[Any, Any]] = []
        """Each of the user's objects, with its copy."""

    def copied(self, value: Any) -> Any:
        if id(value) in self._copies or self._depth > _DEEPEST:
            return self._copies.get(id(value), value)
        self._depth += 1
        try:
            return self._copy(value)
        finally:
            self._depth -= 1

    def _copy(self, value: Any) -> Any:
        kind = type(value)
        if kind is types.FunctionType:
            # A decorator from a library counts as the user's function that it wraps.
            return value if _is_library(value.__module__) else self._function(value)
        if kind is types.MethodType:
            return types.MethodType(self.copied(value.__func__), self.copied(value.__self__))
        if kind is functools.partial:
            func, args, keywords = self._copy((value.func, value.args, value.keywords))
            return functools.partial(func, *args, **keywords)
        if kind in (list, tuple):
            return kind(map(self.copied, value))
        if kind is dict:
            return {key: self.copied(item) for key, item in value.items()}
        if isinstance(value, dict | set | np.ndarray) and not isinstance(value, np.memmap):
            return copy.copy(value)
        users_own = not _is_library(kind.__module__) and not hasattr(kind, "__del__")
        is_object = hasattr(value, "__dict__") and not isinstance(value, type)
        if is_object and (users_own or kind.__name__ in _PLAIN_OBJECTS):
            return self._object(value)
        return value

    def _object(self, original: Any) -> Any:
        try:
            twin = self._copies[id(original)] = copy.copy(original)
        except TypeError:
            return original  # It wraps something that cannot be copied, such as an open file.
        if twin is not original:
            vars(twin).update(self._copy(dict(vars(original))))
            self.objects.append((original, twin))
        return twin

    def _function(self, original: types.FunctionType) -> Any:
        code, names = original.__code__, dict(original.__globals__)
        cells = tuple(types.CellType() for _ in original.__closure__ or ())
        twin = types.FunctionType(code, names, original.__name__, None, cells)
        self._copies[id(original)] = twin
        vars(twin).update(vars(original), _frozen_from=unfrozen(original))
        twin.__defaults__ = self.copied(original.__defaults__)
        twin.__kwdefaults__ = self.copied(original.__kwdefaults__)
        for name in names.keys() & _globals_in(code):
            names[name] = self.copied(names[name])
        for cell, source in zip(cells, original.__closure__ or (), strict=True):
            if source != types.CellType():
                cell.cell_contents = self.copied(source.cell_contents)
        return twin


def _globals_in(code: types.CodeType) -> Iterator[str]:
    for step in dis.get_instructions(code):
        if step.opname == "LOAD_GLOBAL":
            yield step.argval
        elif isinstance(step.argval, types.CodeType):
            yield from _globals_in(step.argval)
