"""How a traced `for` goes through a range, the rows of a tensor, or a dataset."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import reduce
from typing import Any, NamedTuple

from headrace import ops
from headrace.graph.conversion import to_tensor
from headrace.graph.tensor import CompositeTensor, Tensor
from headrace.graph.tracing import MOST_UNROLLED, current_attempt
from headrace.ops.lists.base import shape_as_array
from headrace.values import dtypes


class Steps(NamedTuple):
    """A first position, which is a structure of tensors, and three functions of a position."""

    start: Any
    has_item: Callable[[Any], Tensor]
    item: Callable[[Any], Any]
    following: Callable[[Any], Any]


class Together:
    """`zip` of tensors, or with a `start`, `enumerate` of one, where Python cannot count rows."""

    def __init__(
        self, tensors: Sequence[Tensor], plain: Callable[[], Iterator[Any]], start: Any = None
    ) -> None:
        self._tensors, self._plain, self._start = tensors, plain, start

    def __iter__(self) -> Iterator[Any]:
        return self._plain()

    def _traced_steps(self) -> Steps:
        readers = [row_reader(tensor) for tensor in self._tensors]
        if self._start is not None:
            readers.insert(0, lambda at: at + self._start)
        count = reduce(ops.Minimum.apply, map(length_of, self._tensors))
        return _counting(count, lambda at: tuple(read(at) for read in readers))


def length_of(tensor: Tensor) -> Tensor:
    """The first size."""
    return ops.Shape.apply(tensor)[0]


def is_unrollable(iterable: Any) -> bool:
    """Whether Python can go through it by itself while a function is traced."""
    if not isinstance(iterable, Tensor) or iterable.is_eager or iterable.shape.rank == 0:
        return True
    length = iterable.shape[0]
    return length is not None and length <= MOST_UNROLLED


def steps_through(iterable: Any) -> Steps | None:
    """The steps, or None if the loop is Python's. Higher layers give theirs by `_traced_steps`."""
    if hasattr(type(iterable), "_traced_steps"):
        return iterable._traced_steps()
    if isinstance(iterable, CompositeTensor) and hasattr(iterable, "nrows"):
        ragged: Any = iterable
        if ragged.shape[0] is not None and current_attempt().leaves_to_python():
            return None
        return _counting(ops.Cast.apply(ragged.nrows(), dtypes.int32), ragged.__getitem__)
    if not isinstance(iterable, Tensor) or iterable.shape.rank == 0:
        return None
    if is_unrollable(iterable) and current_attempt().leaves_to_python():
        return None
    if not iterable.is_eager and iterable.op.type == "Range":
        return _through_range(*iterable.op.inputs)
    return _counting(length_of(iterable), row_reader(iterable))


def _counting(count: Tensor, item: Callable[[Tensor], Any]) -> Steps:
    return Steps(to_tensor(0), lambda at: at < count, item, lambda at: at + 1)


def row_reader(tensor: Tensor) -> Callable[[Any], Tensor]:
    """A function that gives the row at an index."""
    # A list's rows stay where they are when some elements of a chunk leave the loop.
    shape = shape_as_array(tensor.shape.with_rank_at_least(1)[1:])
    rows = ops.TensorListFromTensor.apply(tensor, shape)
    return lambda at: ops.TensorListGetItem.apply(rows, at, shape, tensor.dtype)


def _through_range(start: Tensor, limit: Tensor, step: Tensor) -> Steps:
    """The numbers one by one, so that a long range with a `break` takes no memory."""

    def has_item(number: Tensor) -> Tensor:
        if step.known is not None:
            return number < limit if step.known > 0 else number > limit
        return ops.SelectV2.apply(step > 0, number < limit, number > limit)

    if step.known is None or not step.known:
        ops.Assert.apply(step != 0, ["the step of a range must not be 0"])
    return Steps(start, has_item, lambda number: number, lambda number: number + step)
