"""Strings as code points and characters. An input encoding is any that Python knows."""

from __future__ import annotations

from functools import partial
from typing import Any

from headrace import ops
from headrace.ops.strings.unicode import (
    REPLACEMENT,
    CharacterOffsets,
    DecodeText,
    DecodeUtf8,
    EncodeText,
    EncodeUtf8,
)
from headrace.strings.splitting import in_pieces, reduce_join
from headrace.typing import TensorLike


def _is_utf8(encoding: str) -> bool:
    return encoding.lower() in ("utf-8", "utf8")


def _characters(codes: Any, encoding: str, **settings: Any) -> Any:
    if _is_utf8(encoding):
        return EncodeUtf8.apply(codes, **settings)
    return EncodeText.apply(codes, output_encoding=encoding, **settings)


def unicode_decode(
    input: TensorLike,
    input_encoding: str,
    errors: str = "replace",
    replacement_char: int = REPLACEMENT,
    replace_control_characters: bool = False,
    name: str | None = None,
) -> Any:
    """Each string's code points, as int32. `errors` is "strict", "replace" or "ignore"."""
    decode = partial(
        DecodeUtf8.apply
        if _is_utf8(input_encoding)
        else partial(DecodeText.apply, input_encoding=input_encoding),
        errors=errors,
        replacement_char=replacement_char,
        replace_control_characters=replace_control_characters,
        name=name,
    )
    return in_pieces(input, decode)


def unicode_decode_with_offsets(
    input: TensorLike,
    input_encoding: str,
    errors: str = "replace",
    replacement_char: int = REPLACEMENT,
    replace_control_characters: bool = False,
    name: str | None = None,
) -> tuple[Any, Any]:
    """What `unicode_decode` gives, and the byte at which each code point starts."""
    offsets = partial(
        CharacterOffsets.apply,
        input_encoding=input_encoding,
        errors=errors,
        replace_control_characters=replace_control_characters,
    )
    settings = errors, replacement_char, replace_control_characters
    return unicode_decode(input, input_encoding, *settings, name), in_pieces(input, offsets)


def unicode_split(
    input: TensorLike,
    input_encoding: str,
    errors: str = "replace",
    replacement_char: int = REPLACEMENT,
    name: str | None = None,
) -> Any:
    """Each string's characters, as strings."""
    codes = unicode_decode(input, input_encoding, errors, replacement_char, name=name)
    return _characters(codes, input_encoding, errors=errors, replacement_char=replacement_char)


def unicode_split_with_offsets(
    input: TensorLike,
    input_encoding: str,
    errors: str = "replace",
    replacement_char: int = REPLACEMENT,
    name: str | None = None,
) -> tuple[Any, Any]:
    """What `unicode_split` gives, and the byte at which each character starts."""
    offsets = partial(CharacterOffsets.apply, input_encoding=input_encoding, errors=errors)
    characters = unicode_split(input, input_encoding, errors, replacement_char, name)
    return characters, in_pieces(input, offsets)


def unicode_encode(
    input: TensorLike,
    output_encoding: str,
    errors: str = "replace",
    replacement_char: int = REPLACEMENT,
    name: str | None = None,
) -> Any:
    """A string for each row of code points along the last axis."""
    characters = _characters(
        input, output_encoding, errors=errors, replacement_char=replacement_char
    )
    return reduce_join(characters, -1, name=name)


def unicode_transcode(
    input: TensorLike,
    input_encoding: str,
    output_encoding: str,
    errors: str = "replace",
    replacement_char: int = REPLACEMENT,
    replace_control_characters: bool = False,
    name: str | None = None,
) -> Any:
    """Each string in "UTF-8", "UTF-16-BE" or "UTF-32-BE". UTF-8 to UTF-8 mends invalid text."""
    return ops.UnicodeTranscode.apply(
        input,
        input_encoding=input_encoding,
        output_encoding=output_encoding,
        errors=errors,
        replacement_char=replacement_char,
        replace_control_characters=replace_control_characters,
        name=name,
    )
