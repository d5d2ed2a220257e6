"""Ops that run one of several traced functions."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import accumulate, pairwise

import numpy as np

from headrace.graph import runtime
from headrace.graph.function import Function, HoldsFunctions
from headrace.graph.node import Operation
from headrace.graph.op import Effect, Op, Spec
from headrace.graph.plan import Plan
from headrace.graph.signature import Attr, In, Out, Outs, anything
from headrace.graph.specs import Layout
from headrace.graph.tensor import Tensor
from headrace.values import arrays, dtypes
from headrace.values.arrays import Handle, Value
from headrace.values.columns import Column
from headrace.values.dtypes import DType
from headrace.values.merging import as_part, merged, part_of
from headrace.values.shapes import TensorShape, as_shape

__all__ = ["Case", "If", "Unset"]

_SHORT_CHUNK = 512


class _Branching(HoldsFunctions, abstract=True):
    """Its inputs are what chooses, and then each function's captures. A chunk is split."""

    _functions: Sequence[Function]
    hands_on_lazy = True

    @classmethod
    def choose(cls, choice: Tensor, *branches: Function) -> tuple[Layout, list[Tensor]]:
        """The layout and the tensors of whichever branch is chosen."""
        attributes = branches if cls is If else [branches]
        return _joined(branches), cls.apply(choice, _captures_of(branches), *attributes)

    def _branch_numbers(self, choices: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    def _adopt(self, functions: Sequence[Function]) -> None:
        self._functions = functions
        ends = accumulate((len(function.captures) for function in functions), initial=0)
        self._shares = [slice(*bounds) for bounds in pairwise(ends)]
        self.effects = Effect.NONE
        for function in functions:
            self.effects |= function.plan.effects

    def _specs(self, functions: Sequence[Function]) -> list[Spec]:
        self._adopt(functions)
        return [(spec.dtype, spec.shape) for spec in _joined(functions).components]

    def narrow(self, node: Operation, used: list[int]) -> tuple[list[Tensor], list[int]]:
        self._adopt([function.only(used) for function in self._functions])
        return [node.inputs[0], *_captures_of(self._functions)], used

    def sources_of(self, output: Tensor) -> list[Tensor]:
        return [function.output(output.value_index) for function in self._functions]

    def inner_plans(self) -> list[Plan]:
        return [function.plan for function in self._functions]

    def compute(self, choice: Value, *captures: Value) -> list[Value]:
        if choice.size != 1:
            raise ValueError(f"the choice must be one value, but its shape is {choice.shape}")
        at = int(self._branch_numbers(choice.ravel())[0])
        return self._functions[at].plan.run(captures[self._shares[at]])

    def batch(self, choice: Column, *captures: Column) -> list[Column] | None:
        choices = choice.stacked()
        if choices is None or choices.size != choice.count:
            return None
        numbers = self._branch_numbers(choices.ravel())
        taken = _numbers_among(numbers)
        if len(taken) == 1:
            inputs = captures[self._shares[taken[0]]]
            return self._functions[taken[0]].plan.run_chunk(inputs, choice.count, as_part)
        run, groups, results = runtime.current(), [], []
        for at in taken:
            groups.append(members := (numbers == at).nonzero()[0])
            inputs = tuple(part_of(column, members) for column in captures[self._shares[at]])
            with run.narrowed(members):
                results.append(self._functions[at].plan.run_chunk(inputs, len(members), as_part))
        return [merged(parts, groups) for parts in zip(*results, strict=True)]


def _numbers_among(numbers: np.ndarray) -> list[int]:
    # `bincount` lets go of the GIL, which on a short chunk costs far more than the counting.
    if len(numbers) < _SHORT_CHUNK:
        return sorted(set(numbers.tolist()))
    return np.flatnonzero(np.bincount(numbers)).tolist()


def _captures_of(functions: Sequence[Function]) -> list[Tensor]:
    return [tensor for function in functions for tensor in function.captures]


def _joined(functions: Sequence[Function]) -> Layout:
    layout = functions[0].layout
    try:
        for function in functions[1:]:
            layout = layout.joined_with(function.layout)
    except (TypeError, ValueError) as error:
        which = "both" if len(functions) == 2 else "all"
        raise type(error)(f"{which} branches must give the same types: {error}") from None
    return layout


class If(_Branching):
    """The result of one of two functions."""

    cond = In(dtypes.bool)
    input = In(many=True)
    then_branch = Attr(anything)
    else_branch = Attr(anything)
    output = Outs()

    def infer(self, *_: Tensor) -> list[Spec]:
        return self._specs([self.then_branch, self.else_branch])

    def _branch_numbers(self, choices: np.ndarray) -> np.ndarray:
        return (~choices).view(np.uint8)


class Case(_Branching):
    """The result of the function at an index, or of the last one if the index is out of range."""

    branch_index = In(dtypes.int32)
    input = In(many=True)
    branches = Attr(tuple)
    output = Outs()

    def infer(self, *_: Tensor) -> list[Spec]:
        return self._specs(self.branches)

    def _branch_numbers(self, choices: np.ndarray) -> np.ndarray:
        # Read as unsigned, a negative index is a large one.
        return np.minimum(choices.view(np.uint32), len(self._functions) - 1)


class Unset(Op):
    """Stands where a branch or a loop must give a value that nothing will read."""

    dtype = Attr(dtypes.as_dtype)
    shape = Attr(as_shape)
    output = Out()
    effects = Effect.READS

    def infer(self) -> Spec:
        return self.dtype, self.shape

    def compute(self) -> Value:
        return nothing_like(self.dtype, self.shape)


def nothing_like(dtype: DType, shape: TensorShape) -> Value:
    """A value of this type that takes no memory."""
    if dtype in (dtypes.variant, dtypes.resource):
        return Handle()
    sizes = [size or 0 for size in shape] if shape.rank else []
    return arrays.broadcast_to(arrays.zeros((), dtype), sizes)
