"""Ops on images: decoding, encoding, resizing and adjusting."""

from headrace.ops.images.adjusting import AdjustContrastv2, FlipImages
from headrace.ops.images.decoding import (
    DecodeBmp,
    DecodeGif,
    DecodeImage,
    DecodeJpeg,
    DecodePng,
    ExtractJpegShape,
)
from headrace.ops.images.encoding import EncodeJpeg, EncodePng
from headrace.ops.images.resizing import (
    ResizeArea,
    ResizeBicubic,
    ResizeBilinear,
    ResizeFiltered,
    ResizeNearestNeighbor,
)

__all__ = [
    "AdjustContrastv2",
    "DecodeBmp",
    "DecodeGif",
    "DecodeImage",
    "DecodeJpeg",
    "DecodePng",
    "EncodeJpeg",
    "EncodePng",
    "ExtractJpegShape",
    "FlipImages",
    "ResizeArea",
    "ResizeBicubic",
    "ResizeBilinear",
    "ResizeFiltered",
    "ResizeNearestNeighbor",
]
