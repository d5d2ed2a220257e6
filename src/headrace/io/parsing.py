"""Parses records by a dict of feature descriptions: one op for all, then a tensor for each."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any, NamedTuple

from headrace import ops
from headrace.graph.conversion import convert_to_tensor, first_tensor, to_tensor
from headrace.graph.tensor import Tensor
from headrace.io.features import (
    FixedLenFeature,
    FixedLenSequenceFeature,
    RaggedFeature,
    SparseFeature,
    VarLenFeature,
)
from headrace.io.uneven_features import index_keys, indexed, padded, ragged, sparse
from headrace.ops.parsing.features import OUTPUT_COUNTS, ParseFeatures
from headrace.records.examples import Layout, Request
from headrace.typing import TensorLike
from headrace.values import dtypes, literals
from headrace.values.shapes import as_shape
from headrace.values.strings import Strings

Features = Mapping[Any, Any]

_IN_EXAMPLES = (
    VarLenFeature,
    SparseFeature,
    FixedLenFeature,
    FixedLenSequenceFeature,
    RaggedFeature,
)
_IN_CONTEXTS = (VarLenFeature, FixedLenFeature, RaggedFeature)
_IN_LISTS = (VarLenFeature, FixedLenSequenceFeature, RaggedFeature)


class _Section(NamedTuple):
    """The features of an Example or a context, or the feature lists, with what they need."""

    features: dict[Any, Any]
    requests: dict[Any, Request]


def parse_example(
    serialized: TensorLike,
    features: Features,
    example_names: TensorLike | None = None,
    name: str | None = None,
) -> dict[Any, Any]:
    """A tensor for each of `features`, from a vector of Examples or from a single one."""
    if not features:
        raise ValueError("there must be at least one feature to parse")
    section = _section(features, _IN_EXAMPLES)
    (found,) = _parse(serialized, example_names, [section], name)
    return _assembled(section, found)


def parse_single_example(
    serialized: TensorLike,
    features: Features,
    example_names: TensorLike | None = None,
    name: str | None = None,
) -> dict[Any, Any]:
    """A tensor for each of `features`, from one Example."""
    return parse_example(_one_record(serialized), features, example_names, name)


def parse_sequence_example(
    serialized: TensorLike,
    context_features: Features | None = None,
    sequence_features: Features | None = None,
    example_names: TensorLike | None = None,
    name: str | None = None,
) -> tuple[dict[Any, Any], dict[Any, Any], dict[Any, Tensor]]:
    """The contexts and feature lists of SequenceExamples, and the lengths of the padded lists."""
    if not (context_features or sequence_features):
        raise ValueError("there must be at least one context feature or feature list to parse")
    context = _section(context_features or {}, _IN_CONTEXTS)
    lists = _section(sequence_features or {}, _IN_LISTS)
    in_context, in_lists = _parse(serialized, example_names, [context, lists], name)
    steps = {
        key: in_lists[key][1]
        for key, feature in lists.features.items()
        if isinstance(feature, FixedLenSequenceFeature)
    }
    return _assembled(context, in_context), _assembled(lists, in_lists), steps


def parse_single_sequence_example(
    serialized: TensorLike,
    context_features: Features | None = None,
    sequence_features: Features | None = None,
    example_name: TensorLike | None = None,
    name: str | None = None,
) -> tuple[dict[Any, Any], dict[Any, Any]]:
    """The context and the feature lists of one SequenceExample."""
    return parse_sequence_example(
        _one_record(serialized), context_features, sequence_features, example_name, name
    )[:2]


def _one_record(serialized: Any) -> Tensor:
    """`serialized` as a string tensor that is sure to be a scalar."""
    record = convert_to_tensor(serialized, dtypes.string)
    if record.shape.rank:
        raise ValueError(
            f"expected one record, but got the shape {record.shape}: "
            "parse_example and parse_sequence_example take batches"
        )
    return record if record.shape.rank == 0 else ops.EnsureShape.apply(record, ())


def _section(features: Features, allowed: tuple[type, ...]) -> _Section:
    for key, feature in features.items():
        if not isinstance(feature, allowed):
            kinds = ", ".join(kind.__name__ for kind in allowed)
            raise ValueError(f"feature {key!r} must be one of {kinds}, not {feature!r}")
    ordered = {key: features[key] for key in sorted(features, key=lambda k: _place(k, features[k]))}
    requests: dict[Any, Request] = {}
    for key, feature in ordered.items():
        for request in _requests(key, feature, in_lists=allowed is _IN_LISTS):
            if requests.setdefault(request.name, request) != request:
                raise ValueError(f"feature {request.name!r} is described in two different ways")
    return _Section(ordered, requests)


def _place(key: Any, feature: Any) -> tuple[int, Any]:
    """Results come in TensorFlow's order: sparse, dense, ragged, and each by name."""
    return isinstance(feature, RaggedFeature | SparseFeature) - isinstance(
        feature, VarLenFeature
    ), key


def _requests(key: Any, feature: Any, in_lists: bool) -> Iterator[Request]:
    if feature.dtype is None:
        raise ValueError(f"feature {key!r} has no dtype")
    dtype = dtypes.as_dtype(feature.dtype)
    any_length = Layout.RAGGED_STEPS if in_lists else Layout.ROWS
    if isinstance(feature, FixedLenFeature):
        shape = as_shape(feature.shape)
        if not shape.is_fully_defined():
            raise ValueError(
                f"feature {key!r} needs a fully known shape, not {shape}: "
                "FixedLenSequenceFeature takes any number of rows"
            )
        yield Request(key, dtype, Layout.FIXED, shape.known(), feature.default_value is None)
    elif isinstance(feature, FixedLenSequenceFeature):
        if in_lists and feature.default_value is not None:
            raise ValueError(f"feature list {key!r} cannot have a default_value")
        if not (in_lists or feature.allow_missing):
            raise ValueError(f"in an Example, feature {key!r} needs allow_missing=True")
        sizes: Any = as_shape(feature.shape).sizes
        layout = Layout.STEPS if in_lists else Layout.ROWS
        yield Request(key, dtype, layout, sizes, not feature.allow_missing)
    elif isinstance(feature, VarLenFeature):
        yield Request(key, dtype, any_length)
    elif isinstance(feature, SparseFeature):
        yield Request(feature.value_key, dtype, any_length)
        yield from (Request(name, dtypes.int64, any_length) for name in index_keys(key, feature))
    else:
        yield Request(feature.value_key or key, dtype, any_length)
        for partition in feature.partitions:
            if not isinstance(partition, RaggedFeature.UniformRowLength):
                yield Request(partition.key, dtypes.int64, any_length)


def _default(request: Request, default: Any) -> Tensor:
    """Python data may have any shape with the right number of values; a tensor may not."""
    if first_tensor(default) is not None:
        return to_tensor(default, request.dtype)
    value = literals.to_value(default, request.dtype)
    fits = value.size == math.prod(request.shape)
    return Tensor.of(value.reshape(request.shape) if fits else value)


def _parse(
    serialized: Any, names: Any, sections: list[_Section], name: str | None
) -> list[dict[Any, list[Tensor]]]:
    """For each section, the op's outputs by the name of their feature."""
    defaults = [
        _default(request, sections[0].features[key].default_value)
        for key, request in sections[0].requests.items()
        if request.layout == Layout.FIXED and not request.required
    ]
    flat = ParseFeatures.apply(
        serialized,
        Strings.empty([0]) if names is None else names,
        defaults,
        [request for section in sections for request in section.requests.values()],
        sequences=len(sections) > 1,
        name=name,
    )
    outputs = iter(flat)
    return [
        {key: list(islice(outputs, OUTPUT_COUNTS[each.layout])) for key, each in requests.items()}
        for _, requests in sections
    ]


def _assembled(section: _Section, found: dict[Any, list[Tensor]]) -> dict[Any, Any]:
    return {key: _tensor(key, feature, found) for key, feature in section.features.items()}


def _tensor(key: Any, feature: Any, found: dict[Any, list[Tensor]]) -> Any:
    if isinstance(feature, FixedLenFeature):
        return found[key][0]
    if isinstance(feature, FixedLenSequenceFeature):
        return padded(found[key][0], found[key][1], feature.default_value)
    if isinstance(feature, VarLenFeature):
        return sparse(*found[key])
    if isinstance(feature, SparseFeature):
        return indexed(key, feature, found)
    return ragged(key, feature, found)
