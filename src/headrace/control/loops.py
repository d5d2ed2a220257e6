"""`while_loop`."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from headrace import ops
from headrace.graph.conversion import to_tensor
from headrace.graph.function import Function
from headrace.graph.graph import executing_eagerly
from headrace.graph.specs import Layout, TensorSpec, TypeSpec, as_leaf, flattened
from headrace.graph.tensor import Tensor
from headrace.graph.tracing import as_condition, trace
from headrace.ops.lists.base import declare_alike
from headrace.rewriting import converted
from headrace.typing import TensorLike
from headrace.values import dtypes, nest
from headrace.values.shapes import as_shape


def while_loop(
    cond: Callable[..., Any],
    body: Callable[..., Any],
    loop_vars: Sequence[Any],
    shape_invariants: Any = None,
    parallel_iterations: int = 10,
    back_prop: bool = True,
    swap_memory: bool = False,
    maximum_iterations: TensorLike | None = None,
    name: str | None = None,
) -> Any:
    """Repeat `loop_vars = body(*loop_vars)` while `cond(*loop_vars)`, and give their last values.

    In a graph, a variable keeps its shape unless `shape_invariants` has a looser one for it.
    `parallel_iterations`, `back_prop` and `swap_memory` are only hints.
    """
    if not callable(cond) or not callable(body):
        raise TypeError("while_loop needs two functions, cond and body")
    if parallel_iterations < 1:
        raise TypeError("parallel_iterations must be at least 1")
    limit = None if maximum_iterations is None else to_tensor(maximum_iterations)
    if limit is not None and limit.shape.rank not in (0, None):
        raise ValueError(f"maximum_iterations must be a scalar, but its shape is {limit.shape}")
    if executing_eagerly():
        return _eager_loop(cond, body, loop_vars, limit)
    if not loop_vars:
        raise ValueError("loop_vars must not be empty")
    layout, first = flattened(list(loop_vars))
    if shape_invariants is not None:
        invariants = nest.flatten_up_to(layout.structure, shape_invariants)
        pairs = zip(nest.flatten(layout.structure), invariants, strict=True)
        layout = Layout(layout.with_leaves(_loosened(*pair) for pair in pairs if pair[0]))
    counts = [] if limit is None else [ops.Cast.apply(limit, dtypes.int64)]

    def holds(variables: list[Any], counts: list[Tensor]) -> Tensor:
        condition = as_condition(to_tensor(converted(cond)(*variables)))
        return condition & (counts[0] > 0) if counts else condition

    def one_round(argument: tuple[list[Any], list[Tensor]]) -> Any:
        declare_alike(layout.flatten(argument[0]), first)
        results = _as_variables(converted(body)(*argument[0]), loop_vars)
        pairs = zip(nest.flatten(layout.structure), _leaves_of(layout, results), strict=True)
        variables = layout.with_leaves(_typed(*pair) for pair in pairs if pair[0])
        left = [count - 1 for count in argument[1]]
        return holds(variables, left), variables, left

    while True:
        traced = trace(one_round, Layout((layout.structure, flattened(counts)[0].structure)))
        before, layout = layout, _after_round(layout, traced)
        if before.components == layout.components:
            break
    condition = holds(layout.pack(first), counts)
    outputs = ops.While.apply(condition, [*first, *counts], traced.captures, traced, name=name)
    for output, spec in zip(outputs, layout.components, strict=False):
        output.shape = spec.shape
    return nest.rebuilt(loop_vars, layout.pack(outputs))


def _eager_loop(cond: Any, body: Any, loop_vars: Any, limit: Tensor | None) -> Any:
    variables, rounds = loop_vars, 0
    while (limit is None or rounds < int(limit)) and cond(*variables):
        variables, rounds = _as_variables(body(*variables), loop_vars), rounds + 1
        nest.assert_same_structure(list(loop_vars), variables, check_types=False)
    return nest.rebuilt(loop_vars, nest.map_structure(as_leaf, list(variables)))


def _as_variables(results: Any, loop_vars: Sequence[Any]) -> list[Any]:
    is_listed = isinstance(results, list | tuple) and len(results) == len(loop_vars)
    return list(results) if is_listed or len(loop_vars) > 1 else [results]


def _leaves_of(layout: Layout, results: list[Any]) -> list[Any]:
    nest.assert_same_structure(layout.structure, results, check_types=False)
    return nest.flatten(results)


def _typed(spec: TypeSpec, value: Any) -> Any:
    return to_tensor(value, spec.dtype) if type(spec) is TensorSpec else value


def _loosened(spec: TypeSpec, invariant: Any) -> TypeSpec:
    if type(spec) is not TensorSpec:
        return spec.joined_with(invariant) if isinstance(invariant, TypeSpec) else spec
    if invariant is None:
        return spec
    shape = invariant.shape if isinstance(invariant, TensorSpec) else as_shape(invariant)
    if not shape.is_compatible_with(spec.shape):
        raise ValueError(f"a variable of shape {spec.shape} does not fit its invariant {shape}")
    return TensorSpec(shape.most_specific_compatible_shape(spec.shape), spec.dtype)


def _after_round(layout: Layout, one_round: Function) -> Layout:
    """What fits the variables both before a round and after it."""
    after = Layout(one_round.layout.structure[1])
    for (ours, _), (theirs, _) in zip(layout.leaves, after.leaves, strict=True):
        if type(ours) is TensorSpec and not ours.shape.is_compatible_with(theirs.shape):
            raise ValueError(
                f"a variable enters the loop with shape {ours.shape}, and has {theirs.shape} after "
                "a round: allow that with shape_invariants"
            )
    return layout.joined_with(after)
