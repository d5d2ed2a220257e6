"""Questions about syntax trees, and short ways to make their nodes."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator
from typing import Any

# No identifier can clash with these two, and no class mangles them.
HOOKS = "<hooks>"
FRAME = "<frame>"

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
_JUMPS = (ast.Return, ast.Break, ast.Continue)
_LOOPS = (ast.For, ast.While)


def in_scope(nodes: Iterable[ast.AST]) -> Iterator[Any]:
    """The nodes and all below them, but for the bodies of functions and classes."""
    pending: list[Any] = list(nodes)
    while pending:
        node = pending.pop()
        yield node
        for field, value in ast.iter_fields(node):
            has_own_scope = field == "body" and isinstance(node, (*_FUNCTIONS, ast.ClassDef))
            if not has_own_scope and (field != "target" or type(node) is not ast.comprehension):
                children = value if isinstance(value, list) else [value]
                pending += [child for child in children if isinstance(child, ast.AST)]


def has(kinds: Any, nodes: Iterable[ast.AST]) -> bool:
    """Whether a node of these classes is in the scope of the nodes."""
    return any(isinstance(node, kinds) for node in in_scope(nodes))


def assigned_names(nodes: Iterable[ast.AST]) -> list[str]:
    """The variables that the nodes may assign or delete."""
    names: set[str | None] = set()
    for node in in_scope(nodes):
        match node:
            case ast.Name(ctx=ast.Store() | ast.Del()):
                names.add(node.id)
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef() | ast.ExceptHandler():
                names.add(node.name)
            case ast.MatchAs() | ast.MatchStar():
                names.add(node.name)
            case ast.MatchMapping():
                names.add(node.rest)
            case ast.alias():
                names.add(node.asname or node.name.partition(".")[0])
    return sorted(filter(None, names))


def may_jump(statements: Iterable[ast.AST], kinds: Any = _JUMPS) -> bool:
    """Whether a `return`, `break` or `continue` may leave these statements."""
    for statement in statements:
        if isinstance(statement, kinds):
            return True
        if isinstance(statement, _LOOPS):
            if may_jump(statement.body, ast.Return) or may_jump(statement.orelse, kinds):
                return True
        elif not isinstance(statement, (*_FUNCTIONS, ast.ClassDef, ast.expr)) and may_jump(
            ast.iter_child_nodes(statement), kinds
        ):
            return True
    return False


def always_jumps(statements: list[ast.stmt]) -> bool:
    """Whether every way through the statements plainly ends in a jump."""
    last = statements[-1] if statements else None
    if isinstance(last, ast.If):
        return always_jumps(last.body) and always_jumps(last.orelse)
    return isinstance(last, _JUMPS)


def name(identifier: str) -> ast.Name:
    """A variable that is read."""
    return ast.Name(identifier, ast.Load())


def call(owner: str, method: str, *arguments: Any) -> ast.Call:
    """`owner.method(arguments)`. Arguments that are no nodes become constants."""
    nodes: Any = [each if isinstance(each, ast.AST) else ast.Constant(each) for each in arguments]
    return ast.Call(ast.Attribute(name(owner), method, ast.Load()), nodes, [])


def function_of(body: ast.expr, *parameters: str) -> ast.Lambda:
    """`lambda parameters: body`."""
    arguments = ast.arguments([], [ast.arg(each) for each in parameters], None, [], [], None, [])
    return ast.Lambda(arguments, body)


def mention(names: Iterable[str]) -> ast.Lambda:
    """A function that reads the variables, so that its closure and globals give access to them."""
    return function_of(ast.Tuple([name(each) for each in names], ast.Load()))


def at_start_of(original: Any, made: Any) -> Any:
    """The new node, placed where the original begins, so that tracebacks show that line."""
    made.lineno = made.end_lineno = original.lineno
    made.col_offset = made.end_col_offset = original.col_offset
    return made
