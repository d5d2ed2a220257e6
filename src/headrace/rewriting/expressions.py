"""Rewrites the expressions in which Python would ask a tensor for its value."""

from __future__ import annotations

import ast
from typing import Any

from headrace.rewriting.syntax import HOOKS, call, function_of, has, in_scope, name

# In a lambda these would bind or suspend something else.
_BOUND_TO_SCOPE = (ast.NamedExpr, ast.Yield, ast.YieldFrom, ast.Await)
_SEE_THEIR_CALLER = {"locals", "vars", "eval", "exec", "dir"}


class ExpressionRewriter(ast.NodeTransformer):
    """Sends calls and conditions through `hooks`. What may not be evaluated becomes a lambda."""

    def __init__(self, first_parameter: str | None) -> None:
        self._first_parameter = first_parameter
        """In a method, what `super()` takes as the instance."""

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

    def visit_Call(self, node: ast.Call) -> ast.expr:
        self.generic_visit(node)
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
    return ast.Compare(left, operators, operands)
