"""Makes batches out of elements of different shapes, by padding them."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from headrace import errors
from headrace.data.engine.chunk import Chunk
from headrace.data.engine.stacking import Stacker
from headrace.graph.conversion import to_tensor
from headrace.graph.scope import EAGER
from headrace.graph.specs import Layout, TensorSpec
from headrace.graph.tensor import Tensor
from headrace.kernels import _gather
from headrace.values import arrays, columns, nest
from headrace.values.arrays import Value
from headrace.values.columns import Column, Listed, Scattered, Stacked, Varying
from headrace.values.shapes import TensorShape
from headrace.values.strings import Strings

_GROUP_BYTES = 4 << 20


class Padder(Stacker):
    """Pads each tensor to a given shape, or where a size is unknown, to its batch's largest."""

    def __init__(self, layout: Layout, shapes: Any, values: Any) -> None:
        if not all(isinstance(spec, TensorSpec) for spec in nest.flatten(layout.structure)):
            raise TypeError(
                "only dense tensors can be padded: convert sparse and ragged ones, and drop None"
            )
        specs = layout.components
        if shapes is None and not all(spec.shape for spec in specs):
            raise ValueError("a tensor's rank is unknown, so padded_shapes must be given")
        self._shapes_given = shapes is not None
        shapes = (
            [s.shape for s in specs]
            if shapes is None
            else nest.flatten_up_to(layout.structure, shapes)
        )
        self._shapes = list(map(_padded_shape, shapes, specs))
        self._fills = list(map(_fill, _for_each_leaf(layout.structure, values), specs))
        padded = [TensorSpec(shape, s.dtype) for shape, s in zip(self._shapes, specs, strict=True)]
        super().__init__(Layout(layout.with_leaves(padded)))

    def with_unknown_sizes(self, size: int) -> Padder:
        """A padder that pads to this size where this one pads to the largest."""
        shapes = [[size if each is None else each for each in shape] for shape in self._shapes]
        fills = map(Tensor.of, self._fills)
        return Padder(self.layout, self.layout.with_leaves(shapes), self.layout.with_leaves(fills))

    def settings(self) -> dict[str, Any]:
        return {"padding_values": [Tensor.of(fill) for fill in self._fills]}

    def details(self) -> list[Any]:
        # Inferred shapes change no batch, and a later release may infer more.
        return [list(shape) for shape in self._shapes] if self._shapes_given else []

    def fits_as_it_is(self, chunk: Chunk) -> bool:
        pairs = zip(self._shapes, chunk.columns, strict=True)
        return super().fits_as_it_is(chunk) and all(
            shape.is_compatible_with(column.at(0).shape) for shape, column in pairs
        )

    def stack(self, pieces: Sequence[Chunk]) -> list[Value]:
        parts = zip(*[piece.columns for piece in pieces], strict=True)
        return list(map(_padded, parts, self._shapes, self._fills))

    def batcher(self, chunk: Chunk, size: int) -> Callable[[int], list[Value]]:
        parts = zip(chunk.columns, self._shapes, self._fills, strict=True)
        padders = [_column_padder(*part, size) for part in parts]
        return lambda start: [padded_at(start) for padded_at in padders]


def _for_each_leaf(structure: Any, given: Any) -> list[Any]:
    """A value for each leaf. One that stands in the place of a container is for all within it."""
    parts = zip(nest.flatten_up_to(given, structure), nest.flatten(given), strict=True)
    return [value for part, value in parts for _ in nest.flatten(part)]


def _padded_shape(given: Any, spec: TensorSpec) -> TensorShape:
    if isinstance(given, Tensor):
        given = Tensor.of(given.known).numpy()
    sizes = [None if size is None or int(size) == -1 else size for size in _listed(given)]
    shape = TensorShape(sizes)
    fits = spec.shape.rank == shape.rank and all(map(_holds, shape, spec.shape))
    if spec.shape and not fits:
        raise ValueError(f"a tensor of shape {spec.shape} cannot be padded to {shape}")
    return shape


def _listed(sizes: Any) -> list[Any]:
    return [sizes] if sizes is None or isinstance(sizes, int) else list(sizes)


def _fill(given: Any, spec: TensorSpec) -> Value:
    if given is None:
        return arrays.zeros((), spec.dtype)
    tensor = to_tensor(given, scope=EAGER)
    if tensor.shape.rank != 0 or tensor.known is None:
        raise ValueError(f"a padding value must be a constant scalar, but it is {given!r}")
    if tensor.dtype is not spec.dtype:
        raise TypeError(
            f"the padding value {given!r} is {tensor.dtype.name}, not {spec.dtype.name}"
        )
    return tensor.known


def _column_padder(
    column: Column, wanted: TensorShape, fill: Value, size: int
) -> Callable[[int], Value]:
    """Pads one batch after another. The common forms are checked once for all, to save time."""
    if type(column) is Stacked and wanted.is_compatible_with(column.array.shape[1:]):
        return lambda start: column.array[start : start + size]
    if type(column) is Varying and type(column.stored) is np.ndarray:
        lengths, tail = column.lengths, column.flat.shape[1:]
        longest = lengths.reshape(-1, size).max(axis=1)
        if wanted.is_compatible_with([None, *tail]) and _holds(wanted[0], longest.max()):
            spans = columns.as_spans(column.flat, column.splits[:-1], lengths)
            shapes = [(size, wanted[0] or length, *tail) for length in longest.tolist()]
            return _BatchPadder(spans, shapes, fill).batch_at
    return lambda start: _padded([column.cut(start, start + size)], wanted, fill)


class _BatchPadder:
    """Pads a group of batches in one call, since one alone is too small to drop the GIL for."""

    def __init__(self, spans: Strings, shapes: list[tuple[int, ...]], fill: np.ndarray) -> None:
        self._spans, self._shapes, self._fill = spans, shapes, fill
        self._size = shapes[0][0]
        largest = math.prod(max(shapes)) * fill.itemsize
        self._group = _GROUP_BYTES // (largest + 1) + 1
        self._made: dict[int, np.ndarray] = {}

    def batch_at(self, start: int) -> Value:
        if start not in self._made:
            shapes = self._shapes[start // self._size :][: self._group]
            outs = [np.empty(shape, self._fill.dtype) for shape in shapes]
            stop = start + len(outs) * self._size
            filler = self._fill.reshape(1).view(np.uint8)
            _gather.pad_batches(*self._spans[start:stop].spans(), outs, filler)
            self._made = dict(zip(range(start, stop, self._size), outs, strict=True))
        return self._made.pop(start)


def _holds(wanted: int | None, size: int | None) -> bool:
    return wanted is None or size is None or size <= wanted


def _largest(column: Column, rank: int) -> list[tuple[int, ...]]:
    """Shapes among which the largest size on each axis is found."""
    if type(column) is Varying:
        shapes = [(int(column.lengths.max()), *column.stored.shape[1:])]
    else:
        shapes = [v.shape for v in (column.items if type(column) is Listed else [column.at(0)])]
    if any(len(shape) != rank for shape in shapes):
        raise errors.InvalidArgumentError(f"all elements of a padded batch must have rank {rank}")
    return shapes


def _padded(parts: Sequence[Column], wanted: TensorShape, fill: Value) -> Value:
    shapes = [shape for part in parts for shape in _largest(part, len(wanted))]
    largest = [max(sizes) for sizes in zip(*shapes, strict=True)]
    shape = [have if want is None else want for have, want in zip(largest, wanted, strict=True)]
    if not all(map(_holds, shape, largest)):
        raise errors.DataLossError(f"an element of shape {largest} is too large to pad to {wanted}")
    if len(parts) == 1 and type(parts[0]) is Stacked and shape == largest:
        return parts[0].array
    if type(fill) is Strings:
        return _padded_strings(columns.concatenate(parts), shape, fill)
    out, at = np.empty((sum(part.count for part in parts), *shape), fill.dtype), 0
    for part in parts:
        _pad_into(out[at : at + part.count], part, fill)
        at += part.count
    return out


def _pad_into(out: np.ndarray, column: Column, fill: np.ndarray) -> None:
    if type(column) is Varying and column.stored.shape[1:] == out.shape[2:]:
        spans = _spans(column, out.shape[1])
        width, filler = out.nbytes // max(spans.size, 1), fill.reshape(1).view(np.uint8)
        _gather.gather_padded(*spans.spans(), out.reshape(-1).view(np.uint8), width, filler, True)
    elif (whole := column.stacked()) is not None:
        if whole.shape != out.shape:
            out[...] = fill
        out[tuple(map(slice, whole.shape))] = whole
    else:
        out[...] = fill
        for row, value in zip(out, column.values(), strict=True):
            row[tuple(map(slice, value.shape))] = value


def _spans(column: Varying, length: int) -> Strings:
    """The bytes to pad: a span for each element, or for each of `length` rows in each."""
    if type(column.stored) is not Scattered:
        return columns.as_spans(column.flat, column.splits[:-1], column.lengths)
    filled = np.arange(length) < column.lengths[:, None]

    def placed(per_row: np.ndarray) -> np.ndarray:
        grid = np.zeros(filled.shape, np.int64)
        grid[filled] = per_row
        return grid

    return column.stored.rows.moved(placed)


def _padded_strings(column: Column, shape: list[int], fill: Strings) -> Strings:
    """Pads the strings' indices in one flat array, at the start of which is the filler."""
    flat = [fill.reshape(1)]

    def indices_of(strings: Strings) -> np.ndarray:
        start = sum(part.size for part in flat)
        flat.append(strings.reshape(-1))
        return np.arange(start, start + strings.size).reshape(strings.shape)

    indices = np.empty((column.count, *shape), np.int64)
    _pad_into(indices, column.changed(indices_of), np.array(0))
    return arrays.concatenate(flat)[indices]
