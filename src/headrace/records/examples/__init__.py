"""Examples, SequenceExamples and TensorProtos to and from columns, with no graph involved."""

from headrace.records.examples.encoder import FeatureColumn, encode_examples
from headrace.records.examples.parser import ExampleParser, Layout, Parsed, Request
from headrace.records.examples.survey import FeatureFacts, Survey
from headrace.records.examples.tensor_protos import (
    looks_like_tensor_proto,
    parse_tensors,
    serialize_tensors,
    tensor_proto_type,
)

__all__ = [
    "ExampleParser",
    "FeatureColumn",
    "FeatureFacts",
    "Layout",
    "Parsed",
    "Request",
    "Survey",
    "encode_examples",
    "looks_like_tensor_proto",
    "parse_tensors",
    "serialize_tensors",
    "tensor_proto_type",
]
