"""A signal as overlapping frames, and back."""

from __future__ import annotations

from headrace import ops
from headrace.graph.conversion import to_tensor
from headrace.graph.tensor import Tensor
from headrace.typing import TensorLike
from headrace.values import arrays


def frame(
    signal: TensorLike,
    frame_length: TensorLike,
    frame_step: TensorLike,
    pad_end: bool = False,
    pad_value: TensorLike = 0,
    axis: TensorLike = -1,
    name: str | None = None,
) -> Tensor:
    """Frames of `frame_length`, one for each `frame_step`, in place of an axis.

    With `pad_end`, every frame that starts within the signal is kept, and filled with `pad_value`.
    """
    signal = to_tensor(signal)
    signal.shape.with_rank_at_least(1)
    filler = pad_value if pad_end else Tensor.of(arrays.zeros((), signal.dtype))
    return ops.Frame.apply(
        signal, frame_length, frame_step, filler, axis, pad_end=pad_end, name=name
    )


def overlap_and_add(signal: TensorLike, frame_step: TensorLike, name: str | None = None) -> Tensor:
    """The sum of the frames in the last two axes, of which each starts `frame_step` later."""
    signal = to_tensor(signal)
    signal.shape.with_rank_at_least(2)
    return ops.OverlapAndAdd.apply(signal, frame_step, name=name)
