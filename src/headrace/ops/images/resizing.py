"""Ops that resize images. They take one image, or any number of axes in front of it."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from headrace.graph import static
from headrace.graph.op import Op, Spec
from headrace.graph.signature import Attr, In, Out, text
from headrace.graph.tensor import Tensor
from headrace.kernels import _pixels
from headrace.ops.images import taps
from headrace.ops.images.taps import Axis, Taps
from headrace.values import dtypes
from headrace.values.columns import Column, Stacked
from headrace.values.dtypes import DType


def as_batch(images: np.ndarray) -> np.ndarray:
    """The images with one axis in front, contiguous as the kernels take them."""
    shape = (math.prod(images.shape[:-3]), *images.shape[-3:])
    return np.ascontiguousarray(images).reshape(shape)


def pick_pixels(images: np.ndarray, rows: np.ndarray, columns: np.ndarray, out: np.ndarray) -> None:
    """Copy some rows and columns of a batch: the same ones of all images, or each one's own."""
    tables = [
        np.broadcast_to(each, (len(images), each.shape[-1])).copy() for each in (rows, columns)
    ]
    _pixels.pick(images.view(np.uint8), tables[0], tables[1], out.view(np.uint8))


class _Resize(Op, abstract=True):
    images = In(dtypes.REALS, group="T")
    size = In(dtypes.int32)
    resized_images = Out()
    align_corners: Any = False
    half_pixel_centers: Any = False

    def resample(self, images: np.ndarray, rows: Axis, columns: Axis, out: np.ndarray) -> None:
        """Fill a batch of resized images."""
        raise NotImplementedError

    def result_dtype(self) -> DType:
        return dtypes.float32

    def infer(self, images: Tensor, size: Tensor) -> Spec:
        if self.align_corners and self.half_pixel_centers:
            raise ValueError("align_corners and half_pixel_centers exclude each other")
        size.shape.assert_is_compatible_with([2])
        shape = images.shape.with_rank_at_least(3)
        return self.result_dtype(), shape[:-3] + (static.known_ints(size) or [None] * 2) + shape[
            -1:
        ]

    def compute(self, images: np.ndarray, size: np.ndarray) -> np.ndarray:
        out = np.empty(_resized_shape(images, size), self.result_dtype().numpy)
        self._fill(images, out)
        return out

    def batch(self, images: Column, size: Column) -> Column | None:
        if (same_size := size.uniform()) is None:
            return None
        if (whole := images.stacked()) is not None:
            return Stacked(self.compute(whole, same_size)) if whole.ndim > 3 else None
        sources = images.values()
        shapes = {_resized_shape(source, same_size) for source in sources}
        if len(shapes) > 1:
            return None
        out = np.empty((images.count, *shapes.pop()), self.result_dtype().numpy)
        for source, target in zip(sources, out, strict=True):
            self._fill(source, target)
        return Stacked(out)

    def _fill(self, images: np.ndarray, out: np.ndarray) -> None:
        grid = self.align_corners, self.half_pixel_centers
        rows, columns = (Axis(images.shape[axis], out.shape[axis], *grid) for axis in (-3, -2))
        if images.dtype != np.uint8:
            images = images.astype(out.dtype, copy=False)
        self.resample(as_batch(images), rows, columns, as_batch(out))


def _resized_shape(images: np.ndarray, size: np.ndarray) -> tuple[int, ...]:
    if images.ndim < 3 or 0 in images.shape[-3:]:
        raise ValueError(f"expected images that are not empty, but got shape {images.shape}")
    if size.shape != (2,) or min(size.tolist()) <= 0:
        raise ValueError(f"size must be a positive height and width, not {size}")
    return (*images.shape[:-3], *size.tolist(), images.shape[-1])


def _weighed(images: np.ndarray, axis: int, chosen: Taps, out: Any = None) -> np.ndarray:
    """A batch that is resized along one axis."""
    before, after, size = images.shape[:axis], images.shape[axis + 1 :], len(chosen.indices)
    out = np.empty((*before, size, *after), np.float32) if out is None else out
    source, target = (
        each.reshape((math.prod(before), each.shape[axis], math.prod(after)))
        for each in (images, out)
    )
    _pixels.weigh(source, chosen.indices, chosen.weights, target)
    return out


class _OnGrid(_Resize, abstract=True):
    """The corner pixels of the two grids meet, or their outer edges, or else their first pixels."""

    align_corners = Attr(bool, False)
    half_pixel_centers = Attr(bool, False)


class ResizeBilinear(_OnGrid):
    """Each new pixel mixes the four around it."""

    def resample(self, images: np.ndarray, rows: Axis, columns: Axis, out: np.ndarray) -> None:
        if images.shape == out.shape:
            out[...] = images
        else:
            _pixels.bilinear(images, *taps.linear(rows), *taps.linear(columns), out)


class ResizeNearestNeighbor(_OnGrid):
    """Each new pixel copies the nearest. The dtype stays."""

    def result_dtype(self) -> DType:
        return self.group_dtypes["T"]

    def resample(self, images: np.ndarray, rows: Axis, columns: Axis, out: np.ndarray) -> None:
        pick_pixels(images, taps.nearest(rows), taps.nearest(columns), out)


class ResizeBicubic(_OnGrid):
    """Each new pixel mixes the sixteen around it."""

    def resample(self, images: np.ndarray, rows: Axis, columns: Axis, out: np.ndarray) -> None:
        _weighed(_weighed(images, 1, taps.cubic(rows)), 2, taps.cubic(columns), out)


class ResizeArea(_Resize):
    """Each new pixel is the mean of the area that it covers."""

    align_corners = Attr(bool, False)

    def resample(self, images: np.ndarray, rows: Axis, columns: Axis, out: np.ndarray) -> None:
        _weighed(_weighed(images, 2, taps.area(columns)), 1, taps.area(rows), out)
        out *= 1 / (rows.scale * columns.scale)


class ResizeFiltered(_Resize):
    """TensorFlow's ScaleAndTranslate, with the scale that fits `size` and no translation."""

    kernel_type = Attr(text, "lanczos3", tuple(taps.FILTERS))
    antialias = Attr(bool, True)

    def resample(self, images: np.ndarray, rows: Axis, columns: Axis, out: np.ndarray) -> None:
        down, across = (
            taps.filtered(axis, self.kernel_type, self.antialias) for axis in (rows, columns)
        )
        _weighed(_weighed(images, 1, down), 2, across, out)
