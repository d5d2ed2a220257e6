"""Strings as numbers, inflated strings, CSV, Base64 and whole files."""

from __future__ import annotations

from typing import Any

from headrace import ops
from headrace.graph.tensor import Tensor
from headrace.ops.strings.csv import check_selection
from headrace.ops.strings.matching import MatchingFiles
from headrace.typing import DTypeLike, TensorLike


def decode_raw(
    input_bytes: TensorLike,
    out_type: DTypeLike,
    little_endian: bool = True,
    fixed_length: TensorLike | None = None,
    name: str | None = None,
) -> Tensor:
    """The numbers in each string, along a new last axis.

    The strings must be equally long, unless `fixed_length` says how many bytes to cut or pad to.
    """
    if fixed_length is None:
        return ops.DecodeRaw.apply(input_bytes, out_type, little_endian=little_endian, name=name)
    return ops.DecodePaddedRaw.apply(
        input_bytes, fixed_length, out_type, little_endian=little_endian, name=name
    )


def decode_compressed(
    bytes: TensorLike, compression_type: TensorLike = "", name: str | None = None
) -> Tensor:
    """Each string's content. `compression_type` is "ZLIB", "GZIP", "ZSTD", or "" for none."""
    return ops.DecodeCompressed.apply(bytes, compression_type=compression_type, name=name)


def decode_csv(
    records: Any,
    record_defaults: Any,
    field_delim: str = ",",
    use_quote_delim: bool = True,
    na_value: str = "",
    select_cols: Any = None,
    name: str | None = None,
) -> list[Tensor]:
    """A tensor for each column of the rows, or for each of `select_cols`.

    A column's default gives its dtype, and stands for a field that is empty or `na_value`.
    If the default is an empty vector, such a field is an error.
    """
    defaults = list(record_defaults)
    if select_cols is not None:
        check_selection(select_cols, len(defaults))
    return ops.DecodeCSV.apply(
        records,
        defaults,
        field_delim=field_delim,
        use_quote_delim=use_quote_delim,
        na_value=na_value,
        select_cols=select_cols,
        name=name,
    )


def decode_base64(input: TensorLike, name: str | None = None) -> Tensor:
    """The bytes that each string holds in web-safe Base64, with or without padding."""
    return ops.DecodeBase64.apply(input, name=name)


def encode_base64(input: TensorLike, pad: bool = False, name: str | None = None) -> Tensor:
    """Each string in web-safe Base64, ending in `=` only with `pad`."""
    return ops.EncodeBase64.apply(input, pad=pad, name=name)


def read_file(filename: TensorLike, name: str | None = None) -> Tensor:
    """All the bytes of a file, as a scalar string."""
    return ops.ReadFile.apply(filename, name=name)


def matching_files(pattern: TensorLike, name: str | None = None) -> Tensor:
    """The names of the files that match a pattern, or any in a vector of patterns, sorted."""
    return MatchingFiles.apply(pattern, name=name)


def write_file(filename: TensorLike, contents: TensorLike, name: str | None = None) -> Any:
    """Write a scalar string to a file, and make the folders that lead to it."""
    return ops.WriteFile.apply(filename, contents, name=name)
