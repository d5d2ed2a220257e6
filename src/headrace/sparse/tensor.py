"""Sparse tensors, their values in NumPy, and their spec."""

from __future__ import annotations

import copy
from typing import Any, NamedTuple

import numpy as np

from headrace import errors, ops
from headrace.graph import static
from headrace.graph.conversion import convert_to_tensor, to_tensor
from headrace.graph.registry import is_built_in
from headrace.graph.specs import TensorSpec, TypeSpec
from headrace.graph.tensor import CompositeTensor, Tensor
from headrace.ops.ragged import RaggedBoundingShape, RaggedIndices
from headrace.typing import DTypeLike, ShapeLike, TensorLike
from headrace.values import dtypes
from headrace.values.arrays import Value
from headrace.values.columns import Column, Listed, Shared, from_values, row_ids, splits_of, varying
from headrace.values.dtypes import DType
from headrace.values.shapes import VECTOR, TensorShape, as_shape, of_rank

# The ops that make 0 of 0, and so need only look at the stored values.
_KEEPING_ZERO = {
    "Abs",
    "Asin",
    "Asinh",
    "Atan",
    "Atanh",
    "Erf",
    "Neg",
    "Sign",
    "Sin",
    "Sqrt",
    "Square",
    "Tan",
    "Tanh",
}


class SparseTensorValue(NamedTuple):
    """A sparse tensor as NumPy arrays."""

    indices: Any
    values: Any
    dense_shape: Any


class SparseTensor(CompositeTensor):
    """A tensor of `dense_shape` of which only the `values` at `indices` are stored."""

    _row_levels: tuple[Tensor, ...] | None = None

    def __init__(self, indices: TensorLike, values: TensorLike, dense_shape: TensorLike) -> None:
        self.indices = convert_to_tensor(indices, dtypes.int64)
        self.values = to_tensor(values)
        self.dense_shape = convert_to_tensor(dense_shape, dtypes.int64)
        counts = self.values.shape.with_rank(1) + self.dense_shape.shape.with_rank(1)
        rank = self.indices.shape.merge_with(counts)[1]
        self.shape = static.shape_in(self.dense_shape).merge_with(of_rank(rank))

    @classmethod
    def from_vector(cls, values: TensorLike) -> SparseTensor:
        """The sparse vector in which every value is present."""
        return cls.from_row_lengths(values)

    @classmethod
    def from_row_lengths(cls, values: TensorLike, *levels: Tensor) -> SparseTensor:
        """The sparse tensor whose rows are filled from the left, with an axis for each level."""
        values = to_tensor(values)
        indices = RaggedIndices.apply(values, levels)
        sparse = cls(indices, values, RaggedBoundingShape.apply(values, levels))
        sparse._row_levels = levels
        return sparse

    @classmethod
    def from_value(cls, sparse_tensor_value: Any) -> SparseTensor:
        """A SparseTensor from another, or from a SparseTensorValue."""
        if isinstance(sparse_tensor_value, SparseTensor):
            return sparse_tensor_value
        if not isinstance(sparse_tensor_value, SparseTensorValue):
            raise TypeError(f"expected a SparseTensor, not a {type(sparse_tensor_value).__name__}")
        return cls(*sparse_tensor_value)

    @property
    def dtype(self) -> DType:
        """The dtype of the values."""
        return self.values.dtype

    @property
    def type_spec(self) -> SparseTensorSpec:
        return SparseTensorSpec(self.shape, self.dtype)

    def get_shape(self) -> TensorShape:
        """The static shape."""
        return self.shape

    def set_shape(self, shape: ShapeLike) -> None:
        """Add to what is known of the shape."""
        self.shape = self.shape.merge_with(shape)

    def with_values(self, new_values: TensorLike) -> SparseTensor:
        """The same entries with other values, of any dtype."""
        changed = copy.copy(self)
        changed.values = to_tensor(new_values)
        changed.values.shape.assert_is_compatible_with([self.indices.shape[0]])
        return changed

    def _with_entries(self, indices: Tensor, values: Tensor) -> SparseTensor:
        changed = SparseTensor(indices, values, self.dense_shape)
        changed.set_shape(self.shape)
        return changed

    def _apply_op(self, op: Any, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
        if is_built_in(op) and op.op_type in _KEEPING_ZERO:
            return self.with_values(op.apply(self.values, **keywords))
        if op is ops.Rank:
            return ops.Size.apply(self.dense_shape, **keywords)
        if op not in (ops.Shape, ops.Size):
            return super()._apply_op(op, arguments, keywords)
        sizes = self.dense_shape if op is ops.Shape else ops.Prod.apply(self.dense_shape, 0)
        return ops.Cast.apply(sizes, keywords.get("out_type") or dtypes.int32)

    def __mul__(self, factor: Any) -> SparseTensor:
        return self.with_values(self.values * self._scalar(factor))

    def __truediv__(self, divisor: Any) -> SparseTensor:
        return self.with_values(self.values / self._scalar(divisor))

    def _scalar(self, operand: Any) -> Tensor:
        scalar = to_tensor(operand, self.dtype)
        if scalar.shape.rank != 0:
            raise TypeError("a SparseTensor can be multiplied or divided only by a scalar")
        return scalar

    def eval(self, feed_dict: Any = None, session: Any = None) -> SparseTensorValue:
        """The value, from the given Session or the default one."""
        graph: Any = self.values.graph
        return graph.run_in_session(self, feed_dict, session)

    def __repr__(self) -> str:
        return (
            f"SparseTensor(indices={self.indices!r}, values={self.values!r}, "
            f"dense_shape={self.dense_shape!r})"
        )


def row_levels(sparse: SparseTensor) -> tuple[Tensor, ...] | None:
    """The row lengths of each level, if the values fill their rows from the left.

    They let `to_dense` do without the indices.
    """
    return sparse._row_levels


class SparseTensorSpec(TypeSpec):
    """The dtype and static shape of a sparse tensor."""

    value_type = SparseTensor

    def __init__(self, shape: ShapeLike = None, dtype: DTypeLike = dtypes.float32) -> None:
        self.shape = as_shape(shape)
        self.dtype = dtypes.as_dtype(dtype)

    @classmethod
    def from_value(cls, value: Any) -> SparseTensorSpec:
        """The spec of a SparseTensor or a SparseTensorValue."""
        return SparseTensor.from_value(value).type_spec

    def is_compatible_with(self, spec_or_value: Any) -> bool:
        """Whether one sparse tensor could fit both."""
        other = getattr(spec_or_value, "type_spec", spec_or_value)
        alike = isinstance(other, SparseTensorSpec) and other.dtype is self.dtype
        return alike and self.shape.is_compatible_with(other.shape)

    @property
    def component_specs(self) -> list[TensorSpec]:
        return [
            TensorSpec([None, self.shape.rank], dtypes.int64),
            TensorSpec(VECTOR, self.dtype),
            TensorSpec([self.shape.rank], dtypes.int64),
        ]

    def to_components(self, value: Any) -> list[Tensor]:
        sparse = SparseTensor.from_value(value)
        return [sparse.indices, sparse.values, sparse.dense_shape]

    def from_components(self, components: list[Tensor]) -> SparseTensor:
        sparse = SparseTensor(*components)
        sparse.set_shape(self.shape)
        return sparse

    def to_numpy(self, components: list[Any]) -> SparseTensorValue:
        return SparseTensorValue(*components)

    def to_array(self, components: list[Any]) -> np.ndarray:
        indices, values, shape = components
        dense = np.full(shape, b"" if self.dtype is dtypes.string else 0, values.dtype)
        dense[tuple(indices.T)] = values
        return dense

    def joined_with(self, other: Any) -> SparseTensorSpec:
        if not isinstance(other, SparseTensorSpec) or other.dtype is not self.dtype:
            raise TypeError(f"{self} and {other} are of different types")
        return SparseTensorSpec(self.shape.most_specific_compatible_shape(other.shape), self.dtype)

    def batched(self, size: int | None) -> SparseTensorSpec:
        return SparseTensorSpec(TensorShape([size]) + self.shape, self.dtype)

    def unbatched(self) -> SparseTensorSpec:
        return SparseTensorSpec(self.shape.with_rank_at_least(1)[1:], self.dtype)

    def stack(self, columns: list[Column]) -> list[Value]:
        indices, values, shapes = (
            from_values(column.items) if type(column) is Listed else column for column in columns
        )
        index_rows, value_rows, sizes = indices.rows(), values.rows(), shapes.stacked()
        if index_rows is None or value_rows is None or sizes is None:
            raise errors.InvalidArgumentError("cannot batch sparse tensors of different ranks")
        flat, splits = index_rows
        return [
            np.column_stack([row_ids(np.diff(splits)), flat]),
            value_rows[0],
            np.concatenate([[len(sizes)], sizes.max(axis=0)]),
        ]

    def unstack(self, values: list[Value]) -> list[Column]:
        indices, items, shape = values
        if len(shape) == 0:
            raise errors.InvalidArgumentError("a sparse scalar cannot be split into rows")
        rows, count = indices[:, 0], int(shape[0])
        if ((rows < 0) | (rows >= count)).any() or (np.diff(rows) < 0).any():
            raise errors.InvalidArgumentError(
                "a sparse tensor can be split into rows only if its indices are in order and "
                "within its shape: sparse.reorder sorts them"
            )
        splits = splits_of(np.bincount(rows, minlength=count))
        return [varying(indices[:, 1:], splits), varying(items, splits), Shared(shape[1:], count)]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, SparseTensorSpec) and vars(self) == vars(other)

    def __hash__(self) -> int:
        return hash((self.shape, self.dtype))

    def __repr__(self) -> str:
        return f"SparseTensorSpec({self.shape!r}, {self.dtype!r})"
