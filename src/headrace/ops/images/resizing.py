"""Ops that resize images. They take one image, or any number of axes in front of it."""

from __future__ import annotations

from typing import Any

import numpy as np

from headrace.graph import static
from headrace.graph.mixed_sizes import PerArray
from headrace.graph.op import Spec
from headrace.graph.signature import Attr, In, Out, text
from headrace.graph.tensor import Tensor
from headrace.kernels import _resize
from headrace.kernels._formula import Term
from headrace.kernels._views import Views
from headrace.ops.arrays.numbers import lazily_converted
from headrace.values import dtypes
from headrace.values.columns import Column, Shared
from headrace.values.lazy import Lazy


class _Resize(PerArray, abstract=True):
    images = In(dtypes.REALS, group="T")
    size = In(dtypes.int32)
    resized_images = Out()
    packed_axes = 2
    kernel_type: Any
    align_corners: Any = False
    half_pixel_centers: Any = False
    antialias: Any = False

    def infer(self, images: Tensor, size: Tensor) -> Spec:
        if self.align_corners and self.half_pixel_centers:
            raise ValueError("align_corners and half_pixel_centers exclude each other")
        size.shape.assert_is_compatible_with([2])
        shape, sides = images.shape.with_rank_at_least(3), static.known_ints(size) or [None] * 2
        dtype = dtypes.as_dtype(self.result_dtype(images.dtype.numpy))
        return dtype, shape[:-3] + sides + shape[-1:]

    def result_dtype(self, dtype: np.dtype) -> np.dtype:
        return np.dtype(np.float32)

    def result_shapes(self, shapes: np.ndarray, sizes: np.ndarray, *_: Any) -> np.ndarray:
        if not shapes[:, -3:].all():
            shape = tuple(shapes[shapes[:, -3:].min(axis=1).argmin()].tolist())
            raise ValueError(f"expected images that are not empty, but got shape {shape}")
        if sizes.shape[1:] != (2,) or sizes.min() <= 0:
            raise ValueError(f"size must be a positive height and width, not {sizes[0]}")
        resized = shapes.copy()
        resized[:, -3:-1] = sizes
        return resized

    def prepared(self, source: Lazy) -> Lazy:
        # The kernel widens bytes itself, a row at a time, so a cast that is to come is dropped.
        if isinstance(cast := source.formula, Term) and cast.name == "Cast_float32":
            source = Lazy(cast.operands[0], source.shapes)
        return source if source.dtype == np.uint8 else lazily_converted(source, dtypes.float32)

    def batch_lazily(self, first: Column, *others: Column) -> Column | None:
        # The kernel also scales bytes, which spares the floats of `convert_image_dtype`.
        if self.kernel_type != "nearest" and (scaled := _scaled_bytes(first)):
            first, others = scaled[0], (*others, Shared(scaled[1], first.count))
        return super().batch_lazily(first, *others)

    def fill(self, images: Views, out: Views, sizes: np.ndarray, scales: Any = (1,)) -> None:
        grid = self.align_corners, self.half_pixel_centers
        _resize.resize(images, out, self.kernel_type, *grid, self.antialias, scales[0])


def _scaled_bytes(column: Column) -> tuple[Lazy, np.ndarray] | None:
    """The bytes and the number, if the column is still to be worked out as their product."""
    if type(column) is Lazy:
        match column.formula:
            case Term(name="Mul", operands=[Term(name="Cast_float32") as cast, Views() as factors]):
                (samples,), scale = cast.operands, factors.only_item()
                if samples.dtype == np.uint8 and scale is not None:
                    return Lazy(samples, column.shapes), scale
    return None


class _OnGrid(_Resize, abstract=True):
    """The corner pixels of the two grids meet, or their outer edges, or else their first pixels."""

    align_corners = Attr(bool, False)
    half_pixel_centers = Attr(bool, False)


class ResizeBilinear(_OnGrid):
    """Each new pixel mixes the four around it."""

    kernel_type = "bilinear"


class ResizeNearestNeighbor(_OnGrid):
    """Each new pixel copies the nearest. The dtype stays."""

    kernel_type = "nearest"

    def result_dtype(self, dtype: np.dtype) -> np.dtype:
        return dtype

    def prepared(self, source: Lazy) -> Lazy:
        return source


class ResizeBicubic(_OnGrid):
    """Each new pixel mixes the sixteen around it."""

    kernel_type = "bicubic"


class ResizeArea(_Resize):
    """Each new pixel is the mean of the area that it covers."""

    align_corners = Attr(bool, False)
    kernel_type = "area"


class ResizeFiltered(_Resize):
    """TensorFlow's ScaleAndTranslate, with the scale that fits `size` and no translation."""

    kernel_type = Attr(text, "lanczos3", tuple(_resize.FILTERS))
    antialias = Attr(bool, True)
