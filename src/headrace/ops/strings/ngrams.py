"""Runs of neighbouring tokens, joined."""

from __future__ import annotations

import numpy as np

from headrace.graph.op import Spec
from headrace.graph.signature import Attr, In, Out, integer, text, tuple_of
from headrace.graph.tensor import Tensor
from headrace.ops.chunkwise import Chunkwise, row_sums, rows_of
from headrace.ops.strings.joining import joined_rows
from headrace.values import arrays, dtypes, literals
from headrace.values.columns import Column, places_in_rows, row_ids, splits_of, varying
from headrace.values.shapes import VECTOR


class NGramsOfRows(Chunkwise):
    """Each row's n-grams, by width and then by place, and how many each row has.

    A row gets `pad_width` pads at each end, but never a whole n-gram of them. -1 gives the most.
    """

    tokens = In(dtypes.string)
    lengths = In(dtypes.INDICES)
    widths = Attr(tuple_of(integer))
    separator = Attr(text, " ")
    pads = Attr(tuple_of(text), ("", ""))
    pad_width = Attr(integer, 0)
    preserve_short_sequences = Attr(bool, False)
    ngrams = Out()
    counts = Out()

    def infer(self, tokens: Tensor, lengths: Tensor) -> list[Spec]:
        tokens.shape.assert_has_rank(1)
        return [(dtypes.string, VECTOR), (lengths.dtype, lengths.shape)]

    def _kinds(self, lengths: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """At [row, kind]: how many n-grams, how wide, and how many pads the first starts with."""
        widths = np.array(self.widths)
        pads = widths - 1 if self.pad_width < 0 else np.minimum(widths - 1, self.pad_width)
        counts = np.maximum(lengths[:, None] + 2 * pads - widths + 1, 0)
        short = self.preserve_short_sequences & (lengths > 0) & ~counts.any(axis=1)
        widths, pads = (np.broadcast_to(each, counts.shape) for each in (widths, pads))
        return (
            np.column_stack([counts, short]),
            np.column_stack([widths, lengths + 2 * self.pad_width]),
            np.column_stack([pads, np.full_like(lengths, self.pad_width)]),
        )

    def compute_chunk(self, tokens: Column, row_lengths: Column) -> list[Column]:
        flat, _ = rows_of(tokens, "the tokens", 1)
        lengths, splits = rows_of(row_lengths, "row lengths", 1)
        counts, widths, pads = self._kinds(lengths)
        totals, kinds = counts.sum(axis=1), row_ids(counts.ravel())
        sizes = widths.ravel()[kinds]
        firsts = places_in_rows(splits_of(counts.ravel())) - pads.ravel()[kinds]
        places = np.repeat(firsts, sizes) + places_in_rows(splits_of(sizes))
        rows = np.repeat(row_ids(totals), sizes)
        inside = places + splits_of(lengths)[rows]
        sources = np.where(places < 0, -2, np.where(places < lengths[rows], inside, -1))
        pool = arrays.concatenate([flat, literals.to_value(self.pads)])
        grams = joined_rows(pool[sources], sizes, self.separator)
        return [
            varying(grams, splits_of(row_sums(totals, splits))),
            varying(totals.astype(lengths.dtype), splits),
        ]
