"""Queues that threads fill and drain, and the epoch counters of those that hold file names."""

from headrace.ops.queues.access import (
    QueueClose,
    QueueDequeue,
    QueueDequeueMany,
    QueueDequeueUpTo,
    QueueEnqueue,
    QueueEnqueueMany,
    QueueIsClosed,
    QueueSize,
)
from headrace.ops.queues.epochs import CountEpoch, EpochCounter, ResetEpochs
from headrace.ops.queues.making import FIFOQueue, PaddingFIFOQueue, RandomShuffleQueue

__all__ = [
    "CountEpoch",
    "EpochCounter",
    "FIFOQueue",
    "PaddingFIFOQueue",
    "QueueClose",
    "QueueDequeue",
    "QueueDequeueMany",
    "QueueDequeueUpTo",
    "QueueEnqueue",
    "QueueEnqueueMany",
    "QueueIsClosed",
    "QueueSize",
    "RandomShuffleQueue",
    "ResetEpochs",
]
