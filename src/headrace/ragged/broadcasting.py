"""Elementwise functions of ragged tensors."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from headrace import ops
from headrace.graph.conversion import to_preferred
from headrace.graph.tensor import Tensor
from headrace.ops.partitions import CheckSameRows, RowLengthsToIds
from headrace.ragged.rows import Rows


def common_lengths(tensors: Sequence[Rows]) -> Tensor:
    """The row lengths that the tensors must have in common."""
    lengths = tensors[0].lengths
    for other in tensors:
        if other.lengths is not tensors[0].lengths:
            lengths = CheckSameRows.apply(lengths, other.lengths)
    return lengths


def elementwise(function: Callable[..., Any], operands: Sequence[Any]) -> Any:
    """`function` of the flat values. Ragged operands must be alike, and dense ones broadcast."""
    ragged = [operand for operand in operands if isinstance(operand, Rows)]
    if not ragged:
        return function(*operands)
    leader, lengths = ragged[0], common_lengths(ragged)
    values = elementwise(function, [_for_values(operand, leader) for operand in operands])
    return type(leader)(values, lengths, leader.width)


def _for_values(operand: Any, leader: Rows) -> Any:
    """The operand, lined up with the leader's values and no longer with its rows."""
    rank = leader.shape.rank
    if isinstance(operand, Rows):
        if operand.shape.rank == rank:
            return operand.values
    elif np.isscalar(operand):
        return operand
    else:
        operand = to_preferred(operand, leader.dtype)
        own = operand.shape.rank
        if own == 0 or (own is not None and rank is not None and own < rank - 1):
            return operand
        if own and rank and own <= rank and operand.shape[0] == 1:
            return _for_values(operand[0], leader)
        if own == rank and operand.shape[1] == 1:
            rows = ops.EnsureShape.apply(operand[:, 0], leader.shape[:1] + operand.shape[2:])
            return ops.GatherV2.apply(rows, RowLengthsToIds.apply(leader.lengths), 0)
    raise TypeError(
        f"shape {operand.shape} cannot be combined with a ragged tensor of shape {leader.shape}: "
        "a dense operand needs the size 1 on each ragged axis, and a ragged one the same rank"
    )
