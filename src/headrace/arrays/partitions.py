"""Slices dealt out by a number for each, gathered again, or moved within their rows."""

from __future__ import annotations

import builtins
from collections.abc import Sequence

from headrace import ops
from headrace.arrays.casting import cast
from headrace.arrays.checks import provided
from headrace.arrays.indexing import boolean_mask, gather, where
from headrace.arrays.joining import concat
from headrace.arrays.ranges import range
from headrace.arrays.rearranging import pad
from headrace.arrays.shapes import rank, reshape, shape, size, transpose
from headrace.graph.conversion import to_matching, to_tensor
from headrace.graph.tensor import Tensor
from headrace.ops.arrays.common import axis_in
from headrace.typing import TensorLike
from headrace.values import dtypes


def _as_rows(data: Tensor, numbers: Tensor) -> Tensor:
    """The data with one axis in place of those that `numbers` has."""
    if numbers.shape.rank == 1:
        return data
    return reshape(data, concat([[size(numbers)], shape(data)[rank(numbers) :]], 0))


def dynamic_partition(
    data: TensorLike, partitions: TensorLike, num_partitions: int, name: str | None = None
) -> list[Tensor]:
    """For each number below `num_partitions`, the slices at which `partitions` has it."""
    numbers = to_tensor(partitions, dtypes.int32)
    rows, flat = _as_rows(to_tensor(data), numbers), reshape(numbers, [-1])
    rows = provided((flat >= 0) & (flat < num_partitions), "a partition is out of range", rows)
    masks = (ops.Equal.apply(flat, number) for number in builtins.range(num_partitions))
    return [boolean_mask(rows, mask, name=name) for mask in masks]


def dynamic_stitch(
    indices: Sequence[TensorLike], data: Sequence[TensorLike], name: str | None = None
) -> Tensor:
    """Each slice of the data at its index. Of two for one index, the later stays."""
    numbers = [to_tensor(each, dtypes.int32) for each in indices]
    rows = concat([_as_rows(*pair) for pair in zip(to_matching(data), numbers, strict=True)], 0)
    places = concat([reshape(each, [-1]) for each in numbers], 0)
    places = provided(places >= 0, "an index is negative", places)
    count = ops.Maximum.apply(ops.Max.apply(places, 0), -1) + 1
    latest = ops.UnsortedSegmentMax.apply(range(size(places)), places, count)
    # An index that nothing names gets the zeros that go in front.
    in_front = pad([[1, 0]], [[0, rank(rows) - 1], [0, 0]])
    return gather(pad(rows, in_front), ops.Maximum.apply(latest, -1) + 1, name=name)


def reverse_sequence(
    input: TensorLike,
    seq_lengths: TensorLike,
    seq_axis: int | None = None,
    batch_axis: int | None = None,
    name: str | None = None,
) -> Tensor:
    """Each sequence along `seq_axis` with its first `seq_lengths` steps in reverse."""
    x, lengths = to_tensor(input), cast(seq_lengths, dtypes.int32)[:, None]
    first = [axis_in(axis, len(x.shape)) for axis in (batch_axis or 0, seq_axis)]
    order = first + [axis for axis in builtins.range(len(x.shape)) if axis not in first]
    steps = range(shape(x)[first[1]])
    lengths = provided(lengths >= 0, "a sequence's length is negative", lengths)
    sources = where(steps < lengths, lengths - 1 - steps, steps)
    moved = gather(transpose(x, order), sources, batch_dims=1)
    return transpose(moved, [order.index(axis) for axis in sorted(order)], name=name)


def unravel_index(indices: TensorLike, dims: TensorLike, name: str | None = None) -> Tensor:
    """The coordinates of offsets into a flat tensor of the shape `dims`, a row for each axis."""
    offsets, sizes = to_matching([indices, dims])
    inside = (offsets >= 0) & (offsets < ops.Prod.apply(sizes, 0))
    offsets = provided(inside, "an index lies outside the shape", offsets)
    upright = pad([size(sizes)], [[0, rank(offsets)]], constant_values=1)
    strides = reshape(ops.Cumprod.apply(sizes, 0, exclusive=True, reverse=True), upright)
    return ops.FloorMod.apply(offsets // strides, reshape(sizes, upright), name=name)
