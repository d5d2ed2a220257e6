"""String functions that are built from several ops, or that add a ragged axis."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from headrace import ops
from headrace.composites.ragged.tensor import RaggedTensor, as_ragged_or_dense
from headrace.graph.tensor import Tensor
from headrace.ops.strings.splitting import SplitAtBytes, SplitAtSeparator
from headrace.ops.strings.unicode import REPLACEMENT, DecodeUtf8, EncodeUtf8
from headrace.values import dtypes
from headrace.values.names import unsupported


def in_pieces(input: Any, splitter: Callable[[Tensor], Any]) -> Any:
    """The strings with a ragged last axis for their pieces. A scalar gives a dense vector."""
    strings = as_ragged_or_dense(input, dtypes.string)
    if isinstance(strings, Tensor) and (strings.shape.rank or 0) > 1:
        strings = RaggedTensor.from_tensor(strings)
    if isinstance(strings, RaggedTensor):
        return strings.with_values(in_pieces(strings.values, splitter))
    pieces, counts = splitter(strings)
    if strings.shape.rank == 0:
        return pieces
    counts.set_shape([None])
    return RaggedTensor(pieces, counts)


def split(input: Any, sep: Any = None, maxsplit: int = -1, name: str | None = None) -> Any:
    """Each string's pieces between `sep`, or between runs of white space."""
    sep = "" if sep is None else sep
    return in_pieces(input, lambda x: SplitAtSeparator.apply(x, sep, maxsplit=maxsplit, name=name))


def bytes_split(input: Any, name: str | None = None) -> Any:
    """Each string's bytes, as strings of length 1."""
    return in_pieces(input, lambda strings: SplitAtBytes.apply(strings, "", name=name))


def reduce_join(
    inputs: Any,
    axis: Any = None,
    keepdims: bool = False,
    separator: str = "",
    name: str | None = None,
) -> Any:
    """The strings joined along some axes, or all of them in order."""
    strings = as_ragged_or_dense(inputs, dtypes.string)
    if axis is None and isinstance(strings, Tensor):
        rank = strings.shape.rank
        axes = ops.Range.apply(0, ops.Rank.apply(strings), 1) if rank is None else [*range(rank)]
        axis = axes[::-1]
    return ops.ReduceJoin.apply(strings, axis, keep_dims=keepdims, separator=separator, name=name)


def unicode_decode(
    input: Any,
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
    input: Any,
    input_encoding: str,
    errors: str = "replace",
    replacement_char: int = REPLACEMENT,
    name: str | None = None,
) -> Any:
    """Each string's characters, as strings."""
    codes = unicode_decode(input, input_encoding, errors, replacement_char)
    return EncodeUtf8.apply(codes, errors=errors, replacement_char=replacement_char, name=name)


def unicode_encode(
    input: Any,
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
