"""Branches, of which only the chosen one runs."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

from headrace import ops
from headrace.graph.conversion import convert_to_tensor, to_tensor
from headrace.graph.function import Function
from headrace.graph.graph import building, executing_eagerly
from headrace.graph.specs import Layout
from headrace.graph.tensor import Tensor
from headrace.graph.tracing import FunctionGraph, as_condition, trace
from headrace.rewriting import converted
from headrace.typing import TensorLike
from headrace.values import dtypes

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
    return _chosen(ops.If, as_condition(pred), [_branch(true_fn), _branch(false_fn)])


def case(
    pred_fn_pairs: Any,
    default: Any = None,
    exclusive: bool = False,
    strict: bool = False,
    name: str | None = None,
) -> Any:
    """The result of the first function whose predicate holds, or else of `default()`.

    Unless `strict`, a list or a tuple of one result is given as that result.
    """
    pairs = list(pred_fn_pairs)
    if default is None:
        ops.Assert.apply(_holding(pairs) >= 1, ["no predicate holds, and the case has no default"])
        _, default = pairs.pop()
    if exclusive:
        ops.Assert.apply(_holding(pairs) <= 1, ["several predicates of an exclusive case hold"])
    index = to_tensor(len(pairs))
    for at, (pred, _) in reversed(list(enumerate(pairs))):
        index = ops.SelectV2.apply(as_condition(to_tensor(pred)), at, index)
    return _indexed(index, [*[function for _, function in pairs], default], strict)


def switch_case(
    branch_index: TensorLike, branch_fns: Any, default: Any = None, name: str | None = None
) -> Any:
    """The result of the function at an index, or else of `default()` or the last function."""
    listed = not isinstance(branch_fns, dict) and all(map(callable, branch_fns))
    branches = dict(enumerate(branch_fns) if listed else branch_fns)
    if not branches or branches.keys() != set(range(len(branches))):
        raise ValueError(f"the branches must be numbered from 0, but are {sorted(branches)}")
    functions = [branches[at] for at in range(len(branches))]
    index = convert_to_tensor(branch_index, dtypes.int32)
    return _indexed(index, functions if default is None else [*functions, default])


def _holding(pairs: list[Any]) -> Any:
    return sum(ops.Cast.apply(pred, dtypes.int32) for pred, _ in pairs)


def _indexed(index: Tensor, functions: list[Callable[[], Any]], strict: bool = False) -> Any:
    if not all(map(callable, functions)):
        raise TypeError("each branch must be a function")
    if executing_eagerly():
        at = int(index)
        return functions[at if 0 <= at < len(functions) else -1]()
    if len(functions) == 1:
        return converted(functions[0])()
    branches: list[Function] = []
    with ExitStack() as nested:
        # Stored states rely on random ops being numbered as in a chain of nested conds.
        for function in functions[:-1]:
            if branches:
                nested.enter_context(building(FunctionGraph()))
            branches.append(_branch(function))
        branches.append(_branch(functions[-1]))
    return _chosen(ops.Case, index, branches, strict)


def _branch(function: Callable[[], Any]) -> Function:
    return trace(lambda _: converted(function)(), _NO_ARGUMENT)


def _chosen(op: Any, choice: Tensor, branches: list[Function], strict: bool = False) -> Any:
    layout, outputs = op.choose(choice, *branches)
    result = layout.pack(outputs)
    is_single = type(result) in (list, tuple) and len(result) == 1
    return result[0] if is_single and not strict else result
