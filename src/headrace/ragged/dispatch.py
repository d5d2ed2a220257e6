"""What ops do when one of their inputs is ragged. An op with no handler here refuses it."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from headrace import errors, ops
from headrace.graph.batching import Elementwise, PerItem
from headrace.graph.conversion import to_preferred, to_tensor
from headrace.graph.graph import executing_eagerly
from headrace.graph.scope import EAGER
from headrace.graph.tensor import Tensor
from headrace.ops.arrays.common import axis_in
from headrace.ragged.broadcasting import common_lengths, elementwise
from headrace.ragged.indexing import gathered
from headrace.ragged.rearranging import squeezed, tiled
from headrace.ragged.reducing import reduced
from headrace.ragged.rows import count_rows
from headrace.ragged.selecting import gather
from headrace.ragged.tensor import RaggedTensor, as_ragged_or_dense
from headrace.values import dtypes
from headrace.values.names import unsupported

Arguments = tuple[Any, ...]
Keywords = dict[str, Any]


class RaggedShape:
    """What `shape` gives for a ragged tensor: the size of each axis that is not ragged."""

    def __init__(self, tensor: RaggedTensor, dtype: Any) -> None:
        self._tensor, self._dtype = tensor, dtype

    def __getitem__(self, axis: int) -> Tensor:
        tensor = self._tensor
        axis = _fixed_axis(axis, tensor)
        if axis == 0:
            return count_rows(tensor, self._dtype)
        if axis > 1:
            return ops.Shape.apply(tensor.values, out_type=self._dtype)[axis - 1]
        if tensor.width is None:
            raise ValueError("a ragged axis has no one size: see row_lengths and bounding_shape")
        return to_tensor(tensor.width, self._dtype)


def _fixed_axis(axis: Any, tensor: RaggedTensor, added: int = 0) -> int:
    known = to_tensor(axis, scope=EAGER).known
    if known is None or tensor.shape.rank is None:
        raise ValueError("with a ragged tensor, the axis and the rank must be known in advance")
    return axis_in(known, tensor.shape.rank + added)


def _with_new_axis(tensor: Any, axis: int) -> Any:
    return tensor[(*[slice(None)] * axis, None)]


def _each_item(op: Any, arguments: Arguments, keywords: Keywords) -> Any:
    ragged, *settings = arguments
    if not isinstance(ragged, RaggedTensor):
        raise TypeError(f"only the first input of {op.op_type} may be ragged")
    results = op.apply(ragged.values, *settings, **keywords)
    if isinstance(results, list):
        return [ragged.with_values(result) for result in results]
    return ragged.with_values(results)


def _broadcast(op: Any, arguments: Arguments, keywords: Keywords) -> Any:
    return elementwise(lambda *operands: op.apply(*operands, **keywords), arguments)


def _broadcast_list(op: Any, arguments: Arguments, keywords: Keywords) -> Any:
    return elementwise(lambda *operands: op.apply(operands, **keywords), arguments[0])


def _shape(op: Any, arguments: Arguments, keywords: Keywords) -> RaggedShape:
    return RaggedShape(arguments[0], keywords.get("out_type") or dtypes.int32)


def _size(op: Any, arguments: Arguments, keywords: Keywords) -> Tensor:
    return op.apply(arguments[0].values, **keywords)


def _rank(op: Any, arguments: Arguments, keywords: Keywords) -> Tensor:
    return _size(op, arguments, keywords) + 1


def _expand_dims(op: Any, arguments: Arguments, keywords: Keywords) -> Any:
    ragged, axis = arguments
    return _with_new_axis(ragged, _fixed_axis(axis, ragged, added=1))


def _gather(op: Any, arguments: Arguments, keywords: Keywords) -> Any:
    params, indices = map(as_ragged_or_dense, arguments[:2])
    batch_dims = keywords.get("batch_dims") or 0
    if batch_dims < 0:
        batch_dims += len(indices.shape)
    along_rows = isinstance(arguments[2], int) and arguments[2] == 0
    axis = 0 if along_rows else _fixed_axis(arguments[2], params)
    if batch_dims > axis:
        raise ValueError(f"batch_dims is {batch_dims}, which is more than the axis {axis}")
    return gather(params, indices, axis, batch_dims)


def _reverse(op: Any, arguments: Arguments, keywords: Keywords) -> Any:
    ragged, named = arguments
    axes = {_fixed_axis(axis, ragged) for axis in named}
    return ragged[
        tuple(slice(None, None, -1 if at in axes else None) for at in range(max(axes) + 1))
    ]


def _squeeze(op: Any, arguments: Arguments, keywords: Keywords) -> Any:
    (ragged,) = arguments
    if not keywords.get("axis"):
        raise ValueError("a ragged tensor can be squeezed only along axes that are named")
    axes = {_fixed_axis(axis, ragged) for axis in keywords["axis"]}
    return functools.reduce(squeezed, sorted(axes, reverse=True), ragged)


def _tile(op: Any, arguments: Arguments, keywords: Keywords) -> Any:
    ragged, multiples = arguments
    return tiled(ragged, ops.Unpack.apply(multiples, len(ragged.shape)))


def _one_hot(op: Any, arguments: Arguments, keywords: Keywords) -> Any:
    if keywords.get("axis") not in (None, -1, arguments[0].shape.rank):
        raise unsupported("one_hot", "any axis but the last with a ragged tensor")
    return _each_item(op, arguments, {**keywords, "axis": -1})


def _concat(op: Any, arguments: Arguments, keywords: Keywords) -> RaggedTensor:
    given, axis = arguments
    leader = next(part for part in given if isinstance(part, RaggedTensor))
    parts = [
        part
        if isinstance(part, RaggedTensor)
        else RaggedTensor.from_tensor(to_preferred(part, leader.dtype))
        for part in given
    ]
    parts = [part.with_row_splits_dtype(leader.lengths.dtype) for part in parts]
    values, lengths = [part.values for part in parts], [part.lengths for part in parts]
    axis = _fixed_axis(axis, leader)
    if axis > 1:
        return RaggedTensor(op.apply(values, axis - 1), common_lengths(parts), leader.width)
    joined = RaggedTensor(op.apply(values, 0), op.apply(lengths, 0))
    if axis == 0:
        return joined
    totals = ops.AddN.apply(lengths)
    rows = ops.Reshape.apply(ops.Range.apply(0, joined.nrows(), 1), [len(parts), leader.nrows()])
    in_turn = ops.Reshape.apply(ops.Transpose.apply(rows, [1, 0]), [-1])
    return RaggedTensor(gathered(joined, in_turn).values, totals)


def _stack(op: Any, arguments: Arguments, keywords: Keywords) -> RaggedTensor:
    (parts,) = arguments
    leader = next(part for part in parts if isinstance(part, RaggedTensor))
    axis = _fixed_axis(keywords.get("axis", 0), leader, added=1)
    return ops.ConcatV2.apply([ops.ExpandDims.apply(part, axis) for part in parts], axis)


def _reduce(op: Any, arguments: Arguments, keywords: Keywords) -> Any:
    ragged, axis = arguments
    allowed = next(iter(op.signature.inputs.values())).allowed
    if allowed is not None and ragged.dtype not in allowed:
        mistake = errors.InvalidArgumentError if executing_eagerly() else TypeError
        raise mistake(f"{op.op_type} does not take a ragged tensor of {ragged.dtype.name}")
    if op is ops.Mean:
        ones = ops.Fill.apply(ops.Shape.apply(ragged.flat_values), np.ones((), ragged.dtype.numpy))
        sums = ops.Sum.apply(ragged, axis, **keywords)
        return sums / ops.Sum.apply(ragged.with_flat_values(ones), axis, **keywords)
    settings = {key: value for key, value in keywords.items() if key != "keep_dims"}
    if axis is None:
        flat, axes = ragged.flat_values, list(range(len(ragged.shape)))
        result = op.apply(flat, list(range(len(flat.shape)))[::-1], **settings)
    else:
        named = axis if isinstance(axis, list | tuple) else [axis]
        result, axes = ragged, sorted(_fixed_axis(each, ragged) for each in named)
        for each in reversed(axes):
            result = reduced(op, result, each, settings)
    for each in axes if keywords.get("keep_dims") else ():
        result = _with_new_axis(result, each)
    return result


_REDUCTIONS = (ops.Sum, ops.Mean, ops.Prod, ops.Max, ops.Min, ops.All, ops.Any, ops.ReduceJoin)

_HANDLERS: dict[Any, Callable[[Any, Arguments, Keywords], Any]] = {
    **dict.fromkeys(_REDUCTIONS, _reduce),
    ops.AddN: _broadcast_list,
    ops.ConcatV2: _concat,
    ops.DecodeRaw: _each_item,
    ops.ExpandDims: _expand_dims,
    ops.GatherV2: _gather,
    ops.Identity: _each_item,
    ops.OneHot: _one_hot,
    ops.Pack: _stack,
    ops.Rank: _rank,
    ops.ReverseV2: _reverse,
    ops.Shape: _shape,
    ops.Size: _size,
    ops.Squeeze: _squeeze,
    ops.StringJoin: _broadcast_list,
    ops.Tile: _tile,
    Elementwise: _broadcast,
    PerItem: _each_item,
}


def handler_for(op: type) -> Callable[[Any, Arguments, Keywords], Any] | None:
    """The handler of the op, or else of its family."""
    return next((_HANDLERS[base] for base in op.__mro__ if base in _HANDLERS), None)
