"""Ragged tensors."""

from headrace.composites.ragged.spec import RaggedTensorSpec
from headrace.composites.ragged.tensor import RaggedTensor
from headrace.composites.ragged.value import RaggedTensorValue

__all__ = ["RaggedTensor", "RaggedTensorSpec", "RaggedTensorValue"]
