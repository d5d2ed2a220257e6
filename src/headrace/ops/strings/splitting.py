"""Cuts strings into pieces. Each op gives all the pieces in one vector, and each string's count."""

from __future__ import annotations

from typing import Any

import numpy as np

from headrace.graph.batching import uniform_values
from headrace.graph.op import Spec
from headrace.graph.signature import Attr, In, Out, integer
from headrace.graph.tensor import Tensor
from headrace.kernels import _split
from headrace.ops.chunkwise import Chunkwise, all_items, item_shapes, like, row_sums
from headrace.values import dtypes
from headrace.values.arrays import Value
from headrace.values.columns import Column, places_in_rows, splits_of, varying
from headrace.values.shapes import VECTOR, of_rank
from headrace.values.strings import Strings

WHITESPACE = b" \t\n\v\f\r"


class Splitter(Chunkwise, abstract=True):
    """A subclass writes `split`. Its inputs after the first are scalar settings."""

    input = In(dtypes.string)
    pieces = Out()
    counts = Out()
    piece_dtype = dtypes.string

    def split(self, strings: Strings, *settings: Any) -> tuple[Value, np.ndarray]:
        """The pieces of a vector of strings, and how many each string has."""
        raise NotImplementedError

    def infer(self, strings: Tensor, *settings: Tensor) -> list[Spec]:
        for setting in settings:
            setting.shape.assert_has_rank(0)
        return [(self.piece_dtype, VECTOR), (dtypes.int64, of_rank(strings.shape.rank))]

    def compute_chunk(self, column: Column, *settings: Column) -> list[Column] | None:
        if (values := uniform_values(settings)) is None:
            return None
        if any(value.ndim for value in values):
            raise ValueError("the separator must be a scalar")
        strings = all_items(column)
        pieces, counts = self.split(strings.reshape(-1), *[value.item() for value in values])
        totals = row_sums(counts, splits_of(item_shapes(column).prod(axis=1)))
        return [varying(pieces, splits_of(totals)), like(column, counts.reshape(strings.shape))]


def split_at(strings: Strings, separator: bytes, maxsplit: int = -1) -> tuple[Strings, np.ndarray]:
    """The pieces between separators, or between runs of white space if `separator` is empty."""
    starts, lengths, counts = _split.split(
        *strings.spans(), separator[:1] or WHITESPACE, separator[1:], not separator, maxsplit
    )
    return Strings(strings.data, starts, lengths), counts


def _single_bytes(strings: Strings) -> tuple[Strings, np.ndarray]:
    starts = np.repeat(strings.starts, strings.lengths) + places_in_rows(splits_of(strings.lengths))
    return Strings(strings.data, starts, np.ones_like(starts)), strings.lengths.copy()


class SplitAtSeparator(Splitter):
    """Cuts at `sep`, or at runs of white space if that is empty."""

    sep = In(dtypes.string)
    maxsplit = Attr(integer, -1)

    def split(self, strings: Strings, sep: bytes) -> tuple[Strings, np.ndarray]:
        return split_at(strings, sep, self.maxsplit)


class SplitAtBytes(Splitter):
    """Cuts at each byte that is among `delimiters`, or between all bytes if there are none."""

    delimiters = In(dtypes.string)
    skip_empty = Attr(bool, True)

    def split(self, strings: Strings, delimiters: bytes) -> tuple[Strings, np.ndarray]:
        if not delimiters:
            return _single_bytes(strings)
        starts, lengths, counts = _split.split(
            *strings.spans(), delimiters, b"", self.skip_empty, -1
        )
        # An empty string has no pieces at all.
        filled = strings.lengths > 0
        return Strings(strings.data, starts, lengths)[np.repeat(filled, counts)], counts * filled
