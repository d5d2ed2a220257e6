"""Ops that keep the best of boxes that overlap."""

from __future__ import annotations

from typing import Any

import numpy as np

from headrace.graph import static
from headrace.graph.op import Spec
from headrace.graph.signature import Attr, In, Out
from headrace.graph.tensor import Tensor
from headrace.kernels import _boxes
from headrace.ops.chunkwise import Chunkwise, rows_of, scalars_of
from headrace.ops.sizes import check_size
from headrace.values import dtypes
from headrace.values.columns import Column, Stacked, places_in_rows, splits_of, varying

_TYPES = (dtypes.float16, dtypes.float32)


class _Suppression(Chunkwise, abstract=True):
    """The inputs after `max_output_size` are the first of: overlap and score thresholds, sigma."""

    boxes = scores = In(_TYPES, group="T", prefer=dtypes.float32)
    max_output_size = In(dtypes.int32)
    selected_indices = Out()
    pad_to_max_output_size: Any = False

    def infer(self, boxes: Tensor, scores: Tensor, most: Tensor, *settings: Tensor) -> list[Spec]:
        boxes.shape.assert_is_compatible_with([scores.shape.with_rank(1)[0], 4])
        for scalar in (most, *settings):
            scalar.shape.assert_has_rank(0)
        shape = [static.known_int(most) if self.pad_to_max_output_size else None]
        return self._declared((dtypes.int32, shape), (scores.dtype, shape), (dtypes.int32, []))

    def _declared(self, indices: Any, scores: Any, counts: Any) -> list[Any]:
        given = {"selected_indices": indices, "selected_scores": scores, "valid_outputs": counts}
        return [given[name] for name in self.signature.outputs]

    def default_settings(self) -> list[float]:
        return [0.5, -np.inf, 0]

    def compute_chunk(self, boxes: Column, scores: Column, *scalars: Column) -> Any:
        flat, splits = rows_of(boxes, "boxes", 2)
        given, score_splits = rows_of(scores, "scores", 1)
        if flat.shape[1] != 4 or not np.array_equal(splits, score_splits):
            raise ValueError("boxes must have a row of 4 numbers for each score")
        most, settings = self._settings(scalars)
        pairs = np.sort(flat.astype(np.float32).reshape((-1, 2, 2)), 1)  # Corners may be swapped.
        lowered = given.astype(np.float32)
        kept, counts = _boxes.suppress(
            np.ascontiguousarray(pairs).reshape((-1, 4)), lowered, splits, most, settings
        )
        starts, places = splits[:-1].repeat(counts), places_in_rows(splits_of(counts))
        indices = kept[starts + places]
        out_splits = splits_of(most if self.pad_to_max_output_size else counts)

        def laid_out(values: np.ndarray) -> Column:
            out = np.zeros(out_splits[-1], values.dtype)
            out[out_splits[:-1].repeat(counts) + places] = values
            return varying(out, out_splits)

        kept_scores = lowered[starts + indices].astype(given.dtype)
        valid = Stacked(counts.astype(np.int32))
        return self._declared(laid_out(indices), laid_out(kept_scores), valid)

    def _settings(self, scalars: tuple[Column, ...]) -> tuple[np.ndarray, np.ndarray]:
        most, *given = [scalars_of(column, "each size and threshold") for column in scalars]
        settings = np.tile(np.array(self.default_settings(), np.float32), (len(most), 1))
        for at, vector in enumerate(given):
            settings[:, at] = vector
        if not ((settings[:, ::2] >= 0).all() and settings[:, 0].max() <= 1 and most.min() >= 0):
            raise ValueError(
                "iou_threshold must be from 0 to 1, and max_output_size and sigma at least 0"
            )
        if self.pad_to_max_output_size:
            check_size("a list of boxes", [int(most.max())], 4)
        return most.astype(np.int64), settings


class NonMaxSuppression(_Suppression):
    """The indices of boxes by falling score, without any that overlaps a better one too much."""

    iou_threshold = Attr(float, 0.5)

    def default_settings(self) -> list[float]:
        return [self.iou_threshold, *super().default_settings()[1:]]


class NonMaxSuppressionV2(_Suppression):
    """NonMaxSuppression, with the threshold as an input."""

    iou_threshold = In(_TYPES, prefer=dtypes.float32)


class NonMaxSuppressionV3(NonMaxSuppressionV2):
    """NonMaxSuppressionV2 among the boxes that score above `score_threshold`."""

    score_threshold = In(_TYPES, prefer=dtypes.float32)


class NonMaxSuppressionV4(NonMaxSuppressionV3):
    """NonMaxSuppressionV3, which may be padded with zeros, and how many indices are valid."""

    pad_to_max_output_size = Attr(bool, False)
    valid_outputs = Out()


class NonMaxSuppressionV5(NonMaxSuppressionV3):
    """NonMaxSuppressionV4 with scores. With a sigma above 0, overlap only lowers a box's score."""

    soft_nms_sigma = In(_TYPES, prefer=dtypes.float32)
    pad_to_max_output_size = Attr(bool, False)
    selected_scores = valid_outputs = Out()
