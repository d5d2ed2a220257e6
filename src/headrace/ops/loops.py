"""Ops that run a traced function again and again."""

from __future__ import annotations

from functools import partial

import numpy as np

from headrace.graph import runtime
from headrace.graph.counted_loops import Rounds, truths_in
from headrace.graph.function import Function, HoldsFunctions
from headrace.graph.node import Operation
from headrace.graph.op import Effect, Op, Spec
from headrace.graph.plan import Plan, loop
from headrace.graph.randomness import random_bits
from headrace.graph.runtime import Runtime
from headrace.graph.signature import Attr, In, Out, Outs, anything, text
from headrace.graph.tensor import Tensor
from headrace.values import dtypes
from headrace.values.arrays import Value
from headrace.values.columns import Column, Shared
from headrace.values.list_columns import Lists
from headrace.values.merging import merged, part_of

__all__ = ["IfAssigned", "While"]

_FEW_ELEMENTS = 4
"""Up to so many, a counted loop gains more from chunks of its rounds than of its elements."""
_SHORT_LIST = 128


class While(HoldsFunctions):
    """Runs `body` on the variables while the condition holds, and gives their last values.

    `cond` is the condition for the first round. The body gives that for the next, and then the new
    variables. On a chunk, each round steps all the elements that have not finished.
    """

    cond = In(dtypes.bool)
    input = In(many=True)
    captures = In(many=True)
    body = Attr(anything)
    output = Outs()

    def infer(self, cond: Tensor, *inputs: Tensor) -> list[Spec]:
        # With an effect it is never run while the graph is built, which might not end.
        self.effects = self.body.plan.effects | Effect.READS
        self._rounds = Rounds(self.body)
        pairs = zip(self.body.layout.components[1:], inputs, strict=False)
        return [
            (spec.dtype, spec.shape.most_specific_compatible_shape(first.shape))
            for spec, first in pairs
        ]

    def inner_plans(self) -> list[Plan]:
        return [self.body.plan]

    def narrow(self, node: Operation, used: list[int]) -> tuple[list[Tensor], list[int]]:
        body: Function = self.body
        while True:
            outputs = [0, *[1 + at for at in used]]
            needed = sorted({*used, *body.only(outputs).parameters_read})
            if needed == used:
                break
            used = needed
        self.body = body.only(outputs, used)
        self._rounds = Rounds(self.body)
        return [node.inputs[0], *[node.inputs[1 + at] for at in used], *self.body.captures], used

    def sources_of(self, output: Tensor) -> list[Tensor]:
        return [output.op.inputs[1 + output.value_index]]

    def _in_round(self, run: Runtime, number: int, members: np.ndarray | slice) -> Runtime:
        """The run for one round, in which random ops draw other numbers than in the last."""
        if run.keys is None or not self.effects & Effect.RANDOM:
            return run.narrowed(members)
        return run.with_keys(random_bits(run.keys[members], number))

    def compute(self, holds: Value, *values: Value) -> list[Value]:
        split = len(values) - len(self.body.captures)
        variables, run, number = list(values[:split]), runtime.current(), 0
        captures, counted = values[split:], self._rounds.counted
        runs = partial(self._in_round, run, members=slice(None))
        while holds and counted:
            made, holds = counted.advance(variables, captures, runs, number)
            counted, number = counted if made else None, number + made
        while holds:
            with runs(number):
                holds, *variables = self.body.plan.run([*variables, *captures])
            number += 1
        return variables

    def batch(self, cond: Column, *inputs: Column) -> list[Column] | None:
        split = len(inputs) - len(self.body.captures)
        variables, captures = list(inputs[:split]), list(inputs[split:])
        # Taking long lists out of their table in each round of an outer loop would be quadratic.
        are_short = all(type(v) is not Lists or v.lengths.max() <= _SHORT_LIST for v in variables)
        if cond.count <= _FEW_ELEMENTS and are_short and self._rounds.counted:
            return loop(self, [cond, *inputs], cond.count)
        run, members, number = runtime.current(), np.arange(cond.count), 0
        groups, results = [], []
        while True:
            holds = _truths(cond)
            if not holds.any():
                break
            if not holds.all():
                done, rest = np.flatnonzero(~holds), np.flatnonzero(holds)
                groups.append(members[done])
                results.append([part_of(column, done) for column in variables])
                members = members[rest]
                variables = [part_of(column, rest) for column in variables]
                captures = [part_of(column, rest) for column in captures]
            with self._in_round(run, number, members):
                cond, *variables = self.body.plan.run_chunk(variables + captures, len(members))
            number += 1
        return [
            merged(parts, [*groups, members]) for parts in zip(*results, variables, strict=True)
        ]


def _truths(condition: Column) -> np.ndarray:
    """The truth for each element, or just one if it is the same for all."""
    return condition.value if type(condition) is Shared else truths_in(condition)


class IfAssigned(Op):
    """A variable that only a loop assigns, and so has no value if the loop made no round."""

    input = In(group="T")
    assigned = In(dtypes.bool)
    variable = Attr(text)
    output = Out()

    def infer(self, input: Tensor, assigned: Tensor) -> Spec:
        return input.dtype, input.shape

    def compute(self, input: Value, assigned: Value) -> Value:
        if not assigned.all():
            raise ValueError(f"{self.variable} has no value, since its loop made no round")
        return input

    def batch(self, input: Column, assigned: Column) -> Column:
        return self.compute(input, _truths(assigned))
