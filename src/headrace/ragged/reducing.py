"""A reduction along one axis of a ragged tensor."""

from __future__ import annotations

from typing import Any

from headrace import arrays, math, ops
from headrace.graph.scope import EAGER
from headrace.graph.tensor import Tensor
from headrace.ops.ragged_rows import ReduceRows
from headrace.ragged.rows import count_rows
from headrace.ragged.tensor import RaggedTensor
from headrace.values.arrays import zeros

_BY_SEGMENTS: dict[Any, Any] = {
    ops.Sum: ops.UnsortedSegmentSum,
    ops.Prod: ops.UnsortedSegmentProd,
    ops.Max: ops.UnsortedSegmentMax,
    ops.Min: ops.UnsortedSegmentMin,
    ops.ReduceJoin: ops.UnsortedSegmentJoin,
}
_AS_NUMBERS = {ops.All: ops.Prod, ops.Any: ops.Sum}


def reduced(op: Any, tensor: Any, axis: int, settings: dict[str, Any]) -> Any:
    """The tensor without that axis, which is not negative. `settings` are the op's keywords."""
    if not isinstance(tensor, RaggedTensor):
        return op.apply(tensor, axis, **settings)
    if axis > 1:
        return tensor.with_values(reduced(op, tensor.values, axis - 1, settings))
    if axis == 0:
        return _overlaid(op, tensor, arrays.zeros_like(tensor.lengths), 1, settings).values
    if tensor.ragged_rank > 1 or (op is ops.ReduceJoin and tensor.shape.rank != 2):
        return _overlaid(op, tensor.values, tensor.value_rowids(), tensor.nrows(), settings)
    attributes = {key: value for key, value in settings.items() if key != "name"}
    of_nothing = op(EAGER, zeros([0], tensor.dtype), 0, **attributes)
    result = ReduceRows.apply(tensor.values, tensor.lengths, of_nothing, name=settings["name"])
    # In TensorFlow an empty row's extreme is the last finite value, and not infinity.
    if op is ops.Max:
        return ops.Maximum.apply(result, tensor.dtype.min)
    return ops.Minimum.apply(result, tensor.dtype.max) if op is ops.Min else result


def _overlaid(op: Any, rows: Any, owners: Tensor, count: Any, settings: dict[str, Any]) -> Any:
    """`count` rows, each of which combines those that it owns, place by place."""
    if isinstance(rows, RaggedTensor):
        lengths = math.maximum(math.unsorted_segment_max(rows.lengths, owners, count), 0)
        shifts = arrays.gather(math.cumsum(lengths, exclusive=True), owners) - rows.row_starts()
        places = arrays.range(count_rows(rows.values, lengths.dtype))
        places += arrays.gather(shifts, rows.value_rowids())
        values = _overlaid(op, rows.values, places, math.reduce_sum(lengths), settings)
        return RaggedTensor(values, lengths)
    if op in _AS_NUMBERS:
        return _overlaid(_AS_NUMBERS[op], arrays.cast(rows, "int64"), owners, count, settings) > 0
    return _BY_SEGMENTS[op].apply(rows, owners, count, **settings)
