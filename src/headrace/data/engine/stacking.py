"""Makes batches out of elements, as they are or with padding."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from headrace import errors
from headrace.data.engine import origins
from headrace.data.engine.chunk import Chunk, Deferred, Failure, Item
from headrace.graph.conversion import to_tensor
from headrace.graph.scope import EAGER
from headrace.graph.specs import Layout, TensorSpec
from headrace.graph.tensor import Tensor
from headrace.kernels import _gather
from headrace.values import arrays, columns, nest
from headrace.values.arrays import Value
from headrace.values.columns import Column, Listed, Scattered, Shared, Stacked, Varying
from headrace.values.shapes import TensorShape
from headrace.values.strings import Strings


class Stacker:
    """Stacks elements whose tensors agree in shape."""

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        """The layout of one element, as it is in a batch."""
        self._dense = all(isinstance(spec, TensorSpec) for spec, _ in layout.leaves)
        self.makes_views = self._dense and all(
            s.shape.is_fully_defined() for s in layout.components
        )

    def settings(self) -> dict[str, Any]:
        """What a saved state must agree on."""
        return {}

    def stack(self, pieces: Sequence[Chunk]) -> list[Value]:
        """The values of the one batch that holds all these elements."""
        parts = zip(*[piece.columns for piece in pieces], strict=True)
        whole = [columns.concatenate(part) for part in parts]
        return [value for spec, at in self.layout.leaves for value in spec.stack(whole[at])]

    def fits_as_it_is(self, chunk: Chunk) -> bool:
        """Whether batches of the chunk are no more than another view of its columns."""
        return self._dense and all(type(column) in (Stacked, Shared) for column in chunk.columns)

    def one_batch(self, pieces: Sequence[Chunk]) -> Chunk | Failure:
        """The batch that holds all these elements."""
        places = origins.grouped(columns.concatenate([piece.origins for piece in pieces]), 1)
        try:
            return Chunk.of_one(self.stack(pieces), places)
        except errors.OpError as error:
            lost = sum(piece.count for piece in pieces) - 1
            return Failure(origins.located(error, places.at(0)), lost)

    def batches(self, chunk: Chunk, size: int, budget: int) -> list[Item]:
        """The chunk as whole batches. Past `budget` bytes, the rest is left for later."""
        count = chunk.count // size
        if self.fits_as_it_is(chunk):
            parts = [_regrouped(column, count, size) for column in chunk.columns]
            return [Chunk(parts, origins.grouped(chunk.origins, count))]
        made: list[list[Value]] = []
        after: list[Item] = []
        while len(made) < count and budget > 0 and not after:
            piece = chunk.cut(len(made) * size, (len(made) + 1) * size)
            try:
                made.append(self.stack([piece]))
                budget -= sum([value.nbytes for value in made[-1]])
            except errors.OpError:
                after.append(self.one_batch([piece]))
        if (done := (len(made) + len(after)) * size) < chunk.count:
            rest, whole_budget = chunk.cut(done, chunk.count), max(chunk.nbytes, 1 << 20)
            after.append(Deferred(lambda: self.batches(rest, size, whole_budget)))
        if not made:
            return after
        places = origins.grouped(chunk.origins.cut(0, len(made) * size), len(made))
        return [Chunk([Listed(list(part)) for part in zip(*made, strict=True)], places), *after]


def _regrouped(column: Any, count: int, size: int) -> Column:
    if type(column) is Shared:
        return Shared(arrays.broadcast_to(column.value, (size, *column.value.shape)), count)
    return Stacked(column.array.reshape((count, size, *column.array.shape[1:])))


class Padder(Stacker):
    """Pads each tensor to a given shape, or where a size is unknown, to its batch's largest."""

    def __init__(self, layout: Layout, shapes: Any, values: Any) -> None:
        if not all(isinstance(spec, TensorSpec) for spec, _ in layout.leaves):
            raise TypeError("only dense tensors can be padded: convert sparse and ragged ones")
        specs = layout.components
        if shapes is None and not all(spec.shape for spec in specs):
            raise ValueError("a tensor's rank is unknown, so padded_shapes must be given")
        if not nest.is_nested(values):
            values = layout.with_leaves([values] * len(specs))
        shapes = [s.shape for s in specs] if shapes is None else _per_leaf(layout, shapes)
        self._shapes = list(map(_padded_shape, shapes, specs))
        self._fills = list(map(_fill, _per_leaf(layout, values), specs))
        padded = [TensorSpec(shape, s.dtype) for shape, s in zip(self._shapes, specs, strict=True)]
        super().__init__(Layout(layout.with_leaves(padded)))

    def with_unknown_sizes(self, size: int) -> Padder:
        """A padder that pads to this size where this one pads to the largest."""
        shapes = [[size if each is None else each for each in shape] for shape in self._shapes]
        fills = map(Tensor.of, self._fills)
        return Padder(self.layout, self.layout.with_leaves(shapes), self.layout.with_leaves(fills))

    def settings(self) -> dict[str, Any]:
        return {"padding_values": [Tensor.of(fill) for fill in self._fills]}

    def fits_as_it_is(self, chunk: Chunk) -> bool:
        pairs = zip(self._shapes, chunk.columns, strict=True)
        return super().fits_as_it_is(chunk) and all(
            shape.is_compatible_with(column.at(0).shape) for shape, column in pairs
        )

    def stack(self, pieces: Sequence[Chunk]) -> list[Value]:
        parts = zip(*[piece.columns for piece in pieces], strict=True)
        return list(map(_padded, parts, self._shapes, self._fills))


def _per_leaf(layout: Layout, given: Any) -> list[Any]:
    pairs = zip(
        nest.flatten(layout.structure), nest.flatten_up_to(layout.structure, given), strict=True
    )
    return [item for spec, item in pairs if spec is not None]


def _padded_shape(given: Any, spec: TensorSpec) -> TensorShape:
    if isinstance(given, Tensor):
        given = Tensor.of(given.known).numpy()
    sizes = [None if size is None or int(size) == -1 else size for size in _listed(given)]
    shape = TensorShape(sizes)
    too_large = spec.shape and any(
        size is not None and (have or 0) > size
        for have, size in zip(spec.shape, shape, strict=False)
    )
    if spec.shape.rank not in (None, shape.rank) or too_large:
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
    if any(have > size for have, size in zip(largest, shape, strict=True)):
        raise errors.DataLossError(f"an element of shape {largest} is too large to pad to {wanted}")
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
        _gather.gather_padded(*spans.spans(), out.reshape(-1).view(np.uint8), width, filler)
    elif (whole := column.stacked()) is not None:
        if whole.shape != out.shape:
            out[...] = fill
        out[tuple(map(slice, whole.shape))] = whole
    else:
        for at, value in enumerate(column.values()):
            _pad_into(out[at : at + 1], Stacked(value[None]), fill)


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
