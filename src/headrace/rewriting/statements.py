"""Rewrites a function's statements, so that a `Frame` decides which blocks run, and how often.

The blocks stay in their function, with its variables and on their lines. `if c: A else: B` becomes

    if frame.enter(site, c, variables): A
    if frame.otherwise(site): B
    frame.join(site)

On a Python condition one block runs. On a tensor both do, each into a graph of its own.
"""

from __future__ import annotations

import ast
import copy
import itertools
from typing import Any

from headrace.rewriting import syntax
from headrace.rewriting.expressions import ExpressionRewriter
from headrace.rewriting.syntax import FRAME, HOOKS, at_start_of, call, may_jump

_DECLARATIONS = (ast.Global, ast.Nonlocal)


def rewritten(node: Any, in_class: bool) -> Any:
    """The `def` or `lambda`, changed in place."""
    parameters = [*node.args.posonlyargs, *node.args.args]
    first = parameters[0].arg if in_class and parameters else None
    if isinstance(node, ast.Lambda):
        node.body = ExpressionRewriter(first).visit(node.body)
        return node
    docstring = node.body[:1] if ast.get_docstring(node) is not None else []
    declarations = [each for each in syntax.in_scope(node.body) if isinstance(each, _DECLARATIONS)]
    plain = [_Undeclaring().visit(statement) for statement in node.body]
    body = copy.deepcopy(plain)
    if _must_keep_its_statements(body):
        body = [_InStatements(first).visit(statement) for statement in body]
    else:
        outer = [name for declaration in declarations for name in declaration.names]
        body = _StatementRewriter(first).function_body(body, outer)
    # A function that is made in a trace may be called outside one, as callbacks are.
    node.body = [*docstring, *declarations, ast.If(call(HOOKS, "is_rewriting"), body, plain)]
    return node


def _must_keep_its_statements(body: list[ast.stmt]) -> bool:
    """Whether control leaves the function in ways that a Frame does not follow."""
    for node in syntax.in_scope(body):
        if isinstance(node, ast.Yield | ast.YieldFrom):
            return True
        if isinstance(node, ast.Try | ast.TryStar) and may_jump(node.finalbody):
            return True
    return False


class _Undeclaring(ast.NodeTransformer):
    """Takes out one function's `global` and `nonlocal`, which must come before both its bodies."""

    def visit(self, node: ast.AST) -> Any:
        if isinstance(node, _DECLARATIONS):
            return ast.copy_location(ast.Pass(), node)
        has_own_scope = isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef)
        return node if has_own_scope else self.generic_visit(node)


class _InStatements(ExpressionRewriter):
    """Rewrites the expressions in statements, and the functions that they define."""

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.stmt:
        self.generic_visit(node.args)
        node.decorator_list = [self.visit(each) for each in node.decorator_list]
        return rewritten(node, in_class=False)

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.stmt:
        node.target, node.value = self.visit(node.target), node.value and self.visit(node.value)
        return node

    def visit_Match(self, node: ast.Match) -> ast.AST:
        self.generic_visit(node)
        node.subject = self._plain(node.subject)
        return node

    def visit_Raise(self, node: ast.Raise) -> ast.AST:
        with self._in_message(True):
            return self.generic_visit(node)

    def _unchanged(self, node: ast.AST) -> ast.AST:
        return node

    # A method is rewritten when it is called, and a pattern is no expression.
    visit_ClassDef = visit_AsyncFunctionDef = visit_TypeAlias = _unchanged
    visit_MatchValue = visit_MatchMapping = visit_MatchClass = _unchanged


class _StatementRewriter(_InStatements):
    def __init__(self, first_parameter: str | None) -> None:
        super().__init__(first_parameter)
        self._sites = itertools.count(1)
        self._loops: list[int] = []

    def function_body(self, body: list[ast.stmt], outer_names: list[str]) -> list[ast.stmt]:
        end = at_start_of(body[-1], ast.Return())
        statements = self._block(body if syntax.always_jumps(body) else [*body, end])
        frame = call(HOOKS, "Frame", syntax.mention(outer_names))
        item = ast.withitem(frame, ast.Name(FRAME, ast.Store()))
        return [ast.With([item], [*statements, ast.Return(call(FRAME, "outcome"))])]

    def _block(self, statements: list[ast.stmt]) -> list[ast.stmt]:
        made: list[ast.stmt] = []
        for at, statement in enumerate(statements):
            rest = statements[at + 1 :] if may_jump([statement]) else []
            if rest and isinstance(statement, ast.If):
                # Where one branch always jumps, what follows belongs to the other.
                if syntax.always_jumps(statement.body):
                    statement.orelse, rest = statement.orelse + rest, []
                elif syntax.always_jumps(statement.orelse):
                    statement.body, rest = statement.body + rest, []
                if not rest:
                    return made + self.visit(statement)
            changed = self.visit(statement)
            made += changed if isinstance(changed, list) else [changed]
            if rest:
                return made + self._unless_jumped(rest)
        return made

    def _unless_jumped(self, statements: list[ast.stmt]) -> list[ast.stmt]:
        if not statements:
            return []
        site = next(self._sites)
        test = call(FRAME, "proceeds", site, _variables_in(statements))
        return _placed(statements[0], ast.If(test, self._block(statements), []), _join(site))

    def visit_If(self, node: ast.If) -> list[ast.stmt]:
        site, variables = next(self._sites), _variables_in(node.body + node.orelse)
        test = call(FRAME, "enter", site, self.condition(node.test), variables)
        made = [ast.If(test, self._block(node.body), [])]
        if node.orelse:
            made.append(ast.If(call(FRAME, "otherwise", site), self._block(node.orelse), []))
        return _placed(node, *made, _join(site))

    def visit_For(self, node: ast.For) -> list[ast.stmt]:
        site, variables = next(self._sites), _variables_in([node.target, *node.body])
        items = call(FRAME, "items", site, self.visit(node.iter), variables)
        return self._loop(node, site, self.visit(node.target), items)

    def visit_While(self, node: ast.While) -> list[ast.stmt]:
        site, variables = next(self._sites), _variables_in([node.test, *node.body])
        endless = isinstance(node.test, ast.Constant) and bool(node.test.value)
        turns = call(FRAME, "turns", site, variables, endless)
        made = self._loop(node, site, ast.Name("<turn to test>", ast.Store()), turns)
        test = ast.Expr(call(FRAME, "tested", self.condition(node.test)))
        made[0].body = [ast.If(syntax.name("<turn to test>"), [test], made[0].body)]
        return made

    def _loop(self, node: Any, site: int, target: ast.expr, items: ast.expr) -> list[Any]:
        self._loops.append(site)
        body = self._block(node.body)
        self._loops.pop()
        loop = ast.For(target, items, body, self._unless_jumped(node.orelse))
        return _placed(node, loop, ast.Expr(call(FRAME, "end_loop", site)))

    def visit_Break(self, node: ast.Break) -> list[ast.stmt]:
        return _placed(node, ast.If(call(FRAME, "breaks", self._loops[-1]), [node], []))

    def visit_Continue(self, node: ast.Continue) -> list[ast.stmt]:
        return _placed(node, ast.If(call(FRAME, "continues", self._loops[-1]), [node], []))

    def visit_Return(self, node: ast.Return) -> list[ast.stmt]:
        test = call(FRAME, "returns", node.value and self.visit(node.value))
        return _placed(node, ast.If(test, [ast.Return(call(FRAME, "outcome"))], []))

    def visit_Try(self, node: Any) -> ast.stmt:
        orelse = self._unless_jumped if may_jump(node.body) else self._block
        node.body = self._block(node.body)
        for handler in node.handlers:
            handler.body = self._block(handler.body)
        node.orelse = orelse(node.orelse)
        # It runs while a jump is under way, which must not make it skip anything.
        node.finalbody = list(map(_InStatements(self._first_parameter).visit, node.finalbody))
        return node

    visit_TryStar = visit_Try

    def visit_With(self, node: ast.With) -> ast.stmt:
        node.items, node.body = [self.visit(item) for item in node.items], self._block(node.body)
        return node

    def visit_match_case(self, node: ast.match_case) -> ast.AST:
        node.guard, node.body = node.guard and self.visit(node.guard), self._block(node.body)
        return node

    def visit_AugAssign(self, node: ast.AugAssign) -> list[ast.stmt]:
        self.generic_visit(node)
        if not isinstance(node.target, ast.Name):
            return [node]
        return [
            *_placed(node, ast.Expr(call(FRAME, "augments", syntax.name(node.target.id)))),
            node,
        ]

    def visit_Subscript(self, node: ast.Subscript) -> ast.expr:
        return self._watched(node, "items_of")

    def visit_Attribute(self, node: ast.Attribute) -> ast.expr:
        return self._watched(node, "attributes_of")

    def _watched(self, node: Any, view: str) -> ast.expr:
        """A store into an object, made through a view that takes note of it."""
        self.generic_visit(node)
        if not isinstance(node.ctx, ast.Load):
            node.value = call(FRAME, view, node.value)
        return node


def _variables_in(nodes: list[Any]) -> ast.expr:
    return syntax.mention(syntax.assigned_names(nodes))


def _join(site: int) -> ast.stmt:
    return ast.Expr(call(FRAME, "join", site))


def _placed(original: ast.stmt, *statements: ast.stmt) -> list[ast.stmt]:
    return [at_start_of(original, statement) for statement in statements]
