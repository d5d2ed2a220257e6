"""Branches, of which only the chosen one runs."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from headrace import ops
from headrace.graph.conversion import convert_to_tensor, to_tensor
from headrace.graph.graph import executing_eagerly
from headrace.graph.specs import Layout
from headrace.graph.tracing import trace
from headrace.typing import TensorLike
from headrace.values import dtypes
from headrace.values.names import unsupported

_NO_ARGUMENT = Layout(())


def cond(
    pred: TensorLike, true_fn: Any = None, false_fn: Any = None, name: str | None = None
) -> Any:
    """The result of `true_fn()` or of `false_fn()`. Only the one that `pred` picks runs."""
    if not callable(true_fn) or not callable(false_fn):
        raise TypeError("cond needs two functions, true_fn and false_fn")
    pred = to_tensor(pred)
    if executing_eagerly():
        return true_fn() if pred else false_fn()
    branches = trace(lambda _: true_fn(), _NO_ARGUMENT), trace(lambda _: false_fn(), _NO_ARGUMENT)
    layout, outputs = ops.If.choose(pred, *branches)
    result = layout.pack(outputs)
    return result[0] if type(result) in (list, tuple) and len(result) == 1 else result


def case(
    pred_fn_pairs: Any,
    default: Any = None,
    exclusive: bool = False,
    strict: bool = False,
    name: str | None = None,
) -> Any:
    """The result of the first function whose predicate holds, or else of `default()`."""
    if strict:
        raise unsupported("case", "strict")
    pairs = list(pred_fn_pairs)
    if default is None:
        ops.Assert.apply(_holding(pairs) >= 1, ["no predicate holds, and the case has no default"])
        _, default = pairs.pop()
    if exclusive:
        ops.Assert.apply(_holding(pairs) <= 1, ["several predicates of an exclusive case hold"])
    return _first_that_holds(pairs, default)


def switch_case(
    branch_index: TensorLike, branch_fns: Any, default: Any = None, name: str | None = None
) -> Any:
    """The result of the function at an index, or else of `default()` or the last function."""
    listed = not isinstance(branch_fns, dict) and all(map(callable, branch_fns))
    branches = dict(enumerate(branch_fns) if listed else branch_fns)
    if not branches or branches.keys() != set(range(len(branches))):
        raise ValueError(f"the branches must be numbered from 0, but are {sorted(branches)}")
    index = convert_to_tensor(branch_index, dtypes.int32)
    pairs = [(ops.Equal.apply(index, at), function) for at, function in branches.items()]
    return _first_that_holds(pairs, default or branches[len(branches) - 1])


def _holding(pairs: list[Any]) -> Any:
    return sum(ops.Cast.apply(pred, dtypes.int32) for pred, _ in pairs)


def _first_that_holds(pairs: list[Any], default: Callable[[], Any]) -> Any:
    if not pairs:
        return default()
    (pred, function), *rest = pairs
    return cond(pred, function, lambda: _first_that_holds(rest, default))
