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
from headrace.values import dtypes, literals
from headrace.values.arrays import Value
from headrace.values.columns import Column, Stacked
from headrace.values.strings import Strings

__all__ = ["Assert", "CheckNumerics", "PrintValues", "StringFormat"]

_ESCAPES = {code: f"\\{code:03o}" for code in (*range(32), 127)}
_ESCAPES |= {ord(plain): f"\\{mark}" for plain, mark in zip("\n\r\t\"'\\", "nrt\"'\\", strict=True)}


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


class StringFormat(Op):
    """The template with a tensor in place of each placeholder."""

    inputs = In(many=True)
    template = Attr(text, "%s")
    placeholder = Attr(text, "%s")
    summarize = Attr(integer, 3)
    output = Out()

    def infer(self, *inputs: Tensor) -> Spec:
        if self.template.count(self.placeholder) != len(inputs):
            raise ValueError(f"the template does not have {len(inputs)} placeholders")
        return dtypes.string, ()

    def compute(self, *inputs: Value) -> Strings:
        return self._filled([[_shown(value, self.summarize)] for value in inputs], 1).reshape(())

    def batch(self, *inputs: Column) -> Column:
        return Stacked(self._filled([self._texts(column) for column in inputs], inputs[0].count))

    def _texts(self, column: Column) -> list[str]:
        whole = column.stacked()
        if type(whole) is np.ndarray and whole.ndim == 1 and whole.dtype.kind in "iu":
            return list(map(str, whole.tolist()))
        return [_shown(value, self.summarize) for value in column.values()]

    def _filled(self, texts: list[list[str]], count: int) -> Strings:
        first, *others = ([piece] * count for piece in self.template.split(self.placeholder))
        in_turn = [each for pair in zip(texts, others, strict=True) for each in pair]
        return literals.to_value(list(map("".join, zip(first, *in_turn, strict=True))))


def _shown(value: Value, edge: int, depth: int = 0, quoted: bool = True) -> str:
    """A value as text, with `edge` items from each end of each axis, or all if that is -1."""
    if value.ndim == 0:
        if type(value) is not Strings:
            return _number(value)
        shown = value.item().decode(errors="backslashreplace")
        return f'"{shown.translate(_ESCAPES)}"' if quoted else shown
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
