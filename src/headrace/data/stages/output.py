"""The last stage of every iterator, which makes values fit to give away."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from operator import itemgetter, methodcaller
from typing import Any

import numpy as np

from headrace.data.engine.chunk import Chunk, Item, then
from headrace.data.engine.feed import Feed, Passing
from headrace.data.engine.stage import Context, Cursor, Stage, State
from headrace.data.engine.traits import Trait
from headrace.graph.specs import Layout, TensorSpec
from headrace.graph.tensor import Tensor
from headrace.kernels import _gather
from headrace.values import arrays, nest
from headrace.values.arrays import Value
from headrace.values.columns import Column, Listed, Stacked, Varying
from headrace.values.strings import Strings

# An element is a view of its column unless a user who keeps it would keep far more alive.
_MOST_VIEWS = 16
_SMALL_ELEMENT = 16 << 10
_SMALL_COLUMN = 64 << 10


class Output(Stage):
    """Copies each column that is strided, read-only or shared with another, as deferred work."""

    def __init__(self, input: Stage) -> None:
        super().__init__(input.layout, input)

    def open(self, context: Context, state: State) -> Cursor:
        stage = self.inputs[0]
        last = partial(stage.open_last, context, copy_out=_owned)
        return _Cursor(Feed(last, context, state, stage.on_demand))


def with_output(stage: Stage) -> Stage:
    """The pipeline with an Output stage, put before a last `prefetch` so that it runs ahead too."""
    return stage.with_inputs(with_output) if Trait.ONLY_TUNES in stage.traits else Output(stage)


class _Cursor(Passing):
    def next(self, limit: int) -> Item | None:
        item = self.input.pull(limit)
        return item and then(item, _owned)


def _owned(chunk: Chunk) -> list[Item]:
    seen: dict[int, list[np.ndarray]] = {}

    def own(value: Value) -> Value:
        if type(value) is not np.ndarray:
            return value
        if not value.flags.carray or arrays.overlaps(value, seen):
            return _final_copy(value)
        return arrays.compacted(value)

    owned = [
        column.changed(own) if type(column) in (Stacked, Varying, Listed) else column
        for column in chunk.columns
    ]
    return [Chunk(owned, chunk.origins)]


def _final_copy(array: np.ndarray) -> np.ndarray:
    if array.ndim > 1 and array.size and array[0].flags.c_contiguous:
        rows = array.reshape(len(array), -1).view(np.uint8)
        out = np.empty(rows.shape, np.uint8)
        if _gather.copy_final(rows, out):
            return out.view(array.dtype).reshape(array.shape)
    return arrays.copied(array)


def _values(column: Column) -> Iterator[Value]:
    many = column.count > _MOST_VIEWS
    copied = many and _SMALL_COLUMN < column.nbytes < column.count * _SMALL_ELEMENT
    if type(column) is Stacked and type(column.array) is np.ndarray and column.array.ndim > 1:
        return map(np.ndarray.copy, column.array) if copied else iter(column.array)
    values = map(column.at, range(column.count))
    return map(methodcaller("copy"), values) if copied and type(column) is not Listed else values


def _arrays(column: Column) -> Iterator[Any]:
    if type(column) is Stacked:
        whole = column.array
        if whole.ndim == 1:
            return iter(whole if type(whole) is np.ndarray else whole.to_bytes())
        if type(whole) is np.ndarray:
            return _values(column)
    return map(arrays.unboxed, map(arrays.handed_out, _values(column)))


def _tensors(column: Column) -> Iterator[Tensor]:
    # Strings point into the records that they were parsed from, which a kept tensor must not hold.
    return map(Tensor.of, _values(column.changed(_apart_if_strings)))


def _apart_if_strings(value: Value) -> Value:
    return arrays.compacted(value) if type(value) is Strings else value


def element_maker(layout: Layout, numpy: bool) -> Callable[[Chunk], Iterator[Any]]:
    """A function that gives a chunk's elements in their structure, as NumPy data or as tensors."""

    def leaf_getter(spec: Any, at: slice) -> Callable[[tuple[Any, ...]], Any]:
        if isinstance(spec, TensorSpec):
            return itemgetter(at.start)
        build = spec.to_array if numpy else spec.from_components
        return lambda row: build(list(row[at]))

    pack = packer(layout.with_leaves(leaf_getter(*leaf) for leaf in layout.leaves))
    each = _arrays if numpy else _tensors

    def elements(chunk: Chunk) -> Iterator[Any]:
        if not chunk.columns:
            return (pack(()) for _ in range(chunk.count))
        return map(pack, zip(*map(each, chunk.columns), strict=True))

    return elements


def packer(getters: Any) -> Callable[[tuple[Any, ...]], Any]:
    """Does what `nest.pack_sequence_as` does, with the walk through the structure done ahead."""
    if not nest.is_nested(getters):
        return getters or (lambda row: None)
    if type(getters) is dict:
        by_key = [(key, packer(child)) for key, child in getters.items()]
        return lambda row: {key: get(row) for key, get in by_key}
    children = (
        [getters[key] for key in sorted(getters)] if isinstance(getters, Mapping) else getters
    )
    parts = [packer(child) for child in children]
    build = tuple if type(getters) is tuple else partial(nest.rebuilt, getters)
    return lambda row: build([get(row) for get in parts])
