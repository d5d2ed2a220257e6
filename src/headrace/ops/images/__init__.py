"""Ops on images: decoding, encoding, resizing and adjusting."""

from headrace.ops.images.adjusting import AdjustContrastv2, FlipImages
from headrace.ops.images.colours import AdjustHue, AdjustSaturation, HSVToRGB, RGBToHSV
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
from headrace.ops.images.drawing import DrawBoundingBoxes, DrawBoundingBoxesV2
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
from headrace.ops.images.warping import (
    CropAndResize,
    ImageProjectiveTransformV2,
    ImageProjectiveTransformV3,
)
from headrace.ops.images.windows import Conv2D, DepthwiseConv2dNative, ExtractImagePatches

__all__ = [
    "AdjustContrastv2",
    "AdjustHue",
    "AdjustSaturation",
    "Conv2D",
    "CropAndResize",
    "DecodeAndCropJpeg",
    "DecodeBmp",
    "DecodeGif",
    "DecodeImage",
    "DecodeJpeg",
    "DecodePng",
    "DecodeWebP",
    "DepthwiseConv2dNative",
    "DrawBoundingBoxes",
    "DrawBoundingBoxesV2",
    "EncodeJpeg",
    "EncodeJpegVariableQuality",
    "EncodePng",
    "ExtractImagePatches",
    "ExtractJpegShape",
    "FlipImages",
    "HSVToRGB",
    "ImageProjectiveTransformV2",
    "ImageProjectiveTransformV3",
    "NonMaxSuppression",
    "NonMaxSuppressionV2",
    "NonMaxSuppressionV3",
    "NonMaxSuppressionV4",
    "NonMaxSuppressionV5",
    "RGBToHSV",
    "ResizeArea",
    "ResizeBicubic",
    "ResizeBilinear",
    "ResizeFiltered",
    "ResizeNearestNeighbor",
]
