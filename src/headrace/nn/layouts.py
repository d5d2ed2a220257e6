"""The order of a batch of images' axes, and settings that have a number for each axis."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

from headrace import arrays
from headrace.graph.tensor import Tensor
from headrace.typing import TensorLike

Steps: TypeAlias = int | Sequence[int] | None


def axis_order(data_format: str | None) -> list[int]:
    """Which axes are the batch, the rows, the columns and the channels."""
    if data_format not in (None, "NHWC", "NCHW"):
        raise ValueError(f"data_format must be 'NHWC' or 'NCHW', not {data_format!r}")
    return [0, 2, 3, 1] if data_format == "NCHW" else [0, 1, 2, 3]


def for_each_axis(name: str, steps: Any, data_format: str | None) -> list[int]:
    """One, two or four numbers as four, with the channels' last."""
    given = [1] if steps is None else list(steps) if hasattr(steps, "__len__") else [steps]
    if len(given) not in (1, 2, 4):
        raise ValueError(f"{name} must have 1, 2 or 4 numbers, not {given}")
    if len(given) == 4:
        return [given[axis] for axis in axis_order(data_format)]
    return [1, given[0], given[-1], 1]


def with_channels_last(
    function: Callable[[TensorLike], Tensor], images: TensorLike, data_format: str | None
) -> Tensor:
    """Apply a function that wants the channels last, and give its result in `data_format`."""
    order = axis_order(data_format)
    if data_format != "NCHW":
        return function(images)
    return arrays.transpose(function(arrays.transpose(images, order)), [0, 3, 1, 2])
