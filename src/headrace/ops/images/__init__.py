"""Ops on images: decoding, encoding, resizing and adjusting."""

from headrace.ops.images.adjusting import AdjustContrastv2, FlipImages
from headrace.ops.images.decoding import (
    DecodeAndCropJpeg,
    DecodeBmp,
    DecodeGif,
    DecodeImage,
    DecodeJpeg,
    DecodePng,
    DecodeWebP,
    ExtractJpegShape,
)
from headrace.ops.images.encoding import EncodeJpeg, EncodeJpegVariableQuality, EncodePng
from headrace.ops.images.resizing import (
    ResizeArea,
    ResizeBicubic,
    ResizeBilinear,
    ResizeFiltered,
    ResizeNearestNeighbor,
)
from headrace.ops.images.suppressing import (
    NonMaxSuppression,
    NonMaxSuppressionV2,
    NonMaxSuppressionV3,
    NonMaxSuppressionV4,
    NonMaxSuppressionV5,
)

__all__ = [
    "AdjustContrastv2",
    "DecodeAndCropJpeg",
    "DecodeBmp",
    "DecodeGif",
    "DecodeImage",
    "DecodeJpeg",
    "DecodePng",
    "DecodeWebP",
    "EncodeJpeg",
    "EncodeJpegVariableQuality",
    "EncodePng",
    "ExtractJpegShape",
    "FlipImages",
    "NonMaxSuppression",
    "NonMaxSuppressionV2",
    "NonMaxSuppressionV3",
    "NonMaxSuppressionV4",
    "NonMaxSuppressionV5",
    "ResizeArea",
    "ResizeBicubic",
    "ResizeBilinear",
    "ResizeFiltered",
    "ResizeNearestNeighbor",
]
