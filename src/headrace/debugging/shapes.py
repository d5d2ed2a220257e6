"""Assertions on dtypes and shapes. What is known in advance raises at once."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from headrace import arrays, ops
from headrace.debugging.assertions import Assert, Message
from headrace.graph.conversion import to_tensor
from headrace.graph.node import Operation
from headrace.graph.specs import as_leaf
from headrace.graph.tensor import Tensor
from headrace.math import equal, reduce_all, reduce_any
from headrace.typing import DTypeLike, TensorLike
from headrace.values import dtypes
from headrace.values.dtypes import DType


def _said(message: Message, problem: str) -> str:
    return f"{message!s}: {problem}" if message else problem


def assert_type(
    tensor: TensorLike, tf_type: DTypeLike, message: Message = None, name: str | None = None
) -> None:
    """Raise TypeError unless the tensor has this dtype."""
    found, wanted = as_leaf(tensor).dtype, dtypes.as_dtype(tf_type)
    if found is not wanted:
        raise TypeError(_said(message, f"the tensor must be {wanted.name}, but is {found.name}"))


def assert_integer(x: TensorLike, message: Message = None, name: str | None = None) -> None:
    """Raise TypeError unless the tensor holds integers."""
    if not (found := as_leaf(x).dtype).is_integer:
        raise TypeError(_said(message, f"the tensor must hold integers, but is {found.name}"))


def assert_same_float_dtype(
    tensors: Iterable[Tensor | None] | None = None, dtype: DTypeLike | None = None
) -> DType:
    """The dtype of floats that the tensors and `dtype` must share, or float32 if there are none."""
    found = {tensor.dtype for tensor in tensors or () if tensor is not None}
    found |= {dtypes.as_dtype(dtype)} if dtype else set()
    if len(found) > 1 or not all(each.is_floating for each in found):
        raise ValueError(f"expected one dtype of floats, but got {sorted(map(repr, found))}")
    return found.pop() if found else dtypes.float32


def assert_proper_iterable(values: Any) -> None:
    """Raise TypeError unless this is a collection, and not a tensor, an array or a string."""
    one_thing = arrays.is_tensor(values) or isinstance(values, np.ndarray | str | bytes)
    if one_thing or not isinstance(values, Iterable):
        raise TypeError(f"expected a collection, but got a {type(values).__name__}")


def assert_scalar(tensor: TensorLike, message: Message = None, name: str | None = None) -> None:
    """Raise ValueError unless the tensor is known to be a scalar."""
    if (shape := to_tensor(tensor).shape).rank != 0:
        raise ValueError(_said(message, f"expected a scalar, but got the shape {shape}"))


def assert_rank_in(
    x: TensorLike, ranks: Sequence[TensorLike], message: Message = None, name: str | None = None
) -> Operation | None:
    """Raise unless `x` has one of these ranks: ValueError if the shape is static."""
    tensor = as_leaf(x)
    holds = reduce_any(equal(arrays.rank(tensor), list(ranks)))
    problem = _said(message, f"the tensor must have a rank in {list(ranks)}")
    if holds.known is not None and not holds.known:
        raise ValueError(f"{problem}, but has shape {tensor.shape}")
    return Assert(holds, [problem, "but has shape", arrays.shape(tensor)], name=name)


def assert_shapes(
    shapes: Any,
    data: Iterable[TensorLike] | None = None,
    summarize: int | None = None,
    message: Message = None,
    name: str | None = None,
) -> Operation | None:
    """Check pairs of a tensor and its sizes, such as `(x, ("N", 3))`. A name is one size in all.

    None or "." is any size, and `...` or "*" in front any number of axes. A scalar has the size 1.
    """
    pairs = shapes.items() if isinstance(shapes, Mapping) else shapes
    first_sizes: dict[Any, Any] = {}
    conditions, found = [True], []
    for number, (given, wanted) in enumerate(pairs):
        if wanted is None:
            continue
        tensor = as_leaf(given)
        for holds, demand in _demands(tensor, list(wanted), first_sizes):
            problem = _said(message, f"tensor {number} must have {demand}")
            if holds.known is not None and not holds.known:
                raise ValueError(f"{problem}, but has shape {tensor.shape}")
            conditions.append(holds)
        found += [f"tensor {number} must be {tuple(wanted)} and is", arrays.shape(tensor)]
    shown = [_said(message, "the shapes do not agree:"), *found] if data is None else list(data)
    return Assert(reduce_all(conditions), shown, summarize, name)


def _demands(
    tensor: Any, symbols: list[Any], first_sizes: dict[Any, Any]
) -> Iterator[tuple[Any, str]]:
    """Each condition on one tensor, with its words. Names that are new join `first_sizes`."""
    open_ended = bool(symbols) and _is_any(symbols[0], (..., "*"))
    symbols = symbols[open_ended:]
    if any(_is_any(symbol, (..., "*")) for symbol in symbols):
        raise ValueError(f"'...' and '*' can stand only in front, not within {symbols}")
    rank, count = arrays.rank(tensor), len(symbols)
    fits = rank >= count if open_ended else equal(rank, count)
    yield fits | (equal(rank, 0) & (count == 1)), f"{'at least ' * open_ended}rank {count}"
    sizes = ops.ConcatV2.apply([np.ones(count, np.int32), arrays.shape(tensor)], 0)
    for axis, symbol in enumerate(symbols, -count):
        if isinstance(symbol, Tensor | int | np.integer) or str(symbol).isdigit():
            size = arrays.cast(symbol if isinstance(symbol, Tensor) else int(symbol), dtypes.int32)
            yield equal(sizes[axis], size), f"the size {symbol} on axis {axis}"
        elif not _is_any(symbol, (None, ".")):
            size = first_sizes.setdefault(symbol, sizes[axis])
            yield equal(sizes[axis], size), f"the same {symbol} as before on axis {axis}"


def _is_any(symbol: Any, marks: tuple[Any, ...]) -> bool:
    return not isinstance(symbol, Tensor) and symbol in marks
