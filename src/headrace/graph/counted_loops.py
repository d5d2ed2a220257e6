"""Runs one element's loop over a counter, with a run of its rounds as a chunk."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from headrace.graph import runtime
from headrace.graph.function import Function
from headrace.graph.mixed_sizes import are_small
from headrace.graph.node import Operation
from headrace.graph.op import Effect
from headrace.graph.plan import CHUNK_ERRORS, Plan
from headrace.graph.recurrence import following, layout_of, term_added
from headrace.graph.tensor import Tensor
from headrace.values.arrays import Value
from headrace.values.columns import Column, Shared, Stacked

_FEWEST_ROUNDS, _MOST_ROUNDS = 12, 512


class Rounds:
    """Holds a loop's body until it first runs, since most bodies are narrowed before that."""

    def __init__(self, body: Function) -> None:
        self._body = body

    @cached_property
    def counted(self) -> Counted | None:
        """The body in its parts, if counters alone decide when the loop ends."""
        parameters, nodes, (goes_on, *updated) = self._body.traced
        strides = {
            at: term.known
            for at, (before, after) in enumerate(zip(parameters, updated, strict=True))
            if before.dtype.is_integer and before.shape.rank == 0
            if (term := term_added(before, after)) is not None and term.known is not None
        }
        state = [each for at, each in enumerate(parameters) if at not in strides]
        counting = set(following([parameters[at] for at in strides], nodes))
        held = {n for n in nodes if n.definition.effects or (n in counting and not _is_light(n))}
        staying = following(state, nodes, held)
        changing = {id(each) for each in [*state, *(t for n in staying for t in n.outputs)]}
        is_counted = strides and id(goes_on) not in changing
        return Counted(self._body, strides, staying) if is_counted else None

    def __getstate__(self) -> dict[str, Any]:
        return {"counted": self.counted}  # A pickled function has no nodes to work that out from.


class Counted:
    """What depends on the counters alone is worked out ahead. The rest is a step for each round."""

    def __init__(self, body: Function, strides: dict[int, Value], staying: list[Operation]) -> None:
        parameters, nodes, (goes_on, *updated) = body.traced
        self._strides = strides
        self._others = [at for at in range(len(parameters)) if at not in strides]
        state, updated = ([each[at] for at in self._others] for each in (parameters, updated))
        step = Function(state, staying, layout_of(updated), updated)
        given = [*[parameters[at] for at in strides], *body.captures]
        late = set(staying)
        early = [node for node in nodes if node not in late]

        def plan_for(outputs: list[Tensor]) -> Plan:
            return Function(given, early, layout_of(outputs), outputs).plan

        self._step, self._idle = step.plan, _idle_choice(step)
        self._goes_on, self._ahead = plan_for([goes_on]), plan_for(step.captures)

    def advance(
        self,
        variables: list[Value],
        captures: Sequence[Value],
        runs: Callable[[int], Any],
        done: int,
    ) -> tuple[int, bool]:
        """Make some rounds, each in `runs(number)`. Gives how many, and whether the loop goes on.

        It changes `variables` in place. It makes no round if few are left or one would fail.
        """
        steps = np.arange(_MOST_ROUNDS + 1)
        counters = {
            at: variables[at] + steps.astype(stride.dtype) * stride
            for at, stride in self._strides.items()
        }

        def on_rounds(plan: Plan, count: int) -> list[Column]:
            columns: list[Column] = [Stacked(each[:count]) for each in counters.values()]
            return plan.run_chunk([*columns, *[Shared(each, count) for each in captures]], count)

        try:
            with runtime.current().with_keys(None):
                holds = truths_in(on_rounds(self._goes_on, _MOST_ROUNDS)[0])
                count = _MOST_ROUNDS if holds.all() else int(holds.argmin()) + 1
                if count < _FEWEST_ROUNDS:
                    return 0, True
                ahead = on_rounds(self._ahead, count)
        except CHUNK_ERRORS:
            return 0, True
        state = [variables[at] for at in self._others]
        for number in self._busy(ahead, count):
            with runs(done + number):
                state = self._step.run([*state, *[column.at(number) for column in ahead]])
        for at, value in zip(self._others, state, strict=True):
            variables[at] = value
        for at, values in counters.items():
            variables[at] = values[count, ...]
        return count, bool(holds[count - 1])

    def _busy(self, ahead: list[Column], count: int) -> Sequence[int]:
        """The rounds that may change something."""
        if self._idle is None:
            return range(count)
        at, truth = self._idle
        return np.flatnonzero(truths_in(ahead[at]) != truth).tolist()


def truths_in(column: Column) -> np.ndarray:
    """The truth for each element."""
    truths = column.stacked()
    return np.array(column.values()) if truths is None else truths


def _is_light(node: Operation) -> bool:
    """Whether its results for hundreds of rounds take little memory, or no more than its input."""
    is_row = node.type == "TensorListGetItem" or vars(node.definition).get("shrink_axis_mask")
    return are_small(node.outputs) or (bool(is_row) and node.outputs[0].shape.rank in (0, 1))


def _idle_choice(step: Function) -> tuple[int, bool] | None:
    """If the step is one `If` of which a branch does nothing: the capture and truth for it."""
    state, _, updated = step.traced
    changed = [pair for pair in zip(state, updated, strict=True) if pair[0] is not pair[1]]
    kinds = [each.op.op_type for each in step.plan.steps]
    if kinds != ["If"] or not changed or any(after.known is not None for _, after in changed):
        return None
    node = changed[0][1].op
    if node.type != "If":
        return None
    places = [at for at, each in enumerate(step.captures) if each is node.inputs[0]]
    if not places or node.inputs[0].shape.rank != 0:
        return None
    choice: Any = node.definition
    for truth, branch in (True, choice.then_branch), (False, choice.else_branch):
        if not branch.plan.effects & (Effect.CHECKS | Effect.STATE) and all(
            after.op is node and branch.output(after.value_index) is before
            for before, after in changed
        ):
            return places[0], truth
    return None
