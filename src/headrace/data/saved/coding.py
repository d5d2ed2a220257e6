"""An element as a vector of records, with a TensorProto for each of its leaves, and back."""

from __future__ import annotations

from functools import partial
from typing import Any

from headrace import arrays, ops
from headrace.data.engine.chunk import Chunk, Item
from headrace.data.engine.function_stage import FunctionStage
from headrace.data.engine.stage import Stage
from headrace.data.engine.user_function import ElementFunction
from headrace.data.stages.files import Files
from headrace.data.stages.map import Map
from headrace.graph.op import Spec
from headrace.graph.signature import Attr, In, Out, boolean, tuple_of
from headrace.graph.specs import Layout, TensorSpec, TypeSpec
from headrace.graph.tensor import Tensor
from headrace.ops.chunkwise import Chunkwise, scalars_of
from headrace.ragged.spec import RaggedTensorSpec
from headrace.ragged.tensor import RaggedTensor
from headrace.records.examples.tensor_protos import VALUE_FIELDS
from headrace.records.examples.variants import pack_variants, unpack_variants
from headrace.records.grouped import GroupedFormat
from headrace.sparse.tensor import SparseTensor, SparseTensorSpec
from headrace.values import dtypes, nest
from headrace.values.columns import Column, Stacked
from headrace.values.dtypes import DType
from headrace.values.shapes import SCALAR, TensorShape


class PackVariant(Chunkwise):
    """A vector of TensorProtos as one of dtype variant: a ragged tensor's, or a sparse one's."""

    tensors = In(dtypes.string)
    ragged = Attr(boolean)
    record = Out()

    def infer(self, tensors: Tensor) -> Spec:
        return dtypes.string, SCALAR

    def compute_chunk(self, tensors: Any) -> Column:
        return Stacked(pack_variants(tensors.stacked(), self.ragged))


class UnpackVariant(Chunkwise):
    """The reverse of `PackVariant`."""

    record = In(dtypes.string)
    parts = Attr(tuple_of(dtypes.as_dtype))
    ragged = Attr(boolean)
    tensors = Out()

    def infer(self, record: Tensor) -> Spec:
        return dtypes.string, TensorShape([len(self.parts)])

    def compute_chunk(self, record: Column) -> Column:
        return Stacked(unpack_variants(scalars_of(record, "record"), self.parts, self.ragged))


def stored_dtypes(layout: Layout) -> list[DType]:
    """The dtype of each record of an element. Raises TypeError if it cannot be stored."""
    if not layout.leaves:
        raise TypeError("an element without a tensor cannot be stored in a file")
    for spec, _ in layout.leaves:
        if any(part.dtype not in VALUE_FIELDS for part in spec.component_specs):
            raise TypeError(f"only dense, ragged and sparse tensors can be stored, and not {spec}")
    return [
        spec.dtype if isinstance(spec, TensorSpec) else dtypes.variant for spec, _ in layout.leaves
    ]


class Encoded(FunctionStage):
    """Each element, with the records of its first `width` leaves as one more column."""

    name = "encode"

    def __init__(self, input: Stage, width: int) -> None:
        specs = [spec for spec, _ in input.layout.leaves]

        def encode(*element: Any) -> Tensor:
            leaves = [leaf for leaf in nest.flatten(element) if leaf is not None]
            return arrays.stack(list(map(_record_of, specs[:width], leaves)))

        function = ElementFunction(encode, input.layout)
        layout = Layout((input.layout.structure, function.layout.structure))
        super().__init__(input, function, layout)

    def output(self, chunk: Chunk, results: list[Column]) -> list[Item]:
        return [Chunk([*chunk.columns, *results], chunk.origins)]


def _record_of(spec: TypeSpec, leaf: Any) -> Tensor:
    if isinstance(spec, TensorSpec):
        return ops.SerializeTensor.apply(leaf)
    if isinstance(leaf, SparseTensor):
        parts = [leaf.indices, leaf.values, leaf.dense_shape]
    else:
        parts = [leaf] if isinstance(leaf, Tensor) else [*leaf.nested_row_splits, leaf.flat_values]
    protos = arrays.stack([ops.SerializeTensor.apply(part) for part in parts])
    return PackVariant.apply(protos, isinstance(spec, RaggedTensorSpec))


def groups_in(name: str, paths: Stage, layout: Layout, grouped: GroupedFormat) -> Stage:
    """A reader that gives the records of each element as a vector."""
    records = TensorSpec([len(layout.leaves)], dtypes.string)
    make_format: Any = partial(GroupedFormat, *grouped)
    return Files(name, paths, make_format).changed(layout=Layout(records))


def decoded(groups: Stage, layout: Layout) -> Stage:
    """The elements that vectors of records stand for."""

    def decode(records: Tensor) -> Any:
        specs = enumerate(spec for spec, _ in layout.leaves)
        return tuple(part for at, spec in specs for part in _components(spec, records[at]))

    return Map(groups, decode).changed(layout=layout)


def _components(spec: Any, record: Tensor) -> list[Tensor]:
    def parsed(part_dtypes: list[DType]) -> list[Tensor]:
        protos = UnpackVariant.apply(record, part_dtypes, isinstance(spec, RaggedTensorSpec))
        return [ops.ParseTensor.apply(protos[at], dtype) for at, dtype in enumerate(part_dtypes)]

    if isinstance(spec, TensorSpec):
        parts = [ops.ParseTensor.apply(record, spec.dtype)]
    elif isinstance(spec, SparseTensorSpec):
        parts = parsed([dtypes.int64, spec.dtype, dtypes.int64])
    else:
        *splits, values = parsed([spec.row_splits_dtype] * spec.ragged_rank + [spec.dtype])
        values = arrays.ensure_shape(values, spec.component_specs[0].shape)
        splits = [arrays.ensure_shape(level, [None]) for level in splits]
        parts = spec.to_components(RaggedTensor.from_nested_row_splits(values, splits))
    pairs = zip(parts, spec.component_specs, strict=True)
    return [arrays.ensure_shape(part, expected.shape) for part, expected in pairs]
