"""The three kinds of list that a Feature can hold, and the names that features go by."""

from headrace.values import dtypes

KIND_OF = {dtypes.string: 1, dtypes.float32: 2, dtypes.int64: 3}
"""Each dtype's field number in a Feature."""

KIND_NAMES = ("no list", "a bytes_list", "a float_list", "an int64_list", "a list of unknown kind")


def encoded_name(name: str | bytes) -> bytes:
    """A feature's name as records hold it."""
    if not isinstance(name, str | bytes):
        raise TypeError(f"a feature's name must be a string, not {name!r}")
    return name if isinstance(name, bytes) else name.encode(errors="surrogateescape")


def decoded_name(name: bytes) -> str:
    """The inverse of `encoded_name`, for any bytes."""
    return name.decode(errors="surrogateescape")
