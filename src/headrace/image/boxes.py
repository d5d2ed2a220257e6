"""Boxes on images: (top, left, bottom, right), as fractions of the height and the width."""

from __future__ import annotations

import math
from collections.abc import Sequence

from headrace import ops
from headrace.graph.tensor import Tensor
from headrace.typing import TensorLike


def sample_distorted_bounding_box(
    image_size: TensorLike,
    bounding_boxes: TensorLike,
    seed: int | None = 0,
    min_object_covered: TensorLike = 0.1,
    aspect_ratio_range: Sequence[float] | None = None,
    area_range: Sequence[float] | None = None,
    max_attempts: int | None = None,
    use_image_if_no_bounding_boxes: bool | None = None,
    name: str | None = None,
) -> tuple[Tensor, Tensor, Tensor]:
    """A random crop that covers `min_object_covered` of one of the boxes, or else the whole image.

    Gives `begin` and `size` for `slice`, and the crop as a box. By default its width is 0.75 to
    1.33 of its height, and its area 0.05 to 1 of the image's. A seed of 0 is no seed.
    """
    return ops.SampleDistortedBoundingBoxV2.apply(
        image_size,
        bounding_boxes,
        min_object_covered,
        seed=seed,
        aspect_ratio_range=aspect_ratio_range,
        area_range=area_range,
        max_attempts=max_attempts,
        use_image_if_no_bounding_boxes=use_image_if_no_bounding_boxes,
        name=name,
    )


def stateless_sample_distorted_bounding_box(
    image_size: TensorLike,
    bounding_boxes: TensorLike,
    seed: TensorLike,
    min_object_covered: TensorLike = 0.1,
    aspect_ratio_range: Sequence[float] | None = None,
    area_range: Sequence[float] | None = None,
    max_attempts: int | None = None,
    use_image_if_no_bounding_boxes: bool | None = None,
    name: str | None = None,
) -> tuple[Tensor, Tensor, Tensor]:
    """Like `sample_distorted_bounding_box`, but the same for the same pair `seed`."""
    return ops.StatelessSampleDistortedBoundingBox.apply(
        image_size,
        bounding_boxes,
        min_object_covered,
        seed,
        aspect_ratio_range=aspect_ratio_range,
        area_range=area_range,
        max_attempts=max_attempts,
        use_image_if_no_bounding_boxes=use_image_if_no_bounding_boxes,
        name=name,
    )


def non_max_suppression(
    boxes: TensorLike,
    scores: TensorLike,
    max_output_size: TensorLike,
    iou_threshold: TensorLike = 0.5,
    score_threshold: TensorLike = -math.inf,
    name: str | None = None,
) -> Tensor:
    """The indices of boxes by falling score, without any that overlaps a better one too much."""
    return ops.NonMaxSuppressionV3.apply(
        boxes, scores, max_output_size, iou_threshold, score_threshold, name=name
    )


def non_max_suppression_with_scores(
    boxes: TensorLike,
    scores: TensorLike,
    max_output_size: TensorLike,
    iou_threshold: TensorLike = 0.5,
    score_threshold: TensorLike = -math.inf,
    soft_nms_sigma: TensorLike = 0.0,
    name: str | None = None,
) -> tuple[Tensor, Tensor]:
    """`non_max_suppression` and the scores. With a sigma above 0, overlap only lowers a score."""
    return ops.NonMaxSuppressionV5.apply(
        boxes, scores, max_output_size, iou_threshold, score_threshold, soft_nms_sigma, name=name
    )[:2]


def crop_and_resize(
    image: TensorLike,
    boxes: TensorLike,
    box_indices: TensorLike,
    crop_size: TensorLike,
    method: str = "bilinear",
    extrapolation_value: float = 0.0,
    name: str | None = None,
) -> Tensor:
    """Each box, taken from the image of the batch that its index names, as float32 of `crop_size`.

    A box's corners are centres of pixels. Past the image's edges lies `extrapolation_value`.
    """
    return ops.CropAndResize.apply(
        image,
        boxes,
        box_indices,
        crop_size,
        method=method,
        extrapolation_value=extrapolation_value,
        name=name,
    )


def draw_bounding_boxes(
    images: TensorLike, boxes: TensorLike, colors: TensorLike | None, name: str | None = None
) -> Tensor:
    """A batch of float images with the outlines of their boxes, in the rows of `colors` in turn."""
    if colors is None:
        return ops.DrawBoundingBoxes.apply(images, boxes, name=name)
    return ops.DrawBoundingBoxesV2.apply(images, boxes, colors, name=name)
