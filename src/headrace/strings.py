"""Functions on string tensors, as in `tf.strings`."""

from __future__ import annotations

from typing import Any

from headrace import ops
from headrace.values.names import missing_names

__all__ = ["length"]

__getattr__ = missing_names(__name__)


def length(input: Any, unit: str = "BYTE", name: str | None = None) -> Any:
    """Each string's length, in "BYTE" or "UTF8_CHAR"."""
    return ops.StringLength.apply(input, unit=unit, name=name)
