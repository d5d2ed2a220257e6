"""Ops that check values or show them."""

from __future__ import annotations

import sys
from typing import Any

import numpy as np

from headrace import errors
from headrace.graph.batching import PerItem
from headrace.graph.op import Effect, Op, Spec
from headrace.graph.signature import Attr, In, Out, integer, text, tuple_of
from headrace.graph.tensor import Tensor
from headrace.values import dtypes
from headrace.values.arrays import Value
from headrace.values.columns import Column
from headrace.values.strings import Strings

__all__ = ["Assert", "CheckNumerics", "PrintValues"]


class Assert(Op):
    """Raises InvalidArgumentError, which shows `data`, if `condition` is false."""

    condition = In(dtypes.bool)
    data = In(many=True)
    summarize = Attr(integer, 3)
    effects = Effect.CHECKS

    def compute(self, condition: Value, *data: Value) -> None:
        if condition.size != 1:
            raise ValueError(f"the condition must be a scalar, but has shape {condition.shape}")
        if not condition:
            shown = " ".join(_shown(value, self.summarize, quoted=False) for value in data)
            raise errors.InvalidArgumentError(f"assertion failed: {shown}")

    def batch(self, condition: Column, *data: Column) -> Any:
        held = condition.stacked()
        if held is None or held.size != condition.count:
            return None
        if not held.all():
            first = int(held.argmin())
            self.compute(*[column.at(first) for column in (condition, *data)])
        return []


class CheckNumerics(PerItem):
    """Its input, which must hold no NaN and no infinity."""

    tensor = In(dtypes.FLOATS, group="T")
    message = Attr(text)
    output = Out()
    effects = Effect.CHECKS

    def infer(self, tensor: Tensor) -> Spec:
        return tensor.dtype, tensor.shape

    def compute(self, tensor: Value) -> Value:
        if np.isfinite(tensor).all():
            return tensor
        found = [
            name for name, test in (("Inf", np.isinf), ("NaN", np.isnan)) if test(tensor).any()
        ]
        raise errors.InvalidArgumentError(
            f"{self.message} : Tensor had {' and '.join(found)} values"
        )


class PrintValues(Op):
    """Writes `texts` with a tensor between each two, to "stdout", "stderr" or "file://PATH"."""

    inputs = In(many=True)
    texts = Attr(tuple_of(text))
    output_stream = Attr(text, "stderr")
    summarize = Attr(integer, 3)
    effects = Effect.STATE

    def infer(self, *inputs: Tensor) -> list[Spec]:
        stream = self.output_stream
        if stream not in ("stdout", "stderr") and not stream.startswith("file://"):
            raise ValueError(f"cannot print to {stream!r}: use stdout, stderr or 'file://PATH'")
        return []

    def compute(self, *inputs: Value) -> None:
        alone = len(inputs) == 1 and not self.texts[0] and not self.texts[1].strip()
        shown = [_shown(value, self.summarize, quoted=not alone) for value in inputs]
        line = "".join(
            before + value for before, value in zip(self.texts, [*shown, ""], strict=True)
        )
        if self.output_stream.startswith("file://"):
            with open(self.output_stream.removeprefix("file://"), "a", encoding="utf-8") as file:
                file.write(line)
        else:
            print(line, end="", file=getattr(sys, self.output_stream), flush=True)


def _shown(value: Value, edge: int, depth: int = 0, quoted: bool = True) -> str:
    """A value as text, with `edge` items from each end of each axis, or all if that is -1."""
    if value.ndim == 0:
        if type(value) is not Strings:
            return _number(value)
        shown = value.item().decode(errors="backslashreplace")
        return f'"{shown}"' if quoted else shown
    count = len(value)
    cut = 0 <= 2 * edge < count
    rows = [*range(edge), None, *range(count - edge, count)] if cut else range(count)
    gap = "\n" * (value.ndim - 1) + " " * (depth + 1 if value.ndim > 1 else 1)
    parts = ["..." if row is None else _shown(value[row, ...], edge, depth + 1) for row in rows]
    return f"[{gap.join(parts)}]"


def _number(value: np.ndarray) -> str:
    if value.dtype.kind in "biu":
        return str(int(value))
    short = f"{value.item():g}"
    exact = value.dtype.kind == "c" or value.dtype.type(float(short)) == value
    return short if exact else f"{value.item():.{17 if value.itemsize == 8 else 9}g}"
