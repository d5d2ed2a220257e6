"""Gives each function that a traced function calls in its rewritten form."""

from __future__ import annotations

import functools
import os
import sys
from importlib import import_module
from types import BuiltinFunctionType, CellType, CodeType, FunctionType, MethodType
from typing import Any

from headrace.graph.graph import current_graph
from headrace.graph.tracing import current_attempt
from headrace.rewriting import source, statements
from headrace.rewriting.builtins import REPLACEMENTS
from headrace.rewriting.syntax import HOOKS

# These never branch on a user's tensor, and reading their source would only take time.
_LIBRARIES = ("headrace", "numpy", "absl", "jax", "matplotlib", "pandas", "PIL", "scipy", "torch")
_KEPT_MODULES = tuple(f"{name}." for name in (*_LIBRARIES, "tensorflow_datasets.core"))
_STANDARD_LIBRARY = os.path.dirname(os.__file__) + os.sep
_MOST_REMEMBERED = 4096
_rewritten: dict[tuple[CodeType, str], CodeType | None] = {}


def is_rewriting() -> bool:
    """Whether this thread is building a graph in which Python's control flow becomes ops."""
    return current_graph() is not None and current_attempt().rewrites


def converted(function: Any) -> Any:
    """What to call in place of `function`. Outside graphs, and without source, that is itself."""
    kind = type(function)
    if kind is BuiltinFunctionType or kind is type:
        is_replaced = function in REPLACEMENTS and is_rewriting()
        return REPLACEMENTS[function] if is_replaced else function
    if not is_rewriting():
        return function
    if kind is FunctionType:
        return _converted_function(function)
    if kind is MethodType:
        return MethodType(converted(function.__func__), function.__self__)
    if kind is functools.partial:
        return functools.partial(converted(function.func), *function.args, **function.keywords)
    method = next((vars(base)["__call__"] for base in kind.__mro__ if "__call__" in vars(base)), 0)
    return MethodType(converted(method), function) if type(method) is FunctionType else function


def _converted_function(function: FunctionType) -> FunctionType:
    code = _rewritten_code(function)
    if code is None:
        return function
    cells = dict(zip(function.__code__.co_freevars, function.__closure__ or (), strict=True))
    cells[HOOKS] = CellType(import_module("headrace.rewriting.hooks"))
    closure = tuple(cells[name] for name in code.co_freevars)
    twin = FunctionType(code, function.__globals__, None, function.__defaults__, closure)
    twin.__kwdefaults__ = function.__kwdefaults__
    return twin


def _rewritten_code(function: FunctionType) -> CodeType | None:
    code = function.__code__
    path, module = code.co_filename, f"{function.__globals__.get('__name__')}."
    is_standard = path.startswith(_STANDARD_LIBRARY) and "-packages" not in path
    if is_standard or module.startswith(_KEPT_MODULES):
        return None
    if HOOKS in code.co_freevars:
        return None  # It was rewritten together with the function that made it.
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
    return map(converted(function), *iterables, **keywords)


def _locals() -> dict[str, Any]:
    variables = sys._getframe(1).f_locals
    return {name: value for name, value in variables.items() if not name.startswith("<")}


REPLACEMENTS.update({map: _map, locals: _locals})
