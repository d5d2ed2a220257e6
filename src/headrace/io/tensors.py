"""Tensors as serialized TensorProto messages."""

from __future__ import annotations

from headrace.graph.tensor import Tensor
from headrace.ops.parsing import ParseTensor, SerializeTensor
from headrace.typing import DTypeLike, TensorLike


def parse_tensor(serialized: TensorLike, out_type: DTypeLike, name: str | None = None) -> Tensor:
    """The tensor in one serialized TensorProto, which must be of `out_type`."""
    return ParseTensor.apply(serialized, out_type, name=name)


def serialize_tensor(tensor: TensorLike, name: str | None = None) -> Tensor:
    """A tensor as one serialized TensorProto."""
    return SerializeTensor.apply(tensor, name=name)
