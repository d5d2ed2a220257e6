"""Ops that slide a window over images: convolutions, and patches."""

from __future__ import annotations

from typing import Any

import numpy as np

from headrace.graph.mixed_sizes import ByLazyRule
from headrace.graph.op import Spec
from headrace.graph.signature import Attr, In, Out, integer, text, tuple_of
from headrace.graph.tensor import Tensor
from headrace.kernels import _windows
from headrace.ops.images.floats import as_floats, in_dtype
from headrace.ops.sizes import check_largest
from headrace.values import dtypes, lazy
from headrace.values.columns import Column
from headrace.values.lazy import Lazy
from headrace.values.shapes import TensorShape

_INTEGERS = tuple_of(integer)


def _for_sides(name: str, numbers: tuple[int, ...]) -> tuple[int, ...]:
    if len(numbers) != 4 or numbers[::3] != (1, 1) or not all(0 < n < 2**30 for n in numbers):
        raise ValueError(f"{name} must be [1, rows, columns, 1], all positive, not {list(numbers)}")
    return numbers[1:3]


class _Sliding(ByLazyRule, abstract=True):
    """A window has the taps, the stride and the dilation, in a row for each of two axes."""

    padding: Any
    explicit_paddings: Any = ()

    def layout(self, sides: np.ndarray, window: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For rows of a height and a width: those of the results, and the zeros before them."""
        taps, strides, dilations = window.T
        span = (taps - 1) * dilations + 1
        if self.padding == "SAME":
            results = -(-sides // strides)
            return results, np.maximum((results - 1) * strides + span - sides, 0) // 2
        before, after = np.reshape(self.explicit_paddings[2:6] or [0] * 4, (2, 2)).T
        room = sides + before + after - span + strides
        if (room < 0).any():
            raise ValueError(f"a window of {span} does not fit an image of {sides.min(axis=0)}")
        return room // strides, np.zeros_like(sides) + before

    def static_shape(self, images: TensorShape, window: list[Any], depth: int | None) -> Any:
        """The shape of the results, as far as it is known."""
        if images.with_rank_at_least(4).rank is None:
            return images
        given = [images[-3], images[-2]], [each[0] for each in window]
        known = [None not in pair for pair in zip(*given, strict=True)]
        # An axis of unknown size is worked out as one that any window fits.
        table = np.array([[taps or 1, *steps] for taps, *steps in window])
        sides = np.where(known, [side or 0 for side in given[0]], 2**62)
        results = self.layout(sides[None], table)[0][0].tolist()
        sizes = [size if sure else None for size, sure in zip(results, known, strict=True)]
        return images[:-3] + sizes + [depth]

    def laid_out(self, source: Lazy, window: np.ndarray, depths: Any) -> tuple[Column, Any]:
        """Room for the results, and the arguments of a kernel in `_windows` that fills it."""
        if source.rank < 4:
            raise ValueError(f"expected a batch of images, but got shape {source.shapes[0]}")
        shapes, counts = source.shapes.copy(), source.shapes[:, :-3].prod(axis=1)
        shapes[:, -3:-1], margins = self.layout(shapes[:, -3:-1], window)
        shapes[:, -1] = depths
        check_largest("an image", shapes[:, -3:], source.dtype.itemsize)
        result, out = lazy.empty(shapes, source.dtype)
        return result, (source.views(3).parts(3), out.parts(3), window, margins.repeat(counts, 0))


class ExtractImagePatches(_Sliding):
    """The pixels in each place of a window, row by row, as the channels of one pixel."""

    images = In((*dtypes.NUMBERS, dtypes.bool))
    ksizes = strides = rates = Attr(_INTEGERS)
    padding = Attr(text, choices=("SAME", "VALID"))
    patches = Out()

    def infer(self, images: Tensor) -> Spec:
        given = [_for_sides(name, getattr(self, name)) for name in ("ksizes", "strides", "rates")]
        self._window, self._taps = np.array(given).T, self.ksizes[1] * self.ksizes[2]
        shape = images.shape.with_rank(4)
        depth = None if shape[3] is None else shape[3] * self._taps
        return images.dtype, self.static_shape(shape, self._window.tolist(), depth)

    def batch_lazily(self, images: Column) -> Column | None:
        if (source := lazy.as_lazy(images)) is None:
            return None
        check_largest("a patch", source.shapes[:, -1:], self._taps * source.dtype.itemsize)
        result, arguments = self.laid_out(source, self._window, source.shapes[:, -1] * self._taps)
        _windows.patches(*arguments)
        return result


class _Convolution(_Sliding, abstract=True):
    input = filter = In((*dtypes.FLOATS, dtypes.int32), group="T")
    strides = Attr(_INTEGERS)
    padding = Attr(text, choices=("SAME", "VALID", "EXPLICIT"))
    explicit_paddings = Attr(_INTEGERS, ())
    data_format = Attr(text, "NHWC", ("NHWC",))
    dilations = Attr(_INTEGERS, (1, 1, 1, 1))
    output = Out()
    fused = False
    """Whether each multiply and add round only once."""

    def grouped(self, channels: Any, taken: Any, made: Any) -> tuple[Any, Any]:
        """The channels of one group and of the result, for a filter with these last two sizes.

        A size may be None for unknown. Raises ValueError if the filter does not fit the image.
        """
        raise NotImplementedError

    def _window(self, taps: Any) -> list[Any]:
        steps = _for_sides("strides", self.strides), _for_sides("dilations", self.dilations)
        return list(zip(taps, *steps, strict=True))

    def infer(self, images: Tensor, filters: Tensor) -> Spec:
        margins = self.explicit_paddings
        if len(margins) != 8 * (self.padding == "EXPLICIT") or any(margins[:2] + margins[6:]):
            raise ValueError("EXPLICIT padding takes a pair for each axis, and pads only the sides")
        if not all(0 <= margin < 2**30 for margin in margins):
            raise ValueError(f"the paddings {list(margins)} are negative or too large")
        *taps, taken, made = filters.shape.with_rank(4).as_list()
        _, depth = self.grouped(images.shape.with_rank_at_least(4)[-1], taken, made)
        return images.dtype, self.static_shape(images.shape, self._window(taps), depth)

    def batch_lazily(self, images: Column, filters: Column) -> Column | None:
        source, weights = lazy.as_lazy(images), lazy.as_lazy(filters)
        if source is None or weights is None or (weights.shapes != weights.shapes[0]).any():
            return None
        if weights.rank != 4 or not weights.shapes.all():
            raise ValueError(f"filter must have 4 axes, none empty, but has {weights.shapes[0]}")
        *taps, taken, made = weights.shapes[0].tolist()
        for channels in set(source.shapes[:, -1].tolist()):
            group, depth = self.grouped(channels, taken, made)
        window, floats = np.array(self._window(taps)), as_floats(source)
        reach = source.shapes[:, -3:] + [*(window[:, 0] * window[:, 2] + window[:, 1]), 0]
        check_largest("a padded image", reach, floats.dtype.itemsize)
        result, (sources, out, _, margins) = self.laid_out(floats, window, depth)
        shapes = np.tile([*taps, group, depth], (source.count, 1))
        owners = np.arange(source.count).repeat(source.shapes[:, :-3].prod(axis=1))
        each: Any = as_floats(weights).views(4).reshaped(shapes)
        _windows.convolve(sources, each.take(owners), out, window, margins, self.fused)
        return in_dtype(result, source.dtype)


class Conv2D(_Convolution):
    """Weighs each window by a filter of the axes (row, column, channel, result's channel).

    A filter with fewer channels than the image divides those into groups.
    """

    use_cudnn_on_gpu = Attr(bool, True)
    fused = True

    def grouped(self, channels: Any, taken: Any, made: Any) -> tuple[Any, Any]:
        if None not in (channels, taken, made) and (
            not 0 < taken <= channels or channels % taken or made % (channels // taken)
        ):
            raise ValueError(f"a filter from {taken} to {made} channels cannot take {channels}")
        return taken, made


class DepthwiseConv2dNative(_Convolution):
    """Weighs each channel alone, by a filter of the axes (row, column, channel, its results)."""

    def grouped(self, channels: Any, taken: Any, made: Any) -> tuple[Any, Any]:
        if None not in (channels, taken) and channels != taken:
            raise ValueError(f"a filter for {taken} channels cannot take {channels}")
        return 1, None if None in (taken, made) else taken * made
