"""`tf.compat.v1.debugging`. Its assertions also take `data`, shown in place of `message`."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from headrace import debugging
from headrace.values.names import names_from

__all__ = [
    "assert_equal",
    "assert_greater",
    "assert_greater_equal",
    "assert_less",
    "assert_less_equal",
    "assert_negative",
    "assert_non_negative",
    "assert_non_positive",
    "assert_none_equal",
    "assert_positive",
    "assert_rank",
    "assert_rank_at_least",
]
__getattr__ = names_from(debugging, __name__)


def _comparison(current: Callable[..., Any]) -> Callable[..., Any]:
    def check(
        x: Any,
        y: Any,
        data: Any = None,
        summarize: int | None = None,
        message: Any = None,
        name: str | None = None,
    ) -> Any:
        return current(x, y, message if data is None else list(data), summarize, name)

    check.__doc__ = current.__doc__
    return check


def _comparison_with_zero(current: Callable[..., Any]) -> Callable[..., Any]:
    def check(
        x: Any,
        data: Any = None,
        summarize: int | None = None,
        message: Any = None,
        name: str | None = None,
    ) -> Any:
        return current(x, message if data is None else list(data), summarize, name)

    check.__doc__ = current.__doc__
    return check


def _rank_check(current: Callable[..., Any]) -> Callable[..., Any]:
    def check(
        x: Any,
        rank: Any,
        data: Any = None,
        summarize: int | None = None,
        message: Any = None,
        name: str | None = None,
    ) -> Any:
        return current(x, rank, message if data is None else list(data), name)

    check.__doc__ = current.__doc__
    return check


assert_equal = _comparison(debugging.assert_equal)
assert_none_equal = _comparison(debugging.assert_none_equal)
assert_less = _comparison(debugging.assert_less)
assert_less_equal = _comparison(debugging.assert_less_equal)
assert_greater = _comparison(debugging.assert_greater)
assert_greater_equal = _comparison(debugging.assert_greater_equal)
assert_negative = _comparison_with_zero(debugging.assert_negative)
assert_non_positive = _comparison_with_zero(debugging.assert_non_positive)
assert_positive = _comparison_with_zero(debugging.assert_positive)
assert_non_negative = _comparison_with_zero(debugging.assert_non_negative)
assert_rank = _rank_check(debugging.assert_rank)
assert_rank_at_least = _rank_check(debugging.assert_rank_at_least)
