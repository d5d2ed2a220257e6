"""Strings as numbers, inflated strings, CSV, Base64 and whole files."""

from __future__ import annotations

from typing import Any

from headrace import ops
from headrace.graph.tensor import Tensor

__all__ = ["decode_compressed", "decode_raw"]


def decode_raw(
    input_bytes: Any,
    out_type: Any,
    little_endian: bool = True,
    fixed_length: Any = None,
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


def decode_compressed(bytes: Any, compression_type: Any = "", name: str | None = None) -> Tensor:
    """Each string's content. `compression_type` is "ZLIB", "GZIP", "ZSTD", or "" for none."""
    return ops.DecodeCompressed.apply(bytes, compression_type=compression_type, name=name)
