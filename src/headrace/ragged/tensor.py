"""Tensors whose rows differ in length."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise
from typing import Any

import numpy as np

from headrace import ops
from headrace.graph.conversion import to_tensor
from headrace.graph.tensor import Tensor
from headrace.ops import partitions
from headrace.ops.arrays.common import axis_in
from headrace.ops.ragged import RaggedBoundingShape, RaggedIndices, RaggedToDense
from headrace.ragged.broadcasting import elementwise
from headrace.ragged.rows import Rows, as_splits_type, count_rows, levels_of
from headrace.ragged.value import RaggedTensorValue
from headrace.sparse.functions import filler_for
from headrace.sparse.tensor import SparseTensor
from headrace.typing import DTypeLike, TensorLike
from headrace.values import dtypes
from headrace.values.dtypes import DType
from headrace.values.shapes import TensorShape


def _method(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *operands: elementwise(function, operands)


def _both_ways(function: Callable[[Any, Any], Any]) -> tuple[Any, Any]:
    return _method(function), _method(lambda right, left: function(left, right))


class RaggedTensor(Rows):
    """A tensor whose rows differ in length. Make one with `ragged.constant` or a `from_` method."""

    @property
    def ragged_rank(self) -> int:
        """The number of axes that row lengths describe."""
        return len(levels_of(self))

    @property
    def flat_values(self) -> Tensor:
        """The innermost values, which are dense."""
        return getattr(self.values, "flat_values", self.values)

    @property
    def row_splits(self) -> Tensor:
        """Where each row starts in `values`, and where the last one ends."""
        return partitions.RowLengthsToSplits.apply(self.lengths)

    @property
    def nested_row_splits(self) -> tuple[Tensor, ...]:
        """The row splits of each level, from the outermost inwards."""
        return tuple(map(partitions.RowLengthsToSplits.apply, levels_of(self)))

    @property
    def uniform_row_length(self) -> Tensor | None:
        """The length of all rows, where that is known in advance."""
        return None if self.width is None else to_tensor(self.width, self.lengths.dtype)

    @property
    def type_spec(self) -> Any:
        from headrace.ragged.spec import RaggedTensorSpec

        return RaggedTensorSpec.from_value(self)

    def nrows(self, out_type: DTypeLike | None = None, name: str | None = None) -> Tensor:
        """The number of rows."""
        return count_rows(self, out_type or self.lengths.dtype)

    def row_lengths(self, axis: int = 1, name: str | None = None) -> Any:
        """The lengths along an axis, in the shape of the axes before it."""
        axis = axis if self.shape.rank is None else axis_in(axis, self.shape.rank)
        if axis < 2:
            return self.lengths if axis else self.nrows()
        inner = self.values
        if not isinstance(inner, RaggedTensor):
            inner = RaggedTensor.from_tensor(inner, row_splits_dtype=self.lengths.dtype)
        return self.with_values(inner.row_lengths(axis - 1))

    def nested_row_lengths(self, name: str | None = None) -> tuple[Tensor, ...]:
        """The row lengths of each level, from the outermost inwards."""
        return levels_of(self)

    def row_starts(self, name: str | None = None) -> Tensor:
        """Where each row starts in `values`."""
        return self.row_splits[:-1]

    def row_limits(self, name: str | None = None) -> Tensor:
        """Where each row ends in `values`."""
        return self.row_splits[1:]

    def value_rowids(self, name: str | None = None) -> Tensor:
        """For each of `values`, the index of its row."""
        return partitions.RowLengthsToIds.apply(self.lengths, name=name)

    def nested_value_rowids(self, name: str | None = None) -> tuple[Tensor, ...]:
        """The `value_rowids` of each level, from the outermost inwards."""
        return tuple(map(partitions.RowLengthsToIds.apply, levels_of(self)))

    def merge_dims(self, outer_axis: int, inner_axis: int) -> Any:
        """The tensor with one axis in place of those from `outer_axis` to `inner_axis`."""
        from headrace.ragged.rearranging import merged

        outer, inner = (axis_in(axis, len(self.shape)) for axis in (outer_axis, inner_axis))
        if outer > inner:
            raise ValueError(f"outer_axis {outer_axis} comes after inner_axis {inner_axis}")
        return merged(self, outer, inner)

    def bounding_shape(
        self,
        axis: TensorLike | None = None,
        name: str | None = None,
        out_type: DTypeLike | None = None,
    ) -> Tensor:
        """The smallest dense shape that holds all the rows, or its sizes at `axis`."""
        out_type = out_type or self.lengths.dtype
        shape = RaggedBoundingShape.apply(self.flat_values, levels_of(self), out_type=out_type)
        if axis is None or isinstance(axis, int):
            return shape if axis is None else shape[axis]
        return ops.GatherV2.apply(shape, axis, 0)

    def with_values(self, new_values: TensorLike) -> RaggedTensor:
        """The same rows, of other values."""
        values = as_ragged_or_dense(new_values)
        values.shape.with_rank_at_least(1)[:1].assert_is_compatible_with(self.values.shape[:1])
        if isinstance(values, RaggedTensor):
            values = values.with_row_splits_dtype(self.lengths.dtype)
        return RaggedTensor(values, self.lengths, self.width)

    def with_flat_values(self, new_values: TensorLike) -> RaggedTensor:
        """The same rows at every level, of other innermost values."""
        nested = isinstance(self.values, RaggedTensor)
        return self.with_values(self.values.with_flat_values(new_values) if nested else new_values)

    def with_row_splits_dtype(self, dtype: DTypeLike) -> RaggedTensor:
        """The same tensor with splits of int32 or int64."""
        retyped = RaggedTensor(self.values, as_splits_type(self.lengths, dtype), self.width)
        return retyped.with_values(self.values)

    def to_tensor(
        self,
        default_value: TensorLike | None = None,
        name: str | None = None,
        shape: Iterable[Any] | None = None,
    ) -> Tensor:
        """A dense tensor, filled up with `default_value`. In `shape`, None fits the longest row."""
        if shape is not None and not isinstance(shape, Tensor):
            dims = shape.sizes if isinstance(shape, TensorShape) else shape
            shape = dims and [-1 if size is None else size for size in dims]
        filler = filler_for(self.dtype, default_value)
        sizes = -1 if shape is None else shape
        dense = RaggedToDense.apply(self.flat_values, filler, sizes, levels_of(self), name=name)
        if shape is None:
            dense.set_shape(self.shape if self.shape[0] else None)
        return dense

    def to_sparse(self, name: str | None = None) -> SparseTensor:
        """A sparse tensor with the same values at the same indices."""
        flat, levels = self.flat_values, levels_of(self)
        if flat.shape.rank == 1:
            return SparseTensor.from_row_lengths(flat, *levels)
        shape = self.bounding_shape(out_type=dtypes.int64)
        return SparseTensor(RaggedIndices.apply(flat, levels), ops.Reshape.apply(flat, [-1]), shape)

    def _value(self) -> RaggedTensorValue:
        parts = [self.flat_values, *levels_of(self)]
        if not all(part.is_eager for part in parts):
            raise ValueError("a symbolic ragged tensor has no values yet")
        return self.type_spec.to_numpy([part.numpy() for part in parts])

    def to_list(self) -> list[Any]:
        """The rows as nested Python lists."""
        return self._value().to_list()

    def numpy(self) -> np.ndarray:
        """The rows as an array of arrays, or as one array where they are equally long."""
        return self._value().to_array()

    def __getitem__(self, key: Any) -> Any:
        from headrace.ragged.indexing import indexed

        return indexed(self, key if isinstance(key, tuple) else (key,))

    def __iter__(self) -> Iterator[Any]:
        if not self.lengths.is_eager:
            return (self[row] for row in range(self.lengths.graph.steps_of(self.lengths)))
        splits = self.row_splits.numpy().tolist()
        return (self.values[start:stop] for start, stop in pairwise(splits))

    def _apply_op(self, op: Any, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
        from headrace.ragged.dispatch import handler_for

        return (handler_for(op) or super()._apply_op)(op, arguments, keywords)

    __add__, __radd__ = _both_ways(operator.add)
    __sub__, __rsub__ = _both_ways(operator.sub)
    __mul__, __rmul__ = _both_ways(operator.mul)
    __truediv__, __rtruediv__ = _both_ways(operator.truediv)
    __floordiv__, __rfloordiv__ = _both_ways(operator.floordiv)
    __mod__, __rmod__ = _both_ways(operator.mod)
    __pow__, __rpow__ = _both_ways(operator.pow)
    __and__, __rand__ = _both_ways(operator.and_)
    __or__, __ror__ = _both_ways(operator.or_)
    __xor__, __rxor__ = _both_ways(operator.xor)
    __lt__, __gt__ = _both_ways(operator.lt)
    __le__, __ge__ = _both_ways(operator.le)
    __neg__, __abs__, __invert__ = _method(operator.neg), _method(abs), _method(operator.invert)

    def __eq__(self, other: Any) -> Any:
        return other is not None and elementwise(operator.eq, [self, other])

    def __ne__(self, other: Any) -> Any:
        return other is None or elementwise(operator.ne, [self, other])

    def __bool__(self) -> bool:
        raise TypeError("a ragged tensor cannot be used as a truth value")

    def __repr__(self) -> str:
        if self.flat_values.is_eager and self.lengths.is_eager:
            return f"<RaggedTensor {self.to_list()}>"
        return f"<RaggedTensor shape={self.shape}, dtype={self.dtype.name}>"


def as_ragged_or_dense(data: Any, dtype: DType | None = None) -> Any:
    """A ragged tensor as it is or from its NumPy form, and anything else as a dense tensor."""
    return RaggedTensor._as_values(data, dtype)
