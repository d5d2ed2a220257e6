"""Queues, as in `tf.queue`."""

from headrace.queue.queues import (
    FIFOQueue as FIFOQueue,
    PaddingFIFOQueue as PaddingFIFOQueue,
    QueueBase as QueueBase,
    RandomShuffleQueue as RandomShuffleQueue,
)
from headrace.values.names import offer as _offer

_offer(__name__)
