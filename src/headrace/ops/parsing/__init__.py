"""Ops that parse Examples, SequenceExamples, TensorProtos and other protobuf messages."""

from headrace.ops.parsing.features import ParseFeatures
from headrace.ops.parsing.protos import DecodeProtoV2, EncodeProto
from headrace.ops.parsing.tensors import ParseTensor, SerializeTensor

__all__ = ["DecodeProtoV2", "EncodeProto", "ParseFeatures", "ParseTensor", "SerializeTensor"]
