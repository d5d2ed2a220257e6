"""Sizes of images: Python integers where they are known, and int32 tensors where they are not."""

from __future__ import annotations

from typing import Any

from headrace import arrays, ops
from headrace.graph.conversion import to_tensor
from headrace.graph.tensor import Tensor
from headrace.values import dtypes


def with_pixels(image: Any) -> Tensor:
    """An image or any batch of them. One that is known to be empty is refused."""
    image = to_tensor(image)
    if image.shape.with_rank_at_least(3).rank and 0 in image.shape.as_list()[-3:]:
        raise ValueError(f"an image must not be empty, but the shape is {image.shape}")
    return image


def as_images(image: Any) -> Tensor:
    """One image or a batch of them, with a static rank. A tensor without one is one image."""
    image = to_tensor(image)
    if image.shape.rank is None:
        return arrays.ensure_shape(image, [None] * 3)
    if image.shape.rank not in (3, 4):
        raise ValueError(f"an image has 3 axes and a batch has 4, but the shape is {image.shape}")
    return with_pixels(image)


def sides_of(image: Tensor) -> list[Any]:
    """The height and the width."""
    return [
        arrays.shape(image)[axis] if image.shape[axis] is None else image.shape[axis]
        for axis in (-3, -2)
    ]


def as_sizes(*sizes: Any) -> list[Any]:
    """The user's sizes in a form that can be mixed with those of an image."""
    return [arrays.cast(size, dtypes.int32) if isinstance(size, Tensor) else size for size in sizes]


def at_least_zero(size: Any) -> Any:
    """The size, or 0 if it is negative."""
    return ops.Maximum.apply(size, 0) if isinstance(size, Tensor) else max(size, 0)


def require(holds: Any, message: str) -> None:
    """Raise ValueError now if a plain condition fails, or check a tensor when it runs."""
    if isinstance(holds, Tensor):
        ops.Assert.apply(holds, [message])
    elif not holds:
        raise ValueError(message)
