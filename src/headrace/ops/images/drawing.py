"""Ops that draw the outlines of boxes on images."""

from __future__ import annotations

import numpy as np

from headrace.graph.mixed_sizes import ByLazyRule
from headrace.graph.op import Spec
from headrace.graph.signature import In, Out
from headrace.graph.tensor import Tensor
from headrace.kernels import _boxes
from headrace.values import dtypes, lazy
from headrace.values.columns import Column, places_in_rows, splits_of

_COLOURS = np.array([
    [1, 1, 0], [0, 0, 1], [1, 0, 0], [0, 1, 0], [0.5, 0, 0.5],
    [0.5, 0.5, 0], [0.5, 0, 0], [0, 0, 0.5], [0, 1, 1], [1, 0, 1],
])  # fmt: skip


class DrawBoundingBoxes(ByLazyRule):
    """The images with the outlines of their boxes, which take ten colours in turn."""

    images = In((dtypes.float16, dtypes.float32))
    boxes = In(dtypes.float32)
    output = Out()

    def infer(self, images: Tensor, boxes: Tensor, *colours: Tensor) -> Spec:
        boxes.shape.assert_is_compatible_with([images.shape.with_rank(4)[0], None, 4])
        return images.dtype, images.shape.with_rank(4)

    def batch_lazily(self, images: Column, boxes: Column, *colours: Column) -> Column | None:
        source, corners = lazy.as_lazy(images), lazy.as_lazy(boxes)
        tables = [np.asarray(column.stacked()) for column in colours]
        if source is None or corners is None or any(not table.ndim for table in tables):
            return None
        if source.rank != 4 or not np.isin(source.shapes[:, 3], (1, 3, 4)).all():
            raise ValueError("expected a batch of images of 1, 3 or 4 channels")
        counts, depths = source.shapes[:, 0], source.shapes[:, 3]
        if (
            corners.rank != 3
            or (corners.shapes[:, 0] != counts).any()
            or (corners.shapes[:, 2] != 4).any()
        ):
            raise ValueError("boxes must have the shape (images, boxes, 4)")
        if tables and (tables[0].ndim != 3 or tables[0].shape[2] < depths.max()):
            raise ValueError("colors must be a matrix with at least the channels of the images")
        table = tables[0] if tables and tables[0].size else _default_colours(depths)
        splits = splits_of(corners.shapes[:, 1].repeat(counts))
        owners = np.arange(source.count).repeat(counts * corners.shapes[:, 1])
        chosen = table[owners, places_in_rows(splits) % table.shape[1]].astype(source.dtype, "C")
        result, out = lazy.empty(source.shapes, source.dtype)
        source.write_to(out)
        _boxes.outline(out.parts(3), corners.flat().reshape((-1, 4)), splits, chosen.view(np.uint8))
        return result


class DrawBoundingBoxesV2(DrawBoundingBoxes):
    """DrawBoundingBoxes, with the rows of `colors` in turn."""

    colors = In(dtypes.float32)


def _default_colours(depths: np.ndarray) -> np.ndarray:
    """An opaque table for each element. On a grey image all boxes are white."""
    table = np.ones((len(depths), len(_COLOURS), 4), np.float32)
    table[depths > 1, :, :3] = _COLOURS
    return table
