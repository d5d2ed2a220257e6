"""The constants that a Python function can see. They are all that is known of an untraced one."""

from __future__ import annotations

import dis
import functools
import sys
import types
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from headrace.graph.freezing import Frozen

_LIBRARIES = {"numpy", *sys.stdlib_module_names}


def constants_of(value: Any, seen: set[int]) -> Iterator[Any]:
    """The code and the unchanging values in and around a function, and in those that it calls.

    Lists, dicts, arrays and variables that it assigns are left out: they may be logs or counters.
    """
    if isinstance(value, str | bytes | int | float | complex | None):
        yield ascii(value)
    elif isinstance(value, frozenset):
        yield sorted(ascii(list(constants_of(item, set()))) for item in value)
    elif isinstance(value, tuple):
        for item in value:
            yield from constants_of(item, seen)
    elif isinstance(value, functools.partial):
        yield from constants_of((value.func, value.args, *sorted(value.keywords.items())), seen)
    elif isinstance(value, Frozen):
        yield from constants_of(value.contents, seen)
    elif isinstance(value, types.MethodType):
        yield from constants_of(value.__func__, seen)
    elif isinstance(value, types.CodeType):
        yield value.co_code
        yield from constants_of((value.co_names, value.co_consts), seen)
    elif isinstance(value, types.FunctionType) and id(value) not in seen:
        seen.add(id(value))
        if (value.__module__ or "").partition(".")[0] not in _LIBRARIES:
            yield from constants_of(_seen_by(value), seen)


def _seen_by(function: types.FunctionType) -> tuple[Any, ...]:
    code, cells = function.__code__, {}
    for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):  # The variable has no value yet.
            cells[name] = cell.cell_contents
    if (function.__module__ or "").partition(".")[0] == "headrace":
        return tuple(cells.values())  # It may wrap the user's function.
    steps = list(_steps_of(code))
    used = {step.argval for step in steps if step.opname == "LOAD_GLOBAL"}
    assigned = {step.argval for step in steps if step.opname in ("STORE_GLOBAL", "STORE_DEREF")}
    around = {name: function.__globals__.get(name) for name in used} | cells
    defaults = function.__defaults__, *sorted((function.__kwdefaults__ or {}).items())
    return code, defaults, *[around[name] for name in sorted(around.keys() - assigned)]


def _steps_of(code: types.CodeType) -> Iterator[dis.Instruction]:
    yield from dis.get_instructions(code)
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from _steps_of(constant)
