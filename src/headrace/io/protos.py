"""Protobuf messages of any type, to and from a tensor for each field."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import Any

from headrace import ops
from headrace.graph.tensor import Tensor
from headrace.typing import DTypeLike, TensorLike

_Source = str | bytes | os.PathLike[str]


def decode_proto(
    bytes: TensorLike,
    message_type: str,
    field_names: Sequence[str],
    output_types: Sequence[DTypeLike],
    descriptor_source: _Source = "local://",
    message_format: str = "binary",
    sanitize: bool = False,
    name: str | None = None,
) -> Any:
    """`sizes`, the number of values in each field, and `values`, filled up with the defaults.

    `descriptor_source` is the path of a FileDescriptorSet, "bytes://" and then one, or "local://"
    for the types in `train` and those that Python has imported. `sanitize` is only a hint.
    """
    return ops.DecodeProtoV2.apply(
        bytes,
        message_type,
        field_names,
        output_types,
        descriptor_source=_resolved(descriptor_source, message_type),
        message_format=message_format,
        sanitize=sanitize,
        name=name,
    )


def encode_proto(
    sizes: TensorLike,
    values: Sequence[TensorLike],
    field_names: Sequence[str],
    message_type: str,
    descriptor_source: _Source = "local://",
    name: str | None = None,
) -> Tensor:
    """The serialized messages for what `decode_proto` gives."""
    source = _resolved(descriptor_source, message_type)
    return ops.EncodeProto.apply(
        sizes, values, field_names, message_type, descriptor_source=source, name=name
    )


def _resolved(source: _Source, message_type: str) -> bytes:
    """Example and its relatives are not in protobuf's own pool, so they go along as bytes."""
    from headrace.train import messages

    spelt = os.fsencode(source)
    if spelt in (b"", b"local://") and messages.describes(message_type):
        return b"bytes://" + messages.descriptor_set()
    return spelt
