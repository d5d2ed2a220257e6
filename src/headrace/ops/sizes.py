"""Refuses a result whose declared size is past the limit, before any memory is taken."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from headrace import errors, limits


def check_size(what: str, shape: Sequence[int], item_bytes: int, row: int = 0) -> None:
    """Refuse a shape past `limits.max_record_bytes`. `row` is the input at fault."""
    if (size := math.prod(shape) * item_bytes) > limits.max_record_bytes:
        raise errors.ResourceExhaustedError(
            f"{what} of shape {tuple(shape)} takes {size} bytes, "
            f"and limits.max_record_bytes is {limits.max_record_bytes}"
        ).at_row(row)


def check_largest(what: str, shapes: np.ndarray, item_bytes: int) -> None:
    """`check_size` for the largest row of a table of shapes."""
    row = int(shapes.prod(axis=1, dtype=np.float64).argmax())
    check_size(what, shapes[row].tolist(), item_bytes, row)
