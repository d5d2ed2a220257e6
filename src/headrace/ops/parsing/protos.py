"""Protobuf messages of any type, to and from a tensor for each field."""

from __future__ import annotations

from typing import Any

import numpy as np

from headrace.graph.op import Spec
from headrace.graph.signature import Attr, In, Out, Outs, text, tuple_of
from headrace.graph.tensor import Tensor
from headrace.ops.chunkwise import Chunkwise, all_items, item_shapes, like, row_maxima
from headrace.ops.strings.joining import joined_rows
from headrace.records.proto_fields import ProtoField, find_fields
from headrace.values import arrays, dtypes, literals
from headrace.values.arrays import Value
from headrace.values.columns import Column, in_shapes, places_in_rows, splits_of
from headrace.values.shapes import TensorShape


def _fields(op: Any, types: tuple[dtypes.DType, ...]) -> list[ProtoField]:
    source = op.descriptor_source.encode(errors="surrogateescape")
    return find_fields(source, op.message_type, op.field_names, types)


class DecodeProtoV2(Chunkwise):
    """How many values each message has in each field, and the values, filled up with defaults.

    A field that holds messages gives them serialized.
    """

    bytes = In(dtypes.string)
    message_type = Attr(text)
    field_names = Attr(tuple_of(text))
    output_types = Attr(tuple_of(dtypes.as_dtype))
    descriptor_source = Attr(text, "local://")
    message_format = Attr(text, "binary", ["binary"])
    sanitize = Attr(bool, False)
    sizes = Out()
    values = Outs()

    def infer(self, messages: Tensor) -> list[Spec]:
        self._fields = _fields(self, self.output_types)
        sizes = dtypes.int32, messages.shape + TensorShape([len(self._fields)])
        shape = messages.shape + TensorShape([None])
        return [sizes, *[(dtype, shape) for dtype in self.output_types]]

    def compute_chunk(self, column: Column) -> list[Column]:
        messages, shapes = all_items(column), item_shapes(column)
        sizes, results = np.empty((messages.size, len(self._fields)), np.int32), []
        for at, field in enumerate(self._fields):
            values, counts = field.read(messages.reshape(-1))
            sizes[:, at] = counts
            results.append(_filled(values, counts, shapes, field))
        return [like(column, sizes.reshape((*messages.shape, len(self._fields)))), *results]


def _filled(values: Value, counts: np.ndarray, shapes: np.ndarray, field: ProtoField) -> Column:
    """Each element's values, with a last axis as long as its fullest message needs, or 1."""
    each = shapes.prod(axis=1)
    widths = np.maximum(row_maxima(counts, splits_of(each)), 1)
    starts = splits_of(np.repeat(widths, each))
    if starts[-1] > len(values):
        places = np.repeat(starts[:-1], counts) + places_in_rows(splits_of(counts))

        def scatter(items: np.ndarray, default: np.ndarray) -> np.ndarray:
            dense = np.full(starts[-1], default)
            dense[places] = items
            return dense

        values = arrays.rearranged(scatter, values, literals.to_value(field.default, field.dtype))
    return in_shapes(values, np.column_stack([shapes, widths]))


class EncodeProto(Chunkwise):
    """Serialized messages, of which each has the first `sizes` of each field's `values`."""

    sizes = In(dtypes.int32)
    values = In(many=True)
    field_names = Attr(tuple_of(text))
    message_type = Attr(text)
    descriptor_source = Attr(text, "local://")
    bytes = Out()

    def infer(self, sizes: Tensor, *values: Tensor) -> Spec:
        self._fields = _fields(self, tuple(each.dtype for each in values))
        return dtypes.string, sizes.shape.with_rank_at_least(1)[:-1]

    def compute_chunk(self, sizes: Column, *values: Column) -> Column:
        shapes = item_shapes(sizes)
        if not shapes.size or not values or (shapes[:, -1] != len(values)).any():
            raise ValueError("the last axis of sizes must have a size for each field")
        counts, parts = all_items(sizes).reshape((-1, len(values))).astype(np.int64), []
        for at in np.argsort([field.number for field in self._fields]):
            used = _used(values[at], counts[:, at], shapes[:, :-1])
            parts.append(self._fields[at].written(used, counts[:, at]))
        in_turn = arrays.stack(parts, axis=1).reshape(-1)
        return in_shapes(joined_rows(in_turn, np.full(len(counts), len(parts)), ""), shapes[:, :-1])


def _used(values: Column, counts: np.ndarray, batch_shapes: np.ndarray) -> Value:
    """The first `counts` of the values that lie along the last axis."""
    shapes = item_shapes(values)
    if not shapes.size or not np.array_equal(shapes[:, :-1], batch_shapes):
        raise ValueError("values and sizes must have the same shape, but for the last axis")
    widths = np.repeat(shapes[:, -1], batch_shapes.prod(axis=1))
    if ((counts < 0) | (counts > widths)).any():
        raise ValueError("a size is negative, or larger than the number of values")
    places = np.repeat(splits_of(widths)[:-1], counts) + places_in_rows(splits_of(counts))
    return all_items(values).reshape(-1)[places]
