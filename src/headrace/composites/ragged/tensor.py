"""Tensors whose rows differ in length."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from headrace import ops
from headrace.composites.ragged.value import RaggedTensorValue
from headrace.composites.sparse import SparseTensor
from headrace.composites.sparse.functions import filler_for
from headrace.graph import static
from headrace.graph.conversion import to_preferred, to_tensor
from headrace.graph.tensor import CompositeTensor, Tensor
from headrace.ops import partitions, ragged_rows
from headrace.ops.ragged import RaggedBoundingShape, RaggedIndices, RaggedToDense
from headrace.values import dtypes
from headrace.values.dtypes import DType
from headrace.values.shapes import TensorShape


class RaggedTensor(CompositeTensor):
    """`values`, dense or ragged, divided into rows. Make one with a `from_...` method.

    It keeps row lengths and not splits, since the lengths of many elements join as they are.
    `width` is the length of all rows, where that is known in advance.
    """

    def __init__(self, values: Any, lengths: Tensor, width: int | None = None) -> None:
        self.values = values
        self.lengths = lengths
        self.width = width

    @classmethod
    def from_row_lengths(
        cls, values: Any, row_lengths: Any, name: str | None = None, validate: bool = True
    ) -> RaggedTensor:
        """Rows of the given lengths."""
        values = as_ragged_or_dense(values)
        values.shape.with_rank_at_least(1)
        lengths = _partition(row_lengths, values)
        if validate:
            lengths = partitions.CheckRowLengths.apply(lengths, outermost(values), name=name)
        return cls(values, lengths)

    @classmethod
    def from_row_splits(
        cls, values: Any, row_splits: Any, name: str | None = None, validate: bool = True
    ) -> RaggedTensor:
        """Rows that run from each split to the next."""
        splits = _partition(row_splits, values)
        if splits.shape[0] == 0:
            raise ValueError("row_splits cannot be empty")
        lengths = partitions.RowSplitsToLengths.apply(splits)
        return cls.from_row_lengths(values, lengths, name, validate)

    @classmethod
    def from_row_starts(
        cls, values: Any, row_starts: Any, name: str | None = None, validate: bool = True
    ) -> RaggedTensor:
        """Rows that each run up to the start of the next."""
        values = as_ragged_or_dense(values)
        starts = _partition(row_starts, values)
        splits = ops.ConcatV2.apply([starts, [count_rows(values, starts.dtype)]], 0)
        return cls.from_row_splits(values, splits, name, validate)

    @classmethod
    def from_row_limits(
        cls, values: Any, row_limits: Any, name: str | None = None, validate: bool = True
    ) -> RaggedTensor:
        """Rows that each begin at the limit of the one before."""
        splits = ops.ConcatV2.apply([[0], _partition(row_limits, values)], 0)
        return cls.from_row_splits(values, splits, name, validate)

    @classmethod
    def from_value_rowids(
        cls,
        values: Any,
        value_rowids: Any,
        nrows: Any = None,
        name: str | None = None,
        validate: bool = True,
    ) -> RaggedTensor:
        """Each value in the row that its id names. The ids must be sorted."""
        ids = _partition(value_rowids, values)
        lengths = partitions.RowIdsToLengths.apply(ids, -1 if nrows is None else nrows)
        return cls.from_row_lengths(values, lengths, name, validate)

    @classmethod
    def from_uniform_row_length(
        cls,
        values: Any,
        uniform_row_length: Any,
        nrows: Any = None,
        validate: bool = True,
        name: str | None = None,
    ) -> RaggedTensor:
        """Rows that all have one length."""
        values = as_ragged_or_dense(values)
        width = _partition(uniform_row_length, values, rank=0)
        if nrows is None:
            nrows = count_rows(values, width.dtype) // ops.Maximum.apply(width, 1)
        lengths = ops.Fill.apply([nrows], width)
        checked = cls.from_row_lengths(values, lengths, name, validate)
        return cls(values, checked.lengths, static.known_int(width))

    @classmethod
    def from_nested_row_lengths(
        cls, flat_values: Any, nested_row_lengths: Any, name: Any = None, validate: bool = True
    ) -> Any:
        """A ragged axis for each vector of lengths, from the outermost inwards."""
        return _nested(cls.from_row_lengths, flat_values, nested_row_lengths, name, validate)

    @classmethod
    def from_nested_row_splits(
        cls, flat_values: Any, nested_row_splits: Any, name: Any = None, validate: bool = True
    ) -> Any:
        """A ragged axis for each vector of splits, from the outermost inwards."""
        return _nested(cls.from_row_splits, flat_values, nested_row_splits, name, validate)

    @classmethod
    def from_tensor(
        cls,
        tensor: Any,
        lengths: Any = None,
        padding: Any = None,
        ragged_rank: int = 1,
        name: str | None = None,
        row_splits_dtype: Any = dtypes.int64,
    ) -> RaggedTensor:
        """The rows of a dense tensor, the innermost cut to `lengths` or stripped of `padding`."""
        if lengths is not None and padding is not None:
            raise ValueError("give lengths or padding, but not both")
        if ragged_rank < 1:
            raise ValueError(f"ragged_rank must be at least 1, not {ragged_rank}")
        tensor = to_tensor(tensor)
        tensor.shape.with_rank_at_least(ragged_rank + 1)
        values, widths = ragged_rows.DenseToRows.apply(tensor, out_type=row_splits_dtype, name=name)
        if ragged_rank > 1:
            values = cls.from_tensor(values, lengths, padding, ragged_rank - 1, name, widths.dtype)
        elif lengths is not None or padding is not None:
            if lengths is None:
                lengths = ragged_rows.UnpaddedLengths.apply(tensor, padding)
            ends = ops.Maximum.apply(_partition(lengths, values), 0)
            kept, positions = ragged_rows.SliceRows.apply(widths, 0, ends, 1)
            return cls(ops.GatherV2.apply(values, positions, 0), kept)
        return cls(values, widths, tensor.shape[1])

    @classmethod
    def from_sparse(
        cls, st_input: Any, name: str | None = None, row_splits_dtype: Any = dtypes.int64
    ) -> RaggedTensor:
        """The rows of a sparse matrix, which must be filled from the left."""
        sparse = SparseTensor.from_value(st_input)
        sparse.shape.with_rank(2)
        if sparse.row_levels:
            (lengths,) = sparse.row_levels
        else:
            counted = partitions.RowIdsToLengths.apply(sparse.indices[:, 0], sparse.dense_shape[0])
            lengths = ragged_rows.CheckLeftAligned.apply(sparse.indices, counted, name=name)
        return cls(sparse.values, _as_type(lengths, row_splits_dtype))

    @property
    def dtype(self) -> DType:
        """The dtype of the values."""
        return self.values.dtype

    @property
    def shape(self) -> TensorShape:
        """The static shape, with None for each ragged axis."""
        return TensorShape([self.lengths.shape[0], self.width]) + self.values.shape[1:]

    def get_shape(self) -> TensorShape:
        """The static shape."""
        return self.shape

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
    def type_spec(self) -> Any:
        from headrace.composites.ragged.spec import RaggedTensorSpec

        return RaggedTensorSpec.from_value(self)

    def nrows(self, out_type: Any = None, name: str | None = None) -> Tensor:
        """The number of rows."""
        return count_rows(self, out_type or self.lengths.dtype)

    def row_lengths(self, axis: int = 1, name: str | None = None) -> Any:
        """The lengths along an axis, in the shape of the axes before it."""
        axis = positive_axis(axis, self.shape.rank)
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

    def bounding_shape(self, axis: Any = None, name: Any = None, out_type: Any = None) -> Tensor:
        """The smallest dense shape that holds all the rows, or its sizes at `axis`."""
        out_type = out_type or self.lengths.dtype
        shape = RaggedBoundingShape.apply(self.flat_values, levels_of(self), out_type=out_type)
        if axis is None or isinstance(axis, int):
            return shape if axis is None else shape[axis]
        return ops.GatherV2.apply(shape, axis, 0)

    def with_values(self, new_values: Any) -> RaggedTensor:
        """The same rows, of other values."""
        values = as_ragged_or_dense(new_values)
        values.shape.with_rank_at_least(1)[:1].assert_is_compatible_with(self.values.shape[:1])
        if isinstance(values, RaggedTensor):
            values = values.with_row_splits_dtype(self.lengths.dtype)
        return RaggedTensor(values, self.lengths, self.width)

    def with_flat_values(self, new_values: Any) -> RaggedTensor:
        """The same rows at every level, of other innermost values."""
        nested = isinstance(self.values, RaggedTensor)
        return self.with_values(self.values.with_flat_values(new_values) if nested else new_values)

    def with_row_splits_dtype(self, dtype: Any) -> RaggedTensor:
        """The same tensor with splits of int32 or int64."""
        retyped = RaggedTensor(self.values, _as_type(self.lengths, dtype), self.width)
        return retyped.with_values(self.values)

    def to_tensor(self, default_value: Any = None, name: Any = None, shape: Any = None) -> Tensor:
        """A dense tensor, filled up with `default_value`. In `shape`, None fits the longest row."""
        if shape is not None and not isinstance(shape, Tensor):
            dims = shape.dims if isinstance(shape, TensorShape) else shape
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
        from headrace.composites.ragged.indexing import indexed

        return indexed(self, key if isinstance(key, tuple) else (key,))

    def __iter__(self) -> Iterator[Any]:
        if not self.lengths.is_eager:
            return (self[row] for row in range(self.lengths.graph.steps_of(self.lengths)))
        splits = self.row_splits.numpy().tolist()
        return (self.values[start:stop] for start, stop in pairwise(splits))

    def __bool__(self) -> bool:
        raise TypeError("a ragged tensor cannot be used as a truth value")

    def __repr__(self) -> str:
        if self.flat_values.is_eager and self.lengths.is_eager:
            return f"<RaggedTensor {self.to_list()}>"
        return f"<RaggedTensor shape={self.shape}, dtype={self.dtype.name}>"


def as_ragged_or_dense(data: Any, dtype: DType | None = None) -> Any:
    """A ragged tensor as it is or from its NumPy form, and anything else as a dense tensor."""
    if isinstance(data, RaggedTensorValue):
        return RaggedTensor.from_row_splits(as_ragged_or_dense(data.values, dtype), data.row_splits)
    return data if isinstance(data, RaggedTensor) else to_tensor(data, dtype)


def levels_of(tensor: Any) -> tuple[Tensor, ...]:
    """The row lengths of each ragged axis. A dense tensor has none."""
    return (tensor.lengths, *levels_of(tensor.values)) if isinstance(tensor, RaggedTensor) else ()


def outermost(tensor: Any) -> Tensor:
    """A dense tensor that has as many rows as this dense or ragged one."""
    return tensor.lengths if isinstance(tensor, RaggedTensor) else tensor


def count_rows(tensor: Any, dtype: Any) -> Tensor:
    """The size of a dense or ragged tensor's first axis."""
    return ops.Shape.apply(outermost(tensor), out_type=dtype)[0]


def positive_axis(axis: int, rank: int | None) -> int:
    """The axis, counted from the front."""
    if rank is None and axis < 0:
        raise ValueError("a negative axis needs a tensor of known rank")
    if rank is not None and not -rank <= axis < rank:
        raise ValueError(f"axis {axis} does not exist in a tensor of rank {rank}")
    return axis + (rank or 0) if axis < 0 else axis


def _nested(make: Callable[..., Any], flat_values: Any, levels: Sequence[Any], *rest: Any) -> Any:
    result = as_ragged_or_dense(flat_values)
    for partition in reversed(levels):
        result = make(result, partition, *rest)
    return result


def _partition(data: Any, values: Any, rank: int = 1) -> Tensor:
    """Lengths, splits or ids as a tensor, whose dtype is that of any inner level."""
    inner = values.lengths.dtype if isinstance(values, RaggedTensor) else None
    keeps_dtype = isinstance(data, np.ndarray) and data.dtype == np.int32
    tensor = to_preferred(data, dtypes.int32 if keeps_dtype else inner or dtypes.int64)
    if tensor.dtype not in dtypes.INDICES:
        raise ValueError(f"rows are described by int32 or int64, not by {tensor.dtype.name}")
    tensor.shape.assert_has_rank(rank)
    return _as_type(tensor, inner or tensor.dtype)


def _as_type(lengths: Tensor, dtype: Any) -> Tensor:
    if dtypes.as_dtype(dtype) not in dtypes.INDICES:
        raise ValueError(f"row splits are int32 or int64, not {dtype!r}")
    return lengths if lengths.dtype == dtype else ops.Cast.apply(lengths, dtype)
