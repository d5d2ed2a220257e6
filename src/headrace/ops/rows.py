"""The op that runs a traced function on each row of some tensors."""

from __future__ import annotations

from typing import Any

import numpy as np

from headrace.graph import runtime
from headrace.graph.op import Effect, Op, Spec
from headrace.graph.plan import Plan
from headrace.graph.randomness import random_bits, resolved_seed
from headrace.graph.signature import Attr, In, Outs, anything
from headrace.graph.specs import Layout, TensorSpec
from headrace.graph.tensor import Tensor
from headrace.ops.arrays.common import same_rows
from headrace.values import arrays, columns, lazy
from headrace.values.arrays import Value
from headrace.values.columns import Column, Listed, Shared, Stacked, row_ids
from headrace.values.merging import part_of, regular
from headrace.values.shapes import VECTOR

__all__ = ["MapRows"]


class MapRows(Op):
    """A function on each row of its inputs, with the results stacked. The rows are its chunk."""

    elems = In(many=True)
    captures = In(many=True)
    body = Attr(anything)
    layout = Attr(anything, None)
    """How `elems` make up dense, sparse or ragged tensors. Without one, each is dense."""
    output = Outs()

    def infer(self, *inputs: Tensor) -> list[Spec]:
        self.effects = self.body.plan.effects
        self._mapped = len(inputs) - len(self.body.captures)
        specs = [TensorSpec.from_tensor(tensor) for tensor in inputs[: self._mapped]]
        self._given: Layout = self.layout or Layout(specs)
        count = VECTOR
        for spec, _ in self._given.leaves:
            count = count.merge_with(spec.shape.with_rank_at_least(1)[:1])
        self.result: Layout = self.body.layout.changed(lambda spec: spec.batched(count[0]))
        leaves = [*self._given.leaves, *self.result.leaves]
        self._is_dense = all(type(spec) is TensorSpec for spec, _ in leaves)
        return [(spec.dtype, spec.shape) for spec in self.result.components]

    def inner_plans(self) -> list[Plan]:
        return [self.body.plan]

    def compute(self, *values: Value) -> list[Value]:
        rows = [each for spec, at in self._given.leaves for each in spec.unstack([*values[at]])]
        count, *others = {column.count for column in rows}
        if others:
            raise ValueError("the inputs must have the same first size")
        if count == 0:
            return [
                arrays.zeros([size or 0 for size in spec.shape or [0]], spec.dtype)
                for spec in self.result.components
            ]
        shared = [Shared(value, count) for value in values[self._mapped :]]
        results = self._run_rows([*rows, *shared], np.array([0, count]))
        return [each for spec, at in self.body.layout.leaves for each in spec.stack(results[at])]

    def batch(self, *inputs: Column) -> Any:
        if not self._is_dense:
            return None
        rows = [each for column in inputs[: self._mapped] if (each := _rows_of(column))]
        if len(rows) < self._mapped or not all(np.array_equal(s, rows[0][1]) for _, s in rows):
            return None
        splits = rows[0][1]
        owners = row_ids(np.diff(splits))
        specs = self.body.layout.components
        # An element without rows has results of its own shape, unless that shape is static.
        has_gaps = not np.diff(splits).all()
        if not len(owners) or (has_gaps and not all(s.shape.is_fully_defined() for s in specs)):
            return None
        flat = [column for column, _ in rows]
        flat += [part_of(column, owners) for column in inputs[self._mapped :]]
        results = [_stacked_by_owner(each, splits) for each in self._run_rows(flat, splits)]
        return None if None in results else results

    def _run_rows(self, inputs: list[Column], splits: np.ndarray) -> list[Column]:
        run, count, plan = runtime.current(), int(splits[-1]), self.body.plan
        if self.effects & Effect.RANDOM:
            keys = random_bits(resolved_seed(None), 0) if run.keys is None else run.keys
            row_keys = random_bits(np.repeat(keys, np.diff(splits)), columns.places_in_rows(splits))
            run = run.with_keys(row_keys)
        with run:
            return plan.run_chunk(inputs, count)


def _rows_of(column: Column) -> tuple[Column, np.ndarray] | None:
    """All rows of all elements as one column, and the splits between the elements."""
    if (rows := column.rows()) is not None:
        return Stacked(rows[0]), rows[1]
    source = lazy.as_lazy(column)
    if source is None or not source.rank:
        return None
    parts = source.views().parts(source.rank - 1)
    return Listed(parts.tolist()), columns.splits_of(source.shapes[:, 0])


def _stacked_by_owner(rows: Column, splits: np.ndarray) -> Column | None:
    """Each element's rows as one value, or None unless the rows of each agree in shape."""
    source = lazy.as_lazy(rows)
    if source is None or same_rows(source.shapes):
        whole = regular(rows).stacked()
        return None if whole is None else columns.varying(whole, splits)
    counts, firsts = np.diff(splits), source.shapes[splits[:-1]]
    if not np.array_equal(firsts.repeat(counts, axis=0), source.shapes):
        return None
    flat = source.views().end_to_end()
    flat = source.flat() if flat is None else flat
    return columns.in_shapes(flat, np.column_stack([counts, firsts]))
