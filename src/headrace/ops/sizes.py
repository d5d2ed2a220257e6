"""Room for results whose size the input declares, within the limit on one value's size."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from headrace import errors, limits
from headrace.values.columns import Column, Listed, Stacked


def check_size(what: str, shape: Sequence[int], item_bytes: int, row: int = 0) -> None:
    """Refuse a shape past `limits.max_record_bytes`. `row` is the input at fault."""
    if (size := math.prod(shape) * item_bytes) > limits.max_record_bytes:
        raise errors.ResourceExhaustedError(
            f"{what} of shape {tuple(shape)} takes {size} bytes, "
            f"and limits.max_record_bytes is {limits.max_record_bytes}"
        ).at_row(row)


def new_images(shapes: Sequence[tuple[int, ...]], dtype: np.dtype) -> Column:
    """A column of contiguous arrays to fill."""
    largest = max(distinct := set(shapes), key=math.prod)
    check_size("an image", largest, dtype.itemsize, shapes.index(largest))
    if len(distinct) == 1:
        return Stacked(np.empty((len(shapes), *largest), dtype))
    return Listed([np.empty(shape, dtype) for shape in shapes])
