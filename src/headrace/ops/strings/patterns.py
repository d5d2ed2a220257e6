"""Regular expressions, with RE2's syntax and results as in TensorFlow."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from typing import Any

import numpy as np

from headrace.graph.signature import Attr, In
from headrace.ops.strings.editing import PerString
from headrace.values import dtypes
from headrace.values.strings import Strings

_ESCAPE = r"\\[!-/:-@\[-`{-~dDsSwWnt]"
_CHARACTER = (
    rf"(?:[^][(){{}}\\.*+?|^$]|{_ESCAPE}|\[(?!\^\])(?:(?!--|&&|~~|\|\|)[^][\\]|{_ESCAPE})+\])"
)
_PLAIN_PATTERN = rf"{_CHARACTER}+\+?|\({_CHARACTER}+\+?\)"
"""Literals and character classes, the last of which may repeat, with or without a group."""


@lru_cache(maxsize=128)
def _compiled(pattern: bytes) -> Any:
    import re2

    options = re2.Options()
    options.log_errors = False
    try:
        return re2.compile(pattern, options)
    except re2.error as error:
        raise ValueError(f"{pattern!r} is not a valid RE2 pattern: {error}") from None


def _in_pythons_engine(pattern: bytes) -> re.Pattern[str] | None:
    """The pattern, if it is so plain that Python's `re` finds the same matches in linear time.

    RE2's binding takes microseconds for each match, and text is mostly cleaned with such patterns.
    """
    with suppress(re.error, UnicodeDecodeError):
        if re.fullmatch(_PLAIN_PATTERN, pattern.decode()):
            return re.compile(pattern.decode(), re.ASCII)
    return None


def _plain_texts(items: list[bytes]) -> list[str] | None:
    r"""The items as text, unless the engines would differ: on invalid UTF-8, and on \v for \s."""
    with suppress(UnicodeDecodeError):
        return None if any(b"\v" in item for item in items) else [item.decode() for item in items]
    return None


class RegexFullMatch(PerString):
    """Whether the pattern matches all of each string."""

    pattern = In(dtypes.string)
    result_dtype = dtypes.bool

    def compute(self, strings: Strings, pattern: Strings) -> np.ndarray:
        fullmatch = _compiled(pattern.item()).fullmatch
        matched = [fullmatch(item) is not None for item in strings.to_bytes()]
        return np.array(matched, bool).reshape(strings.shape)


class RegexReplace(PerString):
    r"""Each string with `rewrite` in place of matches. In it, \0 to \9 stand for groups."""

    pattern = In(dtypes.string)
    rewrite = In(dtypes.string)
    replace_global = Attr(bool, True)

    def compute(self, strings: Strings, pattern: Strings, rewrite: Strings) -> Strings:
        regex = _compiled(pattern.item())
        parts = _rewrite_parts(rewrite.item(), regex.groups)
        items, plain = strings.to_bytes(), _in_pythons_engine(pattern.item())
        if plain and (texts := _plain_texts([_as_template(parts), *items])):
            template, most = texts.pop(0), int(not self.replace_global)
            items = [plain.sub(template, text, most).encode() for text in texts]
        else:
            items = [self._replaced(item, regex, parts) for item in items]
        return Strings.from_bytes(items, strings.shape)

    def _replaced(self, item: bytes, regex: Any, parts: list[bytes | int]) -> bytes:
        pieces, done = [], 0
        for match in _matches(regex, item):
            start, end = match.span()
            pieces.append(item[done:start])
            pieces += [part if type(part) is bytes else match[part] or b"" for part in parts]
            done = end
            if not self.replace_global:
                break
        return b"".join([*pieces, item[done:]])


def _matches(regex: Any, item: bytes) -> Iterator[Any]:
    """The matches that count: no empty one that touches the one before, or lies in a character."""
    done = -1
    for match in regex.finditer(item):
        start, end = match.span()
        if start < end or (start != done and not b"\x80" <= item[end : end + 1] <= b"\xbf"):
            done = end
            yield match


def _rewrite_parts(rewrite: bytes, groups: int) -> list[bytes | int]:
    """The literal pieces and group numbers of a rewrite."""
    parts: list[bytes | int] = []
    for piece in re.findall(rb"\\.?|[^\\]+", rewrite, re.DOTALL):
        escaped = piece[1:]
        if not piece.startswith(b"\\") or escaped == b"\\":
            parts.append(piece.removeprefix(b"\\"))
        elif escaped.isdigit() and int(escaped) <= groups:
            parts.append(int(escaped))
        else:
            raise ValueError(
                f"{piece!r} in the rewrite is neither a backslash nor one of the {groups} groups"
            )
    return parts


def _as_template(parts: list[bytes | int]) -> bytes:
    """A rewrite as Python's `re` spells it."""
    return b"".join(
        rb"\g<%d>" % part if isinstance(part, int) else part.replace(b"\\", rb"\\")
        for part in parts
    )
