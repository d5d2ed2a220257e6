"""Functions on string tensors, as in `tf.strings`. All of them also take ragged tensors."""

from __future__ import annotations

from typing import Any

from headrace import ops
from headrace.composites.strings import (
    bytes_split,
    reduce_join,
    split,
    unicode_decode,
    unicode_encode,
    unicode_split,
)
from headrace.values import dtypes
from headrace.values.names import missing_names

__all__ = [
    "as_string",
    "bytes_split",
    "join",
    "length",
    "lower",
    "reduce_join",
    "regex_full_match",
    "regex_replace",
    "split",
    "strip",
    "substr",
    "to_hash_bucket_fast",
    "to_number",
    "unicode_decode",
    "unicode_encode",
    "unicode_split",
    "upper",
]

__getattr__ = missing_names(__name__)


def length(input: Any, unit: str = "BYTE", name: str | None = None) -> Any:
    """Each string's length, in the unit "BYTE" or "UTF8_CHAR"."""
    return ops.StringLength.apply(input, unit=unit, name=name)


def substr(input: Any, pos: Any, len: Any, unit: str = "BYTE", name: str | None = None) -> Any:
    """Up to `len` units of each string, from `pos` on. A negative `pos` counts from the end."""
    return ops.Substr.apply(input, pos, len, unit=unit, name=name)


def join(inputs: Any, separator: str = "", name: str | None = None) -> Any:
    """The matching strings of several tensors, joined. Scalars go with every string."""
    return ops.StringJoin.apply(list(inputs), separator=separator, name=name)


def strip(input: Any, name: str | None = None) -> Any:
    """Each string without the ASCII white space at its ends."""
    return ops.StringStrip.apply(input, name=name)


def lower(input: Any, encoding: str = "", name: str | None = None) -> Any:
    """Each string with its ASCII letters in lower case, or all letters if `encoding` is "utf-8"."""
    return ops.StringLower.apply(input, encoding=encoding, name=name)


def upper(input: Any, encoding: str = "", name: str | None = None) -> Any:
    """Each string with its ASCII letters in upper case, or all letters if `encoding` is "utf-8"."""
    return ops.StringUpper.apply(input, encoding=encoding, name=name)


def regex_full_match(input: Any, pattern: Any, name: str | None = None) -> Any:
    """Whether an RE2 pattern matches all of each string."""
    return ops.RegexFullMatch.apply(input, pattern, name=name)


def regex_replace(
    input: Any, pattern: Any, rewrite: Any, replace_global: bool = True, name: str | None = None
) -> Any:
    r"""Each string with `rewrite` for the matches of an RE2 pattern. \1 to \9 stand for groups."""
    return ops.RegexReplace.apply(input, pattern, rewrite, replace_global=replace_global, name=name)


def to_number(input: Any, out_type: Any = dtypes.float32, name: str | None = None) -> Any:
    """The number that each string spells."""
    return ops.StringToNumber.apply(input, out_type=out_type, name=name)


def as_string(
    input: Any,
    precision: int = -1,
    scientific: bool = False,
    shortest: bool = False,
    width: int = -1,
    fill: str = "",
    name: str | None = None,
) -> Any:
    """Each value as C's printf writes it with %d or %f, %e if `scientific`, %g if `shortest`."""
    return ops.AsString.apply(
        input,
        precision=precision,
        scientific=scientific,
        shortest=shortest,
        width=width,
        fill=fill,
        name=name,
    )


def to_hash_bucket_fast(input: Any, num_buckets: int, name: str | None = None) -> Any:
    """Each string's bucket, by its FarmHash fingerprint: the same one as in TensorFlow."""
    return ops.StringToHashBucketFast.apply(input, num_buckets, name=name)
