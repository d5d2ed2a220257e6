"""The form of column whose items have not been worked out yet.

Crops, flips and transposes only change how a Lazy column looks at the arrays below it, and
elementwise ops only add to its formula. One compiled call then does it all, for elements of any
shapes, and touches only the items that are left.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np

from headrace.kernels import _formula, _views
from headrace.kernels._formula import Term
from headrace.kernels._views import Views
from headrace.values.arrays import Handle, Value
from headrace.values.columns import Column, Listed, Shared, Stacked, Varying, from_values, in_shapes

Formula: TypeAlias = Term | Views

# A longer formula's blocks no longer fit the first cache.
_MOST_COST = 16


class Lazy(Column):
    """Numbers of one rank, as a formula over arrays that all have the elements' `shapes`.

    It lives only inside a plan, which gives it to `batch_lazily` and settles it for all else.
    """

    __slots__ = ("_settled", "formula", "shapes")

    def __init__(self, formula: Formula, shapes: np.ndarray | None = None) -> None:
        self.formula = formula
        self.shapes = formula.shapes if isinstance(formula, Views) else np.asarray(shapes)
        self.count = len(self.shapes)
        self._settled: Column | None = None

    @property
    def dtype(self) -> np.dtype:
        """The dtype of the items."""
        return self.formula.dtype

    @property
    def rank(self) -> int:
        """The rank of each element."""
        return self.shapes.shape[1]

    @property
    def cost(self) -> int:
        """How many ops are still to be done on each item."""
        return self.formula.cost if isinstance(self.formula, Term) else 0

    def viewed(self, change: Callable[[Views], Views]) -> Lazy:
        """The column after a change that only picks and places items, made before its ops."""
        return Lazy(*_formula.viewed(self.formula, change))

    def write_to(self, out: Views) -> None:
        """Work out the items, into arrays of the same shapes."""
        _formula.evaluate(self.formula, out)

    def views(self, packed_axes: int = 0) -> Views:
        """The elements as aligned arrays, of which so many last axes are contiguous."""
        if not isinstance(self.formula, Views) or not self.formula.is_packed(packed_axes):
            out = self._worked_out()
            self.formula, self._settled = out, None
            return out
        return self.formula

    def flat(self) -> np.ndarray:
        """All items of all elements, in a new vector."""
        flat = np.empty(_views.total_size(self.shapes), self.dtype)
        self.write_to(_views.of_flat(flat, self.shapes))
        return flat

    def _worked_out(self) -> Views:
        return _views.of_flat(self.flat(), self.shapes)

    def settled(self) -> Column:
        """The same values in the most regular of the other forms."""
        if self._settled is None:
            self._settled = self._without_copy()
        if self._settled is None:
            flat = self.flat()
            self.formula = _views.of_flat(flat, self.shapes)
            self._settled = in_shapes(flat, self.shapes)
        return self._settled

    def _without_copy(self) -> Column | None:
        if not isinstance(self.formula, Views):
            return None
        if (whole := self.formula.stacked()) is not None:
            return Stacked(whole)
        return Listed(self.formula.tolist()) if _views.last_varying_axis(self.shapes) > 0 else None

    def at(self, index: int) -> Value:
        return self.settled().at(index)

    def cut(self, start: int, stop: int) -> Column:
        return self.settled().cut(start, stop)

    def take(self, indices: np.ndarray) -> Column:
        return self.viewed(lambda views: views.take(indices))

    def changed(self, change: Callable[[Value], Value]) -> Column:
        return self.settled().changed(change)

    @property
    def nbytes(self) -> int:
        return _views.total_size(self.shapes) * self.dtype.itemsize

    def stacked(self) -> Value | None:
        return self.settled().stacked()

    def uniform(self) -> Value | None:
        return self.settled().uniform()


def as_lazy(column: Any) -> Lazy | None:
    """The column as Lazy, without a copy, or None unless it holds numbers of one rank."""
    kind = type(column)
    if kind is Lazy:
        return column
    views = None
    if kind is Listed:
        views = _views.of_list(column.items)
    elif kind is Shared and type(column.value) is np.ndarray:
        views = _views.of_repeated(column.value, column.count)
    elif kind is Stacked and type(column.array) is np.ndarray:
        views = _views.of_stacked(column.array)
    elif kind is Varying and type(column.flat) is np.ndarray:
        views = _views.of_rows(column.flat, column.splits)
    return None if views is None else Lazy(views)


def all_lazy(columns: Sequence[Column]) -> list[Lazy] | None:
    """`as_lazy` of each column, or None if any has none."""
    found = [lazy for column in columns if (lazy := as_lazy(column)) is not None]
    return found if len(found) == len(columns) else None


def settled(column: Any) -> Any:
    """The column in a form that is not Lazy."""
    return column.settled() if type(column) is Lazy else column


def regular(column: Column) -> Column:
    """A Listed column as Stacked or Varying, if its values fit one. Any other stays as it is."""
    if type(column) is not Listed or isinstance(column.items[0], Handle):
        return column
    if (source := as_lazy(column)) is None:
        found = from_values(column.items)
        return column if type(found) is Listed else found
    return column if _views.last_varying_axis(source.shapes) > 0 else source.settled()


def broadcast(operands: Sequence[Lazy]) -> list[Lazy] | None:
    """The operands in the shapes that they broadcast to, or None if some element's do not."""
    if len(operands) == 1:
        return list(operands)
    shapes = _views.broadcast_shapes([operand.shapes for operand in operands])
    if shapes is None:
        return None
    wanted = shapes.shape, shapes.tobytes()
    return [
        operand
        if (operand.shapes.shape, operand.shapes.tobytes()) == wanted
        else Lazy(operand.views().broadcast_to(shapes))
        for operand in operands
    ]


def has_loop(name: str, *operands: Lazy) -> bool:
    """Whether `applied` takes this op on these dtypes."""
    return _formula.term(name, [operand.formula for operand in operands]) is not None


def applied(name: str, operands: Sequence[Lazy]) -> Lazy | None:
    """An elementwise op on operands of equal shapes, or None if `item_loops.h` lacks its loop."""
    formulas = [each.views() if each.cost >= _MOST_COST else each.formula for each in operands]
    term = _formula.term(name, formulas)
    return None if term is None else Lazy(term, operands[0].shapes)


def empty(shapes: np.ndarray, dtype: np.dtype) -> tuple[Column, Views]:
    """A column of these shapes in one new block of memory, and the table by which to fill it."""
    flat = np.empty(_views.total_size(shapes), dtype)
    return in_shapes(flat, shapes), _views.of_flat(flat, shapes)
