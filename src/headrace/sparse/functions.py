"""Sparse tensors to and from dense ones, and in another order or shape."""

from __future__ import annotations

from typing import Any

from headrace import ops
from headrace.graph import static
from headrace.graph.conversion import to_preferred, to_tensor
from headrace.graph.tensor import Tensor
from headrace.ops.ragged import RaggedToDense
from headrace.ops.sparse import SparseReorder, SparseReshape, SparseToDense
from headrace.sparse.tensor import SparseTensor, SparseTensorValue, row_levels
from headrace.typing import TensorLike
from headrace.values import arrays, dtypes
from headrace.values.dtypes import DType


def filler_for(dtype: DType, default_value: Any = None) -> Tensor:
    """What stands where a sparse or ragged tensor has no value: zero or `b""`, unless given."""
    if default_value is None:
        return Tensor.of(arrays.zeros((), dtype))
    return to_tensor(default_value, dtype)


def rank_of(sparse: SparseTensor) -> int:
    """The number of axes, for a function that must know it in advance."""
    if sparse.shape.rank is None:
        raise ValueError("the sparse tensor's rank must be known: use set_shape")
    return sparse.shape.rank


def to_dense(
    sp_input: Any,
    default_value: TensorLike | None = None,
    validate_indices: bool = True,
    name: str | None = None,
) -> Tensor:
    """The dense tensor. With `validate_indices`, the indices must be sorted and not repeat."""
    sparse = SparseTensor.from_value(sp_input)
    filler = filler_for(sparse.dtype, default_value)
    levels = row_levels(sparse)
    if levels is None or filler.dtype is not sparse.dtype or filler.shape.rank != 0:
        parts = sparse.indices, sparse.dense_shape, sparse.values
        dense = SparseToDense.apply(*parts, filler, validate_indices=validate_indices, name=name)
    elif levels:
        dense = RaggedToDense.apply(sparse.values, filler, -1, levels, name=name)
    else:
        dense = ops.Identity.apply(sparse.values, name=name)
    dense.set_shape(sparse.shape)
    return dense


def from_dense(tensor: TensorLike, name: str | None = None) -> SparseTensor:
    """The values that are not zero, or not `b""`."""
    tensor = to_tensor(tensor)
    indices = ops.Where.apply(ops.NotEqual.apply(tensor, filler_for(tensor.dtype)))
    values = ops.GatherNd.apply(tensor, indices, name=name)
    return SparseTensor(indices, values, ops.Shape.apply(tensor, out_type=dtypes.int64))


def reorder(sp_input: Any, name: str | None = None) -> SparseTensor:
    """The same tensor with its indices in row-major order."""
    sparse = SparseTensor.from_value(sp_input)
    if row_levels(sparse) is not None:
        return sparse
    entries = SparseReorder.apply(sparse.indices, sparse.values, sparse.dense_shape, name=name)
    return sparse._with_entries(*entries)


def reshape(sp_input: Any, shape: TensorLike, name: str | None = None) -> SparseTensor:
    """The same values in another shape, of which one size may be -1."""
    sparse = SparseTensor.from_value(sp_input)
    shape = ops.Cast.apply(to_preferred(shape, dtypes.int64), dtypes.int64)
    sizes = sparse.shape.num_elements(), static.shape_in(shape).num_elements()
    if None not in sizes and sizes[0] != sizes[1] and not shape.is_eager:
        raise ValueError(f"a tensor of shape {sparse.shape} cannot have the shape {shape.known}")
    indices, dense_shape = SparseReshape.apply(sparse.indices, sparse.dense_shape, shape, name=name)
    reshaped = SparseTensor(indices, sparse.values, dense_shape)
    reshaped.set_shape(static.shape_in(shape))
    return reshaped


def to_indicator(sp_input: Any, vocab_size: TensorLike, name: str | None = None) -> Tensor:
    """Booleans with a last axis of `vocab_size`: true at each id that the row holds."""
    sparse = SparseTensor.from_value(sp_input)
    ids = ops.Cast.apply(sparse.values, dtypes.int64)
    size = ops.Cast.apply(vocab_size, dtypes.int64)
    indices = ops.ConcatV2.apply([sparse.indices[:, :-1], ids[:, None]], 1)
    shape = ops.ConcatV2.apply([sparse.dense_shape[:-1], [size]], 0)
    return SparseToDense.apply(indices, shape, True, False, validate_indices=False, name=name)


def merge(
    sp_ids: Any,
    sp_values: SparseTensor,
    vocab_size: Any,
    name: str | None = None,
    already_sorted: bool = False,
) -> SparseTensor:
    """The values, with their ids in place of the last axis. Each list of ids makes an axis."""
    if isinstance(sp_ids, SparseTensor | SparseTensorValue):
        sp_ids, vocab_size = [sp_ids], [vocab_size]
    ids, values = list(map(SparseTensor.from_value, sp_ids)), SparseTensor.from_value(sp_values)
    if len(ids) != len(vocab_size):
        raise ValueError(f"there are {len(ids)} tensors of ids, but {len(vocab_size)} sizes")
    places = [ops.Cast.apply(each.values, dtypes.int64)[:, None] for each in ids]
    sizes = [ops.Cast.apply(size, dtypes.int64) for size in vocab_size]
    indices = ops.ConcatV2.apply([ids[0].indices[:, :-1], *places], 1)
    shape = ops.ConcatV2.apply([ids[0].dense_shape[:-1], sizes], 0)
    merged = SparseTensor(indices, values.values, shape)
    return merged if already_sorted else reorder(merged, name)


def map_values(op: Any, *args: Any, **kwargs: Any) -> SparseTensor:
    """`op` on the values of the sparse arguments, which must have the same indices."""
    sparse = [each for each in (*args, *kwargs.values()) if isinstance(each, SparseTensor)]
    if not sparse:
        raise ValueError("map_values needs a SparseTensor among the arguments")

    def unwrapped(argument: Any) -> Any:
        return argument.values if isinstance(argument, SparseTensor) else argument

    keywords = {key: unwrapped(argument) for key, argument in kwargs.items()}
    return sparse[0].with_values(op(*map(unwrapped, args), **keywords))
