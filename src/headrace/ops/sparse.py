"""Ops on a sparse tensor's parts: indices, values and dense shape."""

from __future__ import annotations

from typing import Any

import numpy as np

from headrace.graph import static
from headrace.graph.op import Spec
from headrace.graph.signature import Attr, In, Out
from headrace.graph.tensor import Tensor
from headrace.kernels import _rows
from headrace.ops.chunkwise import Chunkwise, all_items, rows_of, scalars_of
from headrace.values import arrays, dtypes
from headrace.values.columns import (
    Column,
    Shared,
    Stacked,
    counted_up,
    in_shapes,
    row_ids,
    splits_of,
    varying,
)

__all__ = ["SparseReorder", "SparseReshape", "SparseToDense"]


def _shapes_of(column: Column, name: str) -> np.ndarray | None:
    """A row of sizes for each element, or None if their ranks differ."""
    rows_of(column, name, 1)
    shapes = column.stacked()
    return None if shapes is None else shapes.astype(np.int64, copy=False)


def _offsets(indices: np.ndarray, counts: np.ndarray, shapes: np.ndarray) -> np.ndarray:
    """Each index as an offset into the flat form of its element, which has `counts` of them."""
    if indices.shape[1:] != shapes.shape[1:]:
        raise ValueError(f"indices of shape {indices.shape} do not suit rank {shapes.shape[1]}")
    if (shapes < 0).any() or (shapes.prod(axis=1, dtype=float) >= 2.0**63).any():
        raise ValueError(f"no tensor can have the shape {shapes[0].tolist()}")
    offsets = np.empty(len(indices), np.int64)
    indices, shapes = (np.require(each, np.int64, ["A"]) for each in (indices, shapes))
    if (at := _rows.offsets(indices, counts, shapes, offsets)) >= 0:
        shape = shapes[row_ids(counts)[at]].tolist()
        raise ValueError(f"index {indices[at].tolist()} lies outside shape {shape}")
    return offsets


class SparseToDense(Chunkwise):
    """A dense tensor with `sparse_values` at `sparse_indices`, and `default_value` elsewhere."""

    sparse_indices = In(dtypes.INDICES, group="Tindices")
    output_shape = In(dtypes.INDICES, group="Tindices")
    sparse_values = In(group="T")
    default_value = In(group="T")
    validate_indices = Attr(bool, True)
    dense = Out()

    def infer(self, indices: Tensor, shape: Tensor, values: Tensor, default: Tensor) -> Spec:
        return values.dtype, static.shape_in(shape)

    def compute_chunk(self, indices: Column, shape: Column, values: Column, default: Column) -> Any:
        shapes, fillers = _shapes_of(shape, "output_shape"), scalars_of(default, "default_value")
        if shapes is None:
            return None
        flat, splits = indices.rows() or (all_items(indices), np.arange(indices.count + 1))
        counts, sizes = np.diff(splits), shapes.prod(axis=1)
        places = _offsets(flat[:, None] if flat.ndim == 1 else flat, counts, shapes)
        places += counted_up(splits_of(sizes)[:-1], counts, 0)
        if self.validate_indices and (late := np.flatnonzero(places[1:] <= places[:-1])).size:
            raise ValueError(
                f"index {flat[late[0] + 1].tolist()} is repeated or out of order: "
                "sparse.reorder sorts the indices"
            )
        items, item_splits = values.rows() or (all_items(values)[row_ids(counts)], splits)
        if items.ndim != 1 or not np.array_equal(item_splits, splits):
            raise ValueError("sparse_values must be a scalar, or have one value for each index")
        if self.validate_indices and len(items) == sizes.sum():
            return in_shapes(items, shapes)

        def scatter(items: np.ndarray, fillers: np.ndarray) -> np.ndarray:
            same = type(default) is Shared
            dense = np.full(sizes.sum(), fillers[0]) if same else np.repeat(fillers, sizes)
            dense[places] = items
            return dense

        return in_shapes(arrays.rearranged(scatter, items, fillers), shapes)


class SparseReorder(Chunkwise):
    """The same entries, with their indices in row-major order."""

    input_indices = In(dtypes.int64)
    input_values = In(group="T")
    input_shape = In(dtypes.int64)
    output_indices = Out()
    output_values = Out()

    def infer(self, indices: Tensor, values: Tensor, shape: Tensor) -> list[Spec]:
        return [(indices.dtype, indices.shape), (values.dtype, values.shape)]

    def compute_chunk(self, indices: Column, values: Column, shape: Column) -> list[Column]:
        flat, splits = rows_of(indices, "input_indices", 2)
        items, item_splits = rows_of(values, "input_values", 1)
        if not np.array_equal(item_splits, splits):
            raise ValueError("input_values must have one value for each index")
        order = np.lexsort([*flat.T[::-1], row_ids(np.diff(splits))])
        return [varying(flat[order], splits), varying(items[order], splits)]


class SparseReshape(Chunkwise):
    """The indices of the same entries in another shape, of which one size may be -1."""

    input_indices = In(dtypes.int64)
    input_shape = In(dtypes.int64)
    new_shape = In(dtypes.int64)
    output_indices = Out()
    output_shape = Out()

    def infer(self, indices: Tensor, shape: Tensor, new_shape: Tensor) -> list[Spec]:
        rank = new_shape.shape.with_rank(1)[0]
        return [(dtypes.int64, [indices.shape[0], rank]), (dtypes.int64, [rank])]

    def compute_chunk(self, indices: Column, shape: Column, new_shape: Column) -> Any:
        shapes, asked = _shapes_of(shape, "input_shape"), _shapes_of(new_shape, "new_shape")
        if shapes is None or asked is None:
            return None
        flat, splits = rows_of(indices, "input_indices", 2)
        offsets = _offsets(flat, np.diff(splits), shapes)
        reshaped = _completed(asked, shapes)
        sizes = np.repeat(reshaped, np.diff(splits), axis=0)
        moved = np.empty(sizes.shape, np.int64)
        for axis in reversed(range(sizes.shape[1])):
            offsets, moved[:, axis] = np.divmod(offsets, sizes[:, axis])
        return [varying(moved, splits), Stacked(reshaped)]


def _completed(asked: np.ndarray, shapes: np.ndarray) -> np.ndarray:
    """The new shapes, each -1 replaced so that they hold as many values as the old ones."""
    open_sizes, totals = asked == -1, shapes.prod(axis=1)
    rest = np.where(open_sizes, 1, asked).prod(axis=1)
    complete = np.where(open_sizes, (totals // np.maximum(rest, 1))[:, None], asked)
    unfit = (complete.prod(axis=1) != totals) | (asked < -1).any(axis=1)
    unfit |= open_sizes.sum(axis=1) > (rest > 0)
    if unfit.any():
        at = unfit.argmax()
        raise ValueError(f"cannot reshape {shapes[at].tolist()} to {asked[at].tolist()}")
    return complete
