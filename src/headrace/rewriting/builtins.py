"""Forms of Python's built-in functions that give a tensor for a tensor."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import partial, reduce
from importlib import import_module
from typing import Any

from headrace import ops
from headrace.graph.conversion import to_matching
from headrace.graph.tensor import Tensor
from headrace.graph.tracing import current_attempt
from headrace.rewriting.conditions import choice, negation, truth
from headrace.rewriting.plain_values import is_instance, noted
from headrace.rewriting.steps import Together, is_unrollable, length_of
from headrace.values import dtypes


def _converts(*values: Any) -> bool:
    """Whether a tensor is among the values, and not just constants that are left to Python."""
    tensors = [value for value in values if isinstance(value, Tensor)]
    attempt = current_attempt()
    if all(tensor.known is not None for tensor in tensors) and (
        not tensors or attempt.leaves_to_python()
    ):
        return False
    attempt.converted = True
    return True


def are_datasets(values: Sequence[Any]) -> bool:
    """Whether there are some values, and all are Datasets, which a higher layer defines."""
    return bool(values) and all(
        hasattr(type(value), "flat_map") and hasattr(type(value), "_traced_steps")
        for value in values
    )


def _len(sized: Any, /) -> Any:
    if hasattr(type(sized), "_traced_length"):
        return sized._traced_length()
    if are_datasets([sized]) and sized.stage.symbolic:
        count = sized.cardinality()
        ops.Assert.apply(count >= 0, ["the dataset's length is infinite or unknown"])
        return count
    if isinstance(sized, Tensor) and sized.shape.rank != 0 and sized.shape[0] is None:
        current_attempt().converted = True
        return length_of(sized)
    return len(sized)


def _number(kind: type, dtype: dtypes.DType, *arguments: Any, **keywords: Any) -> Any:
    if len(arguments) != 1 or keywords or not _converts(*arguments):
        return kind(*arguments, **keywords)
    if arguments[0].dtype is dtypes.string:
        return ops.StringToNumber.apply(arguments[0], out_type=dtype)
    return ops.Cast.apply(arguments[0], dtype)


def _bool(value: Any = False, /) -> bool | Tensor:
    return noted(truth(value))


def _range(*bounds: Any) -> Any:
    if not 1 <= len(bounds) <= 3 or not _converts(*bounds):
        return range(*bounds)
    start, stop, step = (0, *bounds, 1) if len(bounds) == 1 else (*bounds, 1)[:3]
    start, stop, step = to_matching([start, stop, step])
    if not start.dtype is stop.dtype is step.dtype:
        start, stop, step = (ops.Cast.apply(each, dtypes.int64) for each in (start, stop, step))
    # A range that would run the wrong way is empty in Python, and an error to the op.
    stop = ops.SelectV2.apply(
        step > 0, *[op.apply(start, stop) for op in (ops.Maximum, ops.Minimum)]
    )
    return noted(ops.Range.apply(start, stop, step))


def _enumerate(iterable: Any, start: Any = 0) -> Any:
    if are_datasets([iterable]):
        return iterable.enumerate(start)
    if is_unrollable(iterable):
        return enumerate(iterable, start)
    return Together([iterable], partial(enumerate, iterable, start), start)


def _zip(*iterables: Any, strict: bool = False) -> Any:
    if are_datasets(iterables) and not strict:
        return iterables[0].zip(iterables)
    plain = partial(zip, *iterables, strict=strict)
    dense = all(isinstance(each, Tensor) for each in iterables)
    if strict or not dense or all(map(is_unrollable, iterables)):
        return plain()
    return Together(iterables, plain)


def _extreme(builtin: Callable[..., Any], *values: Any, **keywords: Any) -> Any:
    """`min` or `max`. As in Python, the first of equal values wins."""
    if len(values) == 1 and type(values[0]) in (list, tuple) and len(values[0]) > 1:
        values = tuple(values[0]) if not keywords else values
    if keywords or len(values) < 2 or not _converts(*values):
        return builtin(*values, **keywords)

    def better(best: Any, other: Any) -> Any:
        wins = other < best if builtin is min else other > best
        return choice(truth(wins), lambda: other, lambda: best)

    return reduce(better, values)


def _sorted(iterable: Any, /, *, key: Any = None, reverse: Any = False) -> Any:
    if not isinstance(iterable, Tensor) or not _converts(iterable):
        return sorted(iterable, key=key, reverse=reverse)
    keys = iterable if key is None else import_module("headrace.control").map_fn(key, iterable)
    keys.shape.assert_has_rank(1)
    order = ops.Sort.apply(keys, -1, descending=bool(reverse)).indices
    return ops.GatherV2.apply(iterable, order, 0)


def _any(iterable: Iterable[Any], /) -> bool | Tensor:
    return _has(iterable, truth)


def _all(iterable: Iterable[Any], /) -> bool | Tensor:
    return negation(_has(iterable, lambda item: negation(truth(item))))


def _has(iterable: Any, holds: Callable[[Any], bool | Tensor]) -> bool | Tensor:
    if are_datasets([iterable]):
        return iterable.map(holds).filter(truth).take(1).reduce(False, ops.LogicalOr.apply)
    if isinstance(iterable, Tensor) and not is_unrollable(iterable):
        return ops.Any.apply(import_module("headrace.control").vectorized_map(holds, iterable), 0)
    return _some(map(holds, iterable))


def _some(conditions: Any) -> bool | Tensor:
    for condition in conditions:
        if isinstance(condition, Tensor):
            return choice(condition, lambda: True, lambda: _some(conditions))
        if condition:
            return True
    return False


REPLACEMENTS: dict[Any, Callable[..., Any]] = {
    len: _len,
    int: partial(_number, int, dtypes.int32),
    float: partial(_number, float, dtypes.float32),
    bool: _bool,
    isinstance: is_instance,
    range: _range,
    enumerate: _enumerate,
    zip: _zip,
    min: partial(_extreme, min),
    max: partial(_extreme, max),
    sorted: _sorted,
    any: _any,
    all: _all,
}
