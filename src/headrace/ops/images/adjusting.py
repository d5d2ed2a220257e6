"""Ops that change each image by a setting of its own."""

from __future__ import annotations

from typing import Any

import numpy as np

from headrace.graph.mixed_sizes import HasLazyRule, PerArray
from headrace.graph.op import Spec
from headrace.graph.signature import Attr, In, Out, integer
from headrace.graph.tensor import Tensor
from headrace.kernels import _contrast
from headrace.kernels._views import Views
from headrace.ops.arrays.numbers import lazily_converted
from headrace.values import dtypes, lazy
from headrace.values.columns import Column, Stacked, in_shapes
from headrace.values.lazy import Lazy


class FlipImages(HasLazyRule):
    """Reverses the rows (`axis` -3) or the columns (-2) of the images that are `chosen`.

    There is one choice for all the images, or one for each.
    """

    images = In((*dtypes.NUMBERS, dtypes.bool), group="T")
    chosen = In(dtypes.bool)
    axis = Attr(integer, choices=(-3, -2))
    output = Out()
    touches_items = True

    def infer(self, images: Tensor, chosen: Tensor) -> Spec:
        return images.dtype, images.shape.with_rank_at_least(3)

    def compute(self, images: np.ndarray, chosen: np.ndarray) -> np.ndarray:
        return self.batch(Stacked(images[None]), Stacked(chosen[None])).at(0)

    def batch(self, images: Column, chosen: Column) -> Any:
        return self.batch_lazily(images, chosen)

    def batch_lazily(self, images: Column, chosen: Column) -> Column | None:
        source, choices = lazy.as_lazy(images), chosen.stacked()
        if source is None or choices is None:
            return None
        paired = choices.ndim - 1
        if source.rank - 3 < paired or (source.shapes[:, :paired] != choices.shape[1:]).any():
            shapes = f"{tuple(source.shapes[0].tolist())} and {choices.shape[1:]}"
            raise ValueError(f"shapes {shapes} are not images and settings")
        if not paired:
            return self._flipped(source, choices)
        parts = source.viewed(lambda views: views.parts(source.rank - paired))
        return in_shapes(self._flipped(parts, choices.ravel()).flat(), source.shapes)

    def _flipped(self, source: Lazy, choices: np.ndarray) -> Lazy:
        starts, steps = np.zeros_like(source.shapes), np.ones_like(source.shapes)
        starts[:, self.axis] = np.maximum(source.shapes[:, self.axis] - 1, 0) * choices
        steps[choices, self.axis] = -1
        return source.viewed(lambda views: views.boxes(starts, source.shapes, steps))


class AdjustContrastv2(PerArray):
    """Scales how far each sample is from the mean of its channel."""

    images = In((dtypes.float16, dtypes.float32), group="T")
    contrast_factor = In(dtypes.float32)
    output = Out()

    def infer(self, images: Tensor, contrast_factor: Tensor) -> Spec:
        return images.dtype, images.shape.with_rank_at_least(3)

    def result_dtype(self, dtype: np.dtype) -> np.dtype:
        return np.dtype(np.float32)

    def prepared(self, source: Lazy) -> Lazy:
        return lazily_converted(source, dtypes.float32)

    def fill(self, images: Views, out: Views, factors: np.ndarray) -> None:
        _contrast.adjust(images, out, factors)

    def batch_lazily(self, first: Column, *others: Column) -> Column | None:
        result = super().batch_lazily(first, *others)
        dtype = self.group_dtypes["T"].numpy
        return result and result.changed(lambda samples: samples.astype(dtype, copy=False))
