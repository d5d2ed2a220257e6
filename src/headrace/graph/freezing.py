"""Copies a function together with the Python values that it can see now.

Tracing reads those values once. A function that has to run for each element would read them
later, when a loop variable has moved on or a dict has been changed.
"""

from __future__ import annotations

import builtins
import copy
import functools
import inspect
import sys
import types
from typing import Any

import numpy as np

from headrace.graph.builtins import nested_code, replacements_for

_LIBRARIES = {"headrace", "numpy", *sys.stdlib_module_names}
_PLAIN_OBJECTS = ("SimpleNamespace", "Namespace")
_DEEPEST = 12


def frozen(function: Any) -> Any:
    """A copy of the function that later assignments do not reach, with symbolic builtins."""
    if isinstance(type(function).__call__, types.FunctionType):
        function = function.__call__
    return _Freezer().freeze_all(function)


def unfrozen(function: Any) -> Any:
    """The function that a frozen one was copied from, for callbacks, which see live values."""
    return getattr(function, "_frozen_from", function)


def _is_library(module_name: str | None) -> bool:
    return (module_name or "").partition(".")[0] in _LIBRARIES


class _Freezer:
    def __init__(self) -> None:
        self._copies: dict[int, Any] = {}
        self._depth = 0
        self._names: set[str] = set()
        """The names of globals and attributes that the functions met so far use."""
        self._owners: list[tuple[Any, Any]] = []
        """Objects and modules whose functions may be called, each with its copy."""

    def freeze_all(self, function: Any) -> Any:
        """Freeze the function, and the methods and modules' functions that it may call."""
        twin, count = self.freeze(function), 0
        while count < len(self._copies):
            count = len(self._copies)
            for original, owner in list(self._owners):
                self._freeze_members(original, owner)
        return twin

    def _freeze_members(self, original: Any, twin: Any) -> None:
        is_module = isinstance(original, types.ModuleType)
        for name in self._names.intersection(dir(original)):
            member = inspect.getattr_static(original, name, None)
            is_method = not is_module and name not in vars(original)
            if isinstance(member, staticmethod):
                vars(twin)[name] = self.freeze(member.__func__)
            elif isinstance(member, types.FunctionType):
                function = self.freeze(member)
                vars(twin)[name] = types.MethodType(function, twin) if is_method else function

    def freeze(self, value: Any) -> Any:
        if id(value) in self._copies or self._depth > _DEEPEST:
            return self._copies.get(id(value), value)
        self._depth += 1
        try:
            return self._copied(value)
        finally:
            self._depth -= 1

    def _copied(self, value: Any) -> Any:
        kind = type(value)
        if kind is types.FunctionType:
            return self._function(value)
        if kind is types.MethodType:
            return types.MethodType(self.freeze(value.__func__), self.freeze(value.__self__))
        if kind is types.ModuleType and not _is_library(value.__name__):
            return self._module(value)
        if kind is functools.partial:
            func, args, keywords = self._copied((value.func, value.args, value.keywords))
            return functools.partial(func, *args, **keywords)
        if kind in (list, tuple):
            return kind(map(self.freeze, value))
        if kind is dict:
            return {key: self.freeze(item) for key, item in value.items()}
        if isinstance(value, dict | set | np.ndarray) and not isinstance(value, np.memmap):
            return copy.copy(value)
        users_own = not _is_library(kind.__module__) and not hasattr(kind, "__del__")
        if isinstance(value, type) or not (users_own or kind.__name__ in _PLAIN_OBJECTS):
            return value
        return self._instance(value)

    def _instance(self, original: Any) -> Any:
        if not hasattr(original, "__dict__"):
            return original
        try:
            twin = self._copies[id(original)] = copy.copy(original)
        except TypeError:
            return original  # It wraps something that cannot be copied, such as an open file.
        vars(twin).update(self._copied(dict(vars(original))))
        self._owners.append((original, twin))
        return twin

    def _module(self, original: types.ModuleType) -> Any:
        """A copy of one of the user's own modules. Installed ones stay as they are."""
        path = vars(original).get("__file__")
        if path is None or "-packages" in path:
            return original
        twin = self._copies[id(original)] = types.ModuleType(original.__name__)
        vars(twin).update(vars(original))
        self._owners.append((original, twin))
        return twin

    def _function(self, original: types.FunctionType) -> Any:
        # A decorator from a library counts as the user's function that it wraps.
        if _is_library(original.__module__):
            return original
        code = original.__code__
        names = {**replacements_for(code), **original.__globals__, "__builtins__": builtins}
        used = {name for each in nested_code(code) for name in each.co_names}
        self._names |= used
        cells = tuple(types.CellType() for _ in original.__closure__ or ())
        twin = types.FunctionType(code, names, original.__name__, None, cells)
        self._copies[id(original)] = twin
        vars(twin).update(vars(original), _frozen_from=original)
        twin.__defaults__ = self.freeze(original.__defaults__)
        twin.__kwdefaults__ = self.freeze(original.__kwdefaults__)
        for name in used & original.__globals__.keys():
            names[name] = self.freeze(names[name])
        for cell, source in zip(cells, original.__closure__ or (), strict=True):
            if source != types.CellType():
                cell.cell_contents = self.freeze(source.cell_contents)
        return twin
