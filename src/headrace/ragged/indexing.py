"""`ragged[key]`, and rows by index."""

from __future__ import annotations

from typing import Any

from headrace import ops
from headrace.graph.conversion import to_preferred
from headrace.graph.tensor import Tensor
from headrace.ops.ragged_rows import PickRows, SliceRows
from headrace.ragged.rows import count_rows
from headrace.ragged.tensor import RaggedTensor
from headrace.values import dtypes

_WHOLE = slice(None)
_BEYOND_ANY_ROW = 1 << 62


def gathered(tensor: Any, indices: Tensor) -> Any:
    """The rows of a dense or ragged tensor at a vector of indices."""
    if not isinstance(tensor, RaggedTensor):
        return ops.GatherV2.apply(tensor, indices, 0)
    lengths, positions = PickRows.apply(tensor.lengths, indices)
    return RaggedTensor(gathered(tensor.values, positions), lengths, tensor.width)


def indexed(tensor: Any, keys: tuple[Any, ...]) -> Any:
    """`tensor[keys]` for a dense or ragged tensor."""
    if not keys:
        return tensor
    if not isinstance(tensor, RaggedTensor):
        return tensor[keys]
    key, *rest = _without_ellipsis(keys, tensor.shape.rank)
    if key is None:
        inner = indexed(tensor, tuple(rest))
        return RaggedTensor.from_uniform_row_length(inner, count_rows(inner, dtypes.int64), 1)
    if not isinstance(key, slice):
        return indexed(_row(tensor, key), tuple(rest))
    rows = tensor if _is_whole(key) else gathered(tensor, _row_numbers(tensor)[key])
    return _within_rows(rows, rest)


def _within_rows(ragged: RaggedTensor, keys: list[Any]) -> Any:
    """`ragged[:, *keys]`."""
    if not keys:
        return ragged
    key, *rest = keys
    if key is None:
        inner = _within_rows(ragged, rest)
        return RaggedTensor.from_uniform_row_length(inner, 1, ragged.nrows())
    if not isinstance(key, slice):
        if ragged.width is None:
            raise ValueError("an inner ragged axis can be sliced, but not indexed")
        column = _row_numbers(ragged) * ragged.width + range(ragged.width)[key]
        return indexed(gathered(ragged.values, column), (_WHOLE, *rest))
    if not _is_whole(key):
        ragged = _sliced_rows(ragged, key)
    return ragged.with_values(indexed(ragged.values, (_WHOLE, *rest)) if rest else ragged.values)


def _sliced_rows(ragged: RaggedTensor, key: slice) -> RaggedTensor:
    step = _index(1 if key.step is None else key.step)
    far = ops.Sign.apply(step) * _BEYOND_ANY_ROW
    begin = -far if key.start is None else _index(key.start)
    end = far if key.stop is None else _index(key.stop)
    lengths, positions = SliceRows.apply(ragged.lengths, begin, end, step)
    bounds = (key.start, key.stop, key.step)
    known = ragged.width is not None and not any(isinstance(each, Tensor) for each in bounds)
    width = len(range(ragged.width or 0)[key]) if known else None
    return RaggedTensor(gathered(ragged.values, positions), lengths, width)


def _row(ragged: RaggedTensor, key: Any) -> Any:
    index, count = _index(key), ragged.lengths.shape[0]
    if ragged.lengths.is_eager and index.is_eager and int(index) >= (count or 0):
        raise IndexError(f"there is no row {int(index)} among {count}")
    return ragged.values[ragged.row_starts()[index] : ragged.row_limits()[index]]


def _row_numbers(ragged: RaggedTensor) -> Tensor:
    return ops.Range.apply(0, ragged.nrows(dtypes.int64), 1)


def _index(key: Any) -> Tensor:
    index = to_preferred(key, dtypes.int64)
    if not index.dtype.is_integer or index.shape.rank not in (0, None):
        raise TypeError(f"a ragged tensor takes integers and slices as indices, not {key!r}")
    return ops.Cast.apply(index, dtypes.int64)


def _is_whole(key: slice) -> bool:
    return key.start is None and key.stop is None and key.step is None


def _without_ellipsis(keys: tuple[Any, ...], rank: int | None) -> tuple[Any, ...]:
    used = sum(key is not None and key is not Ellipsis for key in keys)
    if rank is not None and used > rank:
        raise IndexError(f"{used} indices are too many for a tensor of rank {rank}")
    at = next((at for at, key in enumerate(keys) if key is Ellipsis), None)
    if at is None:
        return keys
    if rank is None:
        raise ValueError("an ellipsis needs a tensor of known rank")
    return (*keys[:at], *[_WHOLE] * (rank - used), *keys[at + 1 :])
