"""Turns chunks into the elements that users get: tensors or arrays, in their structure."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from itertools import repeat
from operator import itemgetter, methodcaller
from typing import Any

import numpy as np

from headrace.data.engine.chunk import Chunk
from headrace.graph.specs import Layout, TensorSpec
from headrace.graph.tensor import Tensor
from headrace.values import arrays, nest
from headrace.values.arrays import Value
from headrace.values.columns import Column, Listed, Stacked
from headrace.values.strings import Strings

# An element is a view of its column unless a user who keeps it would keep far more alive.
_MOST_VIEWS = 64
_SMALL_ELEMENT = 16 << 10
_SMALL_COLUMN = 64 << 10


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
    return map(Tensor.of, _own_values(column))


def _own_values(column: Column) -> Iterator[Value]:
    # Strings point into the records that they were parsed from, which a kept tensor must not hold.
    return _values(column.changed(_apart_if_strings))


def _apart_if_strings(value: Value) -> Value:
    return arrays.compacted(value) if type(value) is Strings else value


def flat_values(chunk: Chunk) -> Iterator[list[Value]]:
    """A chunk's elements as ops take them: the values of their plain tensors."""
    if not chunk.columns:
        return ([] for _ in range(chunk.count))
    return map(list, zip(*map(_own_values, chunk.columns), strict=True))


def element_maker(layout: Layout, numpy: bool) -> Callable[[Chunk], Iterator[Any]]:
    """A function that gives a chunk's elements in their structure, as NumPy data or as tensors."""

    def leaf_getter(spec: Any, at: slice) -> Callable[[tuple[Any, ...]], Any]:
        if isinstance(spec, TensorSpec):
            return itemgetter(at.start)
        build = spec.to_array if numpy else spec.from_components
        return lambda row: build(list(row[at]))

    pack = packer(layout.with_leaves(leaf_getter(*leaf) for leaf in layout.leaves))
    pack_all = _flat_packer(layout) or partial(map, pack)
    each = _arrays if numpy else _tensors

    def elements(chunk: Chunk) -> Iterator[Any]:
        if not chunk.columns:
            return (pack(()) for _ in range(chunk.count))
        return pack_all(zip(*map(each, chunk.columns), strict=True))

    return elements


def _flat_packer(layout: Layout) -> Callable[[Iterator[Any]], Iterator[Any]] | None:
    """Packs rows with no Python for each, if the structure is a plain tuple or dict of tensors."""
    structure = layout.structure
    if type(structure) is tuple and all(isinstance(spec, TensorSpec) for spec in structure):
        return iter
    if type(structure) is dict and all(isinstance(spec, TensorSpec) for spec in structure.values()):
        keys = sorted(structure)
        in_order = itemgetter(*map(keys.index, structure)) if len(keys) > 1 else tuple
        return lambda rows: map(dict, map(zip, repeat(list(structure)), map(in_order, rows)))
    return None


def packer(getters: Any) -> Callable[[tuple[Any, ...]], Any]:
    """Does what `nest.pack_sequence_as` does, with the walk through the structure done ahead."""
    if not nest.is_nested(getters):
        return getters or (lambda row: None)
    if type(getters) is dict:
        by_key = [(key, packer(child)) for key, child in getters.items()]
        return lambda row: {key: get(row) for key, get in by_key}
    parts = [packer(child) for child in nest.children(getters)]
    build = tuple if type(getters) is tuple else partial(nest.rebuilt, getters)
    return lambda row: build([get(row) for get in parts])
