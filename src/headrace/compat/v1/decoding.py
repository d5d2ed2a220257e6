"""The top-level functions on strings whose signatures are those of TensorFlow 1."""

from __future__ import annotations

import warnings
from typing import Any

from headrace.compat.v1.strings import (
    as_result_type,
    reduce_join,
    substr,
    to_number as string_to_number,
)
from headrace.graph.tensor import Tensor
from headrace.io import decoding
from headrace.ops.strings.splitting import SplitAtBytes
from headrace.ragged.tensor import RaggedTensor
from headrace.typing import DTypeLike, TensorLike
from headrace.values.names import either

__all__ = ["decode_csv", "decode_raw", "reduce_join", "string_split", "string_to_number", "substr"]


def decode_raw(
    input_bytes: TensorLike | None = None,
    out_type: DTypeLike | None = None,
    little_endian: bool = True,
    name: str | None = None,
    bytes: TensorLike | None = None,
) -> Tensor:
    """The numbers in each string, along a new last axis. `bytes` is an old name of the input."""
    if bytes is not None:
        warnings.warn("bytes is deprecated: use input_bytes", DeprecationWarning, stacklevel=2)
    strings = either(input_bytes, bytes, "input_bytes", "bytes")
    if strings is None or out_type is None:
        raise ValueError("decode_raw needs input_bytes and out_type")
    return decoding.decode_raw(strings, out_type, little_endian, name=name)


def decode_csv(
    records: Any,
    record_defaults: Any,
    field_delim: str = ",",
    use_quote_delim: bool = True,
    name: str | None = None,
    na_value: str = "",
    select_cols: Any = None,
) -> list[Tensor]:
    """`io.decode_csv`, with `name` before the last two arguments."""
    return decoding.decode_csv(
        records, record_defaults, field_delim, use_quote_delim, na_value, select_cols, name
    )


def string_split(
    source: TensorLike,
    sep: TensorLike | None = None,
    skip_empty: bool = True,
    delimiter: TensorLike | None = None,
    result_type: str = "SparseTensor",
    name: str | None = None,
) -> Any:
    """A vector of strings, cut at each byte that is in `sep`: a space unless given."""
    sep = either(sep, delimiter, "sep", "delimiter")
    cut = SplitAtBytes.apply(source, " " if sep is None else sep, skip_empty=skip_empty, name=name)
    return as_result_type(RaggedTensor.from_row_lengths(cut.pieces, cut.counts), result_type)
