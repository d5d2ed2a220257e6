"""Rewrites the expressions in which Python would ask a tensor for its value."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from headrace.rewriting.syntax import HOOKS, call, function_of, has, in_scope, name

# In a lambda these would bind or suspend something else.
_BOUND_TO_SCOPE = (ast.NamedExpr, ast.Yield, ast.YieldFrom, ast.Await)
_SEE_THEIR_CALLER = {"locals", "vars", "eval", "exec", "dir"}
_TAKE_PLAIN_VALUES = {"str", "repr", "format", "type"}
# Text for these is no part of an element, so it may describe a tensor in place of its value.
_TAKE_MESSAGES = {"print", "debug", "info", "warn", "warning", "error", "name_scope", "Assert"}
_MESSAGE_KEYWORDS = {"name", "message"}


class ExpressionRewriter(ast.NodeTransformer):
    """Sends calls and conditions through `hooks`. What may not be evaluated becomes a lambda."""

    def __init__(self, first_parameter: str | None) -> None:
        self._first_parameter = first_parameter
        """In a method, what `super()` takes as the instance."""
        self._is_message = False

    def visit(self, node: ast.AST) -> Any:
        changed = super().visit(node)
        return ast.copy_location(changed, node) if isinstance(node, ast.expr) else changed

    def condition(self, node: ast.expr) -> ast.expr:
        """An expression of which only the truth counts, so its operands may differ in type."""
        if isinstance(node, ast.BoolOp) and _can_wait(node.values[1:]):
            made = _short_circuit(node.op, [self.condition(value) for value in node.values])
        else:
            made = call(HOOKS, "truth", self.visit(node))
        return ast.copy_location(made, node)

    @contextmanager
    def _in_message(self, begins: bool) -> Iterator[None]:
        before, self._is_message = self._is_message, self._is_message or begins
        yield
        self._is_message = before

    def _plain(self, node: ast.expr) -> ast.expr:
        """An expression of which Python takes the text or the type."""
        if isinstance(node, ast.Starred):
            node.value = self._plain(node.value)
        elif not self._is_message:
            return ast.copy_location(call(HOOKS, "plain", node), node)
        return node

    def visit_FormattedValue(self, node: ast.FormattedValue) -> ast.expr:
        self.generic_visit(node)
        node.value = self._plain(node.value)
        return node

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        self.generic_visit(node)
        if isinstance(node.op, ast.Mod) and _is_constant(node.left, str):
            node.right = self._plain(node.right)
        return node

    def visit_keyword(self, node: ast.keyword) -> ast.AST:
        with self._in_message(node.arg in _MESSAGE_KEYWORDS):
            return self.generic_visit(node)

    def visit_Call(self, node: ast.Call) -> ast.expr:
        called = _last_name(node.func)
        is_an_op = _last_name(getattr(node.func, "value", None)) == "strings"
        with self._in_message(called in _TAKE_MESSAGES):
            self.generic_visit(node)
        if called in _TAKE_PLAIN_VALUES and not is_an_op:
            node.args = [self._plain(each) for each in node.args]
            for keyword in node.keywords:
                keyword.value = self._plain(keyword.value)
        is_super = isinstance(node.func, ast.Name) and node.func.id == "super"
        if is_super and not node.args and self._first_parameter:
            node.args = [name("__class__"), name(self._first_parameter)]
        node.func = ast.copy_location(call(HOOKS, "converted", node.func), node.func)
        return node

    def visit_BoolOp(self, node: ast.BoolOp) -> ast.expr:
        can_wait = _can_wait(node.values[1:])
        self.generic_visit(node)
        return _short_circuit(node.op, node.values) if can_wait else node

    def visit_UnaryOp(self, node: ast.UnaryOp) -> ast.AST:
        if not isinstance(node.op, ast.Not):
            return self.generic_visit(node)
        if isinstance(node.operand, ast.BoolOp):
            return call(HOOKS, "negation", self.condition(node.operand))
        return call(HOOKS, "opposite", self.visit(node.operand))

    def visit_IfExp(self, node: ast.IfExp) -> ast.AST:
        if not _can_wait([node.body, node.orelse]):
            return self.generic_visit(node)
        branches = [function_of(self.visit(branch)) for branch in (node.body, node.orelse)]
        return call(HOOKS, "choice", self.condition(node.test), *branches)

    def visit_Compare(self, node: ast.Compare) -> ast.expr:
        can_wait = _can_wait(node.comparators[1:])
        self.generic_visit(node)
        return _chain(node.left, node.ops, node.comparators) if can_wait else node

    def visit_Lambda(self, node: ast.Lambda) -> ast.expr:
        self.generic_visit(node.args)
        node.body = ExpressionRewriter(None).visit(node.body)
        return node

    def visit_arg(self, node: ast.arg) -> ast.arg:
        return node  # Others may read an annotation's text.


def _last_name(node: Any) -> str | None:
    return getattr(node, "id", None) or getattr(node, "attr", None)


def _is_constant(node: ast.expr, kind: type) -> bool:
    return isinstance(node, ast.Constant) and type(node.value) is kind


def _can_wait(nodes: list[ast.expr]) -> bool:
    """Whether the expressions mean the same in a lambda."""
    called = {getattr(node.func, "id", "") for node in in_scope(nodes) if type(node) is ast.Call}
    return not has(_BOUND_TO_SCOPE, nodes) and not called & _SEE_THEIR_CALLER


def _short_circuit(operator: ast.boolop, values: list[ast.expr]) -> ast.expr:
    hook, made = "both" if isinstance(operator, ast.And) else "either", values[-1]
    for value in reversed(values[:-1]):
        made = call(HOOKS, hook, value, function_of(made))
    return made


def _chain(left: ast.expr, operators: list[ast.cmpop], operands: list[ast.expr]) -> ast.expr:
    """`a < b < c` as `a < b and b < c`, in which `b` is evaluated once."""
    if len(operators) > 1:
        first = _chain(name("<left>"), operators[:1], [name("<middle>")])
        rest = _chain(name("<middle>"), operators[1:], operands[1:])
        both = function_of(_short_circuit(ast.And(), [first, rest]), "<left>", "<middle>")
        return ast.Call(both, [left, operands[0]], [])
    if isinstance(operators[0], ast.In | ast.NotIn):
        found = call(HOOKS, "membership", left, operands[0])
        return found if isinstance(operators[0], ast.In) else call(HOOKS, "negation", found)
    if isinstance(operators[0], ast.Is | ast.IsNot) and _is_constant(operands[0], bool):
        same = call(HOOKS, "same", left, operands[0])
        return same if isinstance(operators[0], ast.Is) else call(HOOKS, "negation", same)
    return ast.Compare(left, operators, operands)
