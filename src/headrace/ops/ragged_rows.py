"""Ops that pick rows of a ragged tensor, or parts of rows, and that make rows of a dense one.

Those that pick give the new row lengths, and the positions of the values to gather.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from headrace.graph.op import Op, Spec
from headrace.graph.signature import Attr, In, Out, anything
from headrace.graph.tensor import Tensor
from headrace.ops.chunkwise import Chunkwise, row_sums, rows_of, scalars_of
from headrace.values import dtypes
from headrace.values.columns import Column, Shared, Varying, places_in_rows, splits_of, varying
from headrace.values.shapes import VECTOR
from headrace.values.strings import Strings


def _row_starts(lengths: np.ndarray, splits: np.ndarray) -> np.ndarray:
    """Where each row starts among the values of its own element."""
    starts = splits_of(lengths)
    return starts[:-1] - np.repeat(starts[splits[:-1]], np.diff(splits))


def _runs(starts: np.ndarray, counts: np.ndarray, steps: Any, splits: np.ndarray) -> list[Column]:
    """The lengths and the positions of evenly spaced runs, which `splits` shares out."""
    positions = np.repeat(starts, counts) + places_in_rows(splits_of(counts)) * steps
    return [varying(counts, splits), varying(positions, splits_of(row_sums(counts, splits)))]


class PickRows(Chunkwise):
    """The rows at the given indices."""

    lengths = In(dtypes.INDICES)
    indices = In(dtypes.INDICES)
    new_lengths = Out()
    positions = Out()

    def infer(self, lengths: Tensor, indices: Tensor) -> list[Spec]:
        return [(lengths.dtype, indices.shape.with_rank(1)), (dtypes.int64, VECTOR)]

    def compute_chunk(self, lengths: Column, indices: Column) -> list[Column]:
        flat, splits = rows_of(lengths, "row lengths", 1)
        wanted, wanted_splits = rows_of(indices, "indices", 1)
        counts = np.diff(wanted_splits)
        outside = (wanted < 0) | (wanted >= np.repeat(np.diff(splits), counts))
        if outside.any():
            raise ValueError(f"there is no row {wanted[outside.argmax()]}")
        rows = wanted + np.repeat(splits[:-1], counts)
        return _runs(_row_starts(flat, splits)[rows], flat[rows], 1, wanted_splits)


class SliceRows(Chunkwise):
    """`row[begin:end:step]` of each row. A bound is a scalar, or has a value for each row."""

    lengths = In(dtypes.INDICES)
    begin = In(dtypes.INDICES)
    end = In(dtypes.INDICES)
    step = In(dtypes.INDICES)
    new_lengths = Out()
    positions = Out()

    def infer(self, lengths: Tensor, *bounds: Tensor) -> list[Spec]:
        return [(lengths.dtype, lengths.shape), (dtypes.int64, VECTOR)]

    def compute_chunk(self, lengths: Column, *bounds: Column) -> list[Column]:
        flat, splits = rows_of(lengths, "row lengths", 1)
        begin, end, step = (_for_each_row(bound, splits) for bound in bounds)
        if not step.all():
            raise ValueError("the step of a slice cannot be 0")
        lowest = np.where(step < 0, -1, 0)
        begin, end = (
            np.clip(np.where(bound < 0, bound + flat, bound), lowest, flat + lowest)
            for bound in (begin, end)
        )
        counts = np.maximum(-((begin - end) // step), 0).astype(flat.dtype)
        return _runs(_row_starts(flat, splits) + begin, counts, np.repeat(step, counts), splits)


def _for_each_row(bound: Column, splits: np.ndarray) -> np.ndarray:
    rows = bound.rows()
    if rows is None:
        return np.repeat(scalars_of(bound, "a bound"), np.diff(splits))
    if rows[0].ndim != 1 or not np.array_equal(rows[1], splits):
        raise ValueError("there must be one length for each row")
    return rows[0]


class ReduceRows(Chunkwise):
    """What `reduction`, an op on a tensor and its axes, makes of each row along its first axis."""

    values = In()
    lengths = In(dtypes.INDICES)
    reduction: Attr[Op] = Attr(anything)
    output = Out()

    def infer(self, values: Tensor, lengths: Tensor) -> Spec:
        return values.dtype, lengths.shape + values.shape[1:]

    def compute_chunk(self, values: Column, lengths: Column) -> Column:
        flat, splits = rows_of(lengths, "row lengths", 1)
        rows = Varying(rows_of(values, "values")[0], splits_of(flat))
        reduced = self.reduction.batch(rows, Shared(np.array(0), rows.count))
        return varying(reduced.stacked(), splits)


class DenseToRows(Chunkwise):
    """The tensor with its first two axes merged, and the lengths that part them again."""

    tensor = In()
    out_type = Attr(dtypes.as_dtype, dtypes.int64, dtypes.INDICES)
    values = Out()
    lengths = Out()

    def infer(self, tensor: Tensor) -> list[Spec]:
        shape = tensor.shape.with_rank_at_least(2)
        merged = [shape[:2].num_elements()] + shape[2:]  # noqa: RUF005
        return [(tensor.dtype, merged), (self.out_type, [shape[0]])]

    def compute_chunk(self, tensor: Column) -> list[Column]:
        flat, splits = rows_of(tensor, "the tensor")
        count, width, *inner = flat.shape
        return [
            varying(flat.reshape((count * width, *inner)), splits * width),
            varying(np.full(count, width, self.out_type.numpy), splits),
        ]


class UnpaddedLengths(Chunkwise):
    """The length of each row of a dense tensor, without the `padding` at its end."""

    tensor = In(group="T")
    padding = In(group="T")
    output = Out()

    def infer(self, tensor: Tensor, padding: Tensor) -> Spec:
        return dtypes.int64, [tensor.shape[0]]

    def compute_chunk(self, tensor: Column, padding: Column) -> Column | None:
        flat, splits = rows_of(tensor, "the tensor")
        if (filler := padding.uniform()) is None:
            return None
        if type(flat) is Strings:
            flat, filler = flat.to_numpy(), filler.to_numpy()
        differs = flat != np.broadcast_to(filler, flat.shape[2:])
        kept = differs.any(axis=tuple(range(2, flat.ndim)))
        return varying((kept * np.arange(1, flat.shape[1] + 1)).max(axis=1, initial=0), splits)


class CheckLeftAligned(Chunkwise):
    """The row lengths of a sparse matrix, once it is sure that its rows have no gaps."""

    indices = In(dtypes.int64)
    lengths = In(dtypes.INDICES)
    output = Out()

    def infer(self, indices: Tensor, lengths: Tensor) -> Spec:
        return lengths.dtype, lengths.shape

    def compute_chunk(self, indices: Column, lengths: Column) -> Column:
        flat, _ = rows_of(indices, "indices", 2)
        places = places_in_rows(splits_of(rows_of(lengths, "row lengths", 1)[0]))
        if not np.array_equal(flat[:, 1:], places[:, None]):
            raise ValueError("only a sparse matrix whose rows have no gaps can become ragged")
        return lengths
