"""What a ragged tensor is made of, and the ways to make one."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, Self

import numpy as np

from headrace import ops
from headrace.graph import static
from headrace.graph.conversion import to_hinted, to_tensor
from headrace.graph.tensor import CompositeTensor, Tensor
from headrace.ops import partitions, ragged_rows
from headrace.ragged.value import RaggedTensorValue
from headrace.sparse.tensor import SparseTensor, row_levels
from headrace.typing import DTypeLike, TensorLike
from headrace.values import dtypes
from headrace.values.dtypes import DType
from headrace.values.shapes import TensorShape


class Rows(CompositeTensor):
    """`values`, dense or ragged, divided into rows. It is the base of RaggedTensor.

    It keeps row lengths and not splits, since the lengths of many elements join as they are.
    `width` is the length of all rows, where that is known in advance.
    """

    def __init__(self, values: Any, lengths: Tensor, width: int | None = None) -> None:
        self.values = values
        self.lengths = lengths
        self.width = width

    @classmethod
    def _as_values(cls, data: Any, dtype: DType | None = None) -> Any:
        if isinstance(data, RaggedTensorValue):
            return cls.from_row_splits(cls._as_values(data.values, dtype), data.row_splits)
        return data if isinstance(data, Rows) else to_tensor(data, dtype)

    @classmethod
    def from_row_lengths(
        cls,
        values: TensorLike,
        row_lengths: TensorLike,
        name: str | None = None,
        validate: bool = True,
    ) -> Self:
        """Rows of the given lengths."""
        values = cls._as_values(values)
        values.shape.with_rank_at_least(1)
        lengths = _partition(row_lengths, values)
        if validate:
            lengths = partitions.CheckRowLengths.apply(lengths, outermost(values), name=name)
        return cls(values, lengths)

    @classmethod
    def from_row_splits(
        cls,
        values: TensorLike,
        row_splits: TensorLike,
        name: str | None = None,
        validate: bool = True,
    ) -> Self:
        """Rows that run from each split to the next."""
        splits = _partition(row_splits, values)
        if splits.shape[0] == 0:
            raise ValueError("row_splits cannot be empty")
        lengths = partitions.RowSplitsToLengths.apply(splits)
        return cls.from_row_lengths(values, lengths, name, validate)

    @classmethod
    def from_row_starts(
        cls,
        values: TensorLike,
        row_starts: TensorLike,
        name: str | None = None,
        validate: bool = True,
    ) -> Self:
        """Rows that each run up to the start of the next."""
        values = cls._as_values(values)
        starts = _partition(row_starts, values)
        splits = ops.ConcatV2.apply([starts, [count_rows(values, starts.dtype)]], 0)
        return cls.from_row_splits(values, splits, name, validate)

    @classmethod
    def from_row_limits(
        cls,
        values: TensorLike,
        row_limits: TensorLike,
        name: str | None = None,
        validate: bool = True,
    ) -> Self:
        """Rows that each begin at the limit of the one before."""
        splits = ops.ConcatV2.apply([[0], _partition(row_limits, values)], 0)
        return cls.from_row_splits(values, splits, name, validate)

    @classmethod
    def from_value_rowids(
        cls,
        values: TensorLike,
        value_rowids: TensorLike,
        nrows: TensorLike | None = None,
        name: str | None = None,
        validate: bool = True,
    ) -> Self:
        """Each value in the row that its id names. The ids must be sorted."""
        ids = _partition(value_rowids, values)
        lengths = partitions.RowIdsToLengths.apply(ids, -1 if nrows is None else nrows)
        return cls.from_row_lengths(values, lengths, name, validate)

    @classmethod
    def from_uniform_row_length(
        cls,
        values: TensorLike,
        uniform_row_length: TensorLike,
        nrows: TensorLike | None = None,
        validate: bool = True,
        name: str | None = None,
    ) -> Self:
        """Rows that all have one length."""
        values = cls._as_values(values)
        width = _partition(uniform_row_length, values, rank=0)
        if nrows is None:
            nrows = count_rows(values, width.dtype) // ops.Maximum.apply(width, 1)
        lengths = ops.Fill.apply([nrows], width)
        checked = cls.from_row_lengths(values, lengths, name, validate)
        return cls(values, checked.lengths, static.known_int(width))

    @classmethod
    def from_nested_row_lengths(
        cls,
        flat_values: TensorLike,
        nested_row_lengths: Sequence[TensorLike],
        name: str | None = None,
        validate: bool = True,
    ) -> Any:
        """A ragged axis for each vector of lengths, from the outermost inwards."""
        return _nested(cls.from_row_lengths, flat_values, nested_row_lengths, name, validate)

    @classmethod
    def from_nested_row_splits(
        cls,
        flat_values: TensorLike,
        nested_row_splits: Sequence[TensorLike],
        name: str | None = None,
        validate: bool = True,
    ) -> Any:
        """A ragged axis for each vector of splits, from the outermost inwards."""
        return _nested(cls.from_row_splits, flat_values, nested_row_splits, name, validate)

    @classmethod
    def from_nested_value_rowids(
        cls,
        flat_values: TensorLike,
        nested_value_rowids: Sequence[TensorLike],
        nested_nrows: Sequence[TensorLike] | None = None,
        name: str | None = None,
        validate: bool = True,
    ) -> Any:
        """A ragged axis for each vector of ids, from the outermost inwards."""
        counts = [None] * len(nested_value_rowids) if nested_nrows is None else nested_nrows
        levels = list(zip(nested_value_rowids, counts, strict=True))
        return _nested(
            lambda values, level: cls.from_value_rowids(values, level[0], level[1], name, validate),
            flat_values,
            levels,
        )

    @classmethod
    def from_tensor(
        cls,
        tensor: TensorLike,
        lengths: TensorLike | None = None,
        padding: TensorLike | None = None,
        ragged_rank: int = 1,
        name: str | None = None,
        row_splits_dtype: DTypeLike = dtypes.int64,
    ) -> Self:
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
        cls,
        st_input: TensorLike,
        name: str | None = None,
        row_splits_dtype: DTypeLike = dtypes.int64,
    ) -> Self:
        """The rows of a sparse matrix, which must be filled from the left."""
        sparse = SparseTensor.from_value(st_input)
        sparse.shape.with_rank(2)
        if levels := row_levels(sparse):
            (lengths,) = levels
        else:
            counted = partitions.RowIdsToLengths.apply(sparse.indices[:, 0], sparse.dense_shape[0])
            lengths = ragged_rows.CheckLeftAligned.apply(sparse.indices, counted, name=name)
        return cls(sparse.values, as_splits_type(lengths, row_splits_dtype))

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


def levels_of(tensor: Any) -> tuple[Tensor, ...]:
    """The row lengths of each ragged axis. A dense tensor has none."""
    return (tensor.lengths, *levels_of(tensor.values)) if isinstance(tensor, Rows) else ()


def outermost(tensor: Any) -> Tensor:
    """A dense tensor that has as many rows as this dense or ragged one."""
    return tensor.lengths if isinstance(tensor, Rows) else tensor


def count_rows(tensor: Any, dtype: Any) -> Tensor:
    """The size of a dense or ragged tensor's first axis."""
    return ops.Shape.apply(outermost(tensor), out_type=dtype)[0]


def _nested(make: Callable[..., Any], flat_values: Any, levels: Sequence[Any], *rest: Any) -> Any:
    result = flat_values
    for partition in reversed(levels):
        result = make(result, partition, *rest)
    return result


def _partition(data: Any, values: Any, rank: int = 1) -> Tensor:
    """Lengths, splits or ids as a tensor, whose dtype is that of any inner level."""
    inner = values.lengths.dtype if isinstance(values, Rows) else None
    keeps_dtype = isinstance(data, np.ndarray) and data.dtype == np.int32
    tensor = to_hinted(data, dtypes.int32 if keeps_dtype else inner or dtypes.int64)
    if tensor.dtype not in dtypes.INDICES:
        raise ValueError(f"rows are described by int32 or int64, not by {tensor.dtype.name}")
    tensor.shape.assert_has_rank(rank)
    return as_splits_type(tensor, inner or tensor.dtype)


def as_splits_type(lengths: Tensor, dtype: Any) -> Tensor:
    """Row lengths as int32 or int64."""
    if dtypes.as_dtype(dtype) not in dtypes.INDICES:
        raise ValueError(f"row splits are int32 or int64, not {dtype!r}")
    return lengths if lengths.dtype == dtype else ops.Cast.apply(lengths, dtype)
