"""Strings as code points and characters."""

from __future__ import annotations

from typing import Any

from headrace.graph.tensor import Tensor
from headrace.ops.strings.unicode import REPLACEMENT, DecodeUtf8, EncodeUtf8
from headrace.strings.splitting import in_pieces, reduce_join
from headrace.typing import TensorLike
from headrace.values.names import unsupported


def unicode_decode(
    input: TensorLike,
    input_encoding: str,
    errors: str = "replace",
    replacement_char: int = REPLACEMENT,
    replace_control_characters: bool = False,
    name: str | None = None,
) -> Any:
    """Each string's code points, as int32. `errors` is "strict", "replace" or "ignore"."""
    _check_utf8("unicode_decode", input_encoding)

    def decode(strings: Tensor) -> Any:
        return DecodeUtf8.apply(
            strings,
            errors=errors,
            replacement_char=replacement_char,
            replace_control_characters=replace_control_characters,
            name=name,
        )

    return in_pieces(input, decode)


def unicode_split(
    input: TensorLike,
    input_encoding: str,
    errors: str = "replace",
    replacement_char: int = REPLACEMENT,
    name: str | None = None,
) -> Any:
    """Each string's characters, as strings."""
    codes = unicode_decode(input, input_encoding, errors, replacement_char)
    return EncodeUtf8.apply(codes, errors=errors, replacement_char=replacement_char, name=name)


def unicode_encode(
    input: TensorLike,
    output_encoding: str,
    errors: str = "replace",
    replacement_char: int = REPLACEMENT,
    name: str | None = None,
) -> Any:
    """A string for each row of code points along the last axis."""
    _check_utf8("unicode_encode", output_encoding)
    characters = EncodeUtf8.apply(input, errors=errors, replacement_char=replacement_char)
    return reduce_join(characters, -1, name=name)


def _check_utf8(function: str, encoding: str) -> None:
    if encoding.lower() not in ("utf-8", "utf8"):
        raise unsupported(function, f"the encoding {encoding!r}", "It takes only UTF-8.")
