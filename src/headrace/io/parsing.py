"""Parsing and writing Examples, SequenceExamples and serialized tensors."""

from __future__ import annotations

from typing import Any

from headrace.composites.parsing.encoding import serialize_examples
from headrace.composites.parsing.examples import (
    Features,
    one_record,
    parse_examples,
    parse_sequence_examples,
)
from headrace.composites.parsing.features import (
    FixedLenFeature,
    FixedLenSequenceFeature,
    RaggedFeature,
    VarLenFeature,
)
from headrace.graph.tensor import Tensor
from headrace.ops.parsing import ParseTensor, SerializeTensor

__all__ = [
    "FixedLenFeature",
    "FixedLenSequenceFeature",
    "RaggedFeature",
    "VarLenFeature",
    "parse_example",
    "parse_sequence_example",
    "parse_single_example",
    "parse_single_sequence_example",
    "parse_tensor",
    "serialize_examples",
    "serialize_tensor",
]


def parse_example(
    serialized: Any, features: Features, example_names: Any = None, name: str | None = None
) -> dict[Any, Any]:
    """A tensor for each of `features`, from a vector of Examples or from a single one."""
    return parse_examples(serialized, features, example_names, name)


def parse_single_example(
    serialized: Any, features: Features, example_names: Any = None, name: str | None = None
) -> dict[Any, Any]:
    """A tensor for each of `features`, from one Example."""
    return parse_examples(one_record(serialized), features, example_names, name)


def parse_sequence_example(
    serialized: Any,
    context_features: Features | None = None,
    sequence_features: Features | None = None,
    example_names: Any = None,
    name: str | None = None,
) -> tuple[dict[Any, Any], dict[Any, Any], dict[Any, Tensor]]:
    """The contexts and feature lists of SequenceExamples, and the lengths of the padded lists."""
    return parse_sequence_examples(
        serialized, context_features, sequence_features, example_names, name
    )


def parse_single_sequence_example(
    serialized: Any,
    context_features: Features | None = None,
    sequence_features: Features | None = None,
    example_name: Any = None,
    name: str | None = None,
) -> tuple[dict[Any, Any], dict[Any, Any]]:
    """The context and the feature lists of one SequenceExample."""
    return parse_sequence_examples(
        one_record(serialized), context_features, sequence_features, example_name, name
    )[:2]


def parse_tensor(serialized: Any, out_type: Any, name: str | None = None) -> Tensor:
    """The tensor in one serialized TensorProto, which must be of `out_type`."""
    return ParseTensor.apply(serialized, out_type, name=name)


def serialize_tensor(tensor: Any, name: str | None = None) -> Tensor:
    """A tensor as one serialized TensorProto."""
    return SerializeTensor.apply(tensor, name=name)
