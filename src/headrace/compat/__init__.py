"""Conversions between bytes and text, and both versions of the API, as in `tf.compat`."""

from __future__ import annotations

import os
from importlib import import_module
from types import ModuleType
from typing import Any

from headrace.values.names import missing_name

__all__ = ["as_bytes", "as_str", "as_str_any", "as_text", "dimension_value", "path_to_str"]


def as_bytes(bytes_or_text: bytes | bytearray | str, encoding: str = "utf-8") -> bytes:
    """Bytes as they are, and text encoded."""
    if isinstance(bytes_or_text, bytes | bytearray):
        return bytes(bytes_or_text)
    return as_text(bytes_or_text).encode(encoding)


def as_text(bytes_or_text: bytes | str, encoding: str = "utf-8") -> str:
    """Text as it is, and bytes decoded."""
    if not isinstance(bytes_or_text, bytes | str):
        raise TypeError(f"expected bytes or text, but got {bytes_or_text!r}")
    return bytes_or_text if isinstance(bytes_or_text, str) else bytes_or_text.decode(encoding)


def as_str(bytes_or_text: bytes | str, encoding: str = "utf-8") -> str:
    """Text as it is, and bytes decoded, as in `as_text`."""
    return as_text(bytes_or_text, encoding)


def as_str_any(value: Any, encoding: str = "utf-8") -> str:
    """`str(value)`, except that bytes are decoded."""
    return as_text(value, encoding) if isinstance(value, bytes) else str(value)


def path_to_str(path: Any) -> Any:
    """A path object as text, and anything else as it is."""
    return os.fsdecode(path) if isinstance(path, os.PathLike) else path


def dimension_value(dimension: Any) -> int | None:
    """A size from a TensorShape or from its `dims`, as a plain integer or None."""
    return getattr(dimension, "value", dimension)


def __dir__() -> list[str]:
    return [*__all__, "v1", "v2"]


def __getattr__(name: str) -> Any:
    if name not in ("v1", "v2"):
        raise missing_name(__name__, name)
    return import_module(f"{__name__}.{name}")
