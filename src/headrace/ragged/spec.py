"""The spec of a ragged tensor, and how a batch of them is made and taken apart."""

from __future__ import annotations

from typing import Any

import numpy as np

from headrace import errors
from headrace.graph.specs import TensorSpec, TypeSpec
from headrace.graph.tensor import Tensor
from headrace.ragged.rows import levels_of
from headrace.ragged.tensor import RaggedTensor, as_ragged_or_dense
from headrace.ragged.value import RaggedTensorValue
from headrace.typing import DTypeLike, ShapeLike
from headrace.values import dtypes
from headrace.values.arrays import Value
from headrace.values.columns import Column, Listed, from_values, splits_of, varying
from headrace.values.shapes import VECTOR, TensorShape, as_shape


class RaggedTensorSpec(TypeSpec):
    """The dtype, static shape and number of ragged axes of a ragged tensor.

    With a `ragged_rank` of 0 it stands for a dense tensor whose batches are ragged. The components
    are the flat values, and then each level's row lengths from the outermost inwards.
    """

    def __init__(
        self,
        shape: ShapeLike = None,
        dtype: DTypeLike = dtypes.float32,
        ragged_rank: int | None = None,
        row_splits_dtype: DTypeLike = dtypes.int64,
    ) -> None:
        self.shape = as_shape(shape)
        self.dtype = dtypes.as_dtype(dtype)
        if ragged_rank is None:
            if self.shape.rank is None:
                raise ValueError("give ragged_rank, or a shape of known rank")
            ragged_rank = self.shape.rank - 1
        self.shape.with_rank_at_least(ragged_rank + 1)
        self.ragged_rank = ragged_rank
        self.row_splits_dtype = dtypes.as_dtype(row_splits_dtype)

    @classmethod
    def from_value(cls, value: Any) -> RaggedTensorSpec:
        """The spec of a ragged or dense tensor."""
        value = as_ragged_or_dense(value)
        levels = levels_of(value)
        return cls(value.shape, value.dtype, len(levels), levels[0].dtype if levels else "int64")

    @property
    def value_type(self) -> type:
        """The class of the tensors that this describes."""
        return RaggedTensor if self.ragged_rank else Tensor

    def is_compatible_with(self, spec_or_value: Any) -> bool:
        """Whether one tensor could fit both."""
        other = getattr(spec_or_value, "type_spec", spec_or_value)
        if isinstance(other, Tensor | TensorSpec) and not self.ragged_rank:
            return TensorSpec(self.shape, self.dtype).is_compatible_with(other)
        return self._is_like(other) and self.shape.is_compatible_with(other.shape)

    def _is_like(self, other: Any) -> bool:
        return isinstance(other, RaggedTensorSpec) and other._kind() == self._kind()

    def _kind(self) -> tuple[Any, ...]:
        return self.dtype, self.ragged_rank, self.row_splits_dtype

    @property
    def component_specs(self) -> list[TensorSpec]:
        if not self.ragged_rank:
            return [TensorSpec(self.shape, self.dtype)]
        flat = TensorSpec(VECTOR + self.shape[self.ragged_rank + 1 :], self.dtype)
        counts = [self.shape[0], *[None] * (self.ragged_rank - 1)]
        return [flat, *[TensorSpec([count], self.row_splits_dtype) for count in counts]]

    def to_components(self, value: Any) -> list[Tensor]:
        value = as_ragged_or_dense(value, self.dtype)
        if isinstance(value, Tensor) and self.ragged_rank:
            value = RaggedTensor.from_tensor(
                value, ragged_rank=self.ragged_rank, row_splits_dtype=self.row_splits_dtype
            )
        levels = levels_of(value)
        if len(levels) != self.ragged_rank:
            raise TypeError(f"expected {self}, but the value has {len(levels)} ragged axes")
        return [value.flat_values if levels else value, *levels]

    def from_components(self, components: list[Tensor]) -> Any:
        result: Any = components[0]
        for depth in range(self.ragged_rank, 0, -1):
            result = RaggedTensor(result, components[depth], self.shape[depth])
        return result

    def to_numpy(self, components: list[Any]) -> Any:
        result, *levels = components
        for lengths in reversed(levels):
            result = RaggedTensorValue(result, splits_of(lengths).astype(lengths.dtype, copy=False))
        return result

    def to_array(self, components: list[Any]) -> np.ndarray:
        return self.to_numpy(components).to_array() if self.ragged_rank else components[0]

    def joined_with(self, other: Any) -> RaggedTensorSpec:
        if not self._is_like(other):
            raise TypeError(f"{self} and {other} are of different types")
        shape = self.shape.most_specific_compatible_shape(other.shape)
        return RaggedTensorSpec(shape, *self._kind())

    def batched(self, size: int | None) -> RaggedTensorSpec:
        shape = TensorShape([size]) + self.shape
        return RaggedTensorSpec(shape, self.dtype, self.ragged_rank + 1, self.row_splits_dtype)

    def unbatched(self) -> TypeSpec:
        if not self.ragged_rank:
            return TensorSpec(self.shape, self.dtype).unbatched()
        rank = self.ragged_rank - 1
        return RaggedTensorSpec(self.shape[1:], self.dtype, rank, self.row_splits_dtype)

    def stack(self, columns: list[Column]) -> list[Value]:
        joined = []
        for column in columns:
            rows = (from_values(column.items) if type(column) is Listed else column).rows()
            if rows is None:
                raise errors.InvalidArgumentError(
                    f"cannot batch tensors that differ after their first {self.ragged_rank + 1} "
                    "axes, or scalars, as a ragged tensor"
                )
            joined.append(rows)
        _, outermost = joined[1 if self.ragged_rank else 0]
        flat, *levels = [values for values, _ in joined]
        return [flat, np.diff(outermost).astype(self.row_splits_dtype.numpy, copy=False), *levels]

    def unstack(self, values: list[Value]) -> list[Column]:
        if not self.ragged_rank:
            return TensorSpec(self.shape, self.dtype).unstack(values)
        flat, outermost, *inner = values
        splits, levels = splits_of(outermost), []
        for lengths in inner:
            levels.append(varying(lengths, splits))
            splits = splits_of(lengths)[splits]
        return [varying(flat, splits), *levels]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, RaggedTensorSpec) and vars(self) == vars(other)

    def __hash__(self) -> int:
        return hash((self.shape, *self._kind()))

    def __repr__(self) -> str:
        return f"RaggedTensorSpec{(self.shape, *self._kind())!r}"
