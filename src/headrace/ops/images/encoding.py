"""Ops that turn pixels into image files."""

from __future__ import annotations

import numpy as np

from headrace.graph.mixed_sizes import ByLazyRule
from headrace.graph.op import Op, Spec
from headrace.graph.signature import Attr, In, Out, integer, text
from headrace.graph.tensor import Tensor
from headrace.ops.chunkwise import scalars_of
from headrace.ops.images import jpeg, png
from headrace.values import dtypes, lazy
from headrace.values.columns import Column, Stacked
from headrace.values.names import unsupported
from headrace.values.strings import Strings


def _check_shape(image: np.ndarray, channels: tuple[int, ...]) -> None:
    if image.ndim < 3 or 0 in image.shape[-3:] or image.shape[-1] not in channels:
        raise ValueError(
            f"expected pixels with channels in {channels}, but got shape {image.shape}"
        )


class EncodeJpeg(Op):
    """A grey or RGB image as a JPEG file."""

    image = In(dtypes.uint8)
    format = Attr(text, "", ("", "grayscale", "rgb"))
    quality = Attr(integer, 95)
    progressive = Attr(bool, False)
    optimize_size = Attr(bool, False)
    chroma_downsampling = Attr(bool, True)
    density_unit = Attr(text, "in", ("in", "cm"))
    x_density = Attr(integer, 300)
    y_density = Attr(integer, 300)
    xmp_metadata = Attr(text, "")
    contents = Out()

    def infer(self, image: Tensor) -> Spec:
        if self.xmp_metadata:
            raise unsupported("encode_jpeg", "xmp_metadata")
        if not 0 <= self.quality <= 100:
            raise ValueError(f"quality must be from 0 to 100, not {self.quality}")
        image.shape.assert_has_rank(3)
        return dtypes.string, ()

    def compute(self, image: np.ndarray) -> Strings:
        if image.ndim != 3:
            raise ValueError(f"expected one image, but got shape {image.shape}")
        _check_shape(image, {"grayscale": (1,), "rgb": (3,)}.get(self.format, (1, 3)))
        file = jpeg.encoded(
            image,
            self.density_unit,
            quality=self.quality,
            progressive=self.progressive,
            optimize=self.optimize_size,
            subsampling="4:2:0" if self.chroma_downsampling and image.shape[2] == 3 else "4:4:4",
            dpi=(self.x_density, self.y_density),
        )
        return Strings.scalar(file)


class EncodeJpegVariableQuality(ByLazyRule):
    """A grey or RGB image as a JPEG file, at a quality from 0 to 100 that is a tensor."""

    images = In(dtypes.uint8)
    quality = In(dtypes.int32)
    contents = Out()

    def infer(self, images: Tensor, quality: Tensor) -> Spec:
        images.shape.assert_has_rank(3)
        quality.shape.assert_has_rank(0)
        return dtypes.string, ()

    def batch_lazily(self, images: Column, quality: Column) -> Column | None:
        source, qualities = lazy.as_lazy(images), np.asarray(scalars_of(quality, "quality"))
        if source is None:
            return None
        if source.rank != 3 or qualities.min() < 0 or qualities.max() > 100:
            raise ValueError("expected one image, and a quality from 0 to 100")
        try:
            return Stacked(jpeg.encoded_at_qualities(source.views(3), qualities))
        except ValueError as error:
            raise ValueError(error.args[0]) from None


class EncodePng(Op):
    """Each image as a PNG file. `compression` is zlib's level."""

    image = In((dtypes.uint8, dtypes.uint16), group="T")
    compression = Attr(integer, -1, range(-1, 10))
    contents = Out()

    def infer(self, image: Tensor) -> Spec:
        return dtypes.string, image.shape.with_rank_at_least(3)[:-3]

    def compute(self, image: np.ndarray) -> Strings:
        _check_shape(image, (1, 2, 3, 4))
        files = [png.encoded(image[at], self.compression) for at in np.ndindex(image.shape[:-3])]
        return Strings.from_bytes(files, image.shape[:-3])
