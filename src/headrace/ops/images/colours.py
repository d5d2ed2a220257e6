"""Ops that change each pixel by itself: its hue, its saturation or its colour space."""

from __future__ import annotations

from typing import Any

import numpy as np

from headrace.graph.mixed_sizes import ByLazyRule
from headrace.graph.op import Spec
from headrace.graph.signature import In, Out
from headrace.graph.tensor import Tensor
from headrace.ops.chunkwise import scalars_of
from headrace.ops.images.floats import as_floats, in_dtype
from headrace.values import dtypes, lazy
from headrace.values.columns import Column, Stacked, in_shapes


class _OnPixels(ByLazyRule, abstract=True):
    images = In(dtypes.FLOATS, prefer=dtypes.float32)
    output = Out()
    least_rank = 1

    def infer(self, images: Tensor, *amount: Tensor) -> Spec:
        images.shape.with_rank_at_least(self.least_rank)[-1:].assert_is_compatible_with([3])
        return images.dtype, images.shape

    def amounts(self, given: Column) -> Any:
        """A float32 for each element."""
        return scalars_of(given, "the amount")

    def batch_lazily(self, images: Column, *amount: Column) -> Column | None:
        if (source := lazy.as_lazy(images)) is None:
            return None
        if source.rank < self.least_rank or (source.shapes[:, -1] != 3).any():
            raise ValueError(f"expected images of 3 channels, but got shape {source.shapes[0]}")
        amounts: Any = lazy.all_lazy([Stacked(self.amounts(each)) for each in amount])
        operands: Any = lazy.broadcast([as_floats(source), *amounts])
        # It is worked out at once, since a later view might part the channels of a pixel.
        changed: Any = lazy.applied(self.op_type, operands)
        return in_dtype(in_shapes(changed.flat(), source.shapes), source.dtype)


class RGBToHSV(_OnPixels):
    """Each pixel's hue, saturation and value, from 0 to 1."""


class HSVToRGB(_OnPixels):
    """Each pixel's red, green and blue, from its hue, saturation and value."""


class AdjustHue(_OnPixels):
    """Turns each pixel's hue by `delta`, of which 1 is a whole turn."""

    images = In((dtypes.float16, dtypes.float32))
    delta = In(dtypes.float32)
    least_rank = 3

    def amounts(self, given: Column) -> Any:
        turns = super().amounts(given)
        if not np.isfinite(turns).all():
            raise ValueError("delta must be finite")
        return np.where(np.abs(turns) > 1, np.fmod(turns, 1), turns)


class AdjustSaturation(_OnPixels):
    """Scales each pixel's saturation, up to full."""

    images = In((dtypes.float16, dtypes.float32))
    scale = In(dtypes.float32)
    least_rank = 3
