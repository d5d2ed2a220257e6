"""File names for the input producers."""

from __future__ import annotations

from headrace.arrays import constant, get_static_value
from headrace.graph.tensor import Tensor
from headrace.io import gfile
from headrace.typing import TensorLike
from headrace.values import dtypes
from headrace.values.names import unsupported


def match_filenames_once(pattern: TensorLike, name: str | None = None) -> Tensor:
    """The names that match one pattern or several. They are looked up now, and not in a run."""
    patterns = get_static_value(pattern)
    if patterns is None:
        raise unsupported("match_filenames_once", "a pattern that is known only in a run")
    return constant(gfile.glob(patterns), dtypes.string, name=name or "matching_filenames")
