"""Flat rows of NumPy values as another library's arrays, in the structure of the elements."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from headrace.data.elements import packer
from headrace.graph.specs import Layout, TensorSpec, TypeSpec
from headrace.ragged.value import RaggedTensorValue
from headrace.sparse.tensor import SparseTensorValue

Row = tuple[Any, ...]
"""The NumPy values of one element's plain tensors."""

Convert = Callable[[np.ndarray], Any]


class Sparse(NamedTuple):
    """A sparse tensor. `indices` has one row for each of the `values`."""

    indices: Any
    values: Any
    dense_shape: Any


class Ragged(NamedTuple):
    """Row i is `values[row_splits[i]:row_splits[i + 1]]`, and `values` may be ragged in turn."""

    values: Any
    row_splits: Any


def element_builder(layout: Layout, converters: Sequence[Convert]) -> Callable[[Row], Any]:
    """A function that makes an element of a row, given how to convert the arrays of each leaf."""

    def leaf_builder(spec: TypeSpec, at: slice, convert: Convert) -> Callable[[Row], Any]:
        if isinstance(spec, TensorSpec):
            return lambda row: _converted(row[at.start], convert)
        return lambda row: _converted(spec.to_numpy(list(row[at])), convert)

    leaves = zip(layout.leaves, converters, strict=True)
    return packer(layout.with_leaves(leaf_builder(*leaf, convert) for leaf, convert in leaves))


def _converted(value: Any, convert: Convert) -> Any:
    if type(value) is np.ndarray:
        return convert(value)
    if isinstance(value, np.generic):
        return convert(np.asarray(value))
    if isinstance(value, SparseTensorValue):
        return Sparse(*[_converted(part, convert) for part in value])
    if isinstance(value, RaggedTensorValue):
        return Ragged(_converted(value.values, convert), _converted(value.row_splits, convert))
    return value
