"""Trading an image's resolution for channels, and back."""

from __future__ import annotations

from headrace import arrays
from headrace.graph.tensor import Tensor
from headrace.nn.layouts import with_channels_last
from headrace.typing import TensorLike

_SWAP_MIDDLE = [0, 1, 3, 2, 4]


def _sizes(images: TensorLike, block_size: int) -> list[Tensor]:
    if block_size < 2:
        raise ValueError(f"block_size must be at least 2, not {block_size}")
    return arrays.unstack(arrays.shape(images), 4)


def space_to_depth(
    input: TensorLike, block_size: int, data_format: str = "NHWC", name: str | None = None
) -> Tensor:
    """Each square of pixels in a batch of images as the channels of one pixel."""

    def gather(images: TensorLike) -> Tensor:
        count, height, width, depth = _sizes(images, block_size)
        rows, columns = height // block_size, width // block_size
        lines = arrays.reshape(images, [count, rows, block_size, columns, block_size * depth])
        blocks = arrays.transpose(lines, _SWAP_MIDDLE)
        return arrays.reshape(blocks, [count, rows, columns, block_size**2 * depth], name)

    return with_channels_last(gather, input, data_format)


def depth_to_space(
    input: TensorLike, block_size: int, data_format: str = "NHWC", name: str | None = None
) -> Tensor:
    """The inverse of `space_to_depth`."""

    def spread(images: TensorLike) -> Tensor:
        count, rows, columns, packed = _sizes(images, block_size)
        depth = packed // block_size**2
        blocks = arrays.reshape(images, [count, rows, columns, block_size, block_size * depth])
        lines = arrays.transpose(blocks, _SWAP_MIDDLE)
        return arrays.reshape(lines, [count, rows * block_size, columns * block_size, depth], name)

    return with_channels_last(spread, input, data_format)
