"""Tensors to and from serialized TensorProtos."""

from __future__ import annotations

import numpy as np

from headrace.graph.op import Op, Spec
from headrace.graph.signature import Attr, In, Out
from headrace.graph.tensor import Tensor
from headrace.records.examples.tensor_protos import VALUE_FIELDS, parse_tensors, serialize_tensors
from headrace.values import dtypes
from headrace.values.arrays import Value
from headrace.values.columns import Column, Stacked, Varying
from headrace.values.shapes import SCALAR, UNKNOWN
from headrace.values.strings import Strings


class ParseTensor(Op):
    """The tensor in one serialized TensorProto, which must be of `out_type`."""

    serialized = In(dtypes.string)
    out_type = Attr(dtypes.as_dtype, choices=VALUE_FIELDS)
    output = Out()

    def infer(self, serialized: Tensor) -> Spec:
        return self.out_type, UNKNOWN

    def compute(self, serialized: Strings) -> Value:
        if serialized.ndim:
            raise ValueError(f"expected one string, but got the shape {serialized.shape}")
        return parse_tensors(serialized.reshape(1), self.out_type).at(0)

    def batch(self, serialized: Column) -> Column | None:
        records = serialized.stacked()
        if records is None or records.ndim != 1:
            return None
        return parse_tensors(records, self.out_type)


class SerializeTensor(Op):
    """A tensor as one serialized TensorProto."""

    tensor = In(VALUE_FIELDS, group="T")
    serialized = Out()

    def infer(self, tensor: Tensor) -> Spec:
        return dtypes.string, SCALAR

    def compute(self, tensor: Value) -> Strings:
        return serialize_tensors(tensor, _shapes(tensor.shape, 1))[0]

    def batch(self, tensor: Column) -> Column | None:
        if type(tensor) is Varying:
            shapes = _shapes(tensor.flat.shape, tensor.count)
            shapes[:, 0] = tensor.lengths
            return Stacked(serialize_tensors(tensor.flat, shapes))
        whole = tensor.stacked()
        if whole is None:
            return None
        return Stacked(serialize_tensors(whole, _shapes(whole.shape[1:], tensor.count)))


def _shapes(shape: tuple[int, ...], count: int) -> np.ndarray:
    return np.full((count, len(shape)), shape, np.int64)
