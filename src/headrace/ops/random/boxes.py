"""Ops that draw a random crop of an image."""

from __future__ import annotations

from typing import Any

import numpy as np

from headrace.graph.op import Spec
from headrace.graph.signature import Attr, In, Out, integer, tuple_of
from headrace.graph.tensor import Tensor
from headrace.kernels import _boxes
from headrace.ops.chunkwise import Chunkwise
from headrace.ops.random.streams import Seeded, seeded_states
from headrace.values import dtypes
from headrace.values.columns import Column, Shared, Stacked, splits_of

_SIZE_TYPES = (dtypes.uint8, dtypes.int8, dtypes.int16, *dtypes.INDICES)


class _BoxSampler(Chunkwise, abstract=True):
    image_size = In(_SIZE_TYPES)
    bounding_boxes = In(dtypes.float32)
    aspect_ratio_range = Attr(tuple_of(float), (0.75, 1.33))
    area_range = Attr(tuple_of(float), (0.05, 1.0))
    max_attempts = Attr(integer, 100)
    use_image_if_no_bounding_boxes = Attr(bool, False)
    begin = size = bboxes = Out()

    def infer(self, image_size: Tensor, boxes: Tensor, *more: Tensor) -> list[Spec]:
        if isinstance(self, Seeded):
            self.open_stream()
        image_size.shape.assert_is_compatible_with([3])
        boxes.shape.assert_is_compatible_with([None, None, 4])
        aspects, areas = self.aspect_ratio_range, self.area_range
        if len(aspects) != 2 or not all(0 < aspect < 1e30 for aspect in aspects):
            raise ValueError(f"aspect_ratio_range must be two positive numbers, not {aspects}")
        if len(areas) != 2 or not all(0 < area <= 1 for area in areas):
            raise ValueError(f"area_range must be two numbers above 0 and up to 1, not {areas}")
        if self.max_attempts <= 0:
            raise ValueError(f"max_attempts must be positive, not {self.max_attempts}")
        return [(image_size.dtype, [3]), (image_size.dtype, [3]), (dtypes.float32, [1, 1, 4])]

    def known_parts(self, *inputs: Any) -> Any:
        return [[None, None, 0], [None, None, -1], [[[None] * 4]]]

    def batch(self, *inputs: Column) -> Any:
        return self.compute_chunk(*inputs)  # The number of boxes may differ between elements.

    def draw(self, states: np.ndarray, image_size: Column, boxes: Column, covered: Column) -> Any:
        sizes, shares = image_size.stacked(), covered.stacked()
        if sizes is None or shares is None:
            return None
        if sizes.shape[1:] != (3,) or sizes[:, :2].min() < 0 or sizes[:, :2].max() >= 2**31 - 1:
            raise ValueError(f"image_size must be a height, a width and a depth, not {sizes[0]}")
        if shares.ndim != 1 or not shares.min() >= 0:
            raise ValueError(f"min_object_covered must be a scalar of 0 or more, not {shares[0]}")
        sides = sizes[:, :2].astype(np.int64, "C")
        found = _boxes.sample(
            states,
            sides,
            *self._objects(boxes),
            np.ascontiguousarray(shares),
            dict(zip(("low", "high"), self.aspect_ratio_range, strict=True)),
            dict(zip(("low", "high"), self.area_range, strict=True)),
            self.max_attempts,
        )
        begin, size = np.zeros(sizes.shape, np.int64), np.full(sizes.shape, -1)
        begin[:, :2], size[:, :2] = found[:, :2], found[:, 2:] - found[:, :2]
        fractions = np.divide(found.reshape((-1, 2, 2)), sides[:, None], dtype=np.float32)
        results = (
            begin.astype(sizes.dtype),
            size.astype(sizes.dtype),
            fractions.reshape(-1, 1, 1, 4),
        )
        return [Stacked(result) for result in results]

    def _objects(self, boxes: Column) -> tuple[np.ndarray, np.ndarray]:
        """All elements' boxes as rows, and where those of each start."""
        whole = boxes.stacked()
        parts: list[Any] = [value[None] for value in boxes.values()] if whole is None else [whole]
        if any(part.ndim != 4 or part.shape[3] != 4 for part in parts):
            raise ValueError("bounding_boxes must have the shape (batch, boxes, 4)")
        counts = np.repeat([part[0].size // 4 for part in parts], len(parts[0]))
        objects = np.concatenate([part.reshape((-1, 4)) for part in parts])
        if not (objects.min(initial=0) >= 0 and objects.max(initial=0) <= 1):
            raise ValueError("the coordinates of bounding_boxes must be from 0 to 1")
        if not (self.use_image_if_no_bounding_boxes or counts.all()):
            raise ValueError("there are no boxes; set use_image_if_no_bounding_boxes to allow that")
        return np.ascontiguousarray(objects), splits_of(counts)


class SampleDistortedBoundingBoxV2(Seeded, _BoxSampler):
    """A random box that covers enough of some object: as `Slice` takes it, and in fractions."""

    min_object_covered = In(dtypes.float32)

    def compute_chunk(self, image_size: Column, boxes: Column, covered: Column) -> Any:
        return self.draw(self.own_states(boxes.count), image_size, boxes, covered)


class SampleDistortedBoundingBox(Seeded, _BoxSampler):
    """SampleDistortedBoundingBoxV2, with `min_object_covered` as an attribute."""

    min_object_covered = Attr(float, 0.1)

    def compute_chunk(self, image_size: Column, boxes: Column) -> Any:
        covered = Shared(np.array(self.min_object_covered, np.float32), boxes.count)
        return self.draw(self.own_states(boxes.count), image_size, boxes, covered)


class StatelessSampleDistortedBoundingBox(_BoxSampler):
    """SampleDistortedBoundingBoxV2 as a function of `seed`."""

    min_object_covered = In(dtypes.float32)
    seed = In(dtypes.INDICES)

    def compute_chunk(
        self, image_size: Column, boxes: Column, covered: Column, seeds: Column
    ) -> Any:
        return self.draw(seeded_states(seeds), image_size, boxes, covered)
