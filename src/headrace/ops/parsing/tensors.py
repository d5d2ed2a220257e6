"""Tensors to and from serialized TensorProtos."""

from __future__ import annotations

from headrace.graph.op import Spec
from headrace.graph.signature import Attr, In, Out
from headrace.graph.tensor import Tensor
from headrace.ops.chunkwise import Chunkwise, item_shapes, scalars_of
from headrace.records.examples.tensor_protos import VALUE_FIELDS, parse_tensors, serialize_tensors
from headrace.values import dtypes
from headrace.values.columns import Column, Stacked, Varying
from headrace.values.shapes import SCALAR, UNKNOWN


class ParseTensor(Chunkwise):
    """The tensor in one serialized TensorProto, which must be of `out_type`."""

    serialized = In(dtypes.string)
    out_type = Attr(dtypes.as_dtype, choices=VALUE_FIELDS)
    output = Out()

    def infer(self, serialized: Tensor) -> Spec:
        return self.out_type, UNKNOWN

    def compute_chunk(self, serialized: Column) -> Column:
        return parse_tensors(scalars_of(serialized, "serialized"), self.out_type)


class SerializeTensor(Chunkwise):
    """A tensor as one serialized TensorProto."""

    tensor = In(VALUE_FIELDS, group="T")
    serialized = Out()

    def infer(self, tensor: Tensor) -> Spec:
        return dtypes.string, SCALAR

    def compute_chunk(self, tensor: Column) -> Column:
        values = tensor.flat if type(tensor) is Varying else tensor.stacked()
        return Stacked(serialize_tensors(values, item_shapes(tensor)))
