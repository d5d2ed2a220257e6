"""The string functions at the top level."""

from headrace.strings import as_string

__all__ = ["as_string"]
