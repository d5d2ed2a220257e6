"""Gives each function that a traced function calls in its rewritten form."""

from __future__ import annotations

import functools
import sys
from importlib import import_module
from types import (
    BuiltinFunctionType,
    CellType,
    CodeType,
    FunctionType,
    MethodDescriptorType,
    MethodType,
)
from typing import Any

from headrace.graph.graph import current_graph
from headrace.graph.tracing import current_attempt
from headrace.rewriting import source, statements
from headrace.rewriting.builtins import REPLACEMENTS, are_datasets
from headrace.rewriting.libraries import is_library
from headrace.rewriting.syntax import HOOKS
from headrace.rewriting.watching import WATCHED_BUILTINS, note_call, watching_arguments

_MOST_REMEMBERED = 4096
_rewritten: dict[tuple[CodeType, str], CodeType | None] = {}


def is_rewriting() -> bool:
    """Whether this thread is building a graph in which Python's control flow becomes ops."""
    return current_graph() is not None and current_attempt().rewrites


def converted(function: Any) -> Any:
    """What to call in place of `function`. Outside graphs, and without source, that is itself."""
    if not is_rewriting():
        return function
    if (watched := watching_arguments(function)) is not function:
        return watched
    kind = type(function)
    if kind is BuiltinFunctionType or kind is MethodType:
        note_call(getattr(function, "__name__", ""), function.__self__)
    if kind is BuiltinFunctionType or kind is type:
        return REPLACEMENTS.get(function, function)
    if kind is MethodDescriptorType:
        return functools.partial(_unbound, function)
    if kind is FunctionType:
        return _converted_function(function)
    if kind is MethodType:
        return MethodType(converted(function.__func__), function.__self__)
    if kind is functools.partial:
        return functools.partial(converted(function.func), *function.args, **function.keywords)
    method = next((vars(base)["__call__"] for base in kind.__mro__ if "__call__" in vars(base)), 0)
    return MethodType(converted(method), function) if type(method) is FunctionType else function


def lacks_source(function: Any) -> bool:
    """Whether this is a user's function that can only be called as it is written."""
    if type(function) is functools.partial:
        return lacks_source(function.func)
    if type(function) is not FunctionType or _is_left_alone(function):
        return False
    return _rewritten_code(function) is None


def _unbound(method: Any, owner: Any, /, *arguments: Any, **keywords: Any) -> Any:
    note_call(method.__name__, owner)
    return method(owner, *arguments, **keywords)


def _is_left_alone(function: FunctionType) -> bool:
    # One that has the hooks was rewritten together with the function that made it.
    return (
        is_library(function.__globals__.get("__name__")) or HOOKS in function.__code__.co_freevars
    )


def _converted_function(function: FunctionType) -> FunctionType:
    code = None if _is_left_alone(function) else _rewritten_code(function)
    if code is None:
        return function
    cells = dict(zip(function.__code__.co_freevars, function.__closure__ or (), strict=True))
    cells[HOOKS] = CellType(import_module("headrace.rewriting.hooks"))
    closure = tuple(cells[name] for name in code.co_freevars)
    twin = FunctionType(code, function.__globals__, None, function.__defaults__, closure)
    twin.__kwdefaults__ = function.__kwdefaults__
    return twin


def _rewritten_code(function: FunctionType) -> CodeType | None:
    code, path = function.__code__, function.__code__.co_filename
    made = _rewritten.get((code, path), code)
    if made is code:
        if len(_rewritten) >= _MOST_REMEMBERED:
            _rewritten.clear()
        made = _rewritten[code, path] = _rewrite(code, function.__globals__)
    return made


def _rewrite(code: CodeType, namespace: dict[str, Any]) -> CodeType | None:
    try:
        definition = source.definition_of(code, namespace)
        if definition is None:
            return None
        statements.rewritten(definition.node, in_class="__class__" in code.co_freevars)
        return source.compiled(definition, code, [HOOKS])
    except (SyntaxError, RecursionError):
        return None  # The file holds something else now, or the code nests too deeply.


def _map(function: Any, /, *iterables: Any, **keywords: Any) -> Any:
    if are_datasets(iterables):
        return iterables[0].zip(iterables).map(function)
    return map(converted(function), *iterables, **keywords)


def _filter(function: Any, iterable: Any, /) -> Any:
    if are_datasets([iterable]):
        return iterable.filter(function)
    return filter(converted(function), iterable)


def _locals() -> dict[str, Any]:
    variables = sys._getframe(1).f_locals
    return {name: value for name, value in variables.items() if not name.startswith("<")}


REPLACEMENTS.update({map: _map, filter: _filter, locals: _locals})
REPLACEMENTS.update(WATCHED_BUILTINS)
