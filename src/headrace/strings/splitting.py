"""Cutting strings into pieces, and joining them."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any

from headrace import ops
from headrace.graph.tensor import Tensor
from headrace.ops.strings.splitting import SplitAtBytes, SplitAtSeparator
from headrace.ragged.tensor import RaggedTensor, as_ragged_or_dense
from headrace.typing import TensorLike
from headrace.values import dtypes


def in_pieces(input: Any, splitter: Callable[[Tensor], Any]) -> Any:
    """The strings with a ragged last axis for their pieces. A scalar gives a dense vector."""
    strings = as_ragged_or_dense(input, dtypes.string)
    if isinstance(strings, Tensor) and (strings.shape.rank or 0) > 1:
        strings = RaggedTensor.from_tensor(strings)
    if isinstance(strings, RaggedTensor):
        return strings.with_values(in_pieces(strings.values, splitter))
    pieces, counts = splitter(strings)
    if strings.shape.rank == 0:
        return pieces
    counts.set_shape([None])
    return RaggedTensor(pieces, counts)


def split(
    input: TensorLike, sep: TensorLike | None = None, maxsplit: int = -1, name: str | None = None
) -> Any:
    """Each string's pieces between `sep`, or between runs of white space."""
    sep = "" if sep is None else sep
    return in_pieces(input, lambda x: SplitAtSeparator.apply(x, sep, maxsplit=maxsplit, name=name))


def bytes_split(input: TensorLike, name: str | None = None) -> Any:
    """Each string's bytes, as strings of length 1."""
    return in_pieces(input, lambda strings: SplitAtBytes.apply(strings, "", name=name))


def reduce_join(
    inputs: TensorLike,
    axis: TensorLike | None = None,
    keepdims: bool = False,
    separator: str = "",
    name: str | None = None,
) -> Any:
    """The strings joined along some axes, or all of them in order."""
    strings = as_ragged_or_dense(inputs, dtypes.string)
    if axis is None and isinstance(strings, Tensor):
        rank = strings.shape.rank
        axes = ops.Range.apply(0, ops.Rank.apply(strings), 1) if rank is None else [*range(rank)]
        axis = axes[::-1]
    return ops.ReduceJoin.apply(strings, axis, keep_dims=keepdims, separator=separator, name=name)


def join(inputs: Iterable[TensorLike], separator: str = "", name: str | None = None) -> Any:
    """The matching strings of several tensors, joined. Scalars go with every string."""
    return ops.StringJoin.apply(list(inputs), separator=separator, name=name)
