"""When a plan leaves a result Lazy, so that it fuses with the next op, and when it works it out."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from headrace import errors
from headrace.graph.mixed_sizes import LARGE_CALL, is_light
from headrace.graph.op import as_list
from headrace.values.arrays import Value
from headrace.values.columns import Shared, Stacked
from headrace.values.lazy import Lazy

# A formula of so few ops is worked out anew by each of its readers, in place of being stored.
_CHEAP = 2


def keep(results: Sequence[Any]) -> None:
    """Work out results that several ops would otherwise each work out."""
    for result in results:
        if type(result) is Lazy and result.cost > _CHEAP:
            value_of(result)


def for_inner_plan(column: Any) -> Any:
    """The column, settled unless it is large and so cheap that each reader may work it out anew."""
    stays = type(column) is not Lazy or (column.cost <= _CHEAP and not is_light(column))
    return column if stays else column.settled()


def unless_light(results: Any) -> Any:
    """A lazy rule's results, with those worked out that later ops are faster on as they are."""
    if results is None:
        return None
    return [
        each.settled() if type(each) is Lazy and is_light(each) else each
        for each in as_list(results)
    ]


def of_large_values(op: Any, values: Sequence[Any]) -> list[Any] | None:
    """One element's results by the op's lazy rule, where that pays. Values may be Lazy too.

    A mistake gives None, which leaves it to the plain kernel to name.
    """
    for value in values:
        if type(value) is Lazy:
            break
        if op.touches_items and type(value) is np.ndarray and value.size >= LARGE_CALL:
            break
    else:
        return None
    try:
        results = op.batch_lazily(*map(_as_column, values))
    except (errors.OpError, ValueError, IndexError, OverflowError, MemoryError):
        return None
    if results is None:
        return None
    return [each if type(each) is Lazy else each.at(0) for each in as_list(results)]


def _as_column(value: Any) -> Any:
    if type(value) is Lazy:
        return value
    return Stacked(value[None]) if type(value) is np.ndarray else Shared(value, 1)


def value_of(held: Any) -> Value:
    """What a slot holds for one element, worked out if it is Lazy."""
    try:
        return held.at(0) if type(held) is Lazy else held
    except MemoryError as error:
        raise errors.ResourceExhaustedError(str(error)) from error
