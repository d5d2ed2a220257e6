"""Strings to numbers, and numbers to strings."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from headrace import ops
from headrace.typing import DTypeLike, TensorLike
from headrace.values import dtypes


def to_number(
    input: TensorLike, out_type: DTypeLike = dtypes.float32, name: str | None = None
) -> Any:
    """The number that each string spells."""
    return ops.StringToNumber.apply(input, out_type=out_type, name=name)


def as_string(
    input: TensorLike,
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


def to_hash_bucket_fast(input: TensorLike, num_buckets: int, name: str | None = None) -> Any:
    """Each string's bucket, by its FarmHash fingerprint: the same one as in TensorFlow."""
    return ops.StringToHashBucketFast.apply(input, num_buckets, name=name)


def to_hash_bucket_strong(
    input: TensorLike, num_buckets: int, key: Sequence[int], name: str | None = None
) -> Any:
    """Each string's bucket, by its SipHash under a key of two integers, as in TensorFlow."""
    return ops.StringToHashBucketStrong.apply(input, num_buckets, key, name=name)
