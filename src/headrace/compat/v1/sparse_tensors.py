"""The top-level names of TensorFlow 1 for sparse tensors."""

from __future__ import annotations

from headrace import ops
from headrace.graph.tensor import Tensor
from headrace.sparse.tensor import SparseTensor, SparseTensorSpec, SparseTensorValue
from headrace.typing import DTypeLike, ShapeLike, TensorLike

__all__ = ["SparseTensorValue", "sparse_placeholder", "sparse_to_dense"]


def sparse_to_dense(
    sparse_indices: TensorLike,
    output_shape: TensorLike,
    sparse_values: TensorLike,
    default_value: TensorLike = 0,
    validate_indices: bool = True,
    name: str | None = None,
) -> Tensor:
    """A dense tensor with `sparse_values`, a vector or a scalar, at `sparse_indices`."""
    inputs = sparse_indices, output_shape, sparse_values, default_value
    return ops.SparseToDense.apply(*inputs, validate_indices=validate_indices, name=name)


def sparse_placeholder(
    dtype: DTypeLike, shape: ShapeLike = None, name: str | None = None
) -> SparseTensor:
    """A sparse tensor that must be fed, with a SparseTensorValue or a tuple like one."""
    spec = SparseTensorSpec(shape, dtype)
    parts = zip(spec.component_specs, ("indices", "values", "shape"), strict=True)
    return spec.from_components(
        [
            ops.Placeholder.apply(part.dtype, shape=part.shape, name=name and f"{name}/{label}")
            for part, label in parts
        ]
    )
