"""A ragged tensor's values under fewer axes, in reverse, or several times over."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from headrace import arrays, math
from headrace.arrays.checks import provided
from headrace.graph.tensor import Tensor
from headrace.ragged.indexing import gathered
from headrace.ragged.selecting import as_rows
from headrace.ragged.tensor import RaggedTensor


def merged(tensor: Any, outer: int, inner: int) -> Any:
    """The tensor with one axis in place of those from `outer` to `inner`."""
    if outer == inner:
        return tensor
    if isinstance(tensor, Tensor):
        sizes = arrays.shape(tensor)
        product = math.reduce_prod(sizes[outer : inner + 1], keepdims=True)
        return arrays.reshape(
            tensor, arrays.concat([sizes[:outer], product, sizes[inner + 1 :]], 0)
        )
    if outer == 0:
        return merged(tensor.values, 0, inner - 1)
    if outer > 1:
        return tensor.with_values(merged(tensor.values, outer - 1, inner - 1))
    rows = as_rows(tensor.values).with_row_splits_dtype(tensor.lengths.dtype)
    lengths = math.reduce_sum(tensor.with_values(rows.lengths), 1)
    return merged(RaggedTensor(rows.values, lengths), 1, inner - 1)


def squeezed(tensor: Any, axis: int) -> Any:
    """The tensor without an axis that has the size 1 everywhere."""
    if isinstance(tensor, Tensor):
        return arrays.squeeze(tensor, axis)
    if axis > 1:
        return tensor.with_values(squeezed(tensor.values, axis - 1))
    single = math.equal(tensor.lengths if axis else tensor.nrows(), 1)
    complaint, values = f"axis {axis} does not have the size 1", tensor.values
    if isinstance(values, Tensor):
        return provided(single, complaint, values)
    return RaggedTensor(values.values, provided(single, complaint, values.lengths), values.width)


def tiled(tensor: Any, multiples: Sequence[Any]) -> Any:
    """The tensor, `multiples[i]` times along each axis i."""
    if isinstance(tensor, Tensor):
        return arrays.tile(tensor, multiples)
    rows = tensor.with_values(tiled(tensor.values, [1, *multiples[2:]]))
    numbers = arrays.tile(arrays.range(rows.nrows()), multiples[:1])
    repeated = gathered(rows, arrays.repeat(numbers, multiples[1]))
    lengths = gathered(rows.lengths, numbers) * arrays.cast(multiples[1], rows.lengths.dtype)
    return RaggedTensor(repeated.values, lengths)
