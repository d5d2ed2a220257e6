"""Copies elements to a device while the consumer is still busy with earlier ones."""

from __future__ import annotations

from functools import cache
from typing import Any, NamedTuple

import numpy as np
import torch

from headrace.feeding.elements import Row, element_builder
from headrace.graph.specs import Layout
from headrace.torch.tensors import tensor_of


class Delivery:
    """`send` runs early, on another thread. `receive` runs on the consumer's, as it asks."""

    def __init__(self, layout: Layout, device: torch.device) -> None:
        self._device = device
        self._build = element_builder(layout, [self._converted] * len(layout.leaves))

    def send(self, row: Row) -> Any:
        """Start the copies of one element."""
        return self._build(row)

    def receive(self, sent: Any) -> Any:
        """The element, fit for use."""
        return sent

    def _converted(self, array: np.ndarray) -> Any:
        return array.tolist() if array.dtype.kind == "O" else self._copied(tensor_of(array))

    def _copied(self, tensor: torch.Tensor) -> torch.Tensor:
        return tensor.to(self._device)


class _InFlight(NamedTuple):
    element: Any
    tensors: list[torch.Tensor]
    arrival: torch.cuda.Event


@cache
def _copy_stream(device: torch.device) -> torch.cuda.Stream:
    """torch keeps freed memory apart for each stream, so one for each pass would pile it up."""
    return torch.cuda.Stream(device)


class CudaDelivery(Delivery):
    """Copies through pinned memory on a stream of its own, so that no thread waits for the GPU."""

    def __init__(self, layout: Layout, device: torch.device) -> None:
        # Each thread has its own current device, and the consumer's is the one that is meant.
        index = torch.cuda.current_device() if device.index is None else device.index
        super().__init__(layout, torch.device("cuda", index))
        self._stream = _copy_stream(self._device)
        self._tensors: list[torch.Tensor] = []

    def send(self, row: Row) -> _InFlight:
        # Without this, pinning memory would make a context on device 0 in every rank.
        torch.cuda.set_device(self._device)
        try:
            with torch.cuda.stream(self._stream):
                element = self._build(row)
            return _InFlight(element, self._tensors, self._stream.record_event())
        finally:
            self._tensors = []

    def _copied(self, tensor: torch.Tensor) -> torch.Tensor:
        # torch keeps freed pinned blocks, and reuses one only after the copy from it has ended.
        self._tensors.append(tensor.pin_memory().to(self._device, non_blocking=True))
        return self._tensors[-1]

    def receive(self, sent: _InFlight) -> Any:
        stream = torch.cuda.current_stream(self._device)
        stream.wait_event(sent.arrival)
        for tensor in sent.tensors:
            # Its memory belongs to the copy stream, which would else reuse it while it is read.
            tensor.record_stream(stream)
        return sent.element


def delivery_to(device: torch.device, layout: Layout) -> Delivery:
    """The way to that device."""
    return (CudaDelivery if device.type == "cuda" else Delivery)(layout, device)
