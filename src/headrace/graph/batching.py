"""Families of batching rules. An op joins one by inheriting from it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from headrace.graph.mixed_sizes import HasLazyRule
from headrace.graph.op import Op
from headrace.graph.registry import is_built_in
from headrace.values import arrays, lazy
from headrace.values.arrays import Handle, Value
from headrace.values.columns import Column, Listed, Shared, Stacked, Varying, in_shapes, row_ids


def uniform_values(columns: Sequence[Column]) -> list[Value] | None:
    """Each column's one value, or None if any differs between elements."""
    values = []
    for column in columns:
        if (value := column.uniform()) is None:
            return None
        values.append(value)
    return values


def element_rank(column: Column) -> int | None:
    """The rank that all the column's values have, or None if the column is Listed."""
    if type(column) is Shared:
        return column.value.ndim
    if type(column) is Stacked:
        return column.array.ndim - 1
    return column.flat.ndim if type(column) is Varying else None


class PerItem(Op, abstract=True):
    """Treats each item of its first input alone, and may add axes at the end.

    So `compute` takes any leading axes. The other inputs are settings for all items.
    """

    def batch(self, items: Column, *settings: Column) -> Any:
        values = uniform_values(settings)
        if values is None:
            return None
        if type(items) is Listed:
            return self._on_mixed_shapes(items.items, values)
        if type(items) is Varying:
            results = self.compute(items.flat, *values)
            return _each(results, lambda flat: Varying(flat, items.splits))
        return _each(self.compute(items.stacked(), *values), Stacked)

    def _on_mixed_shapes(self, items: list[Value], settings: list[Value]) -> Any:
        if isinstance(items[0], Handle) or len({item.ndim for item in items}) > 1:
            return None
        shapes = np.array([item.shape for item in items], np.int64)

        def in_place(result: Value) -> Column:
            added = np.full((len(items), result.ndim - 1), result.shape[1:], np.int64)
            return in_shapes(result.reshape(-1), np.concatenate([shapes, added], axis=1))

        flat = arrays.concatenate([item.reshape(-1) for item in items])
        return _each(self.compute(flat, *settings), in_place)


class Elementwise(HasLazyRule, abstract=True):
    """Broadcasts its inputs against each other as NumPy does, and gives a result of that shape.

    A built-in one is fused with its neighbours if `kernels/item_loops.h` has a loop of its name.
    """

    touches_items = True

    @property
    def loop_name(self) -> str:
        """The name of the op's compiled loops."""
        return self.op_type

    def batch_lazily(self, *columns: Column) -> Any:
        given = lazy.all_lazy(columns)
        operands = given and lazy.broadcast(given)
        if not operands:
            return None
        if is_built_in(type(self)) and (fused := lazy.applied(self.loop_name, operands)):
            return fused
        shapes = operands[0].shapes
        if (shapes == shapes[0]).all():
            return None
        flats = [
            column.value if type(column) is Shared and not column.value.ndim else operand.flat()
            for column, operand in zip(columns, operands, strict=True)
        ]
        return _each(self.compute(*flats), lambda flat: in_shapes(flat, shapes))

    def batch(self, *columns: Column) -> Any:
        if (operands := _lined_up(columns)) is not None:
            results = self.compute(*operands)
            return Stacked(results) if type(results) is np.ndarray else _each(results, Stacked)
        ranks = [rank for column in columns if (rank := element_rank(column)) is not None]
        if len(ranks) < len(columns):
            return None
        rank = max(ranks)
        uneven = next((column for column in columns if type(column) is Varying), None)
        if uneven is None:
            return _each(self.compute(*[aligned(column, rank) for column in columns]), Stacked)
        rows = [_aligned_to_rows(column, rank, uneven) for column in columns]
        if any(operand is None for operand in rows):
            return None
        return _each(self.compute(*rows), lambda flat: Varying(flat, uneven.splits))


class OverAxes(Op, abstract=True):
    """Works along axes of its first input, which its attributes or other inputs name.

    A subclass writes `compute_each`, on a value with one extra axis in front, and so has a kernel
    and a rule that cannot disagree.
    """

    def compute_each(self, stacked: Any, *settings: Any) -> Any:
        """The result for each `stacked[i]`, stacked likewise."""
        raise NotImplementedError

    def keeps_rows(self, rank: int, *settings: Any) -> bool:
        """Whether each row along the first axis gives the result's row of that index by itself."""
        return False

    def compute(self, value: Value, *settings: Value) -> Any:
        return _each(self.compute_each(value[None], *settings), lambda result: result[0, ...])

    def batch(self, column: Column, *settings: Column) -> Any:
        values = uniform_values(settings)
        if values is None or type(column) is Listed:
            return None
        if type(column) is not Varying:
            return _each(self.compute_each(column.stacked(), *values), Stacked)
        if not self.keeps_rows(column.flat.ndim, *values):
            return None
        return _each(self.compute(column.flat, *values), lambda flat: Varying(flat, column.splits))


def _each(results: Any, change: Any) -> Any:
    return [change(result) for result in results] if type(results) is list else change(results)


def _lined_up(columns: Sequence[Any]) -> list[Value] | None:
    """What the columns store, in the usual case that it broadcasts as their elements do."""
    operands, stacked_rank, shared_rank = [], 0, 0
    for column in columns:
        if type(column) is Shared:
            operand = column.value
            if operand.ndim > shared_rank:
                shared_rank = operand.ndim
        elif type(column) is Stacked:
            operand = column.array
            if stacked_rank and operand.ndim != stacked_rank:
                return None
            stacked_rank = operand.ndim
        else:
            return None
        operands.append(operand)
    return operands if shared_rank < stacked_rank else None


def aligned(column: Any, rank: int) -> Value:
    """A Shared or Stacked column as an operand whose element axes line up on the right."""
    if type(column) is Shared:
        return column.value
    count, *shape = column.array.shape
    return column.array.reshape((count, *[1] * (rank - len(shape)), *shape))


def _aligned_to_rows(column: Any, rank: int, uneven: Varying) -> Value | None:
    """An operand for the flat values of `uneven`, or None where its first axis does not fit."""
    if type(column) is Varying:
        same = column.splits is uneven.splits or np.array_equal(column.splits, uneven.splits)
        return column.flat if same and column.flat.ndim == rank else None
    operand = aligned(column, rank)
    if type(column) is Shared:
        return operand if operand.ndim < rank or len(operand) == 1 else None
    if operand.shape[1] != 1:
        return None
    return operand[row_ids(uneven.lengths), 0]
