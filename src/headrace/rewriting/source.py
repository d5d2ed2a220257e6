"""From a function's code to its syntax tree, and from a changed tree back to code."""

from __future__ import annotations
import __future__

import ast
import copy
import linecache
import sys
import warnings
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from types import CodeType
from typing import Any, NamedTuple

_FUTURE_FLAGS = __future__.annotations.compiler_flag
_OWN_NAME = "<function>"


class Definition(NamedTuple):
    """A `def` or a `lambda`, and the class that it lies in, which mangles its private names."""

    node: Any
    class_name: str | None


def definition_of(code: CodeType, namespace: dict[str, Any]) -> Definition | None:
    """A new tree of the source that gave this code. None if that is gone or has been edited."""
    for refresh in (False, True):
        if refresh:
            linecache.checkcache(code.co_filename)
        text = "".join(linecache.getlines(code.co_filename, namespace)) or _command(code)
        with suppress(SyntaxError, ValueError):
            if found := _parsed(text, code.co_flags & _FUTURE_FLAGS).definition_of(code):
                return found._replace(node=copy.deepcopy(found.node))
    return None


def _command(code: CodeType) -> str:
    """The text after `python -c`, if the code may have come from there."""
    if code.co_filename != "<string>" or sys.argv[:1] != ["-c"]:
        return ""
    return "".join(sys.orig_argv[-len(sys.argv) :][:1])


class _File:
    """The functions in a file or a notebook's cell."""

    def __init__(self, text: str, flags: int) -> None:
        self._flags = flags | ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
        self._tree: Any = _compile(text, "", self._flags | ast.PyCF_ONLY_AST)
        self._outlines = _outlines_in(_compile(text, "", self._flags))
        self._definitions: dict[tuple[int, str], list[Definition]] = defaultdict(list)
        pending: list[tuple[Any, str | None]] = [(self._tree, None)]
        while pending:
            node, class_name = pending.pop()
            if isinstance(node, ast.Lambda | ast.FunctionDef):
                key = _first_line(node), getattr(node, "name", "<lambda>")
                self._definitions[key].append(Definition(node, class_name))
            inside = node.name if isinstance(node, ast.ClassDef) else class_name
            pending += [(child, inside) for child in ast.iter_child_nodes(node)]

    def definition_of(self, code: CodeType) -> Definition | None:
        candidates = self._definitions.get((code.co_firstlineno, code.co_name), [])
        found = candidates[0] if len(candidates) == 1 else _lambda_of(code, candidates)
        return found if found and self._gives(code) else None

    def _gives(self, code: CodeType) -> bool:
        """Whether this text, and no earlier one, is what the code was compiled from."""
        outline = _outline(code)
        if outline in self._outlines:
            return True
        # Notebooks compile each statement by itself, and pytest rewrites `assert`.
        line = code.co_firstlineno
        around = [each for each in self._tree.body if _first_line(each) <= line <= each.end_lineno]
        alone = [_compile(ast.Module([each], []), "", self._flags) for each in around]
        return any(outline in _outlines_in(each) for each in alone) or _is_from_pytest(code)


def _is_from_pytest(code: CodeType) -> bool:
    inner = [each for each in code.co_consts if type(each) is CodeType]
    return "@pytest_ar" in code.co_names or any(map(_is_from_pytest, inner))


_parsed = lru_cache(32)(_File)


def _compile(source: Any, path: str, flags: int) -> Any:
    with warnings.catch_warnings(action="ignore"):  # They were given when it was first compiled.
        return compile(source, path, "exec", flags, dont_inherit=True)


def _first_line(node: Any) -> int:
    return min(each.lineno for each in [node, *getattr(node, "decorator_list", ())])


def _outline(code: CodeType) -> CodeType:
    """What the code does, without its table of positions, which patch releases of Python change."""
    constants = [_outline(each) if type(each) is CodeType else each for each in code.co_consts]
    return code.replace(co_linetable=b"", co_consts=tuple(constants))


def _outlines_in(module: CodeType) -> set[CodeType]:
    found, pending = set(), [_outline(module)]
    while pending:
        found.add(code := pending.pop())
        pending += [each for each in code.co_consts if type(each) is CodeType]
    return found


def _lambda_of(code: CodeType, candidates: list[Definition]) -> Definition | None:
    """Of the lambdas that begin on one line, the innermost that holds most of the code's steps."""
    places: Any = [place for place in code.co_positions() if None not in place]

    def fit(candidate: Definition) -> tuple[int, int]:
        body = candidate.node.body
        start, end = (body.lineno, body.col_offset), (body.end_lineno, body.end_col_offset)
        held = sum(start <= place[::2] and place[1::2] <= end for place in places)
        return held, candidate.node.col_offset

    best = max(candidates, key=fit, default=None)
    return best if best and fit(best)[0] else None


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
    code = _compile(module, like.co_filename, like.co_flags & _FUTURE_FLAGS)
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
