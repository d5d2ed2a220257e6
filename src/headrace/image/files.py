"""Decoding and encoding image files. These need the `image` extra."""

from __future__ import annotations

from headrace import ops
from headrace.graph.conversion import to_tensor
from headrace.graph.tensor import Tensor
from headrace.image.colour import convert_image_dtype
from headrace.ops.images.jpeg import Jpeg
from headrace.typing import DTypeLike, TensorLike
from headrace.values import dtypes


def decode_jpeg(
    contents: TensorLike,
    channels: int = 0,
    ratio: int = 1,
    fancy_upscaling: bool = True,
    try_recover_truncated: bool = False,
    acceptable_fraction: float = 1,
    dct_method: str = "",
    name: str | None = None,
) -> Tensor:
    """The uint8 pixels of a still JPEG, PNG, GIF or WebP file. `channels=0` keeps its own."""
    return ops.DecodeJpeg.apply(
        contents,
        channels=channels,
        ratio=ratio,
        fancy_upscaling=fancy_upscaling,
        try_recover_truncated=try_recover_truncated,
        acceptable_fraction=acceptable_fraction,
        dct_method=dct_method,
        name=name,
    )


def decode_and_crop_jpeg(
    contents: TensorLike,
    crop_window: TensorLike,
    channels: int = 0,
    ratio: int = 1,
    fancy_upscaling: bool = True,
    try_recover_truncated: bool = False,
    acceptable_fraction: float = 1,
    dct_method: str = "",
    name: str | None = None,
) -> Tensor:
    """The pixels in a window (top, left, height, width) of a JPEG file, after `ratio` shrinks it.

    It is faster than a slice of `decode_jpeg`, from which the columns at its edges may differ.
    """
    return ops.DecodeAndCropJpeg.apply(
        contents,
        crop_window,
        channels=channels,
        ratio=ratio,
        fancy_upscaling=fancy_upscaling,
        try_recover_truncated=try_recover_truncated,
        acceptable_fraction=acceptable_fraction,
        dct_method=dct_method,
        name=name,
    )


def decode_png(
    contents: TensorLike,
    channels: int = 0,
    dtype: DTypeLike = dtypes.uint8,
    name: str | None = None,
) -> Tensor:
    """The uint8 or uint16 pixels of a still PNG, JPEG, GIF or WebP file."""
    return ops.DecodePng.apply(contents, channels=channels, dtype=dtype, name=name)


def decode_gif(contents: TensorLike, name: str | None = None) -> Tensor:
    """The RGB frames of a GIF file, along the first axis."""
    return ops.DecodeGif.apply(contents, name=name)


def decode_webp(
    contents: TensorLike,
    channels: int = 0,
    dtype: DTypeLike = dtypes.uint8,
    name: str | None = None,
) -> Tensor:
    """The RGB or RGBA frames of a WebP file, along the first axis."""
    return ops.DecodeWebP.apply(contents, channels=channels, dtype=dtype, name=name)


def decode_bmp(contents: TensorLike, channels: int = 0, name: str | None = None) -> Tensor:
    """The uint8 pixels of a BMP file."""
    return ops.DecodeBmp.apply(contents, channels=channels, name=name)


def decode_image(
    contents: TensorLike,
    channels: int | None = None,
    dtype: DTypeLike = dtypes.uint8,
    name: str | None = None,
    expand_animations: bool = True,
) -> Tensor:
    """The pixels of a JPEG, PNG, GIF, WebP or BMP file, scaled to the range of `dtype`.

    A GIF or WebP has an axis of frames in front, so the static rank is unknown, unless
    `expand_animations=False` keeps only the first frame.
    """
    direct = dtypes.as_dtype(dtype) in ops.DecodeImage.signature.attrs["dtype"].choices
    image = ops.DecodeImage.apply(
        contents,
        channels=channels,
        dtype=dtype if direct else dtypes.uint16,
        expand_animations=expand_animations,
        name=name,
    )
    return convert_image_dtype(image, dtype)


def extract_jpeg_shape(
    contents: TensorLike, output_type: DTypeLike = dtypes.int32, name: str | None = None
) -> Tensor:
    """The height, width and channels of a JPEG file, from its header alone."""
    return ops.ExtractJpegShape.apply(contents, output_type=output_type, name=name)


def is_jpeg(contents: TensorLike, name: str | None = None) -> Tensor:
    """Whether each string starts as a JPEG file does."""
    return ops.Equal.apply(ops.Substr.apply(contents, 0, len(Jpeg.magic)), Jpeg.magic, name=name)


def encode_jpeg(
    image: TensorLike,
    format: str = "",
    quality: int = 95,
    progressive: bool = False,
    optimize_size: bool = False,
    chroma_downsampling: bool = True,
    density_unit: str = "in",
    x_density: int = 300,
    y_density: int = 300,
    xmp_metadata: str = "",
    name: str | None = None,
) -> Tensor:
    """A grey or RGB image of uint8 as a JPEG file."""
    return ops.EncodeJpeg.apply(
        image,
        format=format,
        quality=quality,
        progressive=progressive,
        optimize_size=optimize_size,
        chroma_downsampling=chroma_downsampling,
        density_unit=density_unit,
        x_density=x_density,
        y_density=y_density,
        xmp_metadata=xmp_metadata,
        name=name,
    )


def encode_png(image: TensorLike, compression: int = -1, name: str | None = None) -> Tensor:
    """Each image of uint8 or uint16 as a PNG file. `compression` is zlib's level."""
    return ops.EncodePng.apply(image, compression=compression, name=name)


def adjust_jpeg_quality(
    image: TensorLike, jpeg_quality: TensorLike, dct_method: str = "", name: str | None = None
) -> Tensor:
    """A grey or RGB image as it comes back from a JPEG file of this quality, from 0 to 100."""
    image = to_tensor(image)
    samples = convert_image_dtype(image, dtypes.uint8, saturate=True)
    file = ops.EncodeJpegVariableQuality.apply(samples, jpeg_quality)
    decoded = decode_jpeg(file, image.shape[-1] or 0, dct_method=dct_method, name=name)
    return convert_image_dtype(decoded, image.dtype, saturate=True)
