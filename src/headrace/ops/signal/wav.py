"""WAV files to and from samples between -1 and 1."""

from __future__ import annotations

import numpy as np

from headrace.errors import InvalidArgumentError
from headrace.graph.op import Spec
from headrace.graph.signature import Attr, In, Out, integer
from headrace.graph.tensor import Tensor
from headrace.ops.chunkwise import Chunkwise, rows_of, scalars_of
from headrace.records import wav
from headrace.values import arrays, dtypes
from headrace.values.columns import Column, Stacked, in_shapes, splits_of
from headrace.values.shapes import SCALAR
from headrace.values.strings import Strings

_FULL_SCALE = np.float32(1 << 15)


class DecodeWav(Chunkwise):
    """The samples of a 16-bit PCM file at [moment, channel], and the number for each second.

    The sound is cut, or filled up with silence. Missing channels repeat the last one.
    """

    contents = In(dtypes.string)
    desired_channels = Attr(integer, -1)
    desired_samples = Attr(integer, -1)
    audio = Out()
    sample_rate = Out()

    def infer(self, contents: Tensor) -> list[Spec]:
        contents.shape.assert_has_rank(0)
        desired = self.desired_samples, self.desired_channels
        if min(desired) < -1:
            raise ValueError(f"desired_samples and desired_channels cannot be {min(desired)}")
        shape = [None if size == -1 else size for size in desired]
        return [(dtypes.float32, shape), (dtypes.int32, SCALAR)]

    def compute_chunk(self, contents: Column) -> list[Column]:
        sounds = _sounds(scalars_of(contents, "contents"))
        stored = [
            np.frombuffer(each.samples, np.int16).reshape(-1, each.channels) for each in sounds
        ]
        desired = np.array([self.desired_samples, self.desired_channels])
        shapes = np.where(desired < 0, [each.shape for each in stored], desired)
        ends = splits_of(shapes.prod(axis=1)).tolist()
        flat = np.empty(ends[-1], np.float32)
        for at, shape in enumerate(shapes.tolist()):
            _scale(stored[at], flat[ends[at] : ends[at + 1]].reshape(shape))
        rates = np.array([each.rate for each in sounds], np.int32)
        return [in_shapes(flat, shapes), Stacked(rates)]


def _sounds(files: Strings) -> list[wav.Sound]:
    data, sounds = files.data.data, []
    for start, length in zip(files.starts.tolist(), files.lengths.tolist(), strict=True):
        try:
            sounds.append(wav.sound_in(data[start : start + length]))
        except ValueError as error:
            raise InvalidArgumentError(f"DecodeWav: {error}").at_row(len(sounds)) from None
    return sounds


def _scale(stored: np.ndarray, out: np.ndarray) -> None:
    moments, channels = out.shape
    stored = stored[:moments]
    if channels != stored.shape[1]:
        stored = stored.take(np.arange(channels), axis=1, mode="clip")
    np.multiply(stored, 1 / _FULL_SCALE, out=out[: len(stored)])
    out[len(stored) :] = 0


class EncodeWav(Chunkwise):
    """A 16-bit PCM file of the samples at [moment, channel]. Those beyond -1 and 1 are clipped."""

    audio = In(dtypes.float32)
    sample_rate = In(dtypes.int32)
    contents = Out()

    def infer(self, audio: Tensor, sample_rate: Tensor) -> Spec:
        audio.shape.assert_has_rank(2)
        sample_rate.shape.assert_has_rank(0)
        return dtypes.string, SCALAR

    def compute_chunk(self, audio: Column, sample_rate: Column) -> Column:
        flat, splits = rows_of(audio, "audio", 2)
        moments, channels = np.diff(splits), flat.shape[1]
        sizes = zip(moments.tolist(), scalars_of(sample_rate, "sample_rate").tolist(), strict=True)
        headers = Strings.from_bytes([wav.header(count, channels, rate) for count, rate in sizes])
        # Halves are rounded away from zero, which takes more bits than a float32 has.
        scaled = np.nan_to_num(flat.clip(-1, 1 - 1 / _FULL_SCALE)) * np.float64(_FULL_SCALE)
        samples = (scaled + np.copysign(0.5, scaled)).astype(np.int16).ravel()
        bodies = Strings.end_to_end(samples.view(np.uint8), moments * 2 * channels)
        files = arrays.stack([headers, bodies], axis=1)
        return Stacked(Strings.end_to_end(files.joined(), files.lengths.sum(axis=1)))
