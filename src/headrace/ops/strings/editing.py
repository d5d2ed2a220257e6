"""Parts of strings, and strings in another letter case."""

from __future__ import annotations

import operator
from typing import Any, ClassVar

import numpy as np

from headrace.errors import InvalidArgumentError
from headrace.graph.batching import Elementwise, PerItem
from headrace.graph.op import Spec
from headrace.graph.signature import Attr, In, Out, text
from headrace.graph.tensor import Tensor
from headrace.kernels import _split, _utf8
from headrace.ops.strings.length import UNITS
from headrace.ops.strings.splitting import WHITESPACE
from headrace.values import arrays, dtypes
from headrace.values.shapes import broadcast_shapes
from headrace.values.strings import Strings


class PerString(PerItem, abstract=True):
    """Gives one value of `result_dtype` for each string."""

    input = In(dtypes.string)
    output = Out()
    result_dtype = dtypes.string

    def infer(self, strings: Tensor, *settings: Tensor) -> Spec:
        for setting in settings:
            setting.shape.assert_has_rank(0)
        return self.result_dtype, strings.shape


class StringStrip(PerString):
    """Each string without the ASCII white space at its ends."""

    def compute(self, strings: Strings) -> Strings:
        starts, lengths = strings.starts.flatten(), strings.lengths.flatten()
        _split.strip(strings.data, starts, lengths, WHITESPACE)
        return Strings(strings.data, starts, lengths).reshape(strings.shape)


class _ChangeCase(PerString, abstract=True):
    encoding = Attr(text, "", ("", "utf-8"))
    method: ClassVar[str]
    """The name of the method that str and bytes both have."""

    def compute(self, strings: Strings) -> Strings:
        change, data = operator.methodcaller(self.method), strings.joined().tobytes()
        if not self.encoding or data.isascii():
            return Strings.end_to_end(np.frombuffer(change(data), np.uint8), strings.lengths)
        texts = (change(item.decode(errors="replace")) for item in strings.to_bytes())
        return Strings.from_bytes([each.encode() for each in texts], strings.shape)


class StringLower(_ChangeCase):
    """Each string with its ASCII letters in lower case, or all letters if `encoding` is "utf-8"."""

    method = "lower"


class StringUpper(_ChangeCase):
    """Each string with its ASCII letters in upper case, or all letters if `encoding` is "utf-8"."""

    method = "upper"


class Substr(Elementwise):
    """Up to `len` units from `pos` on. A negative `pos` counts from the end."""

    input = In(dtypes.string)
    pos = In(dtypes.INDICES, group="T")
    len = In(dtypes.INDICES, group="T")
    unit = Attr(text, "BYTE", UNITS)
    output = Out()

    def infer(self, strings: Tensor, pos: Tensor, length: Tensor) -> Spec:
        if not pos.shape.is_compatible_with(length.shape):
            raise ValueError(f"pos and len must have one shape, not {pos.shape} and {length.shape}")
        return dtypes.string, broadcast_shapes(strings.shape, pos.shape.merge_with(length.shape))

    def compute(self, strings: Strings, pos: np.ndarray, length: np.ndarray) -> Strings:
        shape = np.broadcast_shapes(strings.shape, pos.shape, length.shape)
        flat = arrays.broadcast_to(strings, shape).reshape(-1)
        pos, length = (np.broadcast_to(n, shape).astype(np.int64).ravel() for n in (pos, length))
        first, kept = (_char_range if self.unit == "UTF8_CHAR" else _byte_range)(flat, pos, length)
        if (outside := np.flatnonzero((first < 0) | (first > flat.lengths))).size:
            row = int(outside[0])
            raise InvalidArgumentError(
                f"Substr: pos {pos[row]} with len {length[row]} lies outside "
                f"{flat[row].item()[:80]!r}"
            ).at_row(row)
        return Strings(flat.data, flat.starts + first, kept).reshape(shape)


def _byte_range(strings: Strings, pos: np.ndarray, length: np.ndarray) -> tuple[Any, Any]:
    """Each part's offset, which may lie outside its string, and its size."""
    first = np.where(pos < 0, pos + strings.lengths, pos)
    rest = strings.lengths - first
    return first, np.where(length < 0, rest, np.minimum(length, rest))


def _char_range(strings: Strings, pos: np.ndarray, length: np.ndarray) -> tuple[Any, Any]:
    """The same in characters. A negative length gives nothing, and fails if pos is negative."""
    first, kept = np.empty_like(pos), np.empty_like(pos)
    _utf8.skip_chars(*strings.spans(), pos, first)
    skipped = np.maximum(first, 0)
    rest = strings.lengths - skipped
    _utf8.skip_chars(strings.data, strings.starts + skipped, rest, np.maximum(length, 0), kept)
    return np.where((pos < 0) & (length < 0), -1, first), np.where(kept < 0, rest, kept)
