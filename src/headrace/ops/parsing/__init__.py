"""Ops that parse Examples, SequenceExamples and TensorProtos."""

from headrace.ops.parsing.features import ParseFeatures
from headrace.ops.parsing.tensors import ParseTensor, SerializeTensor

__all__ = ["ParseFeatures", "ParseTensor", "SerializeTensor"]
