"""Traces a user's function in the first way that works, or prepares to run it eagerly."""

from __future__ import annotations

import traceback
from collections.abc import Callable
from typing import Any, NamedTuple

from headrace.graph.freezing import Frozen
from headrace.graph.function import Function
from headrace.graph.probing import Probes, probed
from headrace.graph.specs import Layout
from headrace.graph.tracing import Untraceable, is_tracing, try_trace
from headrace.rewriting.calls import lacks_source
from headrace.rewriting.changes import Revocable

Body = Callable[[Any], Any]


class Untraced(NamedTuple):
    """A function that has to be called for each element, and what is known of its results."""

    reason: str
    function: Frozen
    probes: Probes


def traced_or_probed(
    function: Any, wrap: Callable[[Any], Body], argument: Layout
) -> Function | Untraced:
    """Trace `wrap(function)`. Only a function that TensorFlow would refuse is called again."""
    if not callable(function):
        raise TypeError(f"expected a function, but got {function!r}")
    if is_tracing():
        # It may read tensors of the function around it, so they fall back together.
        return try_trace(wrap(function), argument)
    # What a function without source changes goes unnoticed, and so cannot be taken back.
    frozen = Frozen(function) if lacks_source(function) else None
    for lenient in (False, True):
        attempt = Revocable(function, lenient)
        try:
            return try_trace(wrap(function), argument, attempt)
        except Untraceable as refusal:
            failure: BaseException = refusal
        except Exception as error:
            if not attempt.converted:
                raise
            failure = error
        attempt.revoke(_reason(failure))
        if not attempt.could_be_lenient:
            break

    def is_real(error: Exception) -> bool:
        """Whether the plain function fails as the rewritten one did, and not by a check of data."""
        is_same = (type(error), _users_line(error)) == (type(failure), _users_line(failure))
        return is_same and not (attempt.has_loop and _is_raised_by_user(error))

    frozen = frozen or Frozen(function)
    return Untraced(_reason(failure), frozen, probed(wrap(frozen.thawed()), argument, is_real))


def _reason(failure: BaseException) -> str:
    if isinstance(failure, Untraceable):
        return str(failure)
    return f"tracing {_users_line(failure)} raised {type(failure).__name__}: {failure}"


def _is_ours(frame: Any) -> bool:
    return frame.f_globals.get("__name__", "").startswith("headrace.")


def _is_raised_by_user(error: BaseException) -> bool:
    *_, (frame, _) = traceback.walk_tb(error.__traceback__)
    return not _is_ours(frame)


def _users_line(error: BaseException) -> str:
    """The last place in the user's code that the error came through."""
    for frame, line in reversed(list(traceback.walk_tb(error.__traceback__))):
        if not _is_ours(frame):
            return f"line {line} of {frame.f_code.co_filename.rpartition('/')[2]}"
    return "the function"
