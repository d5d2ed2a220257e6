"""Ops that change each image by a setting of its own."""

from __future__ import annotations

import numpy as np

from headrace.graph.op import Op, Spec
from headrace.graph.signature import Attr, In, Out, integer
from headrace.graph.tensor import Tensor
from headrace.ops.images.resizing import as_batch, pick_pixels
from headrace.values import dtypes
from headrace.values.columns import Column, Stacked


class _PerImage(Op, abstract=True):
    """Takes images, and one setting for them all or one for each."""

    output = Out()

    def changed(self, images: np.ndarray, settings: np.ndarray) -> np.ndarray:
        """The result for a batch, which is not empty, and a vector of settings."""
        raise NotImplementedError

    def infer(self, images: Tensor, setting: Tensor) -> Spec:
        return images.dtype, images.shape.with_rank_at_least(3)

    def compute(self, images: np.ndarray, setting: np.ndarray) -> np.ndarray:
        if images.ndim < 3 or setting.shape != images.shape[:-3][: setting.ndim]:
            raise ValueError(
                f"shapes {images.shape} and {setting.shape} are not images and settings"
            )
        if not images.size:
            return images
        batch = as_batch(images)
        return self.changed(batch, setting.repeat(len(batch) // setting.size)).reshape(images.shape)

    def batch(self, images: Column, setting: Column) -> Column | None:
        whole, settings = images.stacked(), setting.stacked()
        if whole is None or settings is None or whole.ndim < 4:
            return None
        return Stacked(self.compute(whole, settings))


class FlipImages(_PerImage):
    """Reverses the rows (`axis` -3) or the columns (-2) of the images that are `chosen`."""

    images = In((*dtypes.NUMBERS, dtypes.bool), group="T")
    chosen = In(dtypes.bool)
    axis = Attr(integer, choices=(-3, -2))

    def changed(self, images: np.ndarray, settings: np.ndarray) -> np.ndarray:
        order = {axis: np.arange(images.shape[axis]) for axis in (-3, -2)}
        order[self.axis] = np.where(settings[:, None], order[self.axis][::-1], order[self.axis])
        out = np.empty(images.shape, images.dtype)
        pick_pixels(images, order[-3], order[-2], out)
        return out


class AdjustContrastv2(_PerImage):
    """Scales how far each sample is from the mean of its channel."""

    images = In((dtypes.float16, dtypes.float32), group="T")
    contrast_factor = In(dtypes.float32)

    def changed(self, images: np.ndarray, settings: np.ndarray) -> np.ndarray:
        count, height, width, channels = images.shape
        samples = images.astype(np.float32, copy=False)
        sums = _folded_sums(samples.reshape((count, -1, channels)))
        means = sums * (1 / np.float32(height * width))
        # NumPy is slow to broadcast along an axis as short as that of the channels.
        row_of_means = np.tile(means, width)
        out = samples.reshape((count, height, -1)) - row_of_means
        out *= settings[:, None, None]
        out += row_of_means
        return out.astype(images.dtype, copy=False)


def _folded_sums(pixels: np.ndarray) -> np.ndarray:
    """Sums along axis 1 in TensorFlow's order: the back half is added to the front, over again."""
    while (count := pixels.shape[1]) > 1:
        back = count // 2
        front = pixels[:, : count - back].copy()
        front[:, :back] += pixels[:, count - back :]
        pixels = front
    return pixels
