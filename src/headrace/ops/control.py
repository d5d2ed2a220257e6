"""Ops that run traced functions or the user's own."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from headrace.graph import runtime
from headrace.graph.conversion import convert_to_tensor
from headrace.graph.function import Function
from headrace.graph.graph import building
from headrace.graph.op import Effect, Op, Spec
from headrace.graph.plan import Plan
from headrace.graph.randomness import random_bits, resolved_seed
from headrace.graph.signature import Attr, In, Outs, anything, tuple_of
from headrace.graph.specs import Layout
from headrace.graph.tensor import Tensor
from headrace.graph.tracing import as_condition
from headrace.values import arrays, columns, dtypes, literals
from headrace.values.arrays import Value
from headrace.values.columns import Column, Shared, Stacked, row_ids
from headrace.values.shapes import UNKNOWN, VECTOR
from headrace.values.user_code import from_user_code

__all__ = ["EagerPyFunc", "If", "MapRows", "PyFunc"]


class If(Op):
    """The result of one of two functions. A chunk is split between them."""

    cond = In(dtypes.bool)
    input = In(many=True)
    then_branch = Attr(anything)
    else_branch = Attr(anything)
    output = Outs()

    @classmethod
    def choose(cls, condition: Tensor, *branches: Function) -> tuple[Layout, list[Tensor]]:
        """The layout and the tensors of whichever branch the condition picks."""
        try:
            layout = branches[0].layout.joined_with(branches[1].layout)
        except (TypeError, ValueError) as error:
            raise type(error)(f"both branches must give the same types: {error}") from None
        captures = [tensor for branch in branches for tensor in branch.captures]
        return layout, cls.apply(as_condition(condition), captures, *branches)

    def infer(self, cond: Tensor, *_: Tensor) -> list[Spec]:
        self.effects = self.then_branch.plan.effects | self.else_branch.plan.effects
        layout = self.then_branch.layout.joined_with(self.else_branch.layout)
        return [(spec.dtype, spec.shape) for spec in layout.components]

    def inner_plans(self) -> list[Plan]:
        return [self.then_branch.plan, self.else_branch.plan]

    def _branch(self, truth: Any, captures: Sequence[Any]) -> tuple[Plan, Sequence[Any]]:
        split = len(self.then_branch.captures)
        if truth:
            return self.then_branch.plan, captures[:split]
        return self.else_branch.plan, captures[split:]

    def compute(self, cond: Value, *captures: Value) -> list[Value]:
        if cond.size != 1:
            raise ValueError(f"the condition must be one value, but its shape is {cond.shape}")
        plan, inputs = self._branch(cond, captures)
        return plan.run(inputs)

    def batch(self, cond: Column, *captures: Column) -> list[Column] | None:
        truths = cond.stacked()
        if truths is None or truths.size != cond.count:
            return None
        if truths.all() or not truths.any():
            plan, inputs = self._branch(truths.all(), captures)
            return plan.run_chunk(inputs, cond.count)
        groups, results = [np.flatnonzero(truths), np.flatnonzero(~truths)], []
        for truth, chosen in zip((True, False), groups, strict=True):
            plan, inputs = self._branch(truth, captures)
            with runtime.current().narrowed(chosen):
                results.append(plan.run_chunk([each.take(chosen) for each in inputs], len(chosen)))
        order = np.empty(cond.count, np.int64)
        order[np.concatenate(groups)] = np.arange(cond.count)
        return [columns.concatenate(pair).take(order) for pair in zip(*results, strict=True)]


class MapRows(Op):
    """A function on each row of its inputs, with the results stacked. The rows are its chunk."""

    elems = In(many=True)
    captures = In(many=True)
    body = Attr(anything)
    output = Outs()

    def infer(self, *inputs: Tensor) -> list[Spec]:
        self.effects = self.body.plan.effects
        self._mapped = len(inputs) - len(self.body.captures)
        count = VECTOR
        for tensor in inputs[: self._mapped]:
            count = count.merge_with(tensor.shape.with_rank_at_least(1)[:1])
        return [(spec.dtype, count + spec.shape) for spec in self.body.layout.components]

    def inner_plans(self) -> list[Plan]:
        return [self.body.plan]

    def compute(self, *values: Value) -> list[Value]:
        counts = {len(value) if value.ndim else None for value in values[: self._mapped]}
        count = counts.pop()
        if counts or count is None:
            raise ValueError("the inputs must have the same first size")
        specs = self.body.layout.components
        if count == 0:
            return [arrays.zeros([0, *(n or 0 for n in s.shape or ())], s.dtype) for s in specs]
        inputs: list[Column] = [Stacked(value) for value in values[: self._mapped]]
        inputs += [Shared(value, count) for value in values[self._mapped :]]
        results = self._run_rows(inputs, np.array([0, count]))
        return [spec.stack([column])[0] for spec, column in zip(specs, results, strict=True)]

    def batch(self, *inputs: Column) -> list[Column] | None:
        rows = [each for column in inputs[: self._mapped] if (each := column.rows()) is not None]
        if len(rows) < self._mapped or not all(np.array_equal(s, rows[0][1]) for _, s in rows):
            return None
        splits = rows[0][1]
        owners = row_ids(np.diff(splits))
        specs = self.body.layout.components
        # An element without rows has results of its own shape, unless that shape is static.
        has_gaps = not np.diff(splits).all()
        if not len(owners) or (has_gaps and not all(s.shape.is_fully_defined() for s in specs)):
            return None
        flat: list[Column] = [Stacked(values) for values, _ in rows]
        flat += [column.take(owners) for column in inputs[self._mapped :]]
        wholes = [column.stacked() for column in self._run_rows(flat, splits)]
        if any(whole is None for whole in wholes):
            return None
        return [columns.varying(whole, splits) for whole in wholes]

    def _run_rows(self, inputs: list[Column], splits: np.ndarray) -> list[Column]:
        run, count, plan = runtime.current(), int(splits[-1]), self.body.plan
        if self.effects & Effect.RANDOM:
            keys = random_bits(resolved_seed(None), 0) if run.keys is None else run.keys
            row_keys = random_bits(np.repeat(keys, np.diff(splits)), columns.places_in_rows(splits))
            run = run.with_keys(row_keys)
        with run:
            return plan.run_chunk(inputs, count)


class PyFunc(Op):
    """Calls a Python function with NumPy values."""

    input = In(many=True)
    func = Attr(anything)
    Tout = Attr(tuple_of(dtypes.as_dtype))
    output = Outs()
    effects = Effect.STATE

    def infer(self, *_: Tensor) -> list[Spec]:
        return [(dtype, UNKNOWN) for dtype in self.Tout]

    def compute(self, *values: Value) -> list[Value]:
        try:
            with building(None):
                returned = self.func(*[self._argument(value) for value in values])
                several = isinstance(returned, list | tuple)
                results = list(returned) if several else [] if returned is None else [returned]
                if self.Tout and len(results) != len(self.Tout):
                    raise ValueError(f"it gave {len(results)} results, not {len(self.Tout)}")
                return [self._result(*pair) for pair in zip(results, self.Tout, strict=False)]
        except Exception as error:
            raise from_user_code(error, getattr(self.func, "__name__", "function")) from error

    def _argument(self, value: Value) -> Any:
        return Tensor.of(value).numpy()

    def _result(self, result: Any, dtype: dtypes.DType) -> Value:
        own = result if isinstance(result, bytes | str) else np.asarray(result)
        value = literals.to_value(own)
        if arrays.dtype_of(value) is not dtype:
            raise TypeError(f"it gave {arrays.dtype_of(value).name} where Tout has {dtype.name}")
        return value


class EagerPyFunc(PyFunc):
    """Calls a Python function with eager tensors."""

    def _argument(self, value: Value) -> Any:
        return Tensor.of(arrays.frozen(value))

    def _result(self, result: Any, dtype: dtypes.DType) -> Value:
        return arrays.frozen(convert_to_tensor(result, dtype).known)
