"""Copies a function together with the Python values that it can see now.

Tracing reads those values once. A function that has to run for each element would read them
later, when a loop variable has moved on or a dict has been changed.
"""

from __future__ import annotations

import builtins
import copy
import functools
import sys
import types
from typing import Any

import numpy as np

from headrace.graph.registry import find_op
from headrace.graph.tensor import Tensor

_LIBRARIES = {"headrace", "numpy", *sys.stdlib_module_names}
_PLAIN_OBJECTS = ("SimpleNamespace", "Namespace")
_DEEPEST = 12


def frozen(function: Any) -> Any:
    """A copy of the function that later assignments do not reach, in which `len` is symbolic."""
    return _Freezer().freeze(function)


def unfrozen(function: Any) -> Any:
    """The function that a frozen one was copied from, for callbacks, which see live values."""
    return getattr(function, "_frozen_from", function)


def _length(sized: Any) -> Any:
    if isinstance(sized, Tensor) and sized.shape.rank != 0 and sized.shape[0] is None:
        return find_op("Shape").apply(sized)[0]
    return len(sized)


def _is_library(module_name: str | None) -> bool:
    return (module_name or "").partition(".")[0] in _LIBRARIES


def _names_in(code: types.CodeType) -> set[str]:
    inner = [_names_in(each) for each in code.co_consts if isinstance(each, types.CodeType)]
    return set(code.co_names).union(*inner)


class _Freezer:
    def __init__(self) -> None:
        self._copies: dict[int, Any] = {}
        self._depth = 0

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
        return twin

    def _function(self, original: types.FunctionType) -> Any:
        # A decorator from a library counts as the user's function that it wraps.
        if _is_library(original.__module__):
            return original
        names = {"len": _length, **original.__globals__, "__builtins__": builtins}
        cells = tuple(types.CellType() for _ in original.__closure__ or ())
        twin = types.FunctionType(original.__code__, names, original.__name__, None, cells)
        self._copies[id(original)] = twin
        vars(twin).update(vars(original), _frozen_from=original)
        twin.__defaults__ = self.freeze(original.__defaults__)
        twin.__kwdefaults__ = self.freeze(original.__kwdefaults__)
        for name in _names_in(original.__code__) & original.__globals__.keys():
            names[name] = self.freeze(names[name])
        for cell, source in zip(cells, original.__closure__ or (), strict=True):
            if source != types.CellType():
                cell.cell_contents = self.freeze(source.cell_contents)
        return twin
