"""Sparse tensors."""

from headrace.composites.sparse.tensor import SparseTensor, SparseTensorSpec, SparseTensorValue

__all__ = ["SparseTensor", "SparseTensorSpec", "SparseTensorValue"]
