"""Measuring, matching and changing each string."""

from __future__ import annotations

from typing import Any

from headrace import ops
from headrace.typing import TensorLike


def length(input: TensorLike, unit: str = "BYTE", name: str | None = None) -> Any:
    """Each string's length, in the unit "BYTE" or "UTF8_CHAR"."""
    return ops.StringLength.apply(input, unit=unit, name=name)


def substr(
    input: TensorLike, pos: TensorLike, len: TensorLike, unit: str = "BYTE", name: str | None = None
) -> Any:
    """Up to `len` units of each string, from `pos` on. A negative `pos` counts from the end."""
    return ops.Substr.apply(input, pos, len, unit=unit, name=name)


def strip(input: TensorLike, name: str | None = None) -> Any:
    """Each string without the ASCII white space at its ends."""
    return ops.StringStrip.apply(input, name=name)


def lower(input: TensorLike, encoding: str = "", name: str | None = None) -> Any:
    """Each string with its ASCII letters in lower case, or all letters if `encoding` is "utf-8"."""
    return ops.StringLower.apply(input, encoding=encoding, name=name)


def upper(input: TensorLike, encoding: str = "", name: str | None = None) -> Any:
    """Each string with its ASCII letters in upper case, or all letters if `encoding` is "utf-8"."""
    return ops.StringUpper.apply(input, encoding=encoding, name=name)


def regex_full_match(input: TensorLike, pattern: TensorLike, name: str | None = None) -> Any:
    """Whether an RE2 pattern matches all of each string."""
    return ops.RegexFullMatch.apply(input, pattern, name=name)


def regex_replace(
    input: TensorLike,
    pattern: TensorLike,
    rewrite: TensorLike,
    replace_global: bool = True,
    name: str | None = None,
) -> Any:
    r"""Each string with `rewrite` for the matches of an RE2 pattern. \1 to \9 stand for groups."""
    return ops.RegexReplace.apply(input, pattern, rewrite, replace_global=replace_global, name=name)
