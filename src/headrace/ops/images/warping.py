"""Ops that read images between their pixels: projective transforms, and crops of any size."""

from __future__ import annotations

from typing import Any

import numpy as np

from headrace import errors
from headrace.graph import static
from headrace.graph.mixed_sizes import ByLazyRule
from headrace.graph.op import Spec
from headrace.graph.signature import Attr, In, Out, text
from headrace.graph.tensor import Tensor
from headrace.kernels import _resize, _warps
from headrace.ops.arrays.numbers import lazily_converted
from headrace.ops.chunkwise import rows_of, scalars_of
from headrace.ops.images.floats import as_bytes_or_float32, in_dtype
from headrace.ops.sizes import check_largest
from headrace.values import dtypes, lazy
from headrace.values.columns import Column, Listed, places_in_rows, splits_of
from headrace.values.lazy import Lazy


def _result_shapes(source: Lazy, sides: Column, name: str) -> np.ndarray:
    """The shapes of batches of images, at each element's height and width."""
    if source.rank != 4:
        raise ValueError(f"expected a batch of images, but got shape {source.shapes[0]}")
    given: Any = sides.stacked()
    if given is None or given.shape[1:] != (2,) or given.min() <= 0:
        raise ValueError(f"{name} must be a positive height and width, not {sides.at(0)}")
    shapes = source.shapes.copy()
    shapes[:, 1:3] = given
    return shapes


def _known_sides(sides: Tensor) -> list[int | None]:
    sides.shape.assert_is_compatible_with([2])
    return static.known_ints(sides) or [None, None]


class ImageProjectiveTransformV2(ByLazyRule):
    """Warps each image by a row `a0 a1 a2 b0 b1 b2 c0 c1`, or all images by one.

    The result's pixel (x, y) is read at `(a0 x + a1 y + a2, b0 x + b1 y + b2) / (c0 x + c1 y + 1)`.
    """

    images = In((dtypes.uint8, *dtypes.INDICES, *dtypes.FLOATS))
    transforms = In(dtypes.float32)
    output_shape = In(dtypes.int32)
    interpolation = Attr(text, choices=("NEAREST", "BILINEAR"))
    fill_mode = Attr(text, "CONSTANT", tuple(_warps.EDGES))
    transformed_images = Out()

    def infer(self, images: Tensor, transforms: Tensor, sides: Tensor, *fill: Tensor) -> Spec:
        shape = images.shape.with_rank(4)
        return images.dtype, [shape[0], *_known_sides(sides), shape[3]]

    def batch_lazily(self, images: Column, transforms: Column, sides: Column, *fill: Column) -> Any:
        source = lazy.as_lazy(images)
        if source is None or type(transforms := lazy.settled(transforms)) is Listed:
            return None
        shapes = _result_shapes(source, sides, "output_shape")
        check_largest("an image", shapes[:, 1:], source.dtype.itemsize)
        rows, splits = rows_of(transforms, "transforms", 2)
        counts, several = shapes[:, 0], np.diff(splits) != 1
        if rows.shape[1] != 8 or (several & (np.diff(splits) != counts)).any():
            raise ValueError("transforms must have a row of 8 numbers for each image, or for all")
        chosen = splits[:-1].repeat(counts) + places_in_rows(splits_of(counts)) * several.repeat(
            counts
        )
        bilinear = self.interpolation == "BILINEAR"
        samples = as_bytes_or_float32(source) if bilinear else source
        fillers: Any = scalars_of(fill[0], "fill_value") if fill else np.zeros(source.count)
        fillers = fillers.astype(source.dtype).astype(samples.dtype).repeat(counts)
        result, out = lazy.empty(shapes, samples.dtype)
        each = np.ascontiguousarray(rows[chosen])
        _warps.project(
            samples.views(2).parts(3), out.parts(3), each, fillers, bilinear, self.fill_mode
        )
        return in_dtype(result, source.dtype)


class ImageProjectiveTransformV3(ImageProjectiveTransformV2):
    """ImageProjectiveTransformV2, with a value other than 0 for what lies outside the image."""

    fill_value = In(dtypes.float32)


class CropAndResize(ByLazyRule):
    """Each box of the image that its `box_ind` names, at `crop_size`, as float32."""

    image = In(dtypes.REALS)
    boxes = In(dtypes.float32)
    box_ind = crop_size = In(dtypes.int32)
    method = Attr(text, "bilinear", ("bilinear", "nearest"))
    extrapolation_value = Attr(float, 0)
    crops = Out()

    def infer(self, image: Tensor, boxes: Tensor, indices: Tensor, sides: Tensor) -> Spec:
        count = (
            boxes.shape.merge_with([indices.shape.with_rank(1)[0], 4])[0]
            if boxes.shape.rank != 1
            else 0
        )
        return dtypes.float32, [count, *_known_sides(sides), image.shape.with_rank(4)[3]]

    def batch_lazily(self, image: Column, boxes: Column, box_ind: Column, sides: Column) -> Any:
        source, given = lazy.as_lazy(image), [lazy.settled(each) for each in (boxes, box_ind)]
        if source is None or any(type(column) is Listed for column in given):
            return None
        shapes = _result_shapes(source, sides, "crop_size")
        (corners, splits), (indices, index_splits) = (
            rows_of(given[0], "boxes"),
            rows_of(given[1], "box_ind", 1),
        )
        if (len(corners) and corners.shape[1:] != (4,)) or not np.array_equal(splits, index_splits):
            raise ValueError("boxes must have a row of 4 numbers for each index")
        corners, counts = np.ascontiguousarray(corners).reshape((-1, 4)), np.diff(splits)
        if not np.isfinite(corners).all() or not source.shapes[:, 1:3].all():
            raise ValueError("the boxes must be finite, and the images not empty")
        if ((indices < 0) | (indices >= source.shapes[:, 0].repeat(counts))).any():
            raise errors.OutOfRangeError(f"{self.op_type}: box_ind names an image past the batch")
        shapes[:, 0] = counts
        check_largest("a batch of crops", shapes, 4)
        result, out = lazy.empty(shapes, np.dtype(np.float32))
        owners = splits_of(source.shapes[:, 0])[:-1].repeat(counts) + indices
        if self.method == "nearest":
            source = lazily_converted(source, dtypes.float32)
        images = as_bytes_or_float32(source).views(2).parts(3).take(owners)
        if shapes.all(axis=1).any():
            _resize.crop(images, out.parts(3), corners, self.method, self.extrapolation_value)
        return result
