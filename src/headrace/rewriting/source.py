"""From a function's code to its syntax tree, and from a changed tree back to code."""

from __future__ import annotations
import __future__

import ast
import copy
import dis
import inspect
import linecache
import warnings
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from types import CodeType
from typing import Any, NamedTuple

_FUTURE_FLAGS = __future__.annotations.compiler_flag
_OWN_NAME = "<function>"
# How a call is compiled depends on whether the same file imports the name that is called.
_CALL_PLUMBING = {"PUSH_NULL", "EXTENDED_ARG", "NOP", "COPY_FREE_VARS"}


class Definition(NamedTuple):
    """A `def` or a `lambda`, and the class that it lies in, which mangles its private names."""

    node: Any
    class_name: str | None


def definition_of(code: CodeType, namespace: dict[str, Any]) -> Definition | None:
    """A new tree of the source that gave this code. None if that is gone or has been edited."""
    for refresh in (False, True):
        if refresh:
            linecache.checkcache(code.co_filename)
        text = "".join(linecache.getlines(code.co_filename, namespace))
        for found in _definitions_in(text).get((code.co_firstlineno, code.co_name), ()):
            # Test runners rewrite `assert`, so that code with one differs from its source.
            asserts = any(isinstance(node, ast.Assert) for node in ast.walk(found.node))
            if asserts or [*_steps(compiled(found, code))] == [*_steps(code)]:
                return found._replace(node=copy.deepcopy(found.node))
    return None


@lru_cache(32)
def _definitions_in(text: str) -> dict[tuple[int, str], list[Definition]]:
    """The functions in a file, by the first line and the name that their code has."""
    found = defaultdict(list)
    with warnings.catch_warnings(action="ignore"):
        pending: list[tuple[Any, str | None]] = [(ast.parse(text), None)]
    while pending:
        node, class_name = pending.pop()
        if isinstance(node, ast.Lambda):
            found[node.lineno, "<lambda>"].append(Definition(node, class_name))
        elif isinstance(node, ast.FunctionDef):
            line = min([node.lineno, *[each.lineno for each in node.decorator_list]])
            found[line, node.name].append(Definition(node, class_name))
        inside = node.name if isinstance(node, ast.ClassDef) else class_name
        pending += [(child, inside) for child in ast.iter_child_nodes(node)]
    return found


def _steps(code: CodeType) -> Iterator[Any]:
    """What the code does and where in its file, in terms that do not depend on the rest of it."""
    for step in dis.get_instructions(code):
        if isinstance(step.argval, CodeType):
            is_class = not step.argval.co_flags & inspect.CO_OPTIMIZED
            yield from [step.argval.co_name] if is_class else _steps(step.argval)
        elif step.opname not in _CALL_PLUMBING:
            operand = None if step.opcode in dis.hasjrel else step.argval
            name = step.opname.replace("LOAD_METHOD", "LOAD_ATTR")
            place = step.positions and step.positions[1::2]
            yield name, operand if isinstance(operand, frozenset) else repr(operand), place


def compiled(definition: Definition, like: CodeType, free: Sequence[str] = ()) -> CodeType:
    """The definition's code, with the names and the free variables of `like`, and these too."""
    node, class_name = definition
    if isinstance(node, ast.Lambda):
        statement: Any = ast.Expr(node)
    else:
        # Under its own name it would hide the global through which it calls itself.
        statement = copy.copy(node)
        statement.name = _OWN_NAME
    outer: Any = ast.parse("def enclosing(): pass").body[0]
    outer.args.args = [ast.arg(name) for name in [*like.co_freevars, *free]]
    outer.body = [statement]
    if class_name:
        owner: Any = ast.parse("class owner: pass").body[0]
        owner.name, owner.body, outer = class_name, [outer], owner
    module = ast.fix_missing_locations(ast.Module([outer], []))
    with warnings.catch_warnings(action="ignore"):
        flags = like.co_flags & _FUTURE_FLAGS
        code = compile(module, like.co_filename, "exec", flags, dont_inherit=True)
    while code.co_name not in (_OWN_NAME, "<lambda>"):
        # A function's code comes after that of its decorators, defaults and annotations.
        code = [each for each in code.co_consts if isinstance(each, CodeType)][-1]
    return _renamed(code, code.co_qualname, like.co_qualname).replace(co_name=like.co_name)


def _renamed(code: CodeType, old: str, new: str) -> CodeType:
    constants = [
        _renamed(each, old, new) if isinstance(each, CodeType) else each for each in code.co_consts
    ]
    name = code.co_qualname.replace(old, new, 1)
    return code.replace(co_qualname=name, co_consts=tuple(constants))
