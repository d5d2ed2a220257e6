"""How often values occur, which are the greatest, and whether they are in order."""

from __future__ import annotations

from typing import Any, NamedTuple

from headrace import arrays, ops
from headrace.arrays.checks import provided
from headrace.graph.conversion import to_tensor
from headrace.graph.specs import as_leaf
from headrace.graph.tensor import Tensor
from headrace.math.arithmetic import maximum, minimum
from headrace.math.logic import equal, is_finite
from headrace.math.reductions import count_nonzero, reduce_all, reduce_max, reduce_mean
from headrace.math.segments import unsorted_segment_sum
from headrace.typing import DTypeLike, TensorLike
from headrace.values import dtypes


class TopK(NamedTuple):
    """What `top_k` gives."""

    values: Tensor
    indices: Tensor


def _count_above(numbers: Tensor) -> Tensor:
    """One more than the greatest, or 0 if there is none."""
    return maximum(reduce_max(numbers), -1) + 1


def _flat(arr: Any) -> Tensor:
    """The values of a dense, sparse or ragged tensor, as a vector."""
    return arrays.reshape(arr, [-1]) if isinstance(arr, Tensor) else _flat(arr.values)


def _rows(matrix: Any) -> tuple[Any, Any]:
    """The row of each value in a dense, sparse or ragged matrix, and the number of rows."""
    matrix.shape.assert_has_rank(2)
    if isinstance(matrix, Tensor):
        count, width = arrays.unstack(arrays.shape(matrix, dtypes.int64), 2)
        return arrays.repeat(arrays.range(count), width), count
    sparse = matrix.to_sparse() if hasattr(matrix, "to_sparse") else matrix
    return sparse.indices[:, 0], sparse.dense_shape[0]


def bincount(
    arr: TensorLike,
    weights: TensorLike | None = None,
    minlength: TensorLike | None = None,
    maxlength: TensorLike | None = None,
    dtype: DTypeLike = dtypes.int32,
    name: str | None = None,
    axis: int | None = None,
    binary_output: bool = False,
) -> Tensor:
    """How often each integer occurs, or the sum of its weights: in all, or with -1, in each row."""
    if weights is not None and binary_output:
        raise ValueError("give weights or binary_output, but not both")
    if axis not in (None, 0, -1):
        raise ValueError(f"axis must be 0 or -1, not {axis}")
    given = as_leaf(arr)
    by_row = axis == -1 and given.shape.rank != 1
    rows, row_count = _rows(given) if by_row else (0, 1)
    values = arrays.cast(_flat(given), dtypes.int64)
    values, width = provided(values >= 0, "a value is negative", values), _count_above(values)
    if minlength is not None:
        width = maximum(width, arrays.cast(minlength, dtypes.int64))
    if maxlength is not None:
        width = minimum(width, arrays.cast(maxlength, dtypes.int64))
    amounts = arrays.ones_like(values, dtype) if weights is None else _flat(as_leaf(weights))
    bins = arrays.where(values < width, width * rows + values, -1)
    sums = unsorted_segment_sum(amounts, bins, width * row_count, name)
    sums = minimum(sums, 1) if binary_output else sums
    return arrays.reshape(sums, [row_count, width]) if by_row else sums


def confusion_matrix(
    labels: TensorLike,
    predictions: TensorLike,
    num_classes: TensorLike | None = None,
    weights: TensorLike | None = None,
    dtype: DTypeLike = dtypes.int32,
    name: str | None = None,
) -> Tensor:
    """How often each label, a row, meets each prediction, a column."""
    vectors = [
        arrays.reshape(arrays.cast(each, dtypes.int64), [-1]) for each in (labels, predictions)
    ]
    pairs = arrays.stack(vectors, 1)
    count = _count_above(pairs) if num_classes is None else arrays.cast(num_classes, dtypes.int64)
    amounts = arrays.ones_like(vectors[0]) if weights is None else arrays.reshape(weights, [-1])
    return arrays.scatter_nd(pairs, arrays.cast(amounts, dtype), [count, count], name)


def zero_fraction(value: TensorLike, name: str | None = None) -> Tensor:
    """The share of the elements that are zero, as float32."""
    return reduce_mean(
        arrays.cast(equal(value, arrays.zeros_like(value)), dtypes.float32), name=name
    )


def top_k(
    input: TensorLike,
    k: TensorLike = 1,
    sorted: bool = True,
    index_type: DTypeLike = dtypes.int32,
    name: str | None = None,
) -> TopK:
    """The `k` greatest along the last axis, and their indices. They come sorted in any case."""
    ordered, first = ops.Sort.apply(input, -1, descending=True, name=name), arrays.range(k)
    values, indices = (arrays.gather(each, first, axis=-1) for each in ordered)
    return TopK(values, arrays.cast(indices, index_type))


def in_top_k(
    targets: TensorLike, predictions: TensorLike, k: TensorLike, name: str | None = None
) -> Tensor:
    """For each row, whether fewer than `k` of its predictions are above that for its target."""
    scores, wanted = to_tensor(predictions), arrays.cast(targets, dtypes.int32)
    inside = (wanted >= 0) & (wanted < arrays.shape(scores)[1])
    own = arrays.gather(scores, arrays.where(inside, wanted, 0)[:, None], batch_dims=1)
    ahead = count_nonzero(scores > own, 1, name=name)
    return inside & reduce_all(is_finite(scores), 1) & (ahead < arrays.cast(k, dtypes.int64))


def invert_permutation(x: TensorLike, name: str | None = None) -> Tensor:
    """Where each of the numbers from 0 on stands in a vector that has each once."""
    order = to_tensor(x)
    values, places = ops.Sort.apply(order, 0, name=name)
    complete = equal(values, arrays.range(arrays.size(order, order.dtype)))
    return provided(complete, "the vector is no permutation", arrays.cast(places, order.dtype))


def is_non_decreasing(x: TensorLike, name: str | None = None) -> Tensor:
    """Whether no element is less than the one before it."""
    flat = arrays.reshape(x, [-1])
    return reduce_all(flat[:-1] <= flat[1:], name=name)


def is_strictly_increasing(x: TensorLike, name: str | None = None) -> Tensor:
    """Whether each element is greater than the one before it."""
    flat = arrays.reshape(x, [-1])
    return reduce_all(flat[:-1] < flat[1:], name=name)
