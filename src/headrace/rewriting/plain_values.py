"""Tensors that stand where a plain call has a Python value, and the uses that tell them apart."""

from __future__ import annotations

from typing import Any, TypeVar

from headrace.graph.tensor import Tensor
from headrace.graph.tracing import current_attempt, users_frame
from headrace.rewriting import leaves
from headrace.rewriting.blocks import tensors_in
from headrace.rewriting.changes import Revocable
from headrace.values import dtypes, nest

T = TypeVar("T")

_OPERATORS = {
    *("AddV2", "Sub", "Mul", "RealDiv", "FloorDiv", "FloorMod", "Pow", "Neg", "Abs"),
    *("Equal", "NotEqual", "Less", "LessEqual", "Greater", "GreaterEqual", "StridedSlice"),
}


def noted(value: T, *sources: Any) -> T:
    """Take note that the value stands for a Python one, if all that it was made from do."""
    attempt = current_attempt()
    are_plain = all(leaves.is_plain(each) or stands_for_plain(each) for each in sources)
    if isinstance(attempt, Revocable) and isinstance(value, Tensor) and are_plain:
        attempt.plain_values[id(value)] = value
    return value


def note_leaves(structure: Any, *sources: Any) -> None:
    """`noted`, for each leaf of a structure with the same leaves of the sources."""
    for leaf, *origins in zip(*map(nest.flatten, (structure, *sources)), strict=False):
        noted(leaf, *origins)


def stands_for_plain(value: Any) -> bool:
    """Whether this is a tensor that has been noted, or is made of such by Python's operators."""
    attempt = current_attempt()
    if not isinstance(value, Tensor) or not isinstance(attempt, Revocable):
        return False
    pending, seen = [value], {id(value)}
    while pending:
        tensor = pending.pop()
        if id(tensor) in attempt.plain_values or tensor.is_eager or tensor.op.type == "Const":
            continue
        if tensor.op.type not in _OPERATORS:
            return False
        pending += [each for each in tensor.op.inputs if id(each) not in seen]
        seen.update(map(id, tensor.op.inputs))
    return not seen.isdisjoint(attempt.plain_values)


def plain(value: T) -> T:
    """The value, of which Python is about to take the text or the type."""
    if any(stands_for_plain(each) for tensors in tensors_in(value) for each in tensors):
        current_attempt().number(
            "needs the text or the type of a Python value that a tensor decides", users_frame()
        )
    return value


def same(left: Any, right: bool) -> bool | Tensor:
    """`left is right`."""
    if not stands_for_plain(left) or left.dtype is not dtypes.bool:
        return left is right
    return left == right


def is_instance(value: Any, kinds: Any, /) -> bool:
    """`isinstance`, unless it asks for a Python type that the value has in a plain call."""
    found = isinstance(value, kinds)
    if not found and stands_for_plain(value):
        kind = "" if value.dtype is dtypes.string else value.dtype.numpy.type().item()
        if isinstance(kind, kinds):
            plain(value)
    return found
