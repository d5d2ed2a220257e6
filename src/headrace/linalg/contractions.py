"""Sums of products over named axes, as transposes and matrix products."""

from __future__ import annotations

import functools
import operator
import re
from collections import Counter
from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple

from headrace import arrays, math, ops
from headrace.graph.conversion import to_matching
from headrace.graph.tensor import Tensor
from headrace.typing import TensorLike

_TERM = r"[a-zA-Z]*(?:\.\.\.)?[a-zA-Z]*"
_EQUATION = re.compile(rf"({_TERM}(?:,{_TERM})*)(?:->({_TERM}))?")


class _Labelled(NamedTuple):
    """A tensor with a label for each axis."""

    tensor: Tensor
    labels: list[Hashable]

    def size(self, label: Hashable) -> Any:
        axis = self.labels.index(label)
        known = self.tensor.shape[axis]
        return arrays.shape(self.tensor)[axis] if known is None else known

    def arranged(self, labels: Sequence[Hashable]) -> Tensor:
        order = [self.labels.index(label) for label in labels]
        return self.tensor if order == sorted(order) else arrays.transpose(self.tensor, order)

    def grouped(self, groups: Sequence[Sequence[Hashable]]) -> Tensor:
        """The tensor with one axis for each group of labels."""
        arranged = self.arranged([label for group in groups for label in group])
        if all(len(group) == 1 for group in groups):
            return arranged
        sizes = [functools.reduce(operator.mul, map(self.size, group), 1) for group in groups]
        return arrays.reshape(arranged, sizes)

    def summed_to(self, kept: Any) -> _Labelled:
        axes = [axis for axis, label in enumerate(self.labels) if label not in kept]
        total = math.reduce_sum(self.tensor, axes) if axes else self.tensor
        return _Labelled(total, [label for label in self.labels if label in kept])

    def on_diagonals(self) -> _Labelled:
        """The elements whose indices are equal wherever their labels are."""
        label, count = Counter(self.labels or [None]).most_common(1)[0]
        if count == 1:
            return self
        same = [axis for axis, each in enumerate(self.labels) if each == label]
        others = [axis for axis in range(len(self.labels)) if axis not in same]
        if len({self.tensor.shape[axis] for axis in same} - {None}) > 1:
            raise ValueError(f"the axes {label!r} of shape {self.tensor.shape} differ in size")
        places = arrays.stack([arrays.range(self.size(label))] * count, 1)
        diagonal = arrays.gather_nd(arrays.transpose(self.tensor, same + others), places)
        return _Labelled(diagonal, [label, *[self.labels[axis] for axis in others]]).on_diagonals()


def _product(a: _Labelled, b: _Labelled, kept: Any) -> _Labelled:
    """The product, summed over the labels that are not kept."""
    a, b = a.summed_to({*kept, *b.labels}), b.summed_to({*kept, *a.labels})
    shared = [label for label in a.labels if label in b.labels and label in kept]
    inner = [label for label in a.labels if label not in kept]
    rows = [label for label in a.labels if label not in b.labels]
    columns = [label for label in b.labels if label not in a.labels]
    outer = [[label] for label in shared]
    # Rows that need not be merged may differ in number from one element to the next.
    stacked = [[label] for label in rows] if rows and not shared else [rows]
    left, right = a.grouped([*outer, *stacked, inner]), b.grouped([*outer, inner, columns])
    result = ops.MatMul.apply(left, right)
    if len(stacked) != len(rows) or len(columns) != 1:
        sizes = [*map(_Labelled(result, shared).size, shared), *map(a.size, rows)]
        result = arrays.reshape(result, [*sizes, *map(b.size, columns)])
    return _Labelled(result, shared + rows + columns)


def _rank(tensor: Tensor) -> int:
    if tensor.shape.rank is None:
        raise ValueError("the ranks of the operands must be known: use ensure_shape")
    return tensor.shape.rank


def tensordot(a: TensorLike, b: TensorLike, axes: Any, name: str | None = None) -> Tensor:
    """Products summed over the last `axes` of `a` and the first of `b`, or over two lists."""
    left, right = to_matching([a, b])
    ranks, given = (_rank(left), _rank(right)), arrays.get_static_value(axes)
    if isinstance(given, int | np.integer):
        if not 0 <= given <= min(ranks):
            raise ValueError(f"cannot sum over {given} axes of tensors of ranks {ranks}")
        given = range(ranks[0] - given, ranks[0]), range(given)
    if given is None or len(given) != 2 or np.size(given[0]) != np.size(given[1]):
        raise ValueError(f"axes must be a number, or two lists of one length, not {axes!r}")
    ours, theirs = map(normalize_axis_tuple, given, ranks)
    labels = [ours[theirs.index(at)] if at in theirs else ranks[0] + at for at in range(ranks[1])]
    operands = _Labelled(left, list(range(ranks[0]))), _Labelled(right, list(labels))
    return _product(*operands, set(range(sum(ranks))) - set(ours)).tensor


def _labels(term: str, rank: int) -> list[Hashable]:
    """The letters, and for the axes under an ellipsis, negative numbers up to -1."""
    before, ellipsis, after = term.partition("...")
    hidden = rank - len(before) - len(after)
    if hidden < 0 or (hidden and not ellipsis):
        raise ValueError(f"{term!r} does not describe a tensor of rank {rank}")
    return [*before, *range(-hidden, 0), *after]


def einsum(equation: str, *inputs: TensorLike, **kwargs: Any) -> Tensor:
    """The sums of products that an equation such as "ij,jk->ik" describes. `optimize` is a hint."""
    if unknown := kwargs.keys() - {"name", "optimize"}:
        raise TypeError(f"einsum has no argument {min(unknown)!r}")
    parsed = _EQUATION.fullmatch("".join(equation.split()))
    if parsed is None or parsed[1].count(",") + 1 != len(inputs):
        raise ValueError(f"{equation!r} is no equation for {len(inputs)} operands")
    terms = zip(parsed[1].split(","), to_matching(inputs), strict=True)
    operands = [_Labelled(tensor, _labels(term, _rank(tensor))) for term, tensor in terms]
    counts = Counter(label for operand in operands for label in operand.labels)
    letters = sorted(label for label in counts if isinstance(label, str))
    wanted = parsed[2]
    if wanted is None:
        wanted = "..." + "".join(letter for letter in letters if counts[letter] == 1)
    result = _labels(wanted, len(wanted.replace("...", "")) + len(counts) - len(letters))
    if not counts.keys() >= set(result) or len(set(result)) < len(result):
        raise ValueError(f"the result of {equation!r} repeats a label, or has a new one")
    total, *rest = [operand.on_diagonals() for operand in operands]
    while rest:
        other, *rest = rest
        total = _product(
            total, other, {*result, *[each for later in rest for each in later.labels]}
        )
    return total.summed_to(result).arranged(result)
