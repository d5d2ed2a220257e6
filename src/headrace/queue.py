"""Queues, as in `tf.queue`."""

from headrace.composites.queues.classes import (
    FIFOQueue,
    PaddingFIFOQueue,
    QueueBase,
    RandomShuffleQueue,
)
from headrace.values.names import missing_names

__all__ = ["FIFOQueue", "PaddingFIFOQueue", "QueueBase", "RandomShuffleQueue"]
__getattr__ = missing_names(__name__)
