"""Ops that turn image files into pixels. As in TensorFlow, the file's content picks the format."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from typing import Any, ClassVar, TypeVar

import numpy as np

from headrace import errors, limits
from headrace.graph.op import Op, Spec
from headrace.graph.signature import Attr, In, Out, integer, text
from headrace.graph.tensor import Tensor
from headrace.ops.images.bmp import Bmp
from headrace.ops.images.gif import Gif
from headrace.ops.images.jpeg import Jpeg
from headrace.ops.images.picture import Picture, Wishes
from headrace.ops.images.png import Png
from headrace.values import dtypes
from headrace.values.columns import Column, Listed, Stacked
from headrace.values.dtypes import as_dtype
from headrace.values.names import unsupported
from headrace.values.shapes import UNKNOWN
from headrace.values.strings import Strings

T = TypeVar("T")


class _OnFiles(Op, abstract=True):
    """Takes the bytes of one image file."""

    contents = In(dtypes.string)
    formats: ClassVar[tuple[type[Picture], ...]] = (Jpeg, Png, Gif)
    wishes = Wishes()

    def results(self, pictures: list[Any]) -> Column:
        """The output for each picture."""
        raise NotImplementedError

    def compute(self, contents: Strings) -> np.ndarray:
        if contents.ndim:
            raise ValueError(f"contents must be a scalar, but has shape {contents.shape}")
        return self.batch(Stacked(contents[None])).at(0)

    def batch(self, contents: Column) -> Any:
        files = contents.stacked()
        if files is None or files.ndim != 1:
            return None
        data = memoryview(files.data)
        bounds = zip(files.starts.tolist(), (files.starts + files.lengths).tolist(), strict=True)
        return self.results(self.each(self._opened, [data[start:stop] for start, stop in bounds]))

    def _opened(self, data: memoryview) -> Picture:
        for kind in self.formats:
            if data[: len(kind.magic)] == kind.magic:
                return kind(data, self.wishes)
        names = " or ".join(kind.name for kind in self.formats)
        found = f"starts with {bytes(data[:12])!r}" if data else "is empty"
        raise ValueError(f"expected a {names} file, but the input {found}")

    def each(self, work: Callable[..., T], *arguments: Iterable[Any]) -> list[T]:
        """`map`, with errors that say which picture was at fault."""
        results: list[T] = []
        try:
            for given in zip(*arguments, strict=True):
                results.append(work(*given))
        except ValueError as error:
            problem = errors.InvalidArgumentError(f"{self.op_type}: cannot read the image: {error}")
            raise problem.at_row(len(results)) from error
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

    def results(self, pictures: list[Jpeg]) -> Column:
        return Stacked(np.array([each.stored_shape for each in pictures], self.output_type.numpy))


class _Decoder(_OnFiles, abstract=True):
    image = Out()
    channels: Any = 0
    dtype: Any = dtypes.uint8

    def infer(self, contents: Tensor) -> Spec:
        contents.shape.assert_has_rank(0)
        self.wishes = self.wishes._replace(channels=self.channels, wide=self.dtype.size > 1)
        return self.dtype, [None, None, self.channels or None]

    def shape_for(self, picture: Picture) -> tuple[int, ...]:
        """The output's shape: the picture's, but for the axis of frames."""
        if math.prod(picture.shape[:-3]) > 1:
            raise ValueError("the GIF has several frames: use decode_gif or decode_image")
        return picture.shape[-3:]

    def _checked_shape(self, picture: Picture) -> tuple[int, ...]:
        shape = self.shape_for(picture)
        if (size := math.prod(shape) * self.dtype.size) > limits.max_record_bytes:
            raise errors.ResourceExhaustedError(
                f"{self.op_type}: a {picture.name} image of shape {shape} takes {size} bytes, "
                f"and limits.max_record_bytes is {limits.max_record_bytes}"
            )
        return shape

    def results(self, pictures: list[Picture]) -> Column:
        shapes, dtype = self.each(self._checked_shape, pictures), self.dtype.numpy
        column: Column
        if len(set(shapes)) == 1:
            column = Stacked(np.empty((len(shapes), *shapes[0]), dtype))
        else:
            column = Listed([np.empty(shape, dtype) for shape in shapes])
        self.each(_fill, pictures, column.values())
        return column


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


class DecodeJpeg(_Decoder):
    """The uint8 pixels of a JPEG, PNG or still GIF file. `ratio` shrinks a JPEG as it is read."""

    channels = _channels()
    ratio = Attr(integer, 1, (1, 2, 4, 8))
    fancy_upscaling = Attr(bool, True)
    try_recover_truncated = Attr(bool, False)
    acceptable_fraction = Attr(float, 1)
    dct_method = Attr(text, "", ("", "INTEGER_FAST", "INTEGER_ACCURATE"))

    def infer(self, contents: Tensor) -> Spec:
        if self.acceptable_fraction < 1 and not self.try_recover_truncated:
            advice = "Set try_recover_truncated=True to accept files that end early."
            raise unsupported("decode_jpeg", "acceptable_fraction alone", advice)
        self.wishes = Wishes(
            ratio=self.ratio,
            fast_dct=self.dct_method != "INTEGER_ACCURATE",
            fancy_upscaling=self.fancy_upscaling,
            accept_truncated=self.try_recover_truncated,
        )
        return super().infer(contents)


class DecodePng(_Decoder):
    """The pixels of a PNG, JPEG or still GIF file."""

    channels = _channels()
    dtype = Attr(as_dtype, dtypes.uint8, (dtypes.uint8, dtypes.uint16))


class DecodeBmp(_Decoder):
    """The uint8 pixels of a BMP file."""

    channels = _channels()
    formats = (Bmp,)


class DecodeGif(_Decoder):
    """The uint8 frames of a GIF file. A JPEG or PNG file has one."""

    def infer(self, contents: Tensor) -> Spec:
        dtype, _ = super().infer(contents)
        self.wishes = Wishes(channels=3)
        return dtype, [None, None, None, 3]

    def shape_for(self, picture: Picture) -> tuple[int, ...]:
        return (1, *picture.shape)[-4:]


class DecodeImage(_Decoder):
    """The pixels of any image file. A GIF gives all its frames, or else only the first."""

    channels = _channels()
    dtype = Attr(as_dtype, dtypes.uint8, (dtypes.uint8, dtypes.uint16, dtypes.float32))
    expand_animations = Attr(bool, True)
    formats = (Jpeg, Png, Gif, Bmp)

    def infer(self, contents: Tensor) -> Spec:
        dtype, shape = super().infer(contents)
        return dtype, UNKNOWN if self.expand_animations else shape

    def shape_for(self, picture: Picture) -> tuple[int, ...]:
        return picture.shape if self.expand_animations else picture.shape[-3:]
