"""`and`, `or`, `not`, `in` and conditional expressions, on Python values and tensors."""

from __future__ import annotations

from collections.abc import Callable
from functools import reduce
from typing import Any

from headrace import ops
from headrace.graph.graph import current_graph
from headrace.graph.tensor import Tensor
from headrace.graph.tracing import as_condition, current_attempt, users_frame
from headrace.rewriting.branching import Branching
from headrace.rewriting.places import Box
from headrace.rewriting.plain_values import noted
from headrace.values import dtypes


def is_traced(value: Any) -> bool:
    """Whether this is a tensor on which Python's control flow becomes ops."""
    return isinstance(value, Tensor) and current_graph() is not None and current_attempt().rewrites


def truth(value: Any) -> bool | Tensor:
    """The value as a condition: True, False, or a scalar tensor."""
    if not is_traced(value):
        return bool(value)
    attempt = current_attempt()
    if value.known is not None and attempt.leaves_to_python():
        known = attempt.known_truth(value)
        if known is not None:
            return known
    attempt.converted = True
    return as_condition(ops.Identity.apply(value) if value.is_eager else value)


def negation(condition: bool | Tensor) -> bool | Tensor:
    """`not condition`."""
    if isinstance(condition, Tensor):
        return noted(ops.LogicalNot.apply(condition))
    return not condition


def opposite(value: Any) -> bool | Tensor:
    """`not value`. As in TensorFlow, that of several truths is the opposite of each."""
    if is_traced(value) and value.dtype is dtypes.bool and value.shape.rank != 0:
        current_attempt().converted = True
        return negation(value)
    return negation(truth(value))


def choice(condition: bool | Tensor, then: Callable[[], Any], otherwise: Callable[[], Any]) -> Any:
    """`then() if condition else otherwise()`."""
    if not isinstance(condition, Tensor):
        return then() if condition else otherwise()
    result = Box("the values of a conditional expression")
    branching = Branching(condition, [result], caller=users_frame())
    try:
        result.set(then())
        branching.switch()
        result.set(otherwise())
    except BaseException:
        branching.abandon()
        raise
    branching.join()
    return result.get()


def both(first: Any, second: Callable[[], Any]) -> Any:
    """`first and second()`."""
    return choice(truth(first), second, lambda: first)


def either(first: Any, second: Callable[[], Any]) -> Any:
    """`first or second()`."""
    return choice(truth(first), lambda: first, second)


def membership(item: Any, container: Any) -> bool | Tensor:
    """`item in container`."""
    if not is_traced(item) or type(container) not in (list, tuple) or not container:
        return item in container
    if any(each is item for each in container):
        return True
    return noted(truth(reduce(ops.LogicalOr.apply, [truth(item == each) for each in container])))
