"""`tf.compat.v1.strings`: `tf.strings`, with the signatures of TensorFlow 1."""

from __future__ import annotations

from typing import Any

from headrace import strings
from headrace.ragged.tensor import RaggedTensor, as_ragged_or_dense
from headrace.typing import DTypeLike, TensorLike
from headrace.values import dtypes
from headrace.values.names import either, offer_over

__all__ = ["length", "reduce_join", "split", "substr", "to_number"]


def length(input: TensorLike, name: str | None = None, unit: str = "BYTE") -> Any:
    """Each string's length, in the unit "BYTE" or "UTF8_CHAR"."""
    return strings.length(input, unit, name)


def substr(
    input: TensorLike, pos: TensorLike, len: TensorLike, name: str | None = None, unit: str = "BYTE"
) -> Any:
    """Up to `len` units of each string, from `pos` on."""
    return strings.substr(input, pos, len, unit, name)


def to_number(
    string_tensor: TensorLike | None = None,
    out_type: DTypeLike = dtypes.float32,
    name: str | None = None,
    input: TensorLike | None = None,
) -> Any:
    """The number that each string spells."""
    return strings.to_number(either(input, string_tensor, "input", "string_tensor"), out_type, name)


def reduce_join(
    inputs: TensorLike,
    axis: TensorLike | None = None,
    keep_dims: bool | None = None,
    separator: str = "",
    name: str | None = None,
    reduction_indices: TensorLike | None = None,
    keepdims: bool | None = None,
) -> Any:
    """The strings joined along some axes, or all of them in order."""
    axis = either(axis, reduction_indices, "axis", "reduction_indices")
    keepdims = either(keepdims, keep_dims, "keepdims", "keep_dims")
    return strings.reduce_join(inputs, axis, bool(keepdims), separator, name)


def split(
    input: TensorLike | None = None,
    sep: TensorLike | None = None,
    maxsplit: int = -1,
    result_type: str = "SparseTensor",
    source: TensorLike | None = None,
    name: str | None = None,
) -> Any:
    """Each string's pieces between `sep`, or between white space. A scalar counts as a vector."""
    text = as_ragged_or_dense(either(input, source, "input", "source"), dtypes.string)
    pieces = strings.split(text[None] if text.shape.rank == 0 else text, sep, maxsplit, name)
    return as_result_type(pieces, result_type)


def as_result_type(pieces: RaggedTensor, result_type: str) -> Any:
    """The pieces as a "SparseTensor" or a "RaggedTensor"."""
    if result_type not in ("SparseTensor", "RaggedTensor"):
        raise ValueError(f"result_type must be SparseTensor or RaggedTensor, not {result_type!r}")
    return pieces if result_type == "RaggedTensor" else pieces.to_sparse()


__getattr__ = offer_over("headrace.strings", __name__)
