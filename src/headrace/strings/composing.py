"""Strings made of other values: by a template, by segments, or as n-grams."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from headrace import arrays, ops
from headrace.graph.tensor import Tensor
from headrace.ops.strings.ngrams import NGramsOfRows
from headrace.ragged.selecting import as_rows
from headrace.ragged.tensor import RaggedTensor, as_ragged_or_dense
from headrace.strings.editing import regex_replace
from headrace.typing import TensorLike
from headrace.values import dtypes


def format(
    template: str,
    inputs: TensorLike,
    placeholder: str = "{}",
    summarize: int = 3,
    name: str | None = None,
) -> Tensor:
    """The template with a tensor at each placeholder: `summarize` items from each end, or all."""
    tensors: Any = [inputs] if arrays.is_tensor(inputs) else inputs
    if template.count(placeholder) != len(tensors):
        wanted = template.count(placeholder)
        raise ValueError(f"the template has {wanted} placeholders for {len(tensors)} tensors")
    if not any(isinstance(each, RaggedTensor) for each in tensors):
        return ops.StringFormat.apply(
            list(tensors),
            template=template,
            placeholder=placeholder,
            summarize=summarize,
            name=name,
        )
    first, *others = template.split(placeholder)
    parts: list[Any] = [first]
    for each, after in zip(tensors, others, strict=True):
        if isinstance(each, RaggedTensor):
            parts += [_as_lists(_as_items(each)[None], summarize)[0], after]
        else:
            parts += [format("{}", [each], summarize=summarize), after]
    return ops.StringJoin.apply(parts, name=name)


def _as_items(ragged: RaggedTensor) -> Any:
    if ragged.dtype is not dtypes.string:
        return ops.AsString.apply(ragged)
    return "'" + regex_replace(ragged, r"['\\]", r"\\\0") + "'"


def _as_lists(items: Any, summarize: int) -> Tensor:
    """Each row as Python writes nested lists."""
    rows = as_rows(items)
    if rows.shape.rank != 2:
        rows = RaggedTensor(_as_lists(rows.values, summarize), rows.lengths)

    def joined(parts: RaggedTensor) -> Tensor:
        return ops.ReduceJoin.apply(parts, 1, separator=", ")

    text = joined(rows)
    if summarize > 0:
        ends = joined(rows[:, :summarize]) + ", ..., " + joined(rows[:, -summarize:])
        text = arrays.where(rows.lengths > 2 * summarize, ends, text)
    return "[" + text + "]"


def unsorted_segment_join(
    inputs: TensorLike,
    segment_ids: TensorLike,
    num_segments: TensorLike,
    separator: str = "",
    name: str | None = None,
) -> Tensor:
    """The strings for each id, joined in their order."""
    parts = inputs, segment_ids, num_segments
    return ops.UnsortedSegmentJoin.apply(*parts, separator=separator, name=name)


def ngrams(
    data: TensorLike,
    ngram_width: int | Sequence[int],
    separator: str = " ",
    pad_values: Any = None,
    padding_width: int | None = None,
    preserve_short_sequences: bool = False,
    name: str | None = None,
) -> Any:
    """Each run of `ngram_width` tokens along the last axis, joined. There may be several widths.

    `pad_values`, one string or a pair, go at the ends: `padding_width` of them, or all that fit.
    """
    widths = list(ngram_width) if isinstance(ngram_width, Sequence) else [ngram_width]
    pads = pad_values if isinstance(pad_values, list | tuple) else [pad_values or ""] * 2
    if min(widths) < 1 or (padding_width is not None and padding_width < 1):
        raise ValueError(f"the widths must be positive, but they are {widths} and {padding_width}")
    if padding_width is not None and pad_values is None:
        raise ValueError("padding_width needs pad_values")

    def of_rows(tokens: Any) -> Any:
        if tokens.shape.rank == 1:
            return of_rows(RaggedTensor(tokens, arrays.shape(tokens, dtypes.int64))).values
        if isinstance(tokens, Tensor):
            return of_rows(RaggedTensor.from_tensor(tokens))
        if tokens.shape.rank > 2:
            return tokens.with_values(of_rows(tokens.values))
        grams, counts = NGramsOfRows.apply(
            tokens.values,
            tokens.lengths,
            widths,
            separator=separator,
            pads=pads,
            pad_width=0 if pad_values is None else padding_width or -1,
            preserve_short_sequences=preserve_short_sequences,
            name=name,
        )
        return RaggedTensor(grams, counts)

    tokens = as_ragged_or_dense(data, dtypes.string)
    if not tokens.shape.rank:
        raise ValueError(
            f"the tokens need a known rank of at least 1, not the shape {tokens.shape}"
        )
    result = of_rows(tokens)
    return result.to_tensor() if isinstance(tokens, Tensor) and tokens.shape.rank != 1 else result
