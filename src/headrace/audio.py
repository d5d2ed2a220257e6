"""WAV files, as in `tf.audio`."""

from __future__ import annotations

from typing import Any

from headrace import ops
from headrace.graph.tensor import Tensor
from headrace.typing import TensorLike
from headrace.values.names import offer

__all__ = ["decode_wav", "encode_wav"]


def decode_wav(
    contents: TensorLike,
    desired_channels: int = -1,
    desired_samples: int = -1,
    name: str | None = None,
) -> Any:
    """`audio`, float32 between -1 and 1 at [sample, channel], and `sample_rate`, from 16-bit PCM.

    The sound is cut to `desired_samples`, or filled up with silence. Channels beyond those in the
    file repeat its last one.
    """
    return ops.DecodeWav.apply(
        contents, desired_channels=desired_channels, desired_samples=desired_samples, name=name
    )


def encode_wav(audio: TensorLike, sample_rate: TensorLike, name: str | None = None) -> Tensor:
    """A 16-bit PCM file of float32 at [sample, channel]. What lies beyond -1 and 1 is clipped."""
    return ops.EncodeWav.apply(audio, sample_rate, name=name)


offer(__name__)
