"""Ops that add a border. Row i of `paddings` says how much comes before and after on axis i."""

from __future__ import annotations

import math
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from headrace.graph import static
from headrace.graph.batching import OverAxes, element_rank, uniform_values
from headrace.graph.mixed_sizes import HasLazyRule
from headrace.graph.op import Op, Spec
from headrace.graph.signature import Attr, In, Out, text
from headrace.graph.tensor import Tensor
from headrace.kernels._views import Views
from headrace.ops.arrays.common import index_input, runs_of, same_rows
from headrace.values import arrays, lazy
from headrace.values.arrays import Value
from headrace.values.columns import (
    Column,
    Shared,
    Stacked,
    as_spans,
    counted_up,
    splits_of,
    varying,
)
from headrace.values.lazy import Lazy
from headrace.values.shapes import UNKNOWN, TensorShape


class _Padding(Op, abstract=True):
    input = In(group="T")
    paddings = index_input()
    output = Out()

    def infer(self, input: Tensor, paddings: Tensor, *filler: Tensor) -> Spec:
        rank = paddings.shape.merge_with([input.shape.rank, 2])[0]
        if rank is None:
            return input.dtype, UNKNOWN
        amounts: list[Any] = static.known_ints(paddings) or [None] * 2 * rank
        if any(amount is not None and amount < 0 for amount in amounts):
            raise ValueError(f"paddings must not be negative, but they are {amounts}")
        sizes = zip(input.shape.with_rank(rank), amounts[::2], amounts[1::2], strict=True)
        return input.dtype, TensorShape([None if None in each else sum(each) for each in sizes])


class Pad(_Padding, HasLazyRule):
    """A border of zeros, or of empty strings."""

    touches_items = True

    def compute(self, input: Value, paddings: Value, filler: Value = None) -> Value:
        return _padded(input, _checked(paddings, input.ndim), _scalar_for(input, filler))

    def batch(self, input: Column, paddings: Column, *fillers: Column) -> Column | None:
        settings, amounts = uniform_values(fillers), paddings.stacked()
        if settings is None or amounts is None or (rank := element_rank(input)) is None:
            return None
        filler, first = _scalar_for(input.at(0), *settings), _checked(amounts[0], rank)
        if (whole := input.stacked()) is not None and same_rows(amounts):
            return Stacked(_padded(whole, [[0, 0], *first], filler))
        if not same_rows(amounts[:, 1:]) or (runs := runs_of(input)) is None:
            return None
        before, after = amounts[:, 0].T.astype(np.int64)
        _checked(np.array([[before.min(), after.min()]]), 1)
        flat, starts, lengths = runs
        flat = _padded(flat, [[0, 0], *first[1:]], filler)
        return _padded_runs(flat, starts, lengths, before, before + lengths + after, filler)

    def batch_lazily(self, input: Column, paddings: Column, *fillers: Column) -> Column | None:
        source = lazy.as_lazy(input)
        if source is None or (amounts := _each_amounts(source, paddings)) is None:
            return None
        filler = lazy.as_lazy(*fillers or [Shared(np.zeros((), source.dtype), source.count)])
        if filler is None or filler.rank:
            return None
        if not amounts.any():
            return source
        result, out = _with_empty_borders(source, amounts)
        for _, _, starts, lengths in _borders(out.shapes, amounts):
            Lazy(filler.views().broadcast_to(lengths)).write_to(out.boxes(starts, lengths))
        return result


class PadV2(Pad):
    """A border of one value."""

    constant_values = In(group="T")


def _each_amounts(source: Lazy, paddings: Column) -> np.ndarray | None:
    """Each element's paddings, unless there is a mistake in them for the other rule to name."""
    amounts = paddings.stacked()
    if amounts is None or amounts.shape[1:] != (source.rank, 2) or (amounts < 0).any():
        return None
    return amounts.astype(np.int64)


def _with_empty_borders(source: Lazy, amounts: np.ndarray) -> tuple[Column, Views]:
    result, out = lazy.empty(source.shapes + amounts.sum(axis=2), source.dtype)
    source.write_to(out.boxes(amounts[..., 0], source.shapes))
    return result, out


def _borders(shapes: np.ndarray, amounts: np.ndarray) -> Iterator[tuple[Any, ...]]:
    """The axis, side, starts and lengths of each border that some padded element has."""
    for axis, side in np.argwhere(amounts.any(axis=0)).tolist():
        starts, lengths = np.zeros_like(shapes), shapes.copy()
        lengths[:, axis] = amounts[:, axis, side]
        starts[:, axis] = side * (shapes[:, axis] - lengths[:, axis])
        yield axis, side, starts, lengths


def _checked(paddings: np.ndarray, rank: int) -> list[list[int]]:
    if paddings.shape != (rank, 2):
        raise ValueError(f"paddings must have the shape {(rank, 2)}, and not {paddings.shape}")
    if (paddings < 0).any():
        raise ValueError(f"paddings must not be negative, but they are {paddings.tolist()}")
    return paddings.tolist()


def _scalar_for(value: Value, filler: Value = None) -> Value:
    if filler is None:
        return arrays.zeros((), arrays.dtype_of(value))
    if filler.ndim:
        raise ValueError(f"the value to pad with must be a scalar, and not of shape {filler.shape}")
    return filler


def _placed(shape: list[int], inside: Any, array: np.ndarray, filler: np.ndarray) -> np.ndarray:
    out = np.full(shape, filler)
    out[inside] = array
    return out


def _padded(value: Value, paddings: list[list[int]], filler: Value) -> Value:
    if not any(before or after for before, after in paddings):
        return value
    axes = list(zip(value.shape, paddings, strict=True))
    shape = [before + size + after for size, (before, after) in axes]
    inside = tuple(slice(before, before + size) for size, (before, _) in axes)
    return arrays.rearranged(partial(_placed, shape, inside), value, filler)


def _padded_runs(
    flat: Value,
    starts: np.ndarray,
    lengths: np.ndarray,
    before: np.ndarray,
    totals: np.ndarray,
    filler: Value,
) -> Column:
    """Each run of rows after `before` rows of filler, and filled up to `totals` rows."""
    if type(flat) is np.ndarray and same_rows(totals) and not before.any():
        shape = (len(totals), int(totals[0]), *flat.shape[1:])
        width = math.prod(shape[1:]) * flat.itemsize
        rows = as_spans(flat, starts, lengths).padded(width, filler.ravel().view(np.uint8))
        return Stacked(rows.view(flat.dtype).reshape(shape))
    splits = splits_of(totals)
    inside, kept = counted_up(splits[:-1] + before, lengths), flat[counted_up(starts, lengths)]
    place = partial(_placed, [splits[-1], *flat.shape[1:]], inside)
    return varying(arrays.rearranged(place, kept, filler), splits)


class MirrorPad(_Padding, OverAxes, HasLazyRule):
    """A border that mirrors the tensor, with its edge (SYMMETRIC) or without (REFLECT)."""

    mode = Attr(text, choices=["REFLECT", "SYMMETRIC"])
    touches_items = True

    def compute_each(self, stacked: Value, paddings: Value) -> Value:
        amounts = _checked(paddings, stacked.ndim - 1)
        for size, pair in zip(stacked.shape[1:], amounts, strict=True):
            if max(pair) > max(size - (self.mode == "REFLECT"), 0):
                raise ValueError(f"an axis of size {size} is too short to {self.mode} by {pair}")
        mode: Any = self.mode.lower()
        return arrays.rearranged(lambda array: np.pad(array, [[0, 0], *amounts], mode), stacked)

    def keeps_rows(self, rank: int, paddings: Value) -> bool:
        return _checked(paddings, rank)[0] == [0, 0]

    def batch_lazily(self, input: Column, paddings: Column) -> Column | None:
        source, skipped = lazy.as_lazy(input), int(self.mode == "REFLECT")
        if source is None or (amounts := _each_amounts(source, paddings)) is None:
            return None
        if (amounts.max(axis=2) > np.maximum(source.shapes - skipped, 0)).any():
            return None
        result, out = _with_empty_borders(source, amounts)
        # A later axis's borders make the corners, from the borders of the earlier ones.
        for axis, side, starts, lengths in _borders(out.shapes, amounts):
            mirrored, steps, width = starts.copy(), np.ones_like(starts), lengths[:, axis]
            first = starts[:, axis] - 1 - skipped if side else 2 * width - 1 + skipped
            mirrored[:, axis], steps[:, axis] = first * (width > 0), -1
            Lazy(out.boxes(mirrored, lengths, steps)).write_to(out.boxes(starts, lengths))
        return result
