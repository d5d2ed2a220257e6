"""Batching rules for stages: the elements of many inner datasets at once, with no cursor.

A rule gives what the stage's cursor would give for each dataset in turn. If an element fails, so
does the whole call. Random stages and callbacks have no rule.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import singledispatch
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from headrace.data.engine import origins
from headrace.data.engine.chunk import Chunk
from headrace.data.engine.function_stage import FunctionStage
from headrace.data.engine.stage import Stage
from headrace.data.engine.traits import Trait
from headrace.data.nested.spec import Opened
from headrace.data.nested.values import Held, Instances, Runs, regular, run_indices
from headrace.data.nested.window import Window
from headrace.data.stages.batch import Batch
from headrace.data.stages.concatenate import Concatenate
from headrace.data.stages.filter import Filter
from headrace.data.stages.interleave import Interleave
from headrace.data.stages.map import Map
from headrace.data.stages.range import Range
from headrace.data.stages.repeat import Repeat
from headrace.data.stages.skip import Skip
from headrace.data.stages.slices import Slices, Tensors, rows_of
from headrace.data.stages.take import Take
from headrace.data.stages.unbatch import Unbatch
from headrace.data.stages.zip import Zip
from headrace.graph.specs import Layout, TensorSpec
from headrace.graph.static import known_int
from headrace.graph.tensor import Tensor
from headrace.values import columns
from headrace.values.columns import Column, Listed, Shared, Stacked, splits_of

_MOST_MADE = 1 << 22
_NO_BOUND = np.iinfo(np.int64).max


class Declined(Exception):
    """These datasets must be opened one at a time."""


class Rows(NamedTuple):
    """The elements of several datasets, end to end, and how many each has."""

    parts: list[Column]
    lengths: np.ndarray

    @property
    def starts(self) -> np.ndarray:
        """Where each dataset's elements start."""
        return splits_of(self.lengths)[:-1]

    @property
    def total(self) -> int:
        """How many elements there are in all."""
        return int(self.lengths.sum())

    def sliced(self, skipped: np.ndarray | int, lengths: np.ndarray) -> Rows:
        """A run of each dataset's elements."""
        if np.array_equal(lengths, self.lengths):
            return self
        return self.picked(run_indices(self.starts + skipped, lengths), lengths)

    def picked(self, indices: np.ndarray, lengths: np.ndarray) -> Rows:
        """The elements at these indices, as datasets of these lengths."""
        return Rows([part.take(indices) for part in self.parts], lengths)

    def sums(self, numbers: np.ndarray) -> np.ndarray:
        """For each dataset, the sum of a number for each of its elements."""
        return np.diff(splits_of(numbers)[splits_of(self.lengths)])


class Many(NamedTuple):
    """The parameters of `count` datasets. Of each, no more than `wanted` elements are needed."""

    bindings: dict[int, Column]
    count: int  # type: ignore[assignment]
    wanted: np.ndarray | int = _NO_BOUND

    @classmethod
    def of(cls, stage: Stage, parameters: Sequence[Column], count: int) -> Many:
        """The datasets that a stage is, with these columns for its symbolic parameters."""
        return cls(dict(zip(map(id, stage.symbolic), parameters, strict=True)), count)

    def column(self, parameter: Tensor) -> Column:
        """A parameter's value for each dataset."""
        known = parameter.known
        return self.bindings[id(parameter)] if known is None else Shared(known, self.count)

    def numbers(self, parameter: Tensor, least: int | None = None) -> np.ndarray:
        """An integer parameter's value for each dataset."""
        numbers = self.column(parameter).stacked()
        if numbers is None or numbers.ndim != 1 or (least is not None and numbers.min() < least):
            raise Declined
        return numbers.astype(np.int64)

    def lengths_of(self, slices: Slices) -> np.ndarray:
        """How many rows each dataset has."""
        return _slices(slices, self).lengths

    def rows(self, stage: Stage, wanted: np.ndarray | int = _NO_BOUND) -> Rows:
        """The stage's elements, by its rule."""
        if not _may_have_rule(stage):
            raise Declined
        rows = _rule(stage, self._replace(wanted=wanted))
        if not rows.total:
            raise Declined  # Neither ops nor columns are made for chunks of no elements.
        return rows


def elements_of(datasets: Column, wanted: np.ndarray | int = _NO_BOUND) -> Rows:
    """The elements of a column of datasets. Raises Declined, or one of CHUNK_ERRORS."""
    found = regular(datasets)
    if found is None:
        raise Declined
    if isinstance(found, Runs):
        indices = found.indices()
        return Rows([part.take(indices) for part in found.parts], found.lengths)
    return Many.of(found.stage, found.parameters, found.count).rows(found.stage, wanted)


def without_rule(stage: Stage) -> Iterator[str]:
    """The names of the steps for which such datasets have to be opened one at a time."""
    for each in stage.walk():
        if isinstance(each, Opened) and each.spec.makers:
            for maker in each.spec.makers:
                yield from without_rule(maker)
        elif isinstance(each, Opened) or not _may_have_rule(each):
            yield each.name


def _may_have_rule(stage: Stage) -> bool:
    if isinstance(stage, Opened) or Trait.ONLY_TUNES in stage.traits:
        return True
    if isinstance(stage, Interleave) and known_int(stage.cycle_length) != 1:
        return False
    plain = stage.seed is None and Trait.CALLS_BACK not in stage.traits
    return plain and _rule.dispatch(type(stage)) is not _rule.dispatch(Stage)


@singledispatch
def _rule(stage: Stage, many: Many) -> Rows:
    """The rule of the stages that only tune how their input runs."""
    return many.rows(stage.inputs[0], many.wanted)


# Sources


@_rule.register
def _opened(stage: Opened, many: Many) -> Rows:
    return elements_of(many.column(stage.dataset), many.wanted)


@_rule.register
def _held(stage: Held, many: Many) -> Rows:
    lengths = np.full(many.count, stage.chunk.count)
    return Rows(stage.chunk.columns, lengths).picked(run_indices(lengths * 0, lengths), lengths)


@_rule.register
def _tensors(stage: Tensors, many: Many) -> Rows:
    return Rows(list(map(many.column, stage.tensors)), np.ones(many.count, np.int64))


@_rule.register
def _slices(stage: Slices, many: Many) -> Rows:
    return _unstacked(stage.whole, list(map(many.column, stage.tensors)))


def _unstacked(layout: Layout, parts: list[Column]) -> Rows:
    dense = all(isinstance(spec, TensorSpec) for spec, _ in layout.leaves)
    found = [rows for part in parts if dense and (rows := part.rows())]
    if len(found) == len(parts) and all(np.array_equal(s, found[0][1]) for _, s in found):
        return Rows([Stacked(flat) for flat, _ in found], np.diff(found[0][1]))
    each = [rows_of(layout, [part.at(at) for part in parts]) for at in range(parts[0].count)]
    whole = zip(*[chunk.columns for chunk in each], strict=True)
    return Rows(list(map(columns.concatenate, whole)), np.array([chunk.count for chunk in each]))


@_rule.register
def _range(stage: Range, many: Many) -> Rows:
    starts, stops, steps = map(many.numbers, stage.bounds.values())
    spans = stops - starts
    if not steps.all() or ((spans < 0) != (stops < starts)).any():
        raise Declined
    lengths = _bounded(np.maximum(-(-spans // steps), 0), many)
    places = columns.places_in_rows(splits_of(lengths))
    numbers = np.repeat(starts, lengths) + places * np.repeat(steps, lengths)
    return Rows([Stacked(numbers.astype(stage.layout.structure.dtype.numpy))], lengths)


def _bounded(lengths: np.ndarray, many: Many) -> np.ndarray:
    """The lengths of datasets that are made from nothing, and so may be of any length."""
    lengths = np.minimum(lengths, many.wanted)
    if lengths.sum(dtype=np.float64) > _MOST_MADE:
        raise Declined
    return lengths


# Functions


def _results(stage: FunctionStage | Interleave, rows: Rows, many: Many) -> list[Column]:
    captures = [many.column(tensor) for tensor in stage.function.captures]
    owners = columns.row_ids(rows.lengths) if captures else rows.lengths
    inputs = [*rows.parts, *[column.take(owners) for column in captures]]
    return stage.function.plan.run_chunk(inputs, rows.total)


@_rule.register
def _map(stage: Map, many: Many) -> Rows:
    rows = many.rows(stage.inputs[0], many.wanted)
    rows = rows.sliced(0, np.minimum(rows.lengths, many.wanted))
    if not rows.total:
        raise Declined
    return Rows(_results(stage, rows, many), rows.lengths)


@_rule.register
def _filter(stage: Filter, many: Many) -> Rows:
    rows = many.rows(stage.inputs[0])
    truths = _results(stage, rows, many)[0].stacked()
    if truths is None or truths.ndim != 1:
        raise Declined
    return rows.picked(np.flatnonzero(truths), rows.sums(truths))


@_rule.register
def _flat_map(stage: Interleave, many: Many) -> Rows:
    outer = many.rows(stage.inputs[0])
    parameters = _results(stage, outer, many)
    inner = elements_of(Instances(stage.function.template, parameters, outer.total))
    return Rows(inner.parts, outer.sums(inner.lengths))


# Order and amount


@_rule.register
def _take(stage: Take, many: Many) -> Rows:
    counts = many.numbers(stage.count)
    wanted = np.minimum(np.where(counts < 0, _NO_BOUND, counts), many.wanted)
    rows = many.rows(stage.inputs[0], wanted)
    return rows.sliced(0, np.minimum(rows.lengths, wanted))


@_rule.register
def _skip(stage: Skip, many: Many) -> Rows:
    counts = many.numbers(stage.count, least=0)
    rows = many.rows(stage.inputs[0], np.minimum(many.wanted, _NO_BOUND - counts) + counts)
    return rows.sliced(counts, np.maximum(rows.lengths - counts, 0))


@_rule.register
def _repeat(stage: Repeat, many: Many) -> Rows:
    rows, counts = many.rows(stage.inputs[0], many.wanted), many.numbers(stage.count)
    endless = (counts < 0) | (counts > _MOST_MADE)
    lengths = _bounded(
        np.where(endless & (rows.lengths > 0), _NO_BOUND, counts * rows.lengths), many
    )
    places = columns.places_in_rows(splits_of(lengths)) % np.repeat(rows.lengths, lengths)
    return rows.picked(np.repeat(rows.starts, lengths) + places, lengths)


@_rule.register
def _zip(stage: Zip, many: Many) -> Rows:
    # A range may have no end, as in `enumerate`, so it waits to hear the length of the others.
    found: dict[int, Rows] = {}
    wanted = many.wanted
    for at in sorted(range(len(stage.inputs)), key=lambda at: isinstance(stage.inputs[at], Range)):
        found[at] = many.rows(stage.inputs[at], np.minimum(wanted, _NO_BOUND - 1) + 1)
        wanted = np.minimum(wanted, found[at].lengths)
    lengths = np.asarray(wanted)
    return Rows([p for at in sorted(found) for p in found[at].sliced(0, lengths).parts], lengths)


@_rule.register
def _concatenate(stage: Concatenate, many: Many) -> Rows:
    each = [many.rows(input, many.wanted) for input in stage.inputs]
    parts = zip(*[rows.parts for rows in each], strict=True)
    owners = np.concatenate([columns.row_ids(rows.lengths) for rows in each])
    whole = Rows(list(map(columns.concatenate, parts)), np.bincount(owners, minlength=many.count))
    return whole.picked(np.argsort(owners, kind="stable"), whole.lengths)


# Batches and windows


@_rule.register
def _batch(stage: Batch, many: Many) -> Rows:
    sizes = many.numbers(stage.size, least=1)
    if views := _whole_windows(stage, many, sizes):
        return Rows(views, np.ones(many.count, np.int64))
    rows = many.rows(stage.inputs[0])
    counts = rows.lengths // sizes if stage.drop_remainder else -(-rows.lengths // sizes)
    rows = rows.sliced(0, np.minimum(rows.lengths, counts * sizes))
    if not counts.any():
        raise Declined
    before = columns.places_in_rows(splits_of(counts)) * np.repeat(sizes, counts)
    splits = np.append(np.repeat(rows.starts, counts) + before, rows.total)
    return Rows(_batches(stage, Chunk(rows.parts, origins.unknown(rows.total)), splits), counts)


def _whole_windows(stage: Batch, many: Many, sizes: np.ndarray) -> list[Column] | None:
    """The batches, if each is all of one sliding window, and so a view of the series."""
    source = stage.inputs[0]
    if not isinstance(source, Opened) or not isinstance(runs := many.column(source.dataset), Runs):
        return None
    whole = sizes == runs.lengths if stage.drop_remainder else sizes >= runs.lengths
    plain = stage.stacker.fits_as_it_is(Chunk(list(runs.parts), origins.unknown(runs.count)))
    return runs.as_views() if plain and whole.all() else None


def _batches(stage: Batch, chunk: Chunk, splits: np.ndarray) -> list[Column]:
    if stage.stacker.fits_as_it_is(chunk):
        return [columns.varying(column.stacked(), splits) for column in chunk.columns]
    batches = [stage.stacker.stack([chunk.cut(*run)]) for run in pairwise(splits.tolist())]
    return [Listed(list(part)) for part in zip(*batches, strict=True)]


@_rule.register
def _unbatch(stage: Unbatch, many: Many) -> Rows:
    outer = many.rows(stage.inputs[0])
    inner = _unstacked(stage.inputs[0].layout, outer.parts)
    return Rows(inner.parts, outer.sums(inner.lengths))


@_rule.register
def _window(stage: Window, many: Many) -> Rows:
    numbers = [many.numbers(each, least=1) for each in stage.numbers.values()]
    if any(np.ptp(each) for each in numbers):
        raise Declined
    size, shift, stride = (int(each[0]) for each in numbers)
    rows = many.rows(stage.inputs[0])
    counts = stage.count_in(rows.lengths, size, shift, stride)
    offsets = columns.places_in_rows(splits_of(counts)) * shift
    lengths = np.minimum(-((offsets - np.repeat(rows.lengths, counts)) // stride), size)
    starts = np.repeat(rows.starts, counts) + offsets
    return Rows(stage.windows(rows.parts, starts, lengths, stride), counts)
