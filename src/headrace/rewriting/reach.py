"""Which objects some code can get at."""

from __future__ import annotations

import functools
from collections.abc import Iterable, Iterator
from contextlib import suppress
from types import CellType, CodeType, FunctionType, MethodType, ModuleType
from typing import Any

from headrace.rewriting.libraries import is_library

_ATOMS = {type(None), bool, int, float, str, bytes}


def objects_within(roots: Iterable[Any], through_names: bool = False) -> dict[int, Any]:
    """The roots and all in their items, attributes and closures, by their ids.

    `through_names` adds the classes of these, and the globals that their functions name.
    """
    found: dict[int, Any] = {}
    pending = list(roots)
    while pending:
        value = pending.pop()
        if id(value) not in found:
            found[id(value)] = value
            pending += [part for part in _parts(value, through_names) if type(part) not in _ATOMS]
    return found


def _parts(value: Any, through_names: bool) -> Iterator[Any]:
    kind = type(value)
    if kind is FunctionType:
        yield from (value.__closure__, value.__defaults__, value.__kwdefaults__, vars(value))
        if through_names and not is_library(value.__globals__.get("__name__")):
            yield from named_by(value.__code__, value.__globals__)
    elif kind is CellType:
        with suppress(ValueError):
            yield value.cell_contents
    elif kind in (MethodType, classmethod, staticmethod):
        yield from (value.__func__, getattr(value, "__self__", None))
    elif kind is functools.partial:
        yield from (value.func, value.args, value.keywords)
    elif issubclass(kind, type):
        if through_names and not is_library(value.__module__):
            yield from (*vars(value).values(), *value.__bases__)
    elif not issubclass(kind, ModuleType) and not kind.__module__.startswith("headrace."):
        if issubclass(kind, dict | list | tuple):
            yield from dict.values(value) if issubclass(kind, dict) else value
        yield kind
        # Past any `__getattr__`, which may make new objects without end.
        for name in ("__dict__", *getattr(kind, "__slots__", ())):
            with suppress(AttributeError, TypeError):
                yield object.__getattribute__(value, name)


def named_by(code: CodeType, namespace: dict[str, Any]) -> Iterator[Any]:
    """The globals that the code names, and what it names in those that are modules."""
    names, namespaces, seen = set(_names_in(code)), [namespace], set()
    while namespaces:
        space = namespaces.pop()
        for value in [space[name] for name in names if name in space]:
            if not issubclass(type(value), ModuleType):
                yield value
            elif id(value) not in seen:
                seen.add(id(value))
                namespaces.append(vars(value))


def _names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if type(constant) is CodeType:
            yield from _names_in(constant)
