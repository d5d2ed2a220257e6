"""Ops that turn image files into pixels. As in TensorFlow, the file's content picks the format."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from typing import Any, ClassVar, TypeVar

import numpy as np

from headrace import errors
from headrace.graph import static
from headrace.graph.op import Spec
from headrace.graph.signature import Attr, In, Out, integer, text
from headrace.graph.tensor import Tensor
from headrace.ops.chunkwise import Chunkwise, scalars_of
from headrace.ops.images.bmp import Bmp
from headrace.ops.images.gif import Gif
from headrace.ops.images.jpeg import Jpeg, Jpegs, stored_shapes
from headrace.ops.images.picture import Picture, Wishes
from headrace.ops.images.png import Png
from headrace.ops.images.webp import WebP
from headrace.ops.sizes import check_largest, check_size
from headrace.values import dtypes, lazy
from headrace.values.columns import Column, Listed, Stacked
from headrace.values.dtypes import as_dtype
from headrace.values.shapes import UNKNOWN
from headrace.values.strings import Strings

T = TypeVar("T")


class _OnFiles(Chunkwise, abstract=True):
    """Takes the bytes of one image file."""

    contents = In(dtypes.string)
    formats: ClassVar[tuple[type[Picture], ...]] = (Jpeg, Png, Gif, WebP)

    def results(self, files: Strings, *settings: Any) -> Column:
        """The output for each of a vector of files, given the other inputs stacked."""
        raise NotImplementedError

    def compute_chunk(self, contents: Column, *settings: Column) -> Column | None:
        files, given = scalars_of(contents, "contents"), [each.stacked() for each in settings]
        if any(setting is None for setting in given):
            return None
        try:
            return self.results(files, *given)
        except ValueError as error:
            cause, row = (*error.args, 0)[:2]
            problem = errors.InvalidArgumentError(f"{self.op_type}: cannot read the image: {cause}")
            raise problem.at_row(row) from error

    def format_of(self, data: memoryview) -> type[Picture]:
        """The format that a file's first bytes show."""
        for kind in self.formats:
            if data[kind.magic_at :][: len(kind.magic)] == kind.magic:
                return kind
        names = " or ".join(kind.name for kind in self.formats)
        found = f"starts with {bytes(data[:12])!r}" if data else "is empty"
        raise ValueError(f"expected a {names} file, but the input {found}")

    def all_jpeg(self, files: Strings) -> bool:
        """Whether the files are all JPEG. If that is the only format, any other is an error."""
        starts = files.padded(len(Jpeg.magic)).tobytes()
        if Jpeg in self.formats and starts == Jpeg.magic * len(files):
            return True
        _each(self.format_of, _views(files))
        return False


def _views(files: Strings) -> list[memoryview]:
    data, ends = files.data.data, (files.starts + files.lengths).tolist()
    return [data[start:end] for start, end in zip(files.starts.tolist(), ends, strict=True)]


def _each(work: Callable[..., T], *arguments: Iterable[Any]) -> list[T]:
    """`map`, with errors that say which file was at fault."""
    results: list[T] = []
    try:
        for given in zip(*arguments, strict=True):
            results.append(work(*given))
    except ValueError as error:
        raise ValueError(error.args[0], len(results)) from error
    except errors.OpError as error:
        raise error.at_row(len(results)) from None
    return results


class ExtractJpegShape(_OnFiles):
    """The height, width and channels that a JPEG file's header states."""

    output_type = Attr(as_dtype, dtypes.int32, dtypes.INDICES)
    image_shape = Out()
    formats = (Jpeg,)

    def infer(self, contents: Tensor) -> Spec:
        contents.shape.assert_has_rank(0)
        return self.output_type, [3]

    def results(self, files: Strings, *settings: Any) -> Column:
        self.all_jpeg(files)
        return Stacked(stored_shapes(files).astype(self.output_type.numpy))


class _Decoder(_OnFiles, abstract=True):
    image = Out()
    channels: Any = 0
    dtype: Any = dtypes.uint8
    wishes = Wishes()

    def infer(self, contents: Tensor, *settings: Tensor) -> Spec:
        contents.shape.assert_has_rank(0)
        self.wishes = self.wishes._replace(channels=self.channels, wide=self.dtype.size > 1)
        return self.dtype, [None, None, self.channels or None]

    def shape_for(self, shape: tuple[int, ...]) -> tuple[int, ...]:
        """The output's shape for a picture's: the same, but for the axis of frames."""
        if math.prod(shape[:-3]) > 1:
            raise ValueError("it has several frames: use decode_gif, decode_webp or decode_image")
        return shape[-3:]

    def results(self, files: Strings, *windows: Any) -> Column:
        if self.all_jpeg(files) and self.dtype is dtypes.uint8:
            jpegs = Jpegs(files, self.wishes, *windows)
            check_largest("an image", jpegs.shapes, 1)
            shapes = np.insert(jpegs.shapes, [0] * (len(self.shape_for((1, 1, 1))) - 3), 1, axis=1)
            column, out = lazy.empty(shapes, self.dtype.numpy)
            jpegs.decode(out.parts(3))
            return column
        pictures = _each(lambda data: self.format_of(data)(data, self.wishes), _views(files))
        column = self._room(_each(self.shape_for, [picture.shape for picture in pictures]))
        _each(_fill, pictures, column.values())
        return column

    def _room(self, shapes: list[tuple[int, ...]]) -> Column:
        _each(lambda shape: check_size("an image", shape, self.dtype.size), shapes)
        if len({len(shape) for shape in shapes}) > 1:
            return Listed([np.empty(shape, self.dtype.numpy) for shape in shapes])
        return lazy.empty(np.array(shapes), self.dtype.numpy)[0]


def _fill(picture: Picture, out: np.ndarray) -> None:
    out = out.reshape((-1, *picture.shape[1:]))
    if out.dtype == picture.dtype:
        picture.decode(out)
        return
    pixels = np.empty(out.shape, picture.dtype)
    picture.decode(pixels)
    scale = 1 / np.iinfo(pixels.dtype).max if out.dtype.kind == "f" else 256
    np.multiply(pixels, out.dtype.type(scale), out=out)


def _channels() -> Attr[int]:
    return Attr(integer, 0, (0, 1, 3, 4))


class _JpegDecoder(_Decoder, abstract=True):
    channels = _channels()
    ratio = Attr(integer, 1, (1, 2, 4, 8))
    fancy_upscaling = Attr(bool, True)
    try_recover_truncated = Attr(bool, False)
    acceptable_fraction = Attr(float, 1)
    dct_method = Attr(text, "", ("", "INTEGER_FAST", "INTEGER_ACCURATE"))

    def infer(self, contents: Tensor, *settings: Tensor) -> Spec:
        self.wishes = Wishes(
            ratio=self.ratio,
            fast_dct=self.dct_method != "INTEGER_ACCURATE",
            fancy_upscaling=self.fancy_upscaling,
            accept_truncated=self.try_recover_truncated,
            acceptable_fraction=self.acceptable_fraction,
        )
        return super().infer(contents)


class DecodeJpeg(_JpegDecoder):
    """The uint8 pixels of any still image but a BMP. `ratio` shrinks a JPEG as it is read."""


class DecodeAndCropJpeg(_JpegDecoder):
    """The pixels in a JPEG file's window (top, left, height, width), which alone is decoded."""

    crop_window = In(dtypes.int32)
    formats = (Jpeg,)

    def infer(self, contents: Tensor, *settings: Tensor) -> Spec:
        (window,) = settings
        window.shape.assert_is_compatible_with([4])
        dtype, shape = super().infer(contents)
        sides = (static.known_ints(window) or [None] * 4)[2:]
        return dtype, [side if side and side > 0 else None for side in sides] + shape[2:]

    def results(self, files: Strings, *windows: Any) -> Column:
        if windows[0].shape[1:] != (4,):
            raise ValueError(f"crop_window must have 4 numbers, but is {windows[0][0]}")
        return super().results(files, *windows)


class DecodePng(_Decoder):
    """The pixels of any still image but a BMP."""

    channels = _channels()
    dtype = Attr(as_dtype, dtypes.uint8, (dtypes.uint8, dtypes.uint16))


class DecodeBmp(_Decoder):
    """The uint8 pixels of a BMP file."""

    channels = _channels()
    formats = (Bmp,)


class _FramesDecoder(_Decoder, abstract=True):
    def infer(self, contents: Tensor, *settings: Tensor) -> Spec:
        dtype, shape = super().infer(contents)
        return dtype, [None, *shape]

    def shape_for(self, shape: tuple[int, ...]) -> tuple[int, ...]:
        return (1, *shape)[-4:]


class DecodeGif(_FramesDecoder):
    """The uint8 RGB frames of a GIF file. A JPEG or PNG file has one."""

    channels = 3


class DecodeWebP(_FramesDecoder):
    """The uint8 frames of a WebP file. A JPEG or PNG file has one."""

    channels = Attr(integer, 0, (0, 3, 4))
    dtype = Attr(as_dtype, dtypes.uint8, (dtypes.uint8,))


class DecodeImage(_Decoder):
    """The pixels of any image file. A GIF or WebP gives all its frames, or else only the first."""

    channels = _channels()
    dtype = Attr(as_dtype, dtypes.uint8, (dtypes.uint8, dtypes.uint16, dtypes.float32))
    expand_animations = Attr(bool, True)
    formats = (Jpeg, Png, Gif, WebP, Bmp)

    def infer(self, contents: Tensor, *settings: Tensor) -> Spec:
        dtype, shape = super().infer(contents)
        return dtype, UNKNOWN if self.expand_animations else shape

    def shape_for(self, shape: tuple[int, ...]) -> tuple[int, ...]:
        return shape if self.expand_animations else shape[-3:]
